"""The state of a run. Schedulers are given the `Sky`; the future is in the `Run`, which they never see."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from haulwise.freight.orders import Order
from haulwise.freight.routes import Routes
from haulwise.kernel import Bundle, Floats, Ints, Ints2, Record, Table

STAY, MOVE = -1, -2  # what a plane may be told to do, besides fetching the shipment in a slot
NOWHERE = -1  # the airfield of a spot on the open square
MAX_ABOARD = 40


class Status(IntEnum):
    GONE = 0
    WAITING = 1
    BOOKED = 2  # a plane has set off for it; only among airfields, where planes do not turn in the air
    ABOARD = 3


class Event(IntEnum):
    APPEARS = 0
    DEPARTS = 1
    LANDS = 2
    LOADS = 3
    DELIVERS = 4
    MISSED = 5
    BREAKS_DOWN = 6
    REPAIRED = 7
    CLOSES = 8
    OPENS = 9


class Spot(Record):
    x: float
    y: float
    airfield: int


class Shipment(Record):
    number: int
    status: int
    wanted: int  # how many planes have been sent for it
    appeared: float
    pickup: Spot
    drop: Spot
    terms: Order  # among airfields only


class Plane(Record):
    number: int
    kind: int
    speed: float  # on the square
    at: Spot  # among airfields, the one it last left or reached
    to: Spot  # the end of its leg
    leg: float  # the distance still to fly
    flying: bool
    busy: bool  # flying, handling cargo or under repair, until `due`
    due: float
    idle: bool  # it is empty, and can take an order now
    held: bool  # by a breakdown, the weather or its pilot's rest
    broken: bool
    order: int  # STAY, MOVE or a slot
    goal: Spot  # where MOVE leads
    detour: bool  # it flies to `goal` on the way to its shipment
    cargo: int  # how many shipments are on its manifest
    booked: int  # and how many of those are not yet aboard
    free: Spot  # where it expects to be idle
    free_at: float  # and when
    flying_then: float  # what it will then have of `flying_left`
    duty_ends: float  # infinite until its day's work begins
    has_flown: bool  # today
    flying_left: float  # minutes that its pilot may still fly today
    reach: float  # the most fuel that it could have on landing, in km
    reach_then: float  # when it is idle


class Sky(Bundle):
    now: float  # in steps on the square, and in minutes among airfields
    on_square: bool
    planes: Table[Plane]
    manifests: Ints2  # [plane]: slots, in the order of delivery
    shipments: Table[Shipment]  # [slot]
    waiting: Ints  # slots, the oldest first
    queue: int  # how many are waiting
    booked: Table[Order]  # orders that are booked but not yet ready, the soonest first
    bookings: int  # how many
    routes: Routes
    airfields: Table[Spot]
    closed: Ints  # [airfield]: how many closures hold it
    closures: int  # in all
    dusk: float  # when today's duty must end
    posts: Table[Spot]  # where spare planes best wait for new shipments, the best first
    trip: float  # the typical time from one pickup to another


class LogEntry(Record):
    time: float
    event: int
    plane: int
    shipment: int  # its number
    at: Spot
    to: Spot
    until: float  # when a leg will end


class ClosureEdge(Record):
    """An airfield closes (+1) or opens (-1)."""

    time: float
    airfield: int
    change: int


class Tally(Record):
    appeared: int
    loaded: int
    deliveries: int
    late: int
    missed: int
    urgent: int  # of the deliveries
    weight: float
    revenue: float
    penalties: float
    cost: float  # of flying, of days flown and of nights away
    flown: float  # distance
    flown_empty: float
    airborne: float  # time
    working: float  # the planes' time between dawn and dusk
    standing: float  # of that time, idle on the ground
    repositioning: float  # and flying empty to no pickup of its own


class Run(Bundle):
    sky: Sky
    end: float
    side: float
    review: float  # on the square, the longest that the scheduler goes without being asked
    streams: Ints  # one for each plane's breakdowns, then the square's
    orders: Table[Order]  # in the order in which they become ready
    bookings: Floats  # when orders are booked ahead, in order of time
    next_booking: int
    longest_notice: float
    closure_edges: Table[ClosureEdge]  # in order of time
    next_edge: int
    next_dawn: float
    breaks_every: float  # mean minutes of flying
    repair: float  # mean minutes
    sound_for: Floats  # [plane]: flying time until it breaks down
    tally: Table[Tally]  # one row
    waits: Floats  # of each shipment that has been loaded
    log: Table[LogEntry]  # the first events, as many as fit
    logged: int


class Scheduler(NamedTuple):
    schedule: Any  # an entry
    memory: Bundle


class Game(Bundle):
    """A run, the engine's entry for its kind of map, and a compiled scheduler."""

    run: Run
    advance: Callable[[Run], bool]
    schedule: Callable[[Sky, Bundle], None]
    memory: Bundle  # the scheduler's own
