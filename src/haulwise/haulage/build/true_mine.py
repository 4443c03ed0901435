"""Builds the engine's model of how the mine really behaves."""

import math
from typing import Any

import numpy as np

from haulwise.haulage.build.calendar import Calendar
from haulwise.haulage.build.dead_spots import dead_spots
from haulwise.haulage.build.distributions import Distributions, log_spread
from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.service import HANDSHAKE
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.true_mine import (
    Conditions,
    Distribution,
    RadioLink,
    RandomValue,
    TrueFleet,
    TrueMine,
    TrueStation,
)
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.operations import Shift
from haulwise.haulage.scenario.quantities import Duration, Occasional, Recurring

TRACE_STEP = 30.0  # minutes
MOST_BINS = 72


def trace_edges(shift: Shift) -> np.ndarray:
    """The bins of throughput through a run."""
    step = TRACE_STEP * math.ceil(shift.counted_minutes / (TRACE_STEP * MOST_BINS))
    return np.append(np.arange(shift.warm_up, shift.horizon, step), shift.horizon)


def build_true_mine(
    units: Units,
    network: RoadNetwork,
    calendar: Calendar,
    work: list[list[Duration | None]],
    distributions: Distributions,
) -> TrueMine:
    scenario = units.scenario
    fleets, shovels, dumps = scenario.fleets.values(), scenario.shovels.values(), scenario.dumps.values()
    handshake = 1 - HANDSHAKE * scenario.traffic.handshake_gain
    failures = [each.breakdown for each in shovels] + [each.blockage for each in dumps]

    def lasts(*events: Any) -> Any:
        return np.array([distributions.of(each.lasts if each else None) for each in events], RandomValue.dtype)

    tables = {
        "conditions_row": _conditions(scenario, calendar, distributions),
        "radio_row": _radio(scenario, distributions),
        "fleets": TrueFleet.table(
            len(fleets),
            payload=[(each.payload.mean, distributions.row(each.payload.cv)) for each in fleets],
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
        "stations": TrueStation.table(
            len(failures),
            spot=[distributions.of(each.spot, handshake) for each in shovels]
            + [distributions.of(each.spot) for each in dumps],
            wait=[distributions.of(each.wait, handshake) for each in shovels]
            + [distributions.of(each.wait) for each in dumps],
            fails_every=list(map(_every, failures)),
            repair=lasts(*failures),
            pocket=[0] * len(shovels) + [each.pocket for each in dumps],
            first_outage=calendar.unit_outages[len(units.truck_names) :],
        ),
        "work": np.array([distributions.of(time) for row in work for time in row], RandomValue.dtype),
    }
    return TrueMine(
        **tables,
        **dead_spots(units, network),
        distributions=Distribution.table(len(distributions.rows), strata=distributions.rows),
        stops=calendar.outages.table(),
        segments=network.segments,
        segment_minutes=network.segment_minutes,
        next_segment=network.next_segment,
    )


def _every(event: Recurring | None) -> float:
    return event.every if event else math.inf


def _chance(event: Occasional | None) -> float:
    return event.chance if event else 0.0


def _conditions(scenario: HaulageScenario, calendar: Calendar, distributions: Distributions) -> Any:
    traffic, emergency = scenario.traffic, scenario.traffic.emergency_stop
    stop_rate = traffic.interaction_rate + traffic.hardware_rate
    return Conditions.table(
        1,
        shift_length=scenario.shift.length,
        stop_rate=stop_rate,
        hardware_share=traffic.hardware_rate / stop_rate if stop_rate else 0,
        comms_coverage=traffic.comms_coverage,
        emergency_chance=_chance(emergency),
        soft_stop=distributions.of(traffic.soft_stop),
        hard_stop=distributions.of(traffic.hard_stop),
        emergency_stop=distributions.of(emergency.lasts if emergency else None),
        hardware_stop=distributions.of(traffic.hardware_stop),
        headway=scenario.roads.headway if scenario.roads else 0,
        approval=distributions.of(scenario.dispatch.approval),
        fallback_after=scenario.dispatch.fallback_after,
        first_dispatch_outage=calendar.dispatch_outages,
        drift=[log_spread(cv) for _, cv in scenario.drift],
        trace_step=np.diff(trace_edges(scenario.shift))[0],
    )


def _radio(scenario: HaulageScenario, distributions: Distributions) -> Any:
    keys = scenario.telemetry
    return RadioLink.table(
        1,
        lag=keys.lag,
        irregular=any((keys.jitter.mean, keys.delays, keys.bursts, keys.refresh, keys.dropout, keys.dead_spots)),
        jitter=distributions.of(keys.jitter),
        measured=distributions.of_sample(keys.delays),
        burst_every=_every(keys.bursts),
        burst=distributions.of(keys.bursts.lasts if keys.bursts else None),
        refresh=keys.refresh,
        dropout=keys.dropout,
        resend=keys.resend,
    )
