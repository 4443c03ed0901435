"""What the search keeps about each tour, so that it can rule out most places for an order without timing the tour."""

import math

import numpy as np

from haulwise.freight.planning.tours import cost_of, start_at
from haulwise.freight.planning.week import Week, airfield_of, order_of, unloads
from haulwise.freight.routes import GRACE
from haulwise.kernel import Bundle, Floats, Floats3, Ints, Record, Table, kernel, rare


class Call(Record):
    """A tour's start, one of its stops, or its end. The times leave out closures, fuel and what was posted."""

    airfield: int
    unloads: bool
    loads: bool
    opens: float
    handling: float
    done: float  # at the earliest
    latest: float  # when it must be reached, for the rest of the tour to be in time
    load: float  # after it
    minutes: float  # to the next
    flying: float


class Bounds(Bundle, forward=True):
    exact: bool  # the week has nothing that the bounds leave out, so tours need no timing
    calls: Table[Call]  # `width` of them for each tour
    width: int
    # As in the routes, with one more airfield that is no distance from any: the end of a tour that stays away.
    minutes: Floats3
    flying: Floats3
    spare_flying: Floats  # [tour]
    spare_duty: Floats  # [tour], were there no waiting
    tours_flown: int
    trial: Ints


def new_bounds(week: Week) -> Bounds:
    tours, length = week.stops.shape
    anywhere = ((0, 0), (0, 1), (0, 1))
    return Bounds(
        exact=_is_plain(week),
        calls=Call.table(tours * (length + 2)),
        width=length + 2,
        minutes=np.pad(week.routes.minutes, anywhere),
        flying=np.pad(week.routes.flying, anywhere),
        spare_flying=np.zeros(tours),
        spare_duty=np.zeros(tours),
        trial=np.zeros(length, int),
    )


def _is_plain(week: Week) -> bool:
    routes, jobs = week.routes, week.jobs
    limited = routes.max_duty < math.inf or routes.fuel_limits or week.orders.volume.any() or len(week.stoppages)
    return not (limited or week.now > -math.inf or jobs.haste.any() or jobs.per_minute_late.any())


@rare
def refresh(week: Week, bounds: Bounds, number: int) -> None:
    """Bring a tour's cost and bounds up to date, and those of later days that must now start elsewhere."""
    while True:
        tour = week.tours[number]
        bounds.tours_flown += (tour.count > 0) - tour.flown
        tour.flown = tour.count > 0
        if bounds.exact:
            tour.cost = set_bounds(week, bounds, number, tour.stays)
            return
        tour.cost = cost_of(week, number, week.stops[number, : tour.count], week.nights_away)
        tour.penalty = week.penalty
        tour.stays = week.ended != week.routes.base[tour.kind]
        set_bounds(week, bounds, number, tour.stays)
        number += week.fleet
        if number >= len(week.tours) or week.tours[number].start == week.ended:
            return
        start_at(week, number, week.ended)


@rare
def set_bounds(week: Week, bounds: Bounds, number: int, stays: bool) -> float:
    """Gives the tour's cost as far as the bounds can tell."""
    tour, calls = week.tours[number], bounds.calls[number * bounds.width :]
    minutes, flying, end = bounds.minutes[tour.kind], bounds.flying[tour.kind], tour.count + 1
    first, last = calls[0], calls[end]
    first.airfield, first.done, first.load = tour.start, tour.opens, tour.load
    last.airfield = len(week.routes.km) if stays else week.routes.base[tour.kind]
    last.latest, last.unloads, last.loads = tour.closes, False, False
    flown = worked = 0.0
    for position in range(1, end + 1):
        before, call = calls[position - 1], calls[position]
        if position < end:
            _describe(week, week.stops[number, position - 1], before.load, call)
            week.jobs[order_of(week.stops[number, position - 1])].tour = number
        before.minutes, before.flying = minutes[before.airfield, call.airfield], flying[before.airfield, call.airfield]
        call.done = max(before.done + before.minutes, call.opens) + call.handling
        flown += before.flying
        worked += before.minutes + before.handling
    bounds.spare_flying[number], bounds.spare_duty[number] = tour.flying_left - flown, tour.max_duty - worked
    in_time = True
    for position in range(end - 1, 0, -1):
        call = calls[position]
        call.latest = min(call.latest, calls[position + 1].latest - call.minutes - call.handling)
        in_time &= call.done - call.handling <= call.latest + GRACE
    week.effort += 2 * end
    if not in_time:
        return math.inf
    return tour.per_tour + tour.per_minute * flown if tour.count else 0.0


@kernel
def _describe(week: Week, stop: int, load: float, call: Call) -> None:
    order = week.orders[order_of(stop)]
    call.airfield, call.unloads, call.loads = airfield_of(week, stop), unloads(stop), not unloads(stop)
    if unloads(stop):
        call.opens, call.latest, call.handling = order.unload_from, order.due, order.unloading
        call.load = load - order.weight
    else:
        call.opens, call.latest, call.handling = order.ready, order.load_by, order.loading
        call.load = load + order.weight
