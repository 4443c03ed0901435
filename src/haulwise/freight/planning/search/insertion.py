"""Finds the cheapest place for an order, and puts it there."""

import math
from typing import NamedTuple

from haulwise.freight.planning.search.bounds import refresh, set_bounds
from haulwise.freight.planning.search.state import Search, draw, touch
from haulwise.freight.planning.tours import extra_cost
from haulwise.freight.planning.week import UNSCHEDULED, Week, loading_of, may_take, unloading_of
from haulwise.freight.routes import GRACE
from haulwise.kernel import Floats, Ints, entry, kernel, rare

BLINKS = 0.01  # the share of places that a step overlooks, so that it does not always rebuild the same tours


class Place(NamedTuple):
    cost: float
    tour: int
    load_after: int  # how many of the tour's stops come before the loading
    unload_after: int


@rare
def place_order(week: Week, search: Search, which: int, limit: float, blinks: float) -> float:
    """Gives what that cost, or infinity if no place costs less than `limit`."""
    best = _find_place(week, search, which, limit, blinks)
    if best.tour == UNSCHEDULED:
        return math.inf
    touch(week, search, best.tour)
    week.tours[best.tour].count = _with_order(week, which, best, week.stops[best.tour])
    refresh(week, search.bounds, best.tour)
    return best.cost


@entry
def price_left_out(week: Week, search: Search, costs: Floats) -> None:
    """What it would cost to add each order that is left out: infinite, if there is no room for it."""
    for order in search.offered:
        if week.jobs[order].tour == UNSCHEDULED:
            costs[order] = _find_place(week, search, order, math.inf, 0.0).cost


@kernel
def _find_place(week: Week, search: Search, which: int, limit: float, blinks: float) -> Place:
    """A night away is the last resort."""
    best = Place(limit, UNSCHEDULED, 0, 0)
    for new_night in (False, True):
        best = _cheapest(week, search, which, best, blinks, new_night)
        if best.tour != UNSCHEDULED or not week.jobs[which].worth_a_night:
            break
    return best


@rare
def _cheapest(week: Week, search: Search, which: int, best: Place, blinks: float, new_night: bool) -> Place:
    """With `new_night`, among the places that would keep an aircraft away from its base."""
    order, bounds = week.orders[which], search.bounds
    may_open = bounds.tours_flown < search.most_tours
    week.effort += len(week.tours) // 2
    for number in range(len(week.tours)):
        tour = week.tours[number]
        if not tour.count and not (may_open and (tour.cost > 0 or tour.per_tour < best.cost)):
            continue
        if not may_take(week, number, which) or tour.count + 2 > week.stops.shape[1]:
            continue
        if new_night and (tour.stays or tour.per_night >= best.cost):
            continue
        if order.weight <= tour.payload + GRACE:
            if new_night:
                set_bounds(week, bounds, number, new_night)
            best = _cheapest_in(week, search, number, which, best, blinks, new_night or tour.stays)
            if new_night:
                set_bounds(week, bounds, number, tour.stays)
    return best


@kernel
def _cheapest_in(
    week: Week, search: Search, number: int, which: int, best: Place, blinks: float, may_stay: bool
) -> Place:
    """Times and distances are the same both ways, so the rows of the order's two airfields hold all that it needs."""
    bounds, tour, order, job = search.bounds, week.tours[number], week.orders[which], week.jobs[which]
    calls, count = bounds.calls[number * bounds.width :], tour.count
    to_origin, to_end = bounds.minutes[tour.kind, order.origin], bounds.minutes[tour.kind, order.destination]
    fly_origin, fly_end = bounds.flying[tour.kind, order.origin], bounds.flying[tour.kind, order.destination]
    fixed = tour.per_tour if tour.cost == 0 else 0.0  # what it costs wherever in the tour it goes
    if job.posted_tour != number:
        fixed += week.moving * job.posted
    room = tour.payload - order.weight + GRACE
    spare_duty = bounds.spare_duty[number] - order.loading - order.unloading + GRACE
    spare_flying = bounds.spare_flying[number] + GRACE
    most = min((best.cost - fixed) / tour.per_minute, spare_flying)  # the longest detour that is worth trying
    looked = 0
    for first in range(count + 1):
        before, after = calls[first], calls[first + 1]
        looked += 1
        if before.done > order.load_by + GRACE:
            break
        detour = fly_origin[before.airfield] + fly_origin[after.airfield] - before.flying
        if detour >= most or (after.unloads and after.airfield == order.origin):
            continue
        time = max(before.done + to_origin[before.airfield], order.ready)
        if time > order.load_by + GRACE:
            continue
        time += order.loading
        # From the last stop so far, which is at first the loading: the way to the destination, and to the next call.
        here, loading = order.origin, True
        flown, worked = fly_origin[before.airfield] - before.flying, to_origin[before.airfield] - before.minutes
        onward_flying, onward = fly_origin[after.airfield], to_origin[after.airfield]
        for second in range(first, count + 1):
            looked += 1
            after = calls[second + 1]
            arrival = max(time + to_end[here], order.unload_from)
            if calls[second].load > room or arrival > order.due + GRACE or time + onward > after.latest + GRACE:
                break
            extra = flown + fly_end[here] + fly_end[after.airfield]
            if (
                extra < most
                and arrival + order.unloading + to_end[after.airfield] <= after.latest + GRACE
                and worked + to_end[here] + to_end[after.airfield] <= spare_duty
                and not (loading and here == order.destination)
                and draw(search) >= blinks
            ):
                place = Place(fixed + extra * tour.per_minute, number, first, second)
                cost = place.cost
                if not bounds.exact:
                    length = _with_order(week, which, place, bounds.trial)
                    cost = extra_cost(week, number, bounds.trial[:length], may_stay)
                if cost < best.cost:
                    best = Place(cost - GRACE, number, first, second)
                    most = min((best.cost - fixed) / tour.per_minute, spare_flying)
            if second == count or detour >= most:
                break
            time = max(time + onward, after.opens) + after.handling
            flown += onward_flying - after.flying
            worked += onward - after.minutes
            here, loading, onward_flying, onward = after.airfield, after.loads, after.flying, after.minutes
    week.effort += looked
    return best


@kernel
def _with_order(week: Week, order: int, at: Place, into: Ints) -> int:
    """Write a tour's stops and two more. It goes backwards, so `into` may be the tour's own."""
    stops, count = week.stops[at.tour], week.tours[at.tour].count
    for place in range(count - 1, -1, -1):
        if place >= at.unload_after:
            into[place + 2] = stops[place]
        elif place >= at.load_after:
            into[place + 1] = stops[place]
        else:
            into[place] = stops[place]
    into[at.load_after], into[at.unload_after + 1] = loading_of(order), unloading_of(order)
    return count + 2
