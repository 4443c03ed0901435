"""Improves a schedule by ruin and repair, with annealing. Unlike PyVRP, it knows closures and the cost of change."""

import math
import time

import numpy as np

from haulwise.contract.plan import Progress
from haulwise.freight.planning.insertion import Bounds, cheapest_place, insert, new_bounds, refresh, remove
from haulwise.freight.planning.week import UNSCHEDULED, Week
from haulwise.kernel import Bools, Bundle, Floats, Ints, Ints2, entry, kernel, rare
from haulwise.kernel.streams import exponential, uniform

MOST_REMOVED = 16
MOST_RETRIED = 6  # of the orders left out, in one step
WHOLE_TOURS = 0.4  # the share of steps that take out whole tours
LEFT_EMPTY = 0.1  # and the share that also keep the first of them empty, which may save an aircraft's day
BURST = 10  # steps between looks at the clock
HOT, COLD = 0.3, 0.003  # temperatures, as shares of what an order costs to fly


class Search(Bundle):
    bounds: Bounds
    stream: Ints
    offered: Ints  # orders
    pool: Ints  # the orders to put back
    ranks: Floats
    pooled: int
    touched: Bools  # [tour], in this step
    old_stops: Ints2  # each row is a count, then the stops
    best_stops: Ints2
    best: float


def improve(week: Week, seed: int, steps: int, seconds: float, progress: Progress) -> bool:
    """Leave the best schedule found in `week`. False if time ran short, and it cooled sooner than `steps` ask."""
    orders = len(week.orders)
    tours, length = week.stops.shape
    search = Search(
        bounds=new_bounds(week),
        stream=[seed],
        offered=np.flatnonzero(week.jobs.offered),
        pool=np.zeros(orders, int),
        ranks=np.zeros(orders),
        touched=np.zeros(tours, bool),
        old_stops=np.zeros((tours, length + 1), int),
        best_stops=np.zeros((tours, length + 1), int),
        best=math.inf,
    )
    anneal(week, search, 0, 0.0)
    offered = search.offered
    flights = week.routes.flying[:, week.orders.origin[offered], week.orders.destination[offered]].min(axis=0)
    typical = flights.mean() * week.tours.per_minute.mean() if len(offered) else 0
    started, done, hurried = time.perf_counter(), 0.0, False
    while len(offered) and done < 1:
        anneal(week, search, BURST, typical * HOT * (COLD / HOT) ** done)
        done += BURST / steps
        # The clock counts only the second half of the time, so that a passing delay does not change the result.
        elapsed = 2 * (time.perf_counter() - started) / seconds - 1
        if elapsed > done:
            done, hurried = elapsed, True
        progress(min(done, 1))
    week.tours.count[:], week.stops[:] = search.best_stops[:, 0], search.best_stops[:, 1:]
    return not hurried


@entry
def anneal(week: Week, search: Search, steps: int, temperature: float) -> None:
    """The first call also places whatever it can of the orders left out."""
    if search.best == math.inf:
        for number in range(len(week.tours)):
            refresh(week, search.bounds, number)
        for order in search.offered:
            if week.jobs[order].tour == UNSCHEDULED:
                _to_pool(week, search, order)
        _repair(week, search, True, UNSCHEDULED)
        _close_step(week, search, True)
    current = _total(week, search)
    _keep_if_best(week, search, current)
    for _ in range(steps):
        left_empty = _ruin(week, search)
        _repair(week, search, uniform(search.stream, 0) < 0.5, left_empty)
        total = _total(week, search)
        accepted = total < current + temperature * exponential(search.stream, 0)
        _close_step(week, search, accepted)
        if accepted:
            current = total
            _keep_if_best(week, search, total)


@kernel
def _any_order(search: Search) -> int:
    return search.offered[int(uniform(search.stream, 0) * len(search.offered))]


@rare
def _total(week: Week, search: Search) -> float:
    total = 0.0
    for tour in week.tours:
        total += tour.cost
    for order in search.offered:
        if week.jobs[order].tour == UNSCHEDULED:
            total += week.jobs[order].prize
    return total


@kernel
def _store(week: Week, number: int, rows: Ints2) -> None:
    rows[number, 0] = week.tours[number].count
    for place in range(week.tours[number].count):
        rows[number, place + 1] = week.stops[number, place]


