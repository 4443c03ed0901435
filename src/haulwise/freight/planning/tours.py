"""Times a tour exactly and says what it costs. At an airfield come unloading, loading, then the turnaround."""

import math

from haulwise.freight.planning.week import Job, Tour, Week, airfield_of, order_of, unloads
from haulwise.freight.routes import GRACE
from haulwise.kernel import Ints, entry, kernel, rare

MAX_DELAYS = 12  # attempts at a start late enough to keep the duty short
SAME_TIME = 0.5  # minutes within which a flight still keeps its posted time


@kernel
def _clear_of(week: Week, unit: int, time: float, lasting: float) -> float:
    """The first moment from `time` when something that lasts so long meets none of a unit's stoppages."""
    for index in range(week.first_stoppage[unit], week.first_stoppage[unit + 1]):
        stoppage = week.stoppages[index]
        if time < stoppage.end - GRACE and (time >= stoppage.start or time + lasting > stoppage.start):
            time = stoppage.end
    return time


@rare
def _take_off(week: Week, tour: Tour, here: int, there: int, time: float, flying: float) -> float:
    """The first moment from `time` when both airfields are open for the leg, and the aircraft is not grounded."""
    tried = -math.inf
    while tried + GRACE < time < math.inf:
        tried = time
        time = _clear_of(week, here, time, 0.0)
        time = _clear_of(week, len(week.routes.km) + tour.aircraft, time, flying)
        time = _clear_of(week, there, time + flying, 0.0) - flying
    return time


@kernel
def _travel(
    week: Week, tour: Tour, here: int, there: int, time: float, hold: float, arrive: float
) -> tuple[float, float]:
    """When it first takes off, not before `hold`, and when it lands there, not before `arrive`."""
    routes, first = week.routes, math.inf
    while here != there:
        landing = routes.next_stop[tour.kind, here, there]
        flying = routes.flying[tour.kind, here, landing]
        time = max(time + routes.turnaround[tour.kind], hold)
        if landing == there:
            time = max(time, arrive - flying)
        if len(week.stoppages):
            time = _take_off(week, tour, here, landing, time, flying)
        if week.recording:
            leg = week.legs[week.leg_count]
            leg.origin, leg.destination, leg.departs, leg.arrives = here, landing, time, time + flying
            week.leg_count += 1
        week.flying += flying
        first = min(first, time)
        time += flying
        here = landing
    return first, time


@rare
def _fly(week: Week, number: int, stops: Ints, time: float) -> float:
    """When a tour that starts at `time` ends; never, if it breaks a window or the payload."""
    tour = week.tours[number]
    here, load, landed = tour.start, tour.load, time
    hold = week.now  # the next take-off is no earlier
    loading_from = -1  # the place among the stops where loading began at this airfield, if it has
    week.penalty, week.flying, week.leg_count = 0.0, 0.0, 0
    for place in range(len(stops) + 1):
        there = airfield_of(week, stops[place]) if place < len(stops) else week.routes.base[tour.kind]
        if there != here:
            if week.routes.minutes[tour.kind, here, there] == math.inf:
                return math.inf
            left, landed = _travel(week, tour, here, there, time, hold, _promised(week, number, stops, place))
            if loading_from >= 0:
                _charge_for_departure(week, stops[loading_from:place], left)
            here, time, loading_from = there, landed, -1
        if place == len(stops):
            break
        stop = stops[place]
        order, job = week.orders[order_of(stop)], week.jobs[order_of(stop)]
        if unloads(stop):
            time = max(time, order.unload_from)
            if time > order.due + GRACE or loading_from >= 0:
                return math.inf
            load -= order.weight
            week.penalty += job.haste * (time - order.ready)
            if job.posted:
                _charge_for_arrival(week, job, number, landed)
        else:
            # What was posted for this tour leaves no earlier, unless it is in haste. All else is news from now.
            as_posted = job.posted_tour == number
            time = max(time, order.ready, -math.inf if as_posted else week.now)
            if as_posted and not job.haste:
                hold = max(hold, job.posted_departure)
            load += order.weight
            if time > order.load_by + GRACE or load > tour.payload + GRACE:
                return math.inf
            if loading_from < 0:
                loading_from = place
        if week.recording:
            week.leg_of[stop] = week.leg_count - 1 if unloads(stop) else week.leg_count
            week.served[stop] = time
        time += order.unloading if unloads(stop) else order.loading
    return time


@kernel
def _charge_for_departure(week: Week, loadings: Ints, departs: float) -> None:
    """Half of the cost of retiming is for an order's departure, and half for its arrival."""
    for stop in loadings:
        job = week.jobs[order_of(stop)]
        if abs(departs - job.posted_departure) > SAME_TIME:
            week.penalty += week.retiming / 2 * job.posted


@kernel
def _charge_for_arrival(week: Week, job: Job, number: int, arrives: float) -> None:
    shift = abs(arrives - job.posted_arrival)
    cost = week.shifting * shift
    if shift > SAME_TIME:
        cost += week.retiming / 2
    if job.posted_tour != number:
        cost += week.moving
    week.penalty += job.posted * cost


@kernel
def _promised(week: Week, number: int, stops: Ints, place: int) -> float:
    """The posted arrival of what is unloaded from `place` on, at that airfield."""
    arrive = -math.inf
    if not week.moving:  # nothing has been posted
        return arrive
    for later in range(place, len(stops)):
        job = week.jobs[order_of(stops[later])]
        if not unloads(stops[later]) or airfield_of(week, stops[later]) != airfield_of(week, stops[place]):
            break
        if job.posted_tour == number and not job.haste:
            arrive = max(arrive, job.posted_arrival)
    return arrive


@rare
def cost_of(week: Week, number: int, stops: Ints) -> float:
    """Infinite if the tour cannot make these stops. It starts as early as its duty limit allows."""
    tour = week.tours[number]
    week.began, week.leg_count = tour.opens, 0
    if len(stops) == 0 and tour.start == week.routes.base[tour.kind]:
        return 0.0
    for _ in range(MAX_DELAYS):
        end = _fly(week, number, stops, week.began)
        if end > tour.closes + GRACE or week.flying > tour.flying_left + GRACE:
            break
        if end - week.began <= tour.max_duty + GRACE:
            return tour.per_tour + tour.per_minute * week.flying + week.penalty
        week.began = end - tour.max_duty
    return math.inf


@entry
def tour_cost(week: Week, number: int, stops: Ints) -> float:
    return cost_of(week, number, stops)
