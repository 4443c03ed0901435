"""Lines trucks up where they are bound, on expected times, from each one's last report and the order since."""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.dispatch.picture import Picture, SeenTruck
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.whereabouts import (
    OVERDUE_DRIVE,
    SILENCE,
    UNKNOWN_REPAIR,
    bound_for,
    has_newer_order,
    known_until,
    present_trip,
    repaired_at,
    stage_of,
)
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, is_dump, is_shovel
from haulwise.kernel import Bundle, Floats, Ints, Record, Table, kernel, rare
from haulwise.kernel.intrinsics import seldom

OVERDUE_SERVICE = 3.0  # a load that is overdue by a minute is taken to need this many more
GRACE = 0.3  # of a service: how late a load may be before it counts as overdue
DISTRUST = 8.0  # where one report in this many is lost, silence says nothing


class ExpectedTruck(Record):
    """A truck that is on its way to a station or is waiting there."""

    arrives: float
    behind: int  # the next to arrive


class Lineup(Record):
    current: bool  # it has been lined up for the open request
    first: int  # truck to arrive
    free: float  # when the station is done with those that it is already serving
    started: float  # the newest of those
    served_until: float  # by that newest one
    pooled: int  # the first truck on its way to the site that this shovel heads
    backlog: float  # scratch, while a site's trucks are shared out


class Projection(Bundle, forward=True):
    trucks: Table[ExpectedTruck]
    lines: Table[Lineup]  # [station]
    # The trucks that are bound for one station form a chain, in no order. The first two are indexed by station + 1,
    # which gives those that are bound for NOBODY a row too, and spares the loops a branch.
    first_bound: Ints
    vacated: Floats  # when a truck that was last seen at the shovel asked for a dump
    next_bound: Ints  # [truck]
    asks_for_dumps: bool
    known: float  # until when the picture is current
    # Whether a truck that has not reported leaving a dump's queue is still in it, and not served since on paper.
    # The textbook rules and the learners' features do without, as their meaning is fixed.
    minds_dump_queues: bool


def blank_projection(mine: PaperMine, minds_dump_queues: bool = False) -> Projection:
    trucks, stations = len(mine.trucks), len(mine.stations)
    return Projection(
        trucks=ExpectedTruck.table(trucks),
        lines=Lineup.table(stations),
        first_bound=np.zeros(stations + 1),
        vacated=np.zeros(stations + 1),
        next_bound=np.zeros(trucks),
        asks_for_dumps=(mine.faces.only_dump == NOBODY).any(),
        minds_dump_queues=minds_dump_queues,
    )


@rare
def project(picture: Picture, mine: PaperMine, request: Request, projection: Projection, dumps: bool = False) -> None:
    """Line up every shovel, and every dump too if that is asked for or needed."""
    group_trucks(picture, mine, request, projection)
    for station in range(len(mine.stations) if dumps or request.needs_dump else mine.shovel_count):
        line_up(picture, mine, projection, station)


@kernel
def group_trucks(picture: Picture, mine: PaperMine, request: Request, projection: Projection) -> None:
    """The quick first step for each request. After it, `line_up` need be called only for the stations that matter."""
    projection.known = known_until(picture)
    for station in range(len(mine.stations)):
        projection.lines[station].current = False
        projection.first_bound[station + 1] = NOBODY
    for truck in range(len(picture.trucks)):
        row = (bound_for(picture.trucks[truck]) + 1) * (truck != request.truck)
        projection.next_bound[truck], projection.first_bound[row] = projection.first_bound[row], truck
    if projection.asks_for_dumps and not request.needs_dump:
        _note_departures(picture, mine, request, projection)


@kernel
def _note_departures(picture: Picture, mine: PaperMine, request: Request, projection: Projection) -> None:
    """A truck that has asked for a dump kept its shovel busy until then."""
    for shovel in mine.shovels:
        projection.vacated[shovel + 1] = 0.0
    for truck in range(len(picture.trucks)):
        seen = picture.trucks[truck]
        to_a_dump = (seen.ordered >= mine.shovel_count) & (seen.ordered < mine.shovel_count + mine.dump_count)
        row = (seen.station + 1) * (has_newer_order(seen) & to_a_dump & (truck != request.truck))
        if seldom(row > 0):
            projection.vacated[row] = max(projection.vacated[row], seen.ordered_at)


