"""What a dispatcher knows: the newest report of each unit, its own orders, and the calendar.

Nothing here reads the true mine, so the simulator and a real feed of reports share this code.
"""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE, PaperMine
from haulwise.haulage.model.rings import enlarged, row_of
from haulwise.kernel import Bundle, Floats, Floats2, Floats3, Record, SmallInts, Table, kernel, rare
from haulwise.kernel.intrinsics import AT_ONCE, either, seldom

DELAY_SMOOTHING = 0.05
ERRANDS = 8  # the orders remembered of each truck that has a gauge


class Report(Record):
    unit: int
    phase: int  # a truck's slot, or a station's state
    station: int  # that a truck is heading for or is at, or NOBODY
    place: int  # where it was sent from
    time: float  # when it was sent
    serial: int  # orders one unit's reports that have the same time
    arrives: float
    charge: float  # percent of its battery or tank, or NaN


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
    held: float  # and of standing still on the way, for a blast or shift change
    halt: int  # its present or next, as a row of PaperMine.stops
    face: int  # where it was last sent to load, or what it last said that it carried


class SeenGauge(Record):
    """From a truck's newest report that gave its charge."""

    charge: float  # percent, or NaN
    since: float
    phase: int
    station: int
    errands: int  # how many orders it has had


class Errand(Record):
    """An order to a truck with a gauge, and what it should do to its charge."""

    time: float
    station: int
    arrives: float
    charge: float  # as it was reckoned then
    there: float  # used on the way
    onward: float  # and on the way to its dump, if it will not ask for one
    fills_to: float  # at a depot, or 0


class SeenStation(Record):
    down: bool
    since: float
    serial: int
    committed: int  # trucks reported on their way, queuing or being served
    recent: int  # trucks ordered there within the picture's window
    tonnes: float  # ordered there since the start, at nominal payloads
    fed_at: float  # when its row of Picture.feed was last faded
    turn: float  # when it is next due in the static plan's rota
    face: int
    place: int
    closes: float  # its present or next planned stop
    opens: float
    stop: int  # rows of PaperMine.stops and PaperMine.postings
    posting: int


class Order(Record):
    time: float
    station: int


class Picture(Bundle, forward=True):
    now: float
    trucks: Table[SeenTruck]
    # [truck]: the station that it is bound for, and the one in its last report. `index_truck` copies them here,
    # so that all the trucks of one station can be found at a glance.
    bound: SmallInts
    last_seen: SmallInts
    stations: Table[SeenStation]
    gauges: Table[SeenGauge]  # [truck]; empty unless a fleet has a gauge
    errands: Table[Errand]  # a ring for each of those
    heard: float  # when the newest report was sent
    delay: float  # a moving average of how late reports arrive
    window: float  # how far back `recent` counts
    orders: Table[Order]  # a ring of those in the window
    orders_made: int
    orders_expired: int
    buffer_full: bool  # the ring is half full, and Python must double it
    rota: float  # how far the static plan has got among shovels
    dump_rota: Floats  # [face]
    dump_turns: Floats2  # [face, station]
    material_tonnes: Floats  # [material]: ordered since the start
    # In a service that runs on, earlier runs count towards the plan too, and fade as they recede.
    earlier_runs: float
    earlier_tonnes: Floats  # by station and then by material
    feed: Floats2  # [station, element]: fading tonnes times grade sent to a crusher; the last column is tonnes
    epoch: int
    calendar_due: float  # when a stop, posting or epoch next begins or ends
    flows: Floats3  # [travel class, shovel, station]: planned trips a minute, for dispatchers that plan them
    flows_due: bool  # equipment has come or gone since `flows` was planned


