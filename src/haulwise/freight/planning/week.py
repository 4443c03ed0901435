"""The state of a plan. A schedule is a set of tours, one for each aircraft and day, and a tour is a list of stops.

A stop is one number: 2 * order for its loading, and one more for its unloading.
Times are minutes from the first midnight.
"""

from haulwise.freight.demand import Stoppage
from haulwise.freight.orders import Order
from haulwise.freight.routes import Routes
from haulwise.kernel import Bundle, Floats, Ints, Ints2, Record, Table, kernel

UNSCHEDULED = -1


class Tour(Record):
    aircraft: int
    kind: int
    start: int  # the airfield; it ends at its base
    opens: float
    closes: float
    max_duty: float
    flying_left: float
    payload: float
    load: float  # aboard at the start
    per_minute: float  # the cost of flying
    per_tour: float
    count: int  # of stops
    cost: float


class Job(Record):
    """An order's part in the search."""

    tour: int
    offered: bool  # the search may place it and move it
    prize: float  # the cost of leaving it out
    haste: float  # the cost of each minute until it is delivered
    posted: float  # how much a change to its posted flight counts: 1, less, or 0 if it has none
    posted_tour: int
    posted_departure: float
    posted_arrival: float


class Leg(Record):
    origin: int
    destination: int
    departs: float
    arrives: float


class Week(Bundle):
    routes: Routes
    orders: Table[Order]
    jobs: Table[Job]
    tours: Table[Tour]
    stops: Ints2  # [tour]
    stoppages: Table[Stoppage]  # by unit, then start; the units are the airfields, then the aircraft
    first_stoppage: Ints  # [unit, and one more]
    now: float
    # The costs of disturbing a posted order.
    retiming: float  # for any change to its times
    moving: float  # for putting it on another tour
    shifting: float  # for each minute by which its arrival changes
    # What the last call of `cost_of` found.
    began: float
    penalty: float
    flying: float
    recording: bool  # it then also fills these:
    legs: Table[Leg]
    leg_count: int
    leg_of: Ints  # [stop]: the leg that leaves after a loading, or lands before an unloading
    served: Floats  # [stop]: when it starts


@kernel
def loading_of(order: int) -> int:
    return 2 * order


@kernel
def unloading_of(order: int) -> int:
    return 2 * order + 1


@kernel
def order_of(stop: int) -> int:
    return stop >> 1


@kernel
def unloads(stop: int) -> bool:
    return (stop & 1) == 1


@kernel
def other_stop(stop: int) -> int:
    """The unloading that goes with a loading, or the other way round."""
    return stop ^ 1


@kernel
def airfield_of(week: Week, stop: int) -> int:
    order = week.orders[order_of(stop)]
    return order.destination if unloads(stop) else order.origin
