"""The sequence in which the pool's orders are put back. Varying it is what makes one repair differ from the last."""

from haulwise.freight.planning.search.state import Search, draw, draw_below
from haulwise.freight.planning.week import Week
from haulwise.kernel import kernel, rare

HEAVIEST, FARTHEST, NEAREST, TIGHTEST, EARLIEST, LATEST, DEAREST, MOST_ABSENT, AT_RANDOM = range(9)
DRAWS = 12  # those from AT_RANDOM up all stand for it


@rare
def sort_pool(week: Week, search: Search, rule: int) -> None:
    pool, ranks = search.pool, search.ranks
    for count in range(search.pooled):
        order, rank, place = pool[count], _rank(week, search, pool[count], rule), count
        while place and ranks[place - 1] < rank:
            pool[place], ranks[place] = pool[place - 1], ranks[place - 1]
            place -= 1
        pool[place], ranks[place] = order, rank


@kernel
def any_rule(search: Search) -> int:
    return draw_below(search, DRAWS)


@kernel
def _rank(week: Week, search: Search, which: int, rule: int) -> float:
    """The highest goes first."""
    order, noise = week.orders[which], 1 + draw(search)
    from_base = week.routes.km[week.routes.base[week.tours[0].kind]]
    if rule == HEAVIEST:
        return order.weight * noise
    if rule == FARTHEST:
        return from_base[order.origin] + from_base[order.destination] + noise
    if rule == NEAREST:
        return noise - from_base[order.origin] - from_base[order.destination]
    if rule == TIGHTEST:
        return noise + order.ready - min(order.due, 1e9)
    if rule == EARLIEST:
        return noise - order.ready
    if rule == LATEST:
        return noise + min(order.due, 1e9)
    if rule == DEAREST:
        return min(week.jobs[which].prize, 1e300) * noise
    if rule == MOST_ABSENT:
        return search.absences[which] + noise
    return noise