def blank_picture(mine: PaperMine, window: float) -> Picture:
    trucks, stations = len(mine.trucks), len(mine.stations)
    gauges = trucks if len(mine.gauges) else 0
    padded = math.ceil(trucks / AT_ONCE) * AT_ONCE
    with np.errstate(divide="ignore"):  # a station with no share never has a turn
        turns, dump_turns = 0.5 / mine.stations.share, 0.5 / mine.dump_shares
    return Picture(
        trucks=SeenTruck.table(
            trucks, phase=slots.OFF, station=NOBODY, place=NOWHERE, since=-math.inf, ordered=NOBODY,
            ordered_at=-math.inf, face=NOBODY, halt=mine.trucks.first_halt,
        ),
        bound=np.full(padded, NOBODY),
        last_seen=np.full(padded, NOBODY),
        stations=SeenStation.table(
            stations, since=-math.inf, turn=turns, stop=mine.stations.first_stop, posting=mine.stations.first_posting
        ),
        gauges=SeenGauge.table(gauges, charge=math.nan, since=-math.inf, phase=slots.OFF, station=NOBODY),
        errands=Errand.table(gauges * ERRANDS, station=NOBODY),
        window=window,
        orders=Order.table(64),
        dump_rota=np.zeros(len(mine.faces)),
        dump_turns=dump_turns,
        calendar_due=-math.inf,
        material_tonnes=np.zeros(len(mine.material_names)),
        earlier_tonnes=np.zeros(stations + len(mine.material_names)),
        feed=np.zeros((stations, mine.grades.shape[1] + 1)),
        flows=np.zeros((mine.travel_class_count, mine.shovel_count, stations)),
    )  # fmt: skip


@kernel
def is_newer(report: Report, since: float, serial: int) -> bool:
    if seldom(report.time <= since):
        return report.time == since and report.serial >= serial
    return True


@kernel
def note_arrival(picture: Picture, report: Report) -> None:
    picture.heard = max(picture.heard, report.time)
    picture.delay = (1 - DELAY_SMOOTHING) * picture.delay + DELAY_SMOOTHING * (report.arrives - report.time)


@kernel
def receive(picture: Picture, report: Report) -> bool:
    """Take a report into the picture, unless a newer one from its unit is already there."""
    note_arrival(picture, report)
    if seldom(report.unit >= len(picture.trucks)):
        station = picture.stations[report.unit - len(picture.trucks)]
        if not is_newer(report, station.since, station.serial):
            return False
        down = report.phase == slots.DOWN
        if down != station.down:
            picture.flows_due = True
        station.down, station.since, station.serial = down, report.time, report.serial
        return True
    truck = picture.trucks[report.unit]
    if seldom(not is_newer(report, truck.since, truck.serial)):
        return False
    show_truck(picture, report)
    return True


@kernel
def show_truck(picture: Picture, report: Report) -> None:
    truck = picture.trucks[report.unit]
    # With no branch, for speed: a truck with no station adds 0 to station 0.
    picture.stations[max(truck.station, 0)].committed -= truck.station != NOBODY
    picture.stations[max(report.station, 0)].committed += report.station != NOBODY
    truck.phase, truck.station, truck.place = report.phase, report.station, report.place
    truck.since, truck.serial = report.time, report.serial
    index_truck(picture, report.unit)
    if seldom(report.charge >= 0) and len(picture.gauges):
        note_charge(picture, report.unit, report.charge, report.time)


@kernel
def has_newer_order(seen: SeenTruck) -> bool:
    """Whether the truck has been given an order since it sent its last report."""
    return seen.ordered_at > seen.since


@kernel
def bound_for(seen: SeenTruck) -> int:
    """The station that a truck is heading for or is at, or NOBODY."""
    return either(has_newer_order(seen), seen.ordered, seen.station)


@kernel
def index_truck(picture: Picture, truck: int) -> None:
    """Must follow any change to the truck's report or order, before a dispatcher is next asked."""
    seen = picture.trucks[truck]
    picture.bound[truck], picture.last_seen[truck] = bound_for(seen), seen.station


@kernel
def note_charge(picture: Picture, truck: int, charge: float, time: float) -> None:
    gauge, seen = picture.gauges[truck], picture.trucks[truck]
    gauge.charge, gauge.since, gauge.phase, gauge.station = charge, time, seen.phase, seen.station


@kernel
def set_clock(picture: Picture, mine: PaperMine, now: float) -> None:
    picture.now = now
    if now >= picture.calendar_due:
        turn_calendar(picture, mine)
    while picture.orders_expired < picture.orders_made:
        order = picture.orders[row_of(picture.orders_expired, len(picture.orders))]
        if order.time + picture.window > now:
            break
        picture.stations[order.station].recent -= 1
        picture.orders_expired += 1


@rare
def turn_calendar(picture: Picture, mine: PaperMine) -> None:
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
        seen.closes, seen.opens = stop.start, stop.end
        seen.face, seen.place = posting.face, posting.place
        due = min(due, posting.end, stop.start if stop.start > now else stop.end)
    picture.calendar_due = due
    picture.flows_due = True


def make_room(picture: Picture) -> None:
    if picture.buffer_full:
        picture.orders, picture.buffer_full = enlarged(picture.orders), False
