"""Lines trucks up where they are bound, on expected times, from each one's last report and the order since."""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.dispatch.picture import Picture, SeenTruck, has_newer_order
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.lines import Line, entry_for, fleet_of, insert
from haulwise.haulage.estimate.whereabouts import (
    OVERDUE_DRIVE,
    SILENCE,
    UNKNOWN_REPAIR,
    known_until,
    present_trip,
    repaired_at,
)
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, is_dump, is_shovel
from haulwise.kernel import Bundle, Floats, SmallInts, Table, kernel, rare
from haulwise.kernel.intrinsics import AT_ONCE, either, lowest_bit, matches, seldom

OVERDUE_SERVICE = 3.0  # a load that is overdue by a minute is taken to need this many more
GRACE = 0.3  # of a service: how late a load may be before it counts as overdue
DISTRUST = 8.0  # where one report in this many is lost, silence says nothing
LAST = 1e300  # the arrival that puts a truck out of a line


class Projection(Bundle, forward=True):
    request: int  # counts them
    asker: int
    known: float  # until when the picture is current
    lines: Table[Line]  # [station], and then one for the trucks on their way to a site
    entries: Floats  # of all the lines
    entries_used: int
    asks_for_dumps: bool
    # A truck that has asked for a dump kept its shovel busy until then. Only a request for a shovel minds that.
    minds_departures: bool
    # Whether a truck that has not reported leaving a dump's queue is still in it, and not served since on paper.
    # The textbook rules and the learners' features do without, as their meaning is fixed.
    minds_dump_queues: bool


def blank_projection(mine: PaperMine, minds_dump_queues: bool = False) -> Projection:
    trucks, sites = len(mine.trucks), mine.stations.first_peer
    most_peers = np.bincount(sites[sites != NOBODY], minlength=1).max()
    return Projection(
        lines=Line.table(len(mine.stations) + 1),
        entries=np.zeros(trucks * (most_peers + 2)),
        asks_for_dumps=(mine.faces.only_dump == NOBODY).any(),
        minds_dump_queues=minds_dump_queues,
    )


@rare
def project(picture: Picture, mine: PaperMine, request: Request, projection: Projection, dumps: bool = False) -> None:
    """Line up every shovel, and every dump too if that is asked for or needed."""
    begin_projection(picture, request, projection)
    for station in range(len(mine.stations) if dumps or request.needs_dump else mine.shovel_count):
        line_up(picture, mine, projection, station)


@kernel
def begin_projection(picture: Picture, request: Request, projection: Projection) -> None:
    """The first step for each request. After it, `line_up` need be called only for the stations that matter."""
    projection.request += 1
    projection.asker, projection.known, projection.entries_used = request.truck, known_until(picture), 0
    projection.minds_departures = projection.asks_for_dumps and not request.needs_dump


@kernel
def line_up(picture: Picture, mine: PaperMine, projection: Projection, station: int) -> None:
    """Puts the trucks that are bound for it, but for the asker, in order of arrival. A site is lined up as a whole."""
    if projection.lines[station].request == projection.request:
        return
    site = mine.stations[station].first_peer
    if seldom(site != NOBODY):
        _line_up_site(picture, mine, projection, site)
    else:
        _line_up_station(picture, mine, projection, station, False)


@rare
def _line_up_site(picture: Picture, mine: PaperMine, projection: Projection, site: int) -> None:
    pool, room, peer = projection.lines[len(mine.stations)], _bound_for_site(picture, mine, site), site
    pool.first = pool.end = projection.entries_used
    while peer != NOBODY:
        projection.entries_used += room  # for the line before this one to grow into
        _line_up_station(picture, mine, projection, peer, True)
        peer = mine.stations[peer].next_peer
    projection.entries_used += room
    _share_out(mine, projection, site, pool)


@kernel
def _bound_for_site(picture: Picture, mine: PaperMine, site: int) -> int:
    count, peer = 0, site
    while peer != NOBODY:
        for start in range(0, len(picture.bound), AT_ONCE):
            found = matches(picture.bound, start, peer)
            while found:
                count, found = count + 1, found & (found - 1)
        peer = mine.stations[peer].next_peer
    return count


@kernel
def _line_up_station(picture: Picture, mine: PaperMine, projection: Projection, station: int, on_a_site: bool) -> None:
    known, at_a_dump, pool = projection.known, is_dump(mine, station), projection.lines[len(mine.stations)]
    first = end = projection.entries_used
    free = _vacated(picture, mine, projection, station) if projection.minds_departures else 0.0
    if seldom(picture.stations[station].down):
        free = max(free, repaired_at(picture, mine, station, known))
    started, served_until, left_out = -math.inf, 0.0, 0
    for start in range(0, len(picture.bound), AT_ONCE):
        found = _others_at(projection, picture.bound, start, station)
        while found:
            truck, found = start + lowest_bit(found), found & (found - 1)
            seen, fleet = picture.trucks[truck], mine.trucks[truck].fleet
            there, arrives = not has_newer_order(seen), _arrival(picture, mine, seen, fleet, station, known)
            queued, in_bay = there & slots.IS_QUEUING[seen.phase], there & slots.IS_IN_BAY[seen.phase]
            if at_a_dump and not projection.minds_dump_queues:
                queued, in_bay = queued | in_bay, False
            elif at_a_dump:
                free = max(free, _dump_busy_until(mine, seen, fleet, station, known, queued, in_bay))
            else:
                # It has not reported being served, so the shovel was still busy when the picture was last current.
                free = max(free, either(queued, _trusting(mine, station, seen.since, known), 0.0))
                # Only one truck fits under a shovel, so any earlier one has left and its report is lost.
                newest = in_bay & (seen.since >= started)
                started = either(newest, seen.since, started)
                served_until = either(newest, _served_until(mine, seen, fleet, station, known), served_until)
            if on_a_site and not (queued or in_bay):
                insert(projection.entries, pool.first, pool.end, entry_for(arrives, fleet))
                pool.end += 1
            else:
                arrives = either(in_bay, LAST, either(queued, seen.since, arrives))
                insert(projection.entries, first, end, entry_for(arrives, fleet))
                end, left_out = end + 1, left_out + in_bay
    line = projection.lines[station]
    line.request, line.first, line.end, line.free = projection.request, first, end - left_out, max(free, served_until)
    projection.entries_used = end


