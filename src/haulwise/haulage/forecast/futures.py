"""Plays the rest of a shift, each time from a position that is drawn afresh from the picture."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.build import Layout
from haulwise.haulage.build.distributions import log_spread
from haulwise.haulage.dispatch.gauges import last_errand, reckoned_charge, visit_minutes
from haulwise.haulage.dispatch.picture import ERRANDS, Picture, bound_for, has_newer_order
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.engine.log import Log
from haulwise.haulage.engine.play import Runs
from haulwise.haulage.engine.position import Position, parked
from haulwise.haulage.engine.simulator import DrawnStart, Simulator
from haulwise.haulage.engine.start import start_from
from haulwise.haulage.engine.state import Simulation
from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.estimate.whereabouts import present_trip
from haulwise.haulage.forecast.present import Present, copied_for
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, has_gauge, is_depot, is_dump, is_shovel
from haulwise.haulage.sampled_start import MOMENT, Sampler, sample_position, sampler_for
from haulwise.haulage.scenario import HaulageScenario
from haulwise.kernel import Bundle, Floats, Ints, entry, kernel
from haulwise.kernel.streams import TRAINING_SEEDS, substream

SAMPLING = -(2**40)  # a branch of a run's stream that no unit has
EARLIER_SAMPLES = 16


class Opening(Bundle):
    sampler: Sampler
    picture: Picture
    asked_at: float
    cycle: float  # a typical round trip
    shovels: Ints  # [truck]: that loaded it
    back_at: Floats  # [unit]: NaN unless it is known
    progress: Floats  # [line]: the tonnes that the dispatcher is to count towards the plan
    start_from: Callable[[Simulation, Bundle, int], None]


def play_on(layout: Layout, rule: Rule, present: Present, seed: int, runs: range, log: Log | None = None) -> Runs:
    """Until the end of the shift. The tallies are of what is still to come."""
    mine, (start, end) = layout.mine, present.shift
    targets = np.append(mine.stations.target, mine.material_targets)
    opening = Opening(
        sampler=sampler_for(layout),
        picture=copied_for(mine, present.picture, present.mine.truck_names),
        asked_at=present.asked_at,
        cycle=typical_cycle(mine),
        shovels=[present.shovels.get(name, 0) for name in mine.truck_names],
        back_at=[min(present.back_at.get(name, math.nan), end) for name in (*mine.truck_names, *mine.station_names)],
        # Earlier shifts of the run are taken to have been on pace.
        progress=present.so_far + present.earlier.mean(axis=0) + targets * start / mine.counted_minutes,
        start_from=start_from,
    )
    return Simulator(layout, rule, log, span=present.shift).play(seed, runs, DrawnStart(opening, _begin))


def tonnes_to_come(scenario: HaulageScenario, present: Present, played: Runs) -> np.ndarray:
    """[run, line]. A twin's futures are set right by how its mine's shifts have ended, beside its own."""
    tonnes, (start, end) = _tonnes_by_line(played), present.shift
    if not (record := scenario.calibration and scenario.calibration.rest_of_shift):
        return tonnes
    step = len(record) * (present.now - start) / (end - start)
    factor, spread = (np.interp(step, range(len(record)), column) for column in zip(*record, strict=True))
    runs = range(played.first, played.first + len(tonnes))
    luck = np.array([np.random.default_rng([played.seed, run]).normal() for run in runs])
    return tonnes * factor * np.exp(log_spread(spread) * luck - log_spread(spread) ** 2 / 2)[:, None]


def _tonnes_by_line(played: Runs) -> np.ndarray:
    return np.hstack([played.stations.tonnes.reshape(len(played.tallies), -1), played.material_tonnes])


def with_earlier_tonnes(layout: Layout, rule: Rule, present: Present) -> Present:
    """The part of the shift that nobody counted is taken to have been like any other's."""
    start = present.shift[0]
    if present.unseen_until <= start:
        return present
    simulator = Simulator(layout, rule, span=(start, present.unseen_until))
    position = parked(layout.mine, layout.starts, start) if start > 0 else None
    return replace(present, earlier=_tonnes_by_line(simulator.play(TRAINING_SEEDS, range(EARLIER_SAMPLES), position)))


@entry
def _begin(sim: Simulation, opening: Opening, run: int) -> None:
    sampler, position, trucks = opening.sampler, opening.sampler.position, len(sim.trucks)
    sampler.stream[0] = substream(run, SAMPLING)
    sample_position(sampler, opening.picture, opening.asked_at, NOBODY)
    for index in range(len(sim.stations)):
        station = position.stations[index]
        station.loads, station.tonnes = 0, 0.0
        if not math.isnan(opening.back_at[trucks + index]):
            station.down_until = opening.back_at[trucks + index]
    for material in range(len(position.material_tonnes)):
        position.material_tonnes[material] = 0.0
    for index in range(trucks):
        _complete_truck(opening, index, position.now >= sim.warm_up)
    opening.start_from(sim, position, run)
    for index in range(trucks):
        _settle_truck(sim, opening, index)
    _remind_dispatcher(sim.picture, opening)


