"""Times a tour exactly and says what it costs. At an airfield come unloading, loading, then the turnaround."""

import math

from haulwise.freight.planning.legs import travel
from haulwise.freight.planning.penalties import charge_for_delivery, charge_for_departure, posted_arrival
from haulwise.freight.planning.week import NOWHERE, Week, airfield_of, order_of, unloads
from haulwise.freight.routes import GRACE
from haulwise.kernel import Ints, entry, kernel, rare

MAX_DELAYS = 12  # attempts at a start late enough to keep the duty short
EFFORT_A_STOP = 5  # timing a stop takes about as long as passing over this many in the search


@rare
def _fly(week: Week, number: int, stops: Ints, time: float, end: int) -> float:
    """When a tour that starts at `time` is over, at the airfield `end`; never, if it breaks a window or a limit."""
    tour = week.tours[number]
    here, load, volume, landed = tour.start, tour.load, tour.volume, time
    hold = week.now  # the next take-off is no earlier
    loading_from = -1  # the place among the stops where loading began at this airfield, if it has
    week.penalty, week.flying, week.leg_count = 0.0, 0.0, 0
    week.reach, week.refuelled = tour.fuel, False
    for place in range(len(stops) + 1):
        week.effort += EFFORT_A_STOP
        there = airfield_of(week, stops[place]) if place < len(stops) else end
        if there != here:
            arrive = posted_arrival(week, number, stops, place)
            left, landed = travel(week, tour, here, there, load, time, hold, arrive)
            if landed == math.inf:
                return math.inf
            if loading_from >= 0:
                charge_for_departure(week, stops[loading_from:place], left)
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
            volume -= order.volume
            charge_for_delivery(week, number, order_of(stop), landed, time)
        else:
            # What was posted for this tour leaves no earlier, unless it is in haste. All else is news from now.
            as_posted = job.posted_tour == number
            time = max(time, order.ready, -math.inf if as_posted else week.now)
            if as_posted and not job.haste:
                hold = max(hold, job.posted_departure)
            load += order.weight
            volume += order.volume
            fits = load <= tour.payload + GRACE and volume <= week.routes.volume[tour.kind] + GRACE
            if time > order.load_by + GRACE or not fits:
                return math.inf
            if loading_from < 0:
                loading_from = place
        if week.recording:
            week.leg_of[stop] = week.leg_count - 1 if unloads(stop) else week.leg_count
            week.served[stop] = time
        time += order.unloading if unloads(stop) else order.loading
    return time


@rare
def _cost_ending_at(week: Week, number: int, stops: Ints, end: int) -> float:
    """The tour starts as early as its duty limit allows."""
    tour = week.tours[number]
    week.began, week.ended, week.leg_count, week.penalty = tour.opens, end, 0, 0.0
    if len(stops) == 0 and tour.start == end:
        return 0.0
    for _ in range(MAX_DELAYS):
        over = _fly(week, number, stops, week.began, end)
        if over == math.inf or over > tour.closes + GRACE or week.flying > tour.flying_left + GRACE:
            break
        if over - week.began <= tour.max_duty + GRACE:
            return tour.per_tour + tour.per_minute * week.flying + week.penalty
        week.began = over - tour.max_duty
    return math.inf


@rare
def cost_of(week: Week, number: int, stops: Ints, may_stay: bool) -> float:
    """Infinite if the tour cannot make these stops.

    It ends at its base, or where it was posted to stay the night. With `may_stay`, one that can reach neither stays
    at its last stop.
    """
    tour = week.tours[number]
    base = week.routes.base[tour.kind]
    last = airfield_of(week, stops[len(stops) - 1]) if len(stops) else tour.start
    as_posted = tour.needed_there or last == tour.posted_night
    for end in (tour.posted_night, base) if as_posted else (base, tour.posted_night):
        cost = _cost_ending_at(week, number, stops, end) if end != NOWHERE else math.inf
        if cost < math.inf:
            return cost
    if may_stay and last != base and tour.per_night < math.inf:
        return _cost_ending_at(week, number, stops, last) + tour.per_night
    return math.inf


@kernel
def start_at(week: Week, number: int, airfield: int) -> None:
    """After a night where no fuel is sold, an aircraft has just enough to fly to some."""
    tour = week.tours[number]
    tour.start, tour.fuel = airfield, week.routes.km_to_fuel[tour.kind, airfield]


@rare
def extra_cost(week: Week, number: int, stops: Ints, may_stay: bool) -> float:
    """What these stops would add to the week's cost, with the days after a night that they move elsewhere."""
    extra = cost_of(week, number, stops, may_stay) - week.tours[number].cost
    number += week.fleet
    while extra < math.inf and number < len(week.tours) and week.tours[number].start != week.ended:
        tour = week.tours[number]
        start = tour.start
        start_at(week, number, week.ended)
        extra += cost_of(week, number, week.stops[number, : tour.count], may_stay) - tour.cost
        start_at(week, number, start)
        number += week.fleet
    return extra


@entry
def tour_cost(week: Week, number: int, stops: Ints, may_stay: bool) -> float:
    return cost_of(week, number, stops, may_stay)
