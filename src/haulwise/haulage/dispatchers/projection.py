"""Plays the queues forward on expected times, from each truck's last report and the order since."""

import math
from typing import NamedTuple

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.mine import NOBODY, Mine, is_dump, pace_of
from haulwise.haulage.picture import Picture, SeenStation, SeenTruck
from haulwise.haulage.request import Request, drive_time, held_on_the_way
from haulwise.kernel import Bundle, Ints, Record, Table, kernel, rare
from haulwise.kernel.intrinsics import pick, seldom

UNKNOWN_REPAIR = 60.0  # minutes, for a station that is down though it has no breakdowns on paper
OVERDUE_DRIVE = 0.15  # of its trip: what a truck that should have arrived is taken to have left
OVERDUE_SERVICE = 3.0  # a load that is overdue by a minute is taken to need this many more
DISTRUST = 8.0  # where one report in this many is lost, silence says nothing
SILENCE = 5.0  # minutes after an order with no word, beyond which a truck's silence says nothing


class Bound(Record):
    """A truck that is on its way to a station or is waiting there."""

    arrives: float
    behind: int  # the next to arrive


class Line(Record):
    first: int  # truck to arrive
    free: float  # when the station is done with those that it is already serving
    started: float  # the newest of those
    pooled: int  # the first truck on its way to the site that this shovel heads
    backlog: float  # scratch, while a site's trucks are shared out


class Projection(Bundle, forward=True):
    trucks: Table[Bound]
    lines: Table[Line]  # [station]
    askers: Ints  # every truck, from the last to ask


class Outlook(NamedTuple):
    """What a truck would meet, in minutes."""

    wait: float
    idle: float  # that the station would have stood empty before it came
    pushed: float  # on to trucks behind it, weighted by their payload over its own
    ahead: int  # trucks still there
    done: float  # from now, until the station is through all that are bound for it without this truck


def blank_projection(mine: Mine) -> Projection:
    trucks = len(mine.trucks)
    return Projection(askers=np.arange(trucks), trucks=Bound.table(trucks), lines=Line.table(len(mine.stations)))


@kernel
def known_until(picture: Picture) -> float:
    """Reports sent before this have mostly arrived, so a truck that has sent none has not moved on."""
    return min(picture.now - picture.delay, picture.heard + SILENCE * (picture.delay < 0.01))


@rare
def project(picture: Picture, mine: Mine, request: Request, projection: Projection, dumps: bool = False) -> None:
    """Line up every truck but the asker where it is bound. Dumps are left out unless asked for or needed."""
    known = known_until(picture)
    for station in range(len(mine.stations)):
        line, seen = projection.lines[station], picture.stations[station]
        line.first, line.pooled, line.started, line.free = NOBODY, NOBODY, -math.inf, 0.0
        if seen.down:
            repair = mine.stations[station].repair or UNKNOWN_REPAIR
            line.free = max(seen.since + repair, known + max(repair, known - seen.since) / 2)
    stations = len(mine.stations) if dumps or request.needs_dump else mine.shovel_count
    truck = request.truck
    for rank in range(len(projection.askers)):
        # Newest asker first: trucks then come in runs of one state, and mostly join a line at its front.
        projection.askers[rank], truck = truck, projection.askers[rank]
        if truck == request.truck:
            break
    for truck in projection.askers[1:]:
        seen_truck = picture.trucks[truck]
        unconfirmed = seen_truck.ordered_at > seen_truck.since
        station = pick(unconfirmed, seen_truck.ordered, seen_truck.station)
        if (station >= mine.shovel_count) & unconfirmed and NOBODY < seen_truck.station < mine.shovel_count:
            # It has asked for a dump, so its shovel was busy until then.
            left = projection.lines[seen_truck.station]
            left.free = max(left.free, seen_truck.ordered_at)
        if (station != NOBODY) & (station < stations):
            _line_up(picture, mine, projection, truck, station, unconfirmed, known)
    for station in range(mine.shovel_count):
        if projection.lines[station].pooled != NOBODY:
            _share_out(mine, projection, station)


