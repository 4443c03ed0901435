"""Lines trucks up where they are bound, on expected times, from each one's last report and the order since."""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.dispatch.picture import Picture, SeenTruck
from haulwise.haulage.dispatch.request import Request, drive_time
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, is_dump, pace_of
from haulwise.kernel import Bundle, Ints, Record, Table, kernel, rare
from haulwise.kernel.intrinsics import pick

UNKNOWN_REPAIR = 60.0  # minutes, for a station that is down though it has no breakdowns on paper
OVERDUE_DRIVE = 0.15  # of its trip: what a truck that should have arrived is taken to have left
OVERDUE_SERVICE = 3.0  # a load that is overdue by a minute is taken to need this many more
DISTRUST = 8.0  # where one report in this many is lost, silence says nothing
SILENCE = 5.0  # minutes after an order with no word, beyond which a truck's silence says nothing


class ExpectedTruck(Record):
    """A truck that is on its way to a station or is waiting there."""

    arrives: float
    behind: int  # the next to arrive


class Lineup(Record):
    first: int  # truck to arrive
    free: float  # when the station is done with those that it is already serving
    started: float  # the newest of those
    pooled: int  # the first truck on its way to the site that this shovel heads
    backlog: float  # scratch, while a site's trucks are shared out


class Projection(Bundle, forward=True):
    trucks: Table[ExpectedTruck]
    lines: Table[Lineup]  # [station]
    askers: Ints  # every truck, from the last to ask
    # Whether a truck that has not reported leaving a dump's queue is still in it, and not served since on paper.
    # The textbook rules and the learners' features do without, as their meaning is fixed.
    minds_dump_queues: bool


def blank_projection(mine: PaperMine, minds_dump_queues: bool = False) -> Projection:
    trucks, lines = ExpectedTruck.table(len(mine.trucks)), Lineup.table(len(mine.stations))
    return Projection(askers=np.arange(len(trucks)), trucks=trucks, lines=lines, minds_dump_queues=minds_dump_queues)


@kernel
def known_until(picture: Picture) -> float:
    """Reports sent before this have mostly arrived, so a truck that has sent none has not moved on."""
    return min(picture.now - picture.delay, picture.heard + SILENCE * (picture.delay < 0.01))


@rare
def project(picture: Picture, mine: PaperMine, request: Request, projection: Projection, dumps: bool = False) -> None:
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
    picture: Picture, mine: PaperMine, projection: Projection, truck: int, station: int, unconfirmed: bool, known: float
) -> None:
    seen, line, fleet = picture.trucks[truck], projection.lines[station], mine.trucks[truck].fleet
    phase = seen.phase - slots.TRAVELLING_FULL * is_dump(mine, station)  # as if it were a shovel
    if unconfirmed | (phase == slots.TRAVELLING_EMPTY) | (seen.phase > slots.DUMPING):
        arrives, site = _arrival(picture, mine, seen, fleet, station, known), mine.stations[station].first_peer
        if site == NOBODY:
            line.first = _insert(projection, line.first, truck, arrives)
        else:
            projection.lines[site].pooled = _insert(projection, projection.lines[site].pooled, truck, arrives)
    elif is_dump(mine, station) and not projection.minds_dump_queues:
        line.first = _insert(projection, line.first, truck, seen.since)
    elif is_dump(mine, station):
        pace = pace_of(mine, fleet, station)
        if phase == slots.QUEUING_AT_SOURCE:
            line.first = _insert(projection, line.first, truck, seen.since)
            bays_full = known + mine.service[fleet, station] - pace / 2
            line.free = max(line.free, _trusting(mine, station, seen.since, bays_full))
        else:
            line.free = max(line.free, seen.since + pace)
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
def _arrival(picture: Picture, mine: PaperMine, seen: SeenTruck, fleet: int, station: int, known: float) -> float:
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
def _trusting(mine: PaperMine, station: int, expected: float, by_silence: float) -> float:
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
def _share_out(mine: PaperMine, projection: Projection, site: int) -> None:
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
