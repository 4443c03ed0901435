"""The steps that lower the cost. A dearer schedule is accepted at times, and less often as the temperature falls."""

import math

from haulwise.freight.planning.search.bounds import refresh
from haulwise.freight.planning.search.insertion import BLINKS, place_order
from haulwise.freight.planning.search.repair import DEAREST, any_rule, sort_pool
from haulwise.freight.planning.search.ruin import empty_tour, pool_left_out, ruin
from haulwise.freight.planning.search.state import (
    Search,
    close_step,
    draw,
    draw_below,
    keep_if_best,
    return_to_best,
    total_cost,
)
from haulwise.freight.planning.week import UNSCHEDULED, Week
from haulwise.kernel import entry, kernel
from haulwise.kernel.streams import exponential

RUINED = 14.0  # stops, in the average step
MOST_RETRIED = 6  # of the orders left out, in one step
WHOLE_TOUR = 0.1  # the share of steps that also empty a short tour, so that another aircraft or day may take it over
SHORT_TOUR = 30  # stops
LOOKS = 12  # orders drawn in looking for one that is disturbed
VENTURES = 0.3  # the share of steps that place orders which do not pay alone, in case they do together


@entry
def anneal(week: Week, search: Search, steps: int, temperature: float, from_best: bool) -> None:
    """A call that has no best schedule yet starts from the week's tours, and places what it can of the rest."""
    if search.best == math.inf:
        _start(week, search)
    if from_best:
        return_to_best(week, search)
    current = total_cost(week, search)
    for _ in range(steps):
        centre = _centre(week, search)
        number = week.jobs[centre].tour
        if number != UNSCHEDULED and week.tours[number].count <= SHORT_TOUR and draw(search) < WHOLE_TOUR:
            empty_tour(week, search, number)
        ruin(week, search, centre, RUINED)
        pool_left_out(week, search, 1 + draw_below(search, MOST_RETRIED))
        sort_pool(week, search, any_rule(search))
        most = current + temperature * exponential(search.stream, 0)
        accepted = _repair(week, search, most - total_cost(week, search), draw(search) < VENTURES)
        if accepted:
            total = total_cost(week, search)
            accepted = total < most
            if accepted:
                current = total
                keep_if_best(week, search, total)
        close_step(week, search, accepted)


@kernel
def _centre(week: Week, search: Search) -> int:
    """Any order. Most of a posted week is as it should be, so there it looks for one that is not."""
    for _ in range(LOOKS if week.moving else 1):
        order = search.offered[draw_below(search, len(search.offered))]
        number = week.jobs[order].tour
        if number == UNSCHEDULED or week.tours[number].penalty > 0:
            break
    return order


@kernel
def _start(week: Week, search: Search) -> None:
    for number in range(len(week.tours)):
        refresh(week, search.bounds, number)
    keep_if_best(week, search, total_cost(week, search))
    pool_left_out(week, search, len(search.offered))
    sort_pool(week, search, DEAREST)
    for order in search.pool[: search.pooled]:
        if place_order(week, search, order, week.jobs[order].prize, 0.0) == math.inf:
            week.jobs[order].tour = UNSCHEDULED
    close_step(week, search, True)
    keep_if_best(week, search, total_cost(week, search))


@kernel
def _repair(week: Week, search: Search, allowance: float, venturing: bool) -> bool:
    """Put the pool back. It gives up as soon as that has cost more than the allowance."""
    for order in search.pool[: search.pooled]:
        if not allowance > 0:
            return False
        job = week.jobs[order]
        limit = allowance if venturing and job.for_profit else min(job.prize, allowance)
        cost = place_order(week, search, order, limit, BLINKS)
        if cost == math.inf:
            job.tour, cost = UNSCHEDULED, job.prize
        allowance -= cost
    return allowance > 0