@kernel
def _settle_truck(sim: Simulation, opening: Opening, index: int) -> None:
    stated, truck = opening.sampler.position.trucks[index], sim.trucks[index]
    # A fault stops a truck only between loads, so one may have come since it set off. None comes under repair.
    if stated.station != NOBODY:
        truck.fails_at -= opening.cycle / 2
    elif stated.phase == slots.BREAKDOWN:
        truck.fails_at += stated.until - sim.now
    if is_depot(sim.mine, stated.station):
        capacity = sim.truth.fleets[truck.fleet].store.capacity
        sim.stores[index].fill_to = _fills_to(opening.picture, sim.mine, index, stated.station) * capacity / 100


@kernel
def _remind_dispatcher(picture: Picture, opening: Opening) -> None:
    """Of what a position does not show: the delay, its reckoning of charge, the plan and the crushers' feed."""
    picture.delay = opening.sampler.mine.mean_delay
    for truck in range(len(picture.gauges)):
        if not math.isnan(opening.picture.gauges[truck].charge):
            picture.gauges[truck] = opening.picture.gauges[truck]
            for row in range(truck * ERRANDS, (truck + 1) * ERRANDS):
                picture.errands[row] = opening.picture.errands[row]
    for station in range(len(picture.stations)):
        picture.stations[station].tonnes += opening.progress[station]
        if opening.picture.feed[station, picture.feed.shape[1] - 1] > 0:
            picture.stations[station].fed_at = opening.picture.stations[station].fed_at
            for column in range(picture.feed.shape[1]):
                picture.feed[station, column] = opening.picture.feed[station, column]
    for material in range(len(picture.material_tonnes)):
        picture.material_tonnes[material] += opening.progress[len(picture.stations) + material]


@kernel
def _fills_to(picture: Picture, mine: PaperMine, truck: int, depot: int) -> float:
    errand, top = last_errand(picture, truck), mine.gauges[mine.trucks[truck].fleet].top
    return min(errand.fills_to, top) if errand.station == depot and errand.fills_to > 0 else top


@kernel
def _place_at_depot(picture: Picture, mine: PaperMine, position: Position, index: int) -> None:
    """In its bay, or else about to join the queue."""
    truck, seen, fleet = position.trucks[index], picture.trucks[index], mine.trucks[index].fleet
    truck.station, truck.charge = bound_for(seen), reckoned_charge(picture, mine, index, True)
    if has_newer_order(seen) or slots.STAGE[seen.phase] == slots.ON_THE_ROAD:
        left, drive = present_trip(picture, mine, seen, fleet, truck.station)
        truck.phase, truck.until = slots.TRAVELLING_EMPTY, max(left + mine.stretch * drive, position.now + MOMENT)
    elif seen.phase == slots.QUEUING_AT_DEPOT or math.isnan(truck.charge):
        truck.phase = slots.QUEUING_AT_DEPOT
    else:
        fill_to = _fills_to(picture, mine, index, truck.station)
        done = seen.since + visit_minutes(mine, fleet, truck.station, truck.charge, fill_to)
        truck.phase, truck.charge, truck.until = slots.CHARGING, fill_to, max(done, position.first_order_at + MOMENT)


@kernel
def _complete_truck(opening: Opening, index: int, counting: bool) -> None:
    """Adds what a short look ahead can do without: where its load is from, its charge, and when it is due back."""
    mine, picture, position = opening.sampler.mine, opening.picture, opening.sampler.position
    truck, seen, fleet = position.trucks[index], picture.trucks[index], mine.trucks[index].fleet
    truck.shovel = opening.shovels[index]
    truck.came_from = seen.ordered_from if has_newer_order(seen) else max(seen.place, 0)
    if is_depot(mine, bound_for(seen)):
        _place_at_depot(picture, mine, position, index)
    elif has_gauge(mine, fleet):
        truck.charge = reckoned_charge(picture, mine, index, is_shovel(mine, truck.station))
    if counting and is_dump(mine, bound_for(seen)) and truck.face == NOBODY:  # it has dumped, and not yet said so
        dump, payload = position.stations[bound_for(seen)], mine.fleets[fleet].payload
        dump.loads, dump.tonnes = dump.loads + 1, dump.tonnes + payload
        position.stations[truck.shovel].tonnes += payload
        position.material_tonnes[mine.faces[seen.face].material] += payload
    if not math.isnan(opening.back_at[index]):
        truck.until = max(opening.back_at[index], position.now)
