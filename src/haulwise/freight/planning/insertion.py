"""Putting an order into a tour and taking it out. Quick bounds pass over most places without timing the tour."""

import math

import numpy as np

from haulwise.freight.planning.tours import cost_of
from haulwise.freight.planning.week import UNSCHEDULED, Week, airfield_of, loading_of, order_of, unloading_of, unloads
from haulwise.freight.routes import GRACE
from haulwise.kernel import Bundle, Floats, Floats3, Ints, Ints2, kernel, rare

DONE, LATEST, LOAD = range(3)


class Bounds(Bundle):
    """For each tour's start, stops and end, leaving out closures and promises."""

    airfields: Ints2  # [tour, position]
    figures: Floats3  # [tour, position]: the earliest it is DONE, the LATEST it may be reached, the LOAD after
    flying: Floats  # [tour]
    working: Floats  # [tour]: minutes of duty, were there no waiting
    trial: Ints


def new_bounds(week: Week) -> Bounds:
    tours, length = week.stops.shape
    return Bounds(
        airfields=np.zeros((tours, length + 2), int),
        figures=np.zeros((tours, length + 2, 3)),
        flying=np.zeros(tours),
        working=np.zeros(tours),
        trial=np.zeros(length, int),
    )


@rare
def refresh(week: Week, bounds: Bounds, number: int) -> None:
    """Bring a tour's cost and bounds up to date with its stops."""
    tour, routes = week.tours[number], week.routes
    stops, airfields, figures = week.stops[number, : tour.count], bounds.airfields[number], bounds.figures[number]
    minutes, end = routes.minutes[tour.kind], tour.count + 1
    tour.cost = cost_of(week, number, stops)
    airfields[0], airfields[end] = tour.start, routes.base[tour.kind]
    figures[0, DONE], figures[end, LATEST] = tour.opens, tour.closes
    figures[0, LOAD] = tour.load
    flying = working = 0.0
    for position in range(1, end + 1):
        if position < end:
            stop = stops[position - 1]
            order = week.orders[order_of(stop)]
            week.jobs[order_of(stop)].tour = number
            airfields[position] = airfield_of(week, stop)
            arrival = figures[position - 1, DONE] + minutes[airfields[position - 1], airfields[position]]
            figures[position, DONE] = max(arrival, _earliest_start(week, stop)) + _handling(week, stop)
            figures[position, LOAD] = figures[position - 1, LOAD] + (-order.weight if unloads(stop) else order.weight)
            working += _handling(week, stop)
        flying += routes.flying[tour.kind, airfields[position - 1], airfields[position]]
        working += minutes[airfields[position - 1], airfields[position]]
    bounds.flying[number], bounds.working[number] = flying, working
    for position in range(end - 1, 0, -1):
        stop = stops[position - 1]
        order = week.orders[order_of(stop)]
        leave = figures[position + 1, LATEST] - minutes[airfields[position], airfields[position + 1]]
        figures[position, LATEST] = min(leave - _handling(week, stop), order.due if unloads(stop) else order.load_by)


@kernel
def _earliest_start(week: Week, stop: int) -> float:
    return week.orders[order_of(stop)].unload_from if unloads(stop) else week.orders[order_of(stop)].ready


@kernel
def _handling(week: Week, stop: int) -> float:
    return week.orders[order_of(stop)].unloading if unloads(stop) else week.orders[order_of(stop)].loading


@kernel
def _with_order(week: Week, number: int, order: int, load_after: int, unload_after: int, into: Ints) -> int:
    """Write a tour's stops and two more. It goes backwards, so `into` may be the tour's own."""
    stops, count = week.stops[number], week.tours[number].count
    for place in range(count - 1, -1, -1):
        if place >= unload_after:
            into[place + 2] = stops[place]
        elif place >= load_after:
            into[place + 1] = stops[place]
        else:
            into[place] = stops[place]
    into[load_after], into[unload_after + 1] = loading_of(order), unloading_of(order)
    return count + 2