@kernel
def _line_up(
    picture: Picture, mine: Mine, projection: Projection, truck: int, station: int, unconfirmed: bool, known: float
) -> None:
    seen, line, fleet = picture.trucks[truck], projection.lines[station], mine.trucks[truck].fleet
    phase = seen.phase - slots.TRAVELLING_FULL * is_dump(mine, station)  # as if it were a shovel
    if unconfirmed | (phase == slots.TRAVELLING_EMPTY) | (seen.phase > slots.DUMPING):
        arrives, site = _arrival(picture, mine, seen, fleet, station, known), mine.stations[station].first_peer
        if site == NOBODY:
            line.first = _insert(projection, line.first, truck, arrives)
        else:
            projection.lines[site].pooled = _insert(projection, projection.lines[site].pooled, truck, arrives)
    elif is_dump(mine, station):
        line.first = _insert(projection, line.first, truck, seen.since)
    elif phase == slots.QUEUING_AT_SOURCE:
        line.first = _insert(projection, line.first, truck, seen.since)
        line.free = max(line.free, _trusting(mine, station, seen.since, known))  # or it would have said so
    elif seen.since > line.started:
        # Only one truck fits under a shovel, so any earlier one has left and its report is lost.
        service = mine.service[fleet, station]
        due = seen.since + service * (1 - 0.25 * (phase - slots.SPOTTING_AT_SOURCE))
        overdue = max(0.0, known - due - 0.3 * service)
        late = known + min(OVERDUE_SERVICE * overdue, UNKNOWN_REPAIR / 2)
        line.started, line.free = seen.since, max(line.free, _trusting(mine, station, due, late))


@kernel
def _arrival(picture: Picture, mine: Mine, seen: SeenTruck, fleet: int, station: int, known: float) -> float:
    loaded = is_dump(mine, station)
    if seen.ordered == station:
        left, drive = max(seen.ordered_at, seen.since) + seen.held, seen.drive
    else:
        left = seen.since
        drive = drive_time(picture, mine, fleet, loaded, max(seen.place, 0), picture.stations[station].place)
        drive = drive if drive < math.inf else 0.0
    arrives = left + drive * mine.stretch + (0.0 if loaded else mine.fleets[fleet].enroute_delay)
    if (seen.since < seen.ordered_at) & (seen.ordered_at < known - SILENCE):
        return arrives
    return _trusting(mine, station, arrives, known + OVERDUE_DRIVE * drive)


@kernel
def _trusting(mine: Mine, station: int, expected: float, by_silence: float) -> float:
    """Silence puts a time back only as far as reports from the station can be relied on."""
    return expected + max(0.0, by_silence - expected) * max(0.0, 1 - DISTRUST * mine.stations[station].loss)


@kernel
def _insert(projection: Projection, first: int, truck: int, arrives: float) -> int:
    """Put a truck into a line in order of arrival, and give the line's new first."""
    trucks = projection.trucks
    trucks[truck].arrives = arrives
    if first == NOBODY or arrives < trucks[first].arrives:
        trucks[truck].behind = first
        return truck
    ahead = first
    while trucks[ahead].behind != NOBODY and trucks[trucks[ahead].behind].arrives <= arrives:
        ahead = trucks[ahead].behind
    trucks[truck].behind, trucks[ahead].behind = trucks[ahead].behind, truck
    return first


