"""What a dispatcher knows: the newest report of each unit, its own orders, and the calendar.

Nothing here reads the true mine, so the simulator and a real feed of reports share this code.
"""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.mine import NOBODY, NOWHERE, Mine, gear, is_dump
from haulwise.kernel import Bundle, Floats, Floats2, Floats3, Ints, Record, Table, kernel, rare


class Report(Record):
    unit: int
    phase: int  # a truck's slot, or a station's state
    station: int  # that a truck is heading for or is at, or NOBODY
    place: int  # where it was sent from
    time: float  # when it was sent
    serial: int  # orders one unit's reports that have the same time
    arrives: float


class SeenTruck(Record):
    phase: int
    station: int
    place: int
    since: float
    serial: int
    ordered: int  # the station of the dispatcher's last order to it, or NOBODY
    ordered_at: float
    ordered_from: int
    drive: float  # expected minutes of driving for that order
    face: int  # where it was last sent to load, or what it last said that it carried


class SeenStation(Record):
    down: bool
    since: float
    serial: int
    committed: int  # trucks reported on their way, queuing or being served
    recent: int  # trucks ordered there within the picture's window
    tonnes: float  # ordered there since the start, at nominal payloads
    turn: float  # when it is next due in the static plan's rota
    face: int
    place: int
    closes: float  # its present or next planned stop
    opens: float
    stop: int  # rows of Mine.stops and Mine.postings
    posting: int


class Order(Record):
    time: float
    station: int


class Picture(Bundle):
    now: float
    trucks: Table[SeenTruck]
    stations: Table[SeenStation]
    window: float  # how far back `recent` counts
    orders: Table[Order]  # a ring of those in the window
    orders_made: int
    orders_expired: int
    cramped: bool  # the ring is half full, and Python must double it
    rota: float  # how far the static plan has got among shovels
    dump_rota: Floats  # [face]
    dump_turns: Floats2  # [face, station]
    epoch: int
    calendar_due: float
    flows: Floats3  # [fleet, shovel, station]: planned loads a minute, for dispatchers that ask for a plan
    plan_due: bool  # equipment has come or gone since `flows` was planned


class Request(Bundle):
    """One truck's question. `travel` and `ready` are by station, and hold only for the candidates."""

    truck: int
    fleet: int
    place: int
    needs_dump: bool
    face: int  # of the load aboard, or NOBODY
    redirect: bool  # it gave up waiting at a station that is not working
    travel: Floats  # expected minutes of driving
    ready: Floats  # minutes until it could be served with no queue: longer if it would arrive in a planned stop
    stream: Ints  # for `uniform(request.stream, 0)` and the like
    count: int
    shortlist: Ints

    @property
    def candidates(self) -> Ints:
        return self.shortlist[: self.count]


def blank_picture(mine: Mine, window: float) -> Picture:
    trucks, stations = len(mine.trucks), len(mine.stations)
    with np.errstate(divide="ignore"):
        turns, dump_turns = 0.5 / mine.stations.share, 0.5 / mine.dump_shares
    return Picture(
        trucks=SeenTruck.table(
            trucks, phase=slots.OFF, station=NOBODY, place=NOWHERE, since=-math.inf, ordered=NOBODY,
            ordered_at=-math.inf, face=NOBODY,
        ),
        stations=SeenStation.table(
            stations, since=-math.inf, turn=turns, stop=mine.stations.first_stop, posting=mine.stations.first_posting
        ),
        window=window,
        orders=Order.table(64),
        dump_rota=np.zeros(len(mine.faces)),
        dump_turns=dump_turns,
        calendar_due=-math.inf,
        flows=np.zeros((len(mine.fleets), mine.shovel_count, stations)),
    )  # fmt: skip


def blank_request(mine: Mine) -> Request:
    stations = len(mine.stations)
    return Request(travel=np.zeros(stations), ready=np.zeros(stations), shortlist=np.zeros(stations), stream=[0])


@kernel
def is_newer(report: Report, since: float, serial: int) -> bool:
    return report.time > since or (report.time == since and report.serial >= serial)


@kernel
def receive(picture: Picture, report: Report) -> bool:
    """Take a report into the picture, unless a newer one from its unit is already there."""
    if report.unit >= len(picture.trucks):
        station = picture.stations[report.unit - len(picture.trucks)]
        if not is_newer(report, station.since, station.serial):
            return False
        down = report.phase == slots.DOWN
        picture.plan_due |= down != station.down
        station.down, station.since, station.serial = down, report.time, report.serial
        return True
    truck = picture.trucks[report.unit]
    if not is_newer(report, truck.since, truck.serial):
        return False
    if truck.station != NOBODY:
        picture.stations[truck.station].committed -= 1
    if report.station != NOBODY:
        picture.stations[report.station].committed += 1
    truck.phase, truck.station, truck.place = report.phase, report.station, report.place
    truck.since, truck.serial = report.time, report.serial
    return True


