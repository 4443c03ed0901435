"""Takes strings of stops out of tours that pass near one another, which leaves room to trade orders between them."""

import math

from haulwise.freight.planning.search.state import Search, draw, draw_below, refresh_touched, touch
from haulwise.freight.planning.week import (
    IN_POOL,
    UNSCHEDULED,
    Week,
    airfield_of,
    in_window,
    loading_of,
    order_of,
    unload_first,
)
from haulwise.kernel import kernel, rare

LONGEST_STRING = 10.0  # stops
SPLIT_STRINGS = 0.5  # the share of strings that spare some stops in their middle
BY_TIME = 0.3  # the most that a minute between two stops counts, against a minute of flying between them


@rare
def ruin(week: Week, search: Search, centre: int, size: float) -> None:
    """Pool the orders of about `size` stops, from the tours that pass nearest to one end of the order `centre`."""
    stops = _measure_nearness(week, search, loading_of(centre) + draw_below(search, 2))
    longest = max(min(LONGEST_STRING, stops / max(search.bounds.tours_flown, 1)), 2.0)
    strings = int(1 + draw(search) * (4 * size / (1 + longest) - 1))
    for _ in range(strings):
        number = _nearest_untouched(week, search)
        if number == UNSCHEDULED:
            break
        _take_string(week, search, number, longest)
    refresh_touched(week, search)


@kernel
def _measure_nearness(week: Week, search: Search, centre: int) -> int:
    """In minutes of flying, and in some steps also by the time of day. Gives the number of stops in the week."""
    which, airfield = order_of(centre), airfield_of(week, centre)
    time, stops = _time_of(week, search, centre), 0
    by_time = BY_TIME * draw(search) if draw(search) < 0.5 else 0.0
    for number in range(len(week.tours)):
        tour, calls = week.tours[number], search.bounds.calls[number * search.bounds.width :]
        least, km = math.inf, week.routes.km[airfield]
        stops += tour.count
        if tour.count and in_window(week, number, which):
            week.effort += tour.count // 2
            for place in range(tour.count):
                call = calls[place + 1]
                apart = km[call.airfield] * week.routes.pace + (by_time + 1e-6) * abs(call.done - time)
                if apart < least:
                    least, search.nearest[number] = apart, place
            # Many tours call at a hub, so chance settles ties. The centre's own tour comes first.
            least = (
                -1.0 if number == week.jobs[which].tour else least + draw(search) * week.routes.turnaround[tour.kind]
            )
        search.nearness[number] = least
    return stops


@kernel
def _time_of(week: Week, search: Search, stop: int) -> float:
    number = week.jobs[order_of(stop)].tour
    if number >= 0:
        for place in range(week.tours[number].count):
            if week.stops[number, place] == stop:
                return search.bounds.calls[number * search.bounds.width + place + 1].done
    return week.orders[order_of(stop)].ready


@kernel
def _nearest_untouched(week: Week, search: Search) -> int:
    best, least = UNSCHEDULED, math.inf
    for number in range(len(week.tours)):
        if search.nearness[number] < least and not search.touched[number]:
            best, least = number, search.nearness[number]
    return best


@kernel
def _take_string(week: Week, search: Search, number: int, longest: float) -> None:
    """A string about the tour's nearest stop. Some strings are longer, and spare the stops in their middle."""
    count, middle = week.tours[number].count, search.nearest[number]
    length, spared = min(int(1 + draw(search) * min(count, longest)), count), 0
    if 1 < length < count and draw(search) < SPLIT_STRINGS:
        spared = 1 + draw_below(search, count - length)
    span = length + spared
    earliest, latest = max(middle - span + 1, 0), min(middle, count - span)
    start = earliest + draw_below(search, latest - earliest + 1)
    gap = start + 1 + draw_below(search, length - 1)
    for place in range(start, start + span):
        if not gap <= place < gap + spared:
            to_pool(week, search, order_of(week.stops[number, place]))
    close_ranks(week, search, number)


@kernel
def to_pool(week: Week, search: Search, order: int) -> None:
    """If it was in a tour, `close_ranks` must follow."""
    job = week.jobs[order]
    if job.offered and job.tour != IN_POOL:
        job.tour = IN_POOL
        search.pool[search.pooled] = order
        search.pooled += 1


@rare
def close_ranks(week: Week, search: Search, number: int) -> None:
    """Take the stops of pooled orders out of a tour."""
    touch(week, search, number)
    tour, stops, kept = week.tours[number], week.stops[number], 0
    for place in range(tour.count):
        if week.jobs[order_of(stops[place])].tour != IN_POOL:
            stops[kept] = stops[place]
            kept += 1
    tour.count = kept
    unload_first(week, stops[:kept])


@rare
def empty_tour(week: Week, search: Search, number: int) -> None:
    for stop in week.stops[number, : week.tours[number].count]:
        to_pool(week, search, order_of(stop))
    close_ranks(week, search, number)
    refresh_touched(week, search)


@rare
def pool_left_out(week: Week, search: Search, most: int) -> None:
    """Add up to `most` of the orders that are left out, from a random place among them."""
    count, full = len(search.offered), search.pooled + most
    place = draw_below(search, count)
    for _ in range(count):
        place = place + 1 if place + 1 < count else 0
        if week.jobs[search.offered[place]].tour == UNSCHEDULED:
            to_pool(week, search, search.offered[place])
            if search.pooled == full:
                return
