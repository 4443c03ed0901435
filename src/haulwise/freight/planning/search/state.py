"""The search's own state, and how it saves and restores tours."""

import math

import numpy as np

from haulwise.freight.planning.search.bounds import Bounds, new_bounds, refresh
from haulwise.freight.planning.week import UNSCHEDULED, Week
from haulwise.kernel import Bools, Bundle, Floats, Ints, Ints2, kernel, rare
from haulwise.kernel.streams import uniform


class Search(Bundle, forward=True):
    bounds: Bounds
    stream: Ints
    offered: Ints  # orders
    pool: Ints  # the orders to put back in this step
    pooled: int
    ranks: Floats  # [place in the pool]
    touched: Bools  # [tour], in this step
    nearness: Floats  # [tour]: of its nearest stop to where this step's ruin is centred
    nearest: Ints  # [tour]: the place of that stop
    old_stops: Ints2  # [tour]: a count, then the stops
    best_stops: Ints2
    best: float
    most_tours: int  # that may be flown
    absences: Floats  # [order]: in how many steps it has been left out


def new_search(week: Week, seed: int) -> Search:
    orders, (tours, length) = len(week.orders), week.stops.shape
    week.tours.flown[:], week.jobs.tour[:] = False, UNSCHEDULED
    return Search(
        bounds=new_bounds(week),
        stream=[seed],
        offered=np.flatnonzero(week.jobs.offered),
        pool=np.zeros(orders, int),
        ranks=np.zeros(orders),
        touched=np.zeros(tours, bool),
        nearness=np.zeros(tours),
        nearest=np.zeros(tours, int),
        old_stops=np.zeros((tours, length + 1), int),
        best_stops=np.zeros((tours, length + 1), int),
        best=math.inf,
        most_tours=tours,
        absences=np.zeros(orders),
    )


@kernel
def draw(search: Search) -> float:
    return uniform(search.stream, 0)


@kernel
def draw_below(search: Search, count: int) -> int:
    return int(draw(search) * count)


@rare
def total_cost(week: Week, search: Search) -> float:
    """Of the tours, and of the orders that are left out and not in the pool."""
    total = 0.0
    for tour in week.tours:
        total += tour.cost
    for order in search.offered:
        if week.jobs[order].tour == UNSCHEDULED:
            total += week.jobs[order].prize
    week.effort += (len(week.tours) + len(search.offered)) // 4
    return total


@kernel
def _store(week: Week, number: int, rows: Ints2) -> None:
    rows[number, 0] = week.tours[number].count
    for place in range(week.tours[number].count):
        rows[number, place + 1] = week.stops[number, place]


@kernel
def _fetch(week: Week, number: int, rows: Ints2) -> None:
    week.tours[number].count = rows[number, 0]
    for place in range(week.tours[number].count):
        week.stops[number, place] = rows[number, place + 1]


@rare
def keep_if_best(week: Week, search: Search, total: float) -> None:
    if total < search.best * (1 - 1e-12) or search.best == math.inf:
        search.best = total
        for number in range(len(week.tours)):
            _store(week, number, search.best_stops)


@rare
def return_to_best(week: Week, search: Search) -> None:
    search.most_tours = len(week.tours)
    for order in search.offered:
        week.jobs[order].tour = UNSCHEDULED
    for number in range(len(week.tours)):
        _fetch(week, number, search.best_stops)
    for number in range(len(week.tours)):
        refresh(week, search.bounds, number)


@kernel
def touch(week: Week, search: Search, number: int) -> None:
    """Save a tour before this step first changes it."""
    if not search.touched[number]:
        search.touched[number] = True
        _store(week, number, search.old_stops)


@rare
def refresh_touched(week: Week, search: Search) -> None:
    for number in range(len(week.tours)):
        if search.touched[number]:
            refresh(week, search.bounds, number)


@rare
def close_step(week: Week, search: Search, accepted: bool) -> None:
    """Undo the step unless it is accepted, and get ready for the next."""
    if not accepted:
        for order in search.pool[: search.pooled]:
            week.jobs[order].tour = UNSCHEDULED
        for number in range(len(week.tours)):
            if search.touched[number]:
                _fetch(week, number, search.old_stops)
        refresh_touched(week, search)
    for number in range(len(week.tours)):
        search.touched[number] = False
    search.pooled = 0
