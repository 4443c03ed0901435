"""Draws a position that agrees with the picture, filling in at random whatever the picture does not say.

The position is of the time up to which the picture can be trusted, which is in the past if reports are late.
"""

import math

from haulwise.haulage import slots
from haulwise.haulage.build import Layout
from haulwise.haulage.dispatch.gauges import last_errand
from haulwise.haulage.dispatch.picture import Picture, SeenTruck, bound_for
from haulwise.haulage.engine.position import Position, TruckPosition, parked
from haulwise.haulage.estimate.whereabouts import OVERDUE_DRIVE, known_until, present_trip, repaired_at, stage_of
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, is_depot, is_dump
from haulwise.haulage.model.true_mine import STRATA, STRATUM_BITS, RandomValue, TrueMine, draw, happens
from haulwise.kernel import Bundle, Ints, kernel, rare
from haulwise.kernel.streams import exponential, random_bits, uniform

TRIES = 6  # to draw a time that is late enough to explain a truck's silence
MISSING = 30.0  # mean minutes until a truck turns up when no draw explains it
OVERDUE_LOAD = 0.2  # of the time so far: what a load that no draw explains is taken to have left
UNHEARD = 1.0  # minutes for which a truck that has dumped may plausibly not have asked yet
MOMENT = 1e-3  # minutes


class Sampler(Bundle, forward=True):
    mine: PaperMine
    twin: TrueMine  # only its distributions are read, and none of its scripted outages
    position: Position
    stream: Ints
    first_places: Ints  # [truck]: where it is until it has been heard from


def sampler_for(layout: Layout) -> Sampler:
    position = parked(layout.mine, layout.starts)
    return Sampler(mine=layout.mine, twin=layout.truth, position=position, stream=[0], first_places=layout.starts)


@rare
def sample_position(sampler: Sampler, picture: Picture, asked_at: float, asker: int) -> None:
    """`asked_at` is when the last request came. Any `asker` is left for the caller to place."""
    mine, position = sampler.mine, sampler.position
    position.now = max(0.0, known_until(picture))
    position.first_order_at = max(position.now, asked_at)
    for station in range(len(mine.stations)):
        down = picture.stations[station].down
        position.stations[station].down_until = _back_at(sampler, picture, station) if down else position.now
    for index in range(len(mine.trucks)):
        truck, seen = position.trucks[index], picture.trucks[index]
        truck.station, truck.face = bound_for(seen), NOBODY
        truck.since = max(seen.since, seen.ordered_at, -MOMENT)
        if index == asker:
            continue
        if truck.station == NOBODY:
            _sample_between_loads(sampler, picture, index)
        elif is_depot(mine, truck.station):
            _sample_at_depot(sampler, picture, index)
        else:
            _sample_in_round(sampler, picture, index)
        has_a_load = truck.face != NOBODY or truck.phase == slots.LOADING
        truck.tonnes = mine.fleets[mine.trucks[index].fleet].payload if has_a_load else 0.0


@kernel
def _back_at(sampler: Sampler, picture: Picture, station: int) -> float:
    known, repair = sampler.position.now, sampler.twin.stations[station].repair
    if repair.mean > 0:
        for _ in range(TRIES):
            ends = picture.stations[station].since + draw(sampler.twin, repair, random_bits(sampler.stream, 0))
            if ends > known:
                return ends
    return known + (repaired_at(picture, sampler.mine, station, known) - known) * (0.5 + uniform(sampler.stream, 0))


@kernel
def _sample_in_round(sampler: Sampler, picture: Picture, index: int) -> None:
    mine, position = sampler.mine, sampler.position
    truck, seen, fleet = position.trucks[index], picture.trucks[index], mine.trucks[index].fleet
    stage, loaded = stage_of(seen), is_dump(mine, truck.station)
    truck.place, truck.until = picture.stations[truck.station].place, position.now
    if stage == slots.ON_THE_ROAD:
        truck.phase = slots.TRAVELLING_FULL if loaded else slots.TRAVELLING_EMPTY
        truck.until = _arrives_at(sampler, picture, seen, fleet, truck.station)
    elif loaded:
        truck.phase = slots.QUEUING_AT_SINK  # even one that was seen dumping, which is soon over
    elif stage == slots.IN_BAY and not _is_loading_another(position, truck.station, index):
        truck.phase = slots.LOADING
        truck.until = _loaded_at(sampler, fleet, truck.station, seen.since)
    else:
        truck.phase = slots.QUEUING_AT_SOURCE
    if loaded:
        truck.face = max(seen.face, 0)
        _allow_for_having_dumped(sampler, truck, fleet, position.first_order_at)


