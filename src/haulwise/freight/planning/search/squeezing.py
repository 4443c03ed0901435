"""The steps that find room for orders left out and then, one tour at a time, do without a tour.

They ignore cost. Each order counts the steps for which it has been left out, and a step is accepted if it leaves out
fewer orders, or orders with lower counts. So those that are hard to place get placed, at the expense of easy ones.
"""

import math

from haulwise.freight.planning.search.insertion import BLINKS, place_order
from haulwise.freight.planning.search.repair import any_rule, sort_pool
from haulwise.freight.planning.search.ruin import empty_tour, pool_left_out, ruin
from haulwise.freight.planning.search.state import Search, close_step, draw, draw_below, keep_if_best, total_cost
from haulwise.freight.planning.week import UNSCHEDULED, Week, order_of
from haulwise.kernel import entry, kernel

RUINED = 8.0  # stops, in the average step
NEAR_LEFT_OUT = 0.5  # the share of steps that make room about an order that is left out
MOST_RETRIED = 20  # of the orders left out, in one step


@entry
def squeeze(week: Week, search: Search, steps: int) -> bool:
    """False if there is nothing to gain: every order is placed, and no tour is left that could be saved."""
    for _ in range(steps):
        left_out = _count_absences(week, search)
        if left_out != UNSCHEDULED:
            _step(week, search, left_out)
        elif not _give_up_a_tour(week, search):
            return False
    return True


@kernel
def _count_absences(week: Week, search: Search) -> int:
    """Gives one of the orders left out, at random."""
    chosen, count = UNSCHEDULED, 0
    for order in search.offered:
        if week.jobs[order].tour == UNSCHEDULED:
            search.absences[order] += 1
            count += 1
            if draw(search) * count < 1:
                chosen = order
    return chosen


@kernel
def _step(week: Week, search: Search, left_out: int) -> None:
    pool_left_out(week, search, MOST_RETRIED)
    fewer_than, absences = search.pooled, 0.0
    for order in search.pool[: search.pooled]:
        absences += search.absences[order]
    anywhere = search.offered[draw_below(search, len(search.offered))]
    ruin(week, search, left_out if draw(search) < NEAR_LEFT_OUT else anywhere, RUINED)
    sort_pool(week, search, any_rule(search))
    accepted = total_cost(week, search) < math.inf
    for order in search.pool[: search.pooled]:
        if accepted and place_order(week, search, order, math.inf, BLINKS) == math.inf:
            week.jobs[order].tour = UNSCHEDULED
            fewer_than -= 1
            absences -= search.absences[order]
            accepted = fewer_than > 0 or absences >= 0
    if accepted:
        keep_if_best(week, search, total_cost(week, search))
    close_step(week, search, accepted)


@kernel
def _give_up_a_tour(week: Week, search: Search) -> bool:
    """Of those that cost something to fly at all, the one whose orders have been easiest to place."""
    best, least = UNSCHEDULED, math.inf
    for number in range(len(week.tours)):
        tour, absences = week.tours[number], draw(search)
        for stop in week.stops[number, : tour.count]:
            absences += 1 + search.absences[order_of(stop)]
        if tour.count and tour.per_tour > 0 and absences < least:
            best, least = number, absences
    if best == UNSCHEDULED or search.bounds.tours_flown == 1:
        return False
    search.most_tours = search.bounds.tours_flown - 1
    empty_tour(week, search, best)
    for order in search.pool[: search.pooled]:
        week.jobs[order].tour = UNSCHEDULED
    close_step(week, search, total_cost(week, search) < math.inf)
    return True