@kernel
def _others_at(projection: Projection, stations: SmallInts, start: int, station: int) -> int:
    """A bit for each truck from `start` on that has this station, but for the asker."""
    asker = projection.asker - start
    return matches(stations, start, station) & ~(int(0 <= asker < AT_ONCE) << asker % AT_ONCE)


@kernel
def _vacated(picture: Picture, mine: PaperMine, projection: Projection, station: int) -> float:
    """When a truck that was last seen at this shovel asked for a dump."""
    asked_at = 0.0
    if is_shovel(mine, station):
        for start in range(0, len(picture.bound), AT_ONCE):
            found = _others_at(projection, picture.last_seen, start, station) & ~matches(picture.bound, start, station)
            while found:
                seen, found = picture.trucks[start + lowest_bit(found)], found & (found - 1)
                if is_dump(mine, seen.ordered):
                    asked_at = max(asked_at, seen.ordered_at)
    return asked_at


@kernel
def _dump_busy_until(
    mine: PaperMine, seen: SeenTruck, fleet: int, dump: int, known: float, queued: bool, in_bay: bool
) -> float:
    pace = mine.pace[fleet, dump]
    bays_full = _trusting(mine, dump, seen.since, known + mine.service[fleet, dump] - pace / 2)
    return either(queued, bays_full, either(in_bay, seen.since + pace, 0.0))


@kernel
def _served_until(mine: PaperMine, seen: SeenTruck, fleet: int, shovel: int, known: float) -> float:
    service = mine.service[fleet, shovel]
    due = seen.since + service * slots.SERVICE_LEFT[seen.phase]
    overdue = max(0.0, known - due - GRACE * service)
    return _trusting(mine, shovel, due, known + min(OVERDUE_SERVICE * overdue, UNKNOWN_REPAIR / 2))


@kernel
def _arrival(picture: Picture, mine: PaperMine, seen: SeenTruck, fleet: int, station: int, known: float) -> float:
    left, drive = present_trip(picture, mine, seen, fleet, station)
    delay = mine.fleets[fleet].enroute_delay if is_shovel(mine, station) else 0.0
    arrives = left + drive * mine.stretch + delay
    long_silent = has_newer_order(seen) & (seen.ordered_at < known - SILENCE)
    return either(long_silent, arrives, _trusting(mine, station, arrives, known + OVERDUE_DRIVE * drive))


@kernel
def _trusting(mine: PaperMine, station: int, expected: float, by_silence: float) -> float:
    """Silence puts a time back only as far as reports from the station can be relied on."""
    return expected + max(0.0, by_silence - expected) * max(0.0, 1 - DISTRUST * mine.stations[station].loss)


@kernel
def _share_out(mine: PaperMine, projection: Projection, site: int, pool: Line) -> None:
    """Each truck bound for a site joins the first shovel with the fewest trucks when it gets there."""
    entries, peer = projection.entries, site
    while peer != NOBODY:
        line = projection.lines[peer]
        line.backlog = line.free
        for k in range(line.first, line.end):
            line.backlog = max(line.backlog, entries[k]) + mine.service[fleet_of(entries[k]), peer]
        peer = mine.stations[peer].next_peer
    for k in range(pool.first, pool.end):
        arrives, fleet = entries[k], fleet_of(entries[k])
        shovel = _least_busy_peer(mine, projection, site, fleet, arrives)
        line = projection.lines[shovel]
        line.backlog = max(line.backlog, arrives) + mine.service[fleet, shovel]
        insert(entries, line.first, line.end, arrives)
        line.end += 1


@kernel
def _least_busy_peer(mine: PaperMine, projection: Projection, site: int, fleet: int, arrives: float) -> int:
    best, fewest, peer = site, math.inf, site
    while peer != NOBODY:
        if mine.service[fleet, peer] < math.inf:
            backlog = max(0.0, projection.lines[peer].backlog - arrives)
            whole_loads, part_load = divmod(backlog, mine.service[fleet, peer])
            trucks_there = whole_loads + 1 if part_load > 0 else whole_loads
            if trucks_there < fewest:
                best, fewest = peer, trucks_there
        peer = mine.stations[peer].next_peer
    return best
