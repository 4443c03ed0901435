"""Builds the engine's model of how the mine really behaves."""

import math
from typing import Any

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.build.calendar import Calendar
from haulwise.haulage.build.dead_spots import dead_spots
from haulwise.haulage.build.depots import plug_in_limit, true_depots
from haulwise.haulage.build.distributions import Distributions, log_spread
from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.service import HANDSHAKE
from haulwise.haulage.build.trolley import trucks_fed
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.haulage.model.true_mine import (
    Conditions,
    Distribution,
    RadioLink,
    RandomValue,
    TrueFleet,
    TrueMine,
    TrueStation,
    TrueSubstation,
)
from haulwise.haulage.physics.truck import Truck
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.energy import Battery
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.machines import Machine
from haulwise.haulage.scenario.operations import Shift
from haulwise.haulage.scenario.quantities import Duration, Occasional, Recurring

TRACE_STEP = 30.0  # minutes
MOST_BINS = 72
MOST_ROUTES = 400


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
    mine: PaperMine,
    cycle: np.ndarray,
) -> TrueMine:
    """`cycle` has the minutes of a round trip, by [fleet, shovel]."""
    scenario = units.scenario
    fleets, shovels, dumps = scenario.fleets.values(), scenario.shovels.values(), scenario.dumps.values()
    handshake = 1 - HANDSHAKE * scenario.traffic.handshake_gain
    failures = [each.breakdown for each in shovels] + [each.blockage for each in dumps]
    depots = scenario.depots.values()
    failures += [each.breakdown for each in depots]
    machines = [*shovels, *[None] * len(dumps), *depots]
    segments, substations = _with_holds(scenario, network.segments)
    holds = int(substations.holds.sum() + segments.max_trucks.sum())

    def lasts(*events: Any) -> Any:
        return np.array([distributions.of(each.lasts if each else None) for each in events], RandomValue.dtype)

    tables = {
        "conditions_row": _conditions(scenario, calendar, distributions),
        "radio_row": _radio(scenario, distributions),
        "fleets": TrueFleet.table(
            len(fleets),
            payload=[(each.payload.mean, distributions.row(each.payload.cv)) for each in fleets],
            parks=[each.start is not None for each in fleets],
            fails_every=[_truck_fails_every(each, minutes) for each, minutes in zip(fleets, cycle, strict=True)],
            under_repair=[_under_repair(each, scenario.cv) for each in fleets],
            repair=lasts(*(each.breakdown for each in fleets)),
            refuel_from=[each.refuel.between.start if each.refuel else math.inf for each in fleets],
            refuel_span=[each.refuel.between.end - each.refuel.between.start if each.refuel else 0 for each in fleets],
            refuel=lasts(*(each.refuel for each in fleets)),
            delay_chance=[_chance(each.process_delay) for each in fleets],
            delay=lasts(*(each.process_delay for each in fleets)),
            enroute_chance=[_chance(each.enroute_delay) for each in fleets],
            enroute=lasts(*(each.enroute_delay for each in fleets)),
            store=[_store(truck, distributions) for truck in units.trucks],
        ),
        "stations": TrueStation.table(
            len(failures),
            spot=[distributions.of(each.spot, handshake) for each in shovels]
            + [distributions.of(each.spot) for each in dumps]
            + [distributions.of(each.spot) for each in depots],
            wait=[distributions.of(each.wait, handshake) for each in shovels]
            + [distributions.of(each.wait) for each in dumps]
            + [distributions.of(None)] * len(depots),
            fails_every=list(map(_every, failures)),
            under_repair=[_under_repair(each, scenario.cv) for each in machines],
            repair=lasts(*failures),
            pocket=[0] * len(shovels) + [each.pocket for each in dumps] + [0] * len(depots),
            first_outage=calendar.unit_outages[len(units.truck_names) :],
        ),
        "work": np.array(
            [distributions.of(time) for row in work for time in (*row, *[None] * len(depots))], RandomValue.dtype
        ),
        "depots": true_depots(units, distributions, holds),
    }
    return TrueMine(
        **tables,
        **dead_spots(units, network),
        distributions=Distribution.table(len(distributions.rows), strata=distributions.rows),
        stops=calendar.outages.table(),
        segments=segments,
        substations=substations,
        passages=np.concatenate([network.passages, network.unfed_passages]).ravel(),
        next_segment=network.next_segment,
        routes=_routes(mine),
    )


def _with_holds(scenario: HaulageScenario, segments: Any) -> tuple[Any, Any]:
    """The segments and substations, with their rows of the simulation's holds. Those of the substations come first."""
    fed = np.array(trucks_fed(scenario)) * (segments.substation != NOBODY).any()
    segments.first_hold = fed.sum() + np.cumsum(segments.max_trucks) - segments.max_trucks
    segments.restricted = (segments.lane != NOBODY) | (segments.max_trucks > 0) | (segments.substation != NOBODY)
    return segments, TrueSubstation.table(len(fed), first_hold=np.cumsum(fed) - fed, holds=fed)


def _store(truck: Truck, distributions: Distributions) -> tuple[Any, ...]:
    battery = truck.battery or Battery(capacity=truck.capacity, loss=0)  # a tank is recovered as a battery is
    hourly = np.array([0.0, truck.idle_draw, truck.running_draw])[slots.ENGINE]
    extra = truck.running_draw - truck.idle_draw
    start = math.nan if battery.start is None else battery.start
    loss, most = battery.loss / battery.capacity, battery.max_charging or math.inf
    return truck.capacity, start, loss, most, distributions.of(battery.recovery), extra / 60, hourly / 60


def _routes(mine: PaperMine) -> np.ndarray:
    """[shovel, station]: the row that tallies the loads between them. The rarest of very many routes share the last."""
    shares = np.zeros((mine.shovel_count, len(mine.stations)))
    for shovel in mine.shovels:
        faces = mine.postings.face[mine.stations.first_posting[shovel] : mine.stations.first_posting[shovel + 1]]
        shares[shovel] = (mine.may_dump[faces] + mine.dump_shares[faces]).max(axis=0)
    listed = np.sort(np.argsort(-shares, axis=None, kind="stable")[: min(np.count_nonzero(shares), MOST_ROUTES)])
    rows = np.full(shares.size, len(listed))  # a shovel is no dump, so some entry always has that last row
    rows[listed] = np.arange(len(listed))
    return rows.reshape(shares.shape)


def _truck_fails_every(fleet: Fleet, cycles: np.ndarray) -> float:
    """A fault stops a truck only at the end of its round, so a stated availability needs faults that much sooner."""
    every = _every(fleet.breakdown)
    if fleet.availability is None or not np.isfinite(cycles).any():
        return every
    return max(every - cycles[np.isfinite(cycles)].mean() / 2, every / 10)


def _under_repair(machine: Machine | None, default_cv: float) -> tuple[float, float]:
    """A stated availability holds from the first minute, so some machines begin part of the way through a repair."""
    if machine is None or machine.availability is None or machine.breakdown is None:
        return 0.0, 1.0
    return machine.breakdown.share, (1 + machine.breakdown.lasts.spread(default_cv) ** 2) / 2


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
        headway=scenario.roads.headway,
        loaded_priority=scenario.roads.loaded_priority,
        charging_limit=plug_in_limit(scenario),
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