@kernel
def set_clock(picture: Picture, mine: Mine, now: float) -> None:
    picture.now = now
    if now >= picture.calendar_due:
        turn_calendar(picture, mine)
    while picture.orders_expired < picture.orders_made:
        order = picture.orders[picture.orders_expired & (len(picture.orders) - 1)]
        if order.time + picture.window > now:
            break
        picture.stations[order.station].recent -= 1
        picture.orders_expired += 1


@rare
def turn_calendar(picture: Picture, mine: Mine) -> None:
    now = picture.now
    while mine.epochs[picture.epoch].end <= now:
        picture.epoch += 1
    due = mine.epochs[picture.epoch].end
    for index in range(len(picture.stations)):
        seen = picture.stations[index]
        while mine.stops[seen.stop].end <= now:
            seen.stop += 1
        while mine.postings[seen.posting].end <= now:
            seen.posting += 1
        stop, posting = mine.stops[seen.stop], mine.postings[seen.posting]
        seen.closes, seen.opens, seen.face, seen.place = stop.start, stop.end, posting.face, posting.place
        due = min(due, posting.end, stop.start if stop.start > now else stop.end)
    picture.calendar_due = due
    picture.plan_due = True


@kernel
def drive_time(picture: Picture, mine: Mine, fleet: int, loaded: bool, start: int, end: int) -> float:
    """Expected minutes of driving between two places today, with any wait for a road that cuts them apart."""
    epoch = mine.epochs[picture.epoch]
    minutes = mine.travel[epoch.layer + gear(fleet, loaded), start, end] * epoch.slowdown
    return minutes if minutes >= 0 else max(-minutes, epoch.reopens - picture.now - minutes / 2)


@kernel
def ready_in(picture: Picture, station: int, minutes: float) -> float:
    """`minutes`, or longer if the station is then in a planned stop."""
    seen = picture.stations[station]
    return minutes if picture.now + minutes < seen.closes else max(minutes, seen.opens - picture.now)


@kernel
def open_request(
    picture: Picture, mine: Mine, request: Request, truck: int, place: int, face: int, redirect: bool
) -> None:
    """List where a truck may go: to a dump if it carries a load from `face`, or else to a shovel."""
    fleet, loaded = mine.trucks[truck].fleet, face != NOBODY
    request.truck, request.fleet, request.place = truck, fleet, place
    request.face, request.needs_dump, request.redirect = face, loaded, redirect
    count = 0
    for station in range(mine.shovel_count if loaded else 0, len(mine.stations) if loaded else mine.shovel_count):
        minutes = drive_time(picture, mine, fleet, loaded, place, picture.stations[station].place)
        if minutes + mine.service[fleet, station] < math.inf and (not loaded or mine.may_dump[face, station]):
            request.travel[station] = minutes
            request.ready[station] = ready_in(picture, station, minutes)
            request.shortlist[count] = station
            count += 1
    request.count = count


@kernel
def lowest_scored(request: Request, scores: Floats) -> int:
    """The first of the best candidates. NOBODY if a score is NaN or none is below infinity."""
    best, lowest = NOBODY, math.inf
    for k in range(request.count):
        station = request.shortlist[k]
        score = scores[station]
        if score != score:
            return NOBODY
        if score < lowest:
            best, lowest = station, score
    return best


@kernel
def record_order(picture: Picture, mine: Mine, request: Request, station: int) -> None:
    truck, seen = picture.trucks[request.truck], picture.stations[station]
    payload = mine.fleets[request.fleet].payload
    if request.redirect and truck.ordered != NOBODY:
        picture.stations[truck.ordered].tonnes -= payload
    truck.ordered, truck.ordered_at, truck.ordered_from = station, picture.now, request.place
    truck.drive = request.travel[station]
    truck.face = request.face if request.needs_dump else seen.face
    seen.tonnes += payload
    seen.recent += 1
    order = picture.orders[picture.orders_made & (len(picture.orders) - 1)]
    order.time, order.station = picture.now, station
    picture.orders_made += 1
    if 2 * (picture.orders_made - picture.orders_expired) > len(picture.orders):
        picture.cramped = True
    _advance_rota(picture, mine, request.face, station)


@kernel
def _advance_rota(picture: Picture, mine: Mine, face: int, station: int) -> None:
    """Start-time fair queueing: shares hold over time, and a station back from a stop is not flooded."""
    if not is_dump(mine, station):
        if mine.stations[station].share > 0:
            picture.rota = max(picture.rota, picture.stations[station].turn)
            picture.stations[station].turn = picture.rota + 1 / mine.stations[station].share
    elif mine.dump_shares[face, station] > 0:
        picture.dump_rota[face] = max(picture.dump_rota[face], picture.dump_turns[face, station])
        picture.dump_turns[face, station] = picture.dump_rota[face] + 1 / mine.dump_shares[face, station]


def make_room(picture: Picture) -> None:
    """Double the ring of orders. Repeating it leaves every entry where its count points."""
    if picture.cramped:
        picture.orders, picture.cramped = np.tile(picture.orders, 2), False  # type: ignore[assignment]
