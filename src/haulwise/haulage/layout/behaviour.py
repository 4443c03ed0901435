"""Builds the engine's model of how the mine really behaves."""

import math
from typing import Any

import numpy as np

from haulwise.haulage.engine.model import Duration as Drawn
from haulwise.haulage.engine.model import FleetModel, Link, Model, Shape, Site, StationModel
from haulwise.haulage.layout.calendar import Calendar
from haulwise.haulage.layout.dead_spots import dead_spots
from haulwise.haulage.layout.network import Network
from haulwise.haulage.layout.nominal import HANDSHAKE
from haulwise.haulage.layout.shapes import Shapes, log_spread
from haulwise.haulage.layout.units import Units
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.operations import Shift
from haulwise.haulage.scenario.quantities import Duration, Occasional, Recurring

TRACE_STEP = 30.0  # minutes
MOST_BINS = 72


def trace_edges(shift: Shift) -> np.ndarray:
    """The bins of throughput through a run."""
    step = TRACE_STEP * math.ceil((shift.horizon - shift.warm_up) / (TRACE_STEP * MOST_BINS))
    return np.append(np.arange(shift.warm_up, shift.horizon, step), shift.horizon)


def true_model(
    units: Units, network: Network, calendar: Calendar, work: list[list[Duration | None]], shapes: Shapes
) -> Model:
    scenario = units.scenario
    fleets, shovels, dumps = scenario.fleets.values(), scenario.shovels.values(), scenario.dumps.values()
    handshake = 1 - HANDSHAKE * scenario.traffic.handshake_gain
    failures = [each.breakdown for each in shovels] + [each.blockage for each in dumps]

    def lasts(*events: Any) -> Any:
        return np.array([shapes.of(each and each.lasts) for each in events], Drawn.dtype)

    tables = {
        "sites": _site(scenario, calendar, shapes),
        "links": _link(scenario, shapes),
        "fleets": FleetModel.table(
            len(fleets),
            payload=[(each.payload.mean, shapes.row(each.payload.cv)) for each in fleets],
            parks=[each.start is not None for each in fleets],
            fails_every=[_every(each.breakdown) for each in fleets],
            repair=lasts(*(each.breakdown for each in fleets)),
            refuel_from=[each.refuel.between.start if each.refuel else math.inf for each in fleets],
            refuel_span=[each.refuel.between.end - each.refuel.between.start if each.refuel else 0 for each in fleets],
            refuel=lasts(*(each.refuel for each in fleets)),
            delay_chance=[_chance(each.process_delay) for each in fleets],
            delay=lasts(*(each.process_delay for each in fleets)),
            enroute_chance=[_chance(each.enroute_delay) for each in fleets],
            enroute=lasts(*(each.enroute_delay for each in fleets)),
        ),
        "stations": StationModel.table(
            len(failures),
            spot=[shapes.of(each.spot, handshake) for each in shovels] + [shapes.of(each.spot) for each in dumps],
            wait=[shapes.of(each.wait, handshake) for each in shovels] + [shapes.of(each.wait) for each in dumps],
            fails_every=list(map(_every, failures)),
            repair=lasts(*failures),
            pocket=[0] * len(shovels) + [each.pocket for each in dumps],
            first_outage=calendar.unit_outages[len(units.truck_names) :],
        ),
        "work": np.array([shapes.of(time) for row in work for time in row], Drawn.dtype),
    }
    return Model(
        **tables,
        **dead_spots(units, network),
        shapes=Shape.table(len(shapes.rows), strata=shapes.rows),
        stops=calendar.outages.table(),
        segments=network.segments,
        segment_minutes=network.segment_minutes,
        next_segment=network.next_segment,
    )


def _every(event: Recurring | None) -> float:
    return event.every if event else math.inf


def _chance(event: Occasional | None) -> float:
    return event.chance if event else 0.0


def _site(scenario: HaulageScenario, calendar: Calendar, shapes: Shapes) -> Any:
    traffic, emergency = scenario.traffic, scenario.traffic.emergency_stop
    stop_rate = traffic.interaction_rate + traffic.hardware_rate
    return Site.table(
        1,
        shift_length=scenario.shift.length,
        stop_rate=stop_rate,
        hardware_share=stop_rate and traffic.hardware_rate / stop_rate,
        comms_coverage=traffic.comms_coverage,
        emergency_chance=_chance(emergency),
        soft_stop=shapes.of(traffic.soft_stop),
        hard_stop=shapes.of(traffic.hard_stop),
        emergency_stop=shapes.of(emergency.lasts if emergency else None),
        hardware_stop=shapes.of(traffic.hardware_stop),
        headway=scenario.roads.headway if scenario.roads else 0,
        approval=shapes.of(scenario.dispatch.approval),
        fallback_after=scenario.dispatch.fallback_after,
        first_dispatch_outage=calendar.dispatch_outages,
        drift=[log_spread(cv) for _, cv in scenario.drift],
        trace_step=np.diff(trace_edges(scenario.shift))[0],
    )


def _link(scenario: HaulageScenario, shapes: Shapes) -> Any:
    keys = scenario.telemetry
    return Link.table(
        1,
        lag=keys.lag,
        irregular=any((keys.jitter.mean, keys.delays, keys.bursts, keys.refresh, keys.dropout, keys.dead_spots)),
        jitter=shapes.of(keys.jitter),
        measured=shapes.of_sample(keys.delays),
        burst_every=_every(keys.bursts),
        burst=shapes.of(keys.bursts.lasts if keys.bursts else None),
        refresh=keys.refresh,
        dropout=keys.dropout,
        resend=keys.resend,
    )