@kernel
def line_up(picture: Picture, mine: PaperMine, projection: Projection, station: int) -> None:
    """Puts the trucks that are bound for it, but for the asker, in order of arrival. A site is lined up as a whole."""
    if projection.lines[station].current:
        return
    site = mine.stations[station].first_peer
    if seldom(site != NOBODY):
        _line_up_site(picture, mine, projection, site)
    else:
        _line_up_station(picture, mine, projection, station)


@rare
def _line_up_site(picture: Picture, mine: PaperMine, projection: Projection, site: int) -> None:
    projection.lines[site].pooled, peer = NOBODY, site
    while peer != NOBODY:
        _line_up_station(picture, mine, projection, peer)
        peer = mine.stations[peer].next_peer
    if projection.lines[site].pooled != NOBODY:
        _share_out(mine, projection, site)


@kernel
def _line_up_station(picture: Picture, mine: PaperMine, projection: Projection, station: int) -> None:
    line, known = projection.lines[station], projection.known
    line.current, line.first, line.started, line.served_until = True, NOBODY, -math.inf, 0.0
    line.free = projection.vacated[station + 1] if is_shovel(mine, station) else 0.0
    if seldom(picture.stations[station].down):
        line.free = max(line.free, repaired_at(picture, mine, station, known))
    truck = projection.first_bound[station + 1]
    while truck != NOBODY:
        _place_in_line(picture, mine, projection, truck, station, known)
        truck = projection.next_bound[truck]
    line.free = max(line.free, line.served_until)


@kernel
def _place_in_line(
    picture: Picture, mine: PaperMine, projection: Projection, truck: int, station: int, known: float
) -> None:
    seen, line, fleet = picture.trucks[truck], projection.lines[station], mine.trucks[truck].fleet
    stage = stage_of(seen)
    if stage == slots.ON_THE_ROAD:
        arrives, site = _arrival(picture, mine, seen, fleet, station, known), mine.stations[station].first_peer
        if site == NOBODY:
            line.first = _insert(projection, line.first, truck, arrives)
        else:
            projection.lines[site].pooled = _insert(projection, projection.lines[site].pooled, truck, arrives)
    elif is_dump(mine, station) and not projection.minds_dump_queues:
        line.first = _insert(projection, line.first, truck, seen.since)
    elif is_dump(mine, station):
        pace = mine.pace[fleet, station]
        if stage == slots.IN_QUEUE:
            line.first = _insert(projection, line.first, truck, seen.since)
            bays_full = known + mine.service[fleet, station] - pace / 2
            line.free = max(line.free, _trusting(mine, station, seen.since, bays_full))
        else:
            line.free = max(line.free, seen.since + pace)
    elif stage == slots.IN_QUEUE:
        line.first = _insert(projection, line.first, truck, seen.since)
        # It has not reported being served, so the shovel was still busy when the picture was last current.
        line.free = max(line.free, _trusting(mine, station, seen.since, known))
    elif seen.since > line.started:
        # Only one truck fits under a shovel, so any earlier one has left and its report is lost.
        service = mine.service[fleet, station]
        due = seen.since + service * slots.SERVICE_LEFT[seen.phase]
        overdue = max(0.0, known - due - GRACE * service)
        late = known + min(OVERDUE_SERVICE * overdue, UNKNOWN_REPAIR / 2)
        line.started, line.served_until = seen.since, _trusting(mine, station, due, late)


@kernel
def _arrival(picture: Picture, mine: PaperMine, seen: SeenTruck, fleet: int, station: int, known: float) -> float:
    left, drive = present_trip(picture, mine, seen, fleet, station)
    delay = mine.fleets[fleet].enroute_delay if is_shovel(mine, station) else 0.0
    arrives = left + drive * mine.stretch + delay
    if has_newer_order(seen) and seen.ordered_at < known - SILENCE:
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
    trucks, peer = projection.trucks, site
    while peer != NOBODY:
        line = projection.lines[peer]
        line.backlog, truck = line.free, line.first
        while truck != NOBODY:
            line.backlog = max(line.backlog, trucks[truck].arrives) + mine.service[mine.trucks[truck].fleet, peer]
            truck = trucks[truck].behind
        peer = mine.stations[peer].next_peer
    truck = projection.lines[site].pooled
    while truck != NOBODY:
        arrives, next_truck = trucks[truck].arrives, trucks[truck].behind
        fleet = mine.trucks[truck].fleet
        shovel = _least_busy_peer(mine, projection, site, fleet, arrives)
        line = projection.lines[shovel]
        line.backlog = max(line.backlog, arrives) + mine.service[fleet, shovel]
        line.first = _insert(projection, line.first, truck, arrives)
        truck = next_truck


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