@rare
def _cheapest_in(week: Week, bounds: Bounds, number: int, which: int, limit: float) -> tuple[float, int, int]:
    """The least extra cost under `limit`, and the positions after which the order is loaded and unloaded."""
    tour, order, job = week.tours[number], week.orders[which], week.jobs[which]
    minutes, flying = week.routes.minutes[tour.kind], week.routes.flying[tour.kind]
    airfields, figures = bounds.airfields[number], bounds.figures[number]
    origin, end = order.origin, order.destination
    fixed = tour.per_tour if tour.cost == 0 else 0.0  # what it costs wherever in the tour it goes
    if job.posted_tour != number:
        fixed += week.moving * job.posted
    room = tour.payload - order.weight + GRACE
    spare_flying = tour.flying_left - bounds.flying[number] + GRACE
    spare_duty = tour.max_duty - bounds.working[number] - order.loading - order.unloading + GRACE
    load_after = unload_after = -1
    for first in range(tour.count + 1):
        before, after = airfields[first], airfields[first + 1]
        time = max(figures[first, DONE] + minutes[before, origin], order.ready)
        if time > order.load_by + GRACE:
            break
        time += order.loading
        here, flown, worked = origin, flying[before, origin], minutes[before, origin]
        for second in range(first, tour.count + 1):
            # The detour so far, as far as `here`, is in `flown` and `worked`.
            before, after = airfields[second], airfields[second + 1]
            arrival = max(time + minutes[here, end], order.unload_from)
            if figures[second, LOAD] > room or arrival > order.due + GRACE:
                break
            flown -= flying[before, after]
            worked -= minutes[before, after]
            extra = flown + flying[here, end] + flying[end, after]
            if (
                fixed + extra * tour.per_minute < limit
                and extra <= spare_flying
                and worked + minutes[here, end] + minutes[end, after] <= spare_duty
                and arrival + order.unloading + minutes[end, after] <= figures[second + 1, LATEST] + GRACE
            ):
                count = _with_order(week, number, which, first, second, bounds.trial)
                cost = cost_of(week, number, bounds.trial[:count]) - tour.cost
                if cost < limit:
                    limit, load_after, unload_after = cost - GRACE, first, second
            flown += flying[here, after]
            worked += minutes[here, after]
            time += minutes[here, after]
            if second == tour.count or time > figures[second + 1, LATEST] + GRACE:
                break
            if fixed + flown * tour.per_minute >= limit or flown > spare_flying:
                break
            stop = week.stops[number, second]
            here, time = after, max(time, _earliest_start(week, stop)) + _handling(week, stop)
    return limit, load_after, unload_after


@rare
def cheapest_place(week: Week, bounds: Bounds, which: int, left_empty: int) -> tuple[int, int, int]:
    """The tour and the two positions, if there is a place that costs less than the order's prize."""
    order, least = week.orders[which], week.jobs[which].prize
    best, load_after, unload_after = UNSCHEDULED, -1, -1
    for number in range(len(week.tours)):
        tour = week.tours[number]
        in_time = order.ready < tour.closes and tour.opens <= min(order.due, order.load_by)
        fits = order.weight <= tour.payload + GRACE and tour.count + 2 <= week.stops.shape[1]
        if in_time and fits and number != left_empty and tour.cost < math.inf:
            cost, first, second = _cheapest_in(week, bounds, number, which, least)
            if first >= 0:
                least, best = cost, number
                load_after, unload_after = first, second
    return best, load_after, unload_after


@kernel
def insert(week: Week, bounds: Bounds, number: int, order: int, load_after: int, unload_after: int) -> None:
    week.tours[number].count = _with_order(week, number, order, load_after, unload_after, week.stops[number])
    refresh(week, bounds, number)


@rare
def remove(week: Week, order: int) -> None:
    """The tour needs a refresh after."""
    number = week.jobs[order].tour
    tour, stops = week.tours[number], week.stops[number]
    kept = 0
    for place in range(tour.count):
        if order_of(stops[place]) != order:
            stops[kept] = stops[place]
            kept += 1
    tour.count = kept
    week.jobs[order].tour = UNSCHEDULED
    unload_first(week, stops[:kept])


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