@rare
def _keep_if_best(week: Week, search: Search, total: float) -> None:
    if total < search.best * (1 - 1e-12):
        search.best = total
        for number in range(len(week.tours)):
            _store(week, number, search.best_stops)


@kernel
def _save_for_undo(week: Week, search: Search, number: int) -> None:
    if not search.touched[number]:
        search.touched[number] = True
        _store(week, number, search.old_stops)


@rare
def _to_pool(week: Week, search: Search, order: int) -> None:
    job = week.jobs[order]
    if job.tour != UNSCHEDULED:
        _save_for_undo(week, search, job.tour)
        remove(week, order)
    else:
        for pooled in search.pool[: search.pooled]:
            if pooled == order:
                return
    search.pool[search.pooled] = order
    search.pooled += 1


@kernel
def _unlikeness(week: Week, one: int, other: int) -> float:
    first, second, km = week.orders[one], week.orders[other], week.routes.km
    apart = km[first.origin, second.origin] + km[first.destination, second.destination]
    overlap = first.ready <= second.due and second.ready <= first.due
    return apart if overlap else 1e9


@kernel
def _ruin(week: Week, search: Search) -> int:
    """Take out some orders like one drawn at random, or their whole tours. Gives a tour to leave empty, or none."""
    first = _any_order(search)
    ruin_draw = uniform(search.stream, 0)
    left_empty = UNSCHEDULED
    wanted = 1 + int(uniform(search.stream, 0) * MOST_REMOVED)
    # Each next order is the most like the first among this many, drawn at random.
    draws = 1 + int(uniform(search.stream, 0) ** 2 * min(len(search.offered) / 4, 60))
    order = first
    for _ in range(wanted):
        number = week.jobs[order].tour
        if number != UNSCHEDULED and ruin_draw < WHOLE_TOURS and week.tours[number].count <= 4 * MOST_REMOVED:
            for other in search.offered:
                if week.jobs[other].tour == number:
                    _to_pool(week, search, other)
            if ruin_draw < LEFT_EMPTY and order == first:
                left_empty = number
        _to_pool(week, search, order)
        if search.pooled >= wanted:
            break
        order = _any_order(search)
        for _ in range(draws):
            other = _any_order(search)
            if other != first and _unlikeness(week, first, other) < _unlikeness(week, first, order):
                order = other
    _retry_some_left_out(week, search)
    for number in range(len(week.tours)):
        if search.touched[number]:
            refresh(week, search.bounds, number)
    return left_empty


@kernel
def _retry_some_left_out(week: Week, search: Search) -> None:
    most = search.pooled + MOST_RETRIED
    start = int(uniform(search.stream, 0) * len(search.offered))
    for step in range(len(search.offered)):
        order = search.offered[(start + step) % len(search.offered)]
        if week.jobs[order].tour == UNSCHEDULED and search.pooled < most:
            _to_pool(week, search, order)


@rare
def _repair(week: Week, search: Search, by_prize: bool, left_empty: int) -> None:
    """Put the pool back in a random order, each at its cheapest place. `by_prize` favours the dearest orders."""
    pool, ranks = search.pool, search.ranks
    for place in range(search.pooled):
        ranks[place] = (1 + uniform(search.stream, 0)) * (week.jobs[pool[place]].prize if by_prize else 1.0)
    for _ in range(search.pooled):
        top = 0
        for place in range(search.pooled):
            if ranks[place] > ranks[top]:
                top = place
        ranks[top] = 0
        number, load_after, unload_after = cheapest_place(week, search.bounds, pool[top], left_empty)
        if number != UNSCHEDULED:
            _save_for_undo(week, search, number)
            insert(week, search.bounds, number, pool[top], load_after, unload_after)


@rare
def _close_step(week: Week, search: Search, accepted: bool) -> None:
    """Undo the step unless it is accepted, and get ready for the next."""
    if not accepted:
        for order in search.pool[: search.pooled]:
            week.jobs[order].tour = UNSCHEDULED
    for number in range(len(week.tours)):
        if search.touched[number] and not accepted:
            week.tours[number].count = search.old_stops[number, 0]
            for place in range(week.tours[number].count):
                week.stops[number, place] = search.old_stops[number, place + 1]
            refresh(week, search.bounds, number)
        search.touched[number] = False
    search.pooled = 0