@rare
def _share_out(mine: Mine, projection: Projection, site: int) -> None:
    """Each truck bound for a site joins the first shovel with the fewest trucks when it gets there."""
    peer = site
    while peer != NOBODY:
        line = projection.lines[peer]
        line.backlog, truck = line.free, line.first
        while truck != NOBODY:
            line.backlog = (
                max(line.backlog, projection.trucks[truck].arrives) + mine.service[mine.trucks[truck].fleet, peer]
            )
            truck = projection.trucks[truck].behind
        peer = mine.stations[peer].next_peer
    truck = projection.lines[site].pooled
    while truck != NOBODY:
        arrives, behind, fleet = (
            projection.trucks[truck].arrives,
            projection.trucks[truck].behind,
            mine.trucks[truck].fleet,
        )
        best, fewest, peer = site, math.inf, site
        while peer != NOBODY:
            there = -(-max(0.0, projection.lines[peer].backlog - arrives) // mine.service[fleet, peer])
            if there < fewest and mine.service[fleet, peer] < math.inf:
                best, fewest = peer, there
            peer = mine.stations[peer].next_peer
        line = projection.lines[best]
        line.backlog = max(line.backlog, arrives) + mine.service[fleet, best]
        line.first = _insert(projection, line.first, truck, arrives)
        truck = behind


@kernel
def later_of(first: float, second: float, blur: float) -> float:
    """The expected later of two uncertain times. It is `blur` past both when they are equal."""
    gap = abs(first - second)
    overlap = max(0.0, 1 - gap * (1 / (4 * blur + 1e-9)))
    return max(first, second) + blur * overlap * overlap


@kernel
def _when_open(seen: SeenStation, time: float) -> float:
    return seen.opens if seldom(seen.closes <= time) and time < seen.opens else time


@kernel
def outlook(
    picture: Picture, mine: Mine, projection: Projection, fleet: int, station: int, arrives: float, blur: float
) -> Outlook:
    """For a truck of this fleet that arrives at this time. `blur` is how unsure the arrivals are, in minutes."""
    seen, trucks = picture.stations[station], projection.trucks
    pace = pace_of(mine, fleet, station)
    spare = max(0.0, mine.service[fleet, station] - pace)  # with several bays, a truck need not wait for the last
    free, truck = projection.lines[station].free, projection.lines[station].first
    ahead = int(free > arrives)
    while truck != NOBODY and trucks[truck].arrives <= arrives:
        start = later_of(free, trucks[truck].arrives, blur / 2)
        free = _when_open(seen, start) + pace_of(mine, mine.trucks[truck].fleet, station)
        ahead += free > arrives
        truck = trucks[truck].behind
    start = later_of(free - spare, arrives, blur)
    start = _when_open(seen, start)
    idle, with_it, pushed = max(0.0, arrives - max(free, picture.now)), max(start, free) + pace, 0.0
    while truck != NOBODY:
        other = mine.trucks[truck].fleet
        without = later_of(free - spare, trucks[truck].arrives, blur)
        delayed = later_of(with_it - spare, trucks[truck].arrives, blur)
        pushed += (delayed - without) * mine.fleets[other].payload
        free, with_it = (
            max(free, without) + pace_of(mine, other, station),
            max(with_it, delayed) + pace_of(mine, other, station),
        )
        truck = trucks[truck].behind
    return Outlook(start - arrives, idle, pushed / mine.fleets[fleet].payload, ahead, free - picture.now)


@rare
def peer_taken(picture: Picture, mine: Mine, projection: Projection, fleet: int, shovel: int, arrives: float) -> int:
    """Which of a site's shovels a truck would end up at."""
    best, fewest, peer = shovel, len(mine.trucks) + 1, mine.stations[shovel].first_peer
    while peer != NOBODY:
        seen = picture.stations[peer]
        if mine.service[fleet, peer] < math.inf and not (seen.down or seen.closes <= arrives < seen.opens):
            ahead = outlook(picture, mine, projection, fleet, peer, arrives, 0.0).ahead
            if ahead < fewest:
                best, fewest = peer, ahead
        peer = mine.stations[peer].next_peer
    return best


@kernel
def arrival_time(picture: Picture, mine: Mine, request: Request, station: int) -> float:
    delay = 0.0 if request.needs_dump else mine.fleets[request.fleet].enroute_delay
    return picture.now + request.travel[station] * mine.stretch + delay + held_on_the_way(picture, request, station)


@kernel
def chance_too_late(picture: Picture, mine: Mine, dumped: float) -> float:
    """That the run ends before a load that is expected to be dumped at this time."""
    spare, unsure = mine.horizon - dumped, 0.12 * (dumped - picture.now) + 1e-9
    if spare > 6 * unsure or picture.now >= mine.horizon:
        return 0.0
    return 1 / (1 + math.exp(spare / unsure))
