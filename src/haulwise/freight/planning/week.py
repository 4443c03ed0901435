"""The state of a plan. A schedule is a set of tours, one for each aircraft and day, and a tour is a list of stops.

A stop is one number: 2 * order for its loading, and one more for its unloading.
Times are minutes from the first midnight.
"""

from haulwise.freight.orders import Order
from haulwise.freight.routes import Routes
from haulwise.freight.stoppages import Stoppage
from haulwise.kernel import Bools2, Bundle, Floats, Ints, Ints2, Record, Table, kernel, rare

UNSCHEDULED, IN_POOL = -1, -2  # in place of a tour; the search has taken an order in the pool out for a moment
NOWHERE = -1  # in place of an airfield


class Tour(Record):
    aircraft: int
    kind: int
    start: int  # the airfield where the aircraft's last tour ended
    posted_night: int  # where it was posted to stay the night away from its base, or NOWHERE
    needed_there: bool  # for an order that it is to load before it is next at its base
    opens: float
    closes: float
    max_duty: float
    flying_left: float
    payload: float
    # Aboard at the start.
    load: float
    volume: float
    fuel: float  # in km; it counts only where none is sold
    per_minute: float  # the cost of flying
    per_tour: float
    per_night: float  # away from its base; infinite if it must get home
    count: int  # of stops
    # As the search last found it.
    cost: float
    penalty: float  # of that cost
    flown: bool
    stays: bool  # it ends away from its base


class Job(Record):
    """An order's part in the search."""

    tour: int
    offered: bool  # the search may place it and move it
    aboard: bool  # it has been loaded, so only its unloading is a stop
    locked: bool  # to its posted tour
    worth_a_night: bool  # an aircraft may stay away for its sake
    prize: float  # the cost of leaving it out; infinite once it must stay in
    for_profit: bool  # the prize is its revenue
    promised: float  # its deadline, which is before the order's `due` if it may be late
    if_late: float
    per_minute_late: float
    haste: float  # the cost of each minute until it is delivered
    posted: float  # how much a change to its posted flight counts: 1, less, or 0 if it has none
    posted_tour: int
    posted_departure: float
    posted_arrival: float
    departs: float  # in the tour that is being timed


class Leg(Record):
    origin: int
    destination: int
    departs: float
    arrives: float


class Week(Bundle, forward=True):
    routes: Routes
    orders: Table[Order]
    jobs: Table[Job]
    carriers: Bools2  # [order, aircraft]: whether its pin and its goods allow that aircraft
    fleet: int  # how many aircraft; the same aircraft's next tour is this many further on
    tours: Table[Tour]
    stops: Ints2  # [tour]
    stoppages: Table[Stoppage]  # by unit, then start; the units are the airfields, then the aircraft
    first_stoppage: Ints  # [unit, and one more]
    now: float
    nights_away: bool  # whether any tour may end away from its base
    riding: float  # the cost of each minute that cargo rides about while its destination is closed
    effort: int  # the work done on this week so far, in stops looked at
    # The costs of disturbing a posted order.
    retiming: float  # for any change to its times
    moving: float  # for putting it on another tour
    shifting: float  # for each minute by which its arrival changes
    # What the last call of `cost_of` found.
    began: float
    ended: int  # the airfield
    reach: float  # the most fuel that could be aboard, in km
    refuelled: bool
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


@kernel
def in_window(week: Week, number: int, which: int) -> bool:
    tour, order = week.tours[number], week.orders[which]
    return order.ready < tour.closes and tour.opens <= min(order.due, order.load_by)


@kernel
def may_take(week: Week, number: int, which: int) -> bool:
    job = week.jobs[which]
    allowed = week.carriers[which, week.tours[number].aircraft] and (number == job.posted_tour or not job.locked)
    return allowed and in_window(week, number, which)


@rare
def unload_first(week: Week, stops: Ints) -> None:
    """Put the unloadings of each visit to an airfield before its loadings."""
    for place in range(1, len(stops)):
        stop = stops[place]
        while place and unloads(stop) and not unloads(stops[place - 1]):
            if airfield_of(week, stops[place - 1]) != airfield_of(week, stop):
                break
            stops[place], stops[place - 1] = stops[place - 1], stop
            place -= 1