@kernel
def _sample_at_depot(sampler: Sampler, picture: Picture, index: int) -> None:
    """A short future is not worth its own charging, so the truck is only delayed until it should be done."""
    mine, truck, errand = sampler.mine, sampler.position.trucks[index], last_errand(picture, index)
    stays = mine.service[mine.trucks[index].fleet, truck.station] * (0.5 + uniform(sampler.stream, 0))
    truck.phase, truck.place = slots.PROCESS_DELAY, picture.stations[truck.station].place
    truck.station, truck.until = NOBODY, max(errand.arrives + stays, sampler.position.first_order_at + MOMENT)


@kernel
def _is_loading_another(position: Position, shovel: int, index: int) -> bool:
    """Among the trucks before `index`, which have been placed."""
    for other in range(index):
        if position.trucks[other].phase == slots.LOADING and position.trucks[other].station == shovel:
            return True
    return False


@kernel
def _allow_for_having_dumped(sampler: Sampler, truck: TruckPosition, fleet: int, present: float) -> None:
    """A request is never late. So a truck that dumped well before the present, and has not asked, was delayed."""
    dumped = truck.until + sampler.mine.service[fleet, truck.station]
    if dumped < present - UNHEARD:
        truck.phase, truck.station, truck.face = slots.PROCESS_DELAY, NOBODY, NOBODY
        truck.until = _outlasting(sampler, dumped, sampler.twin.fleets[fleet].delay, present)


@kernel
def _arrives_at(sampler: Sampler, picture: Picture, seen: SeenTruck, fleet: int, station: int) -> float:
    mine, twin, known = sampler.mine, sampler.twin, sampler.position.now
    left, drive = present_trip(picture, mine, seen, fleet, station)
    for _ in range(TRIES):
        bits = random_bits(sampler.stream, 0)
        pace = twin.distributions[twin.segments[0].distribution].strata[bits & (STRATA - 1)]
        arrives = left + drive * mine.stretch * pace
        if not is_dump(mine, station) and happens(twin.fleets[fleet].enroute_chance, bits):
            arrives += draw(twin, twin.fleets[fleet].enroute, bits >> STRATUM_BITS)
        if arrives > known:
            return arrives
    return known + MOMENT + OVERDUE_DRIVE * drive * exponential(sampler.stream, 0)


@kernel
def _loaded_at(sampler: Sampler, fleet: int, shovel: int, began: float) -> float:
    twin, known = sampler.twin, sampler.position.now
    times, loading = twin.stations[shovel], twin.work[fleet * len(twin.stations) + shovel]
    for _ in range(TRIES):
        bits = random_bits(sampler.stream, 0)
        done = began + draw(twin, times.spot, bits) + draw(twin, times.wait, bits >> STRATUM_BITS)
        done += draw(twin, loading, bits >> 2 * STRATUM_BITS)
        if done > known:
            return done
    return known + OVERDUE_LOAD * (known - began) * exponential(sampler.stream, 0)


@kernel
def _sample_between_loads(sampler: Sampler, picture: Picture, index: int) -> None:
    """When a truck that is bound for no station will ask for a shovel."""
    truck, seen, present = sampler.position.trucks[index], picture.trucks[index], sampler.position.first_order_at
    fleet = sampler.twin.fleets[sampler.mine.trucks[index].fleet]
    truck.phase = seen.phase if slots.STAGE[seen.phase] == slots.OFF_THE_ROUND else slots.PROCESS_DELAY
    truck.place = seen.place if seen.place >= 0 else sampler.first_places[index]
    absence = _last_absence(sampler.mine, index, truck.since) if slots.TAKEN_BETWEEN_LOADS[seen.phase] else NOBODY
    if seen.since == -math.inf:  # it has yet to make its first request
        truck.until = present + MOMENT
    elif absence != NOBODY:
        stop = sampler.mine.stops[absence]
        back = stop.end if stop.slot == slots.OFF else seen.since + stop.end - stop.start
        truck.until = max(present + MOMENT, back)
    elif seen.phase == slots.BREAKDOWN:
        truck.until = _outlasting(sampler, seen.since, fleet.repair, present)
    elif seen.phase == slots.REFUEL:
        truck.until = _outlasting(sampler, seen.since, fleet.refuel, present)
    else:
        truck.until = _outlasting(sampler, seen.since, fleet.delay, present)


@kernel
def _last_absence(mine: PaperMine, truck: int, time: float) -> int:
    """The last of a truck's planned absences to have begun by `time`, as a row of PaperMine.stops, or NOBODY."""
    last, row = NOBODY, mine.trucks[truck].first_absence
    while mine.stops[row].start <= time:
        last, row = row, row + 1
    return last


@kernel
def _outlasting(sampler: Sampler, began: float, lasts: RandomValue, present: float) -> float:
    """When a delay ends, given that it has not ended yet."""
    for _ in range(TRIES):
        ends = began + draw(sampler.twin, lasts, random_bits(sampler.stream, 0))
        if ends > present:
            return ends
    return present + MISSING * exponential(sampler.stream, 0)
