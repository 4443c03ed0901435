"""Whether an order could be flown if it had an aircraft to itself."""

import math

import numpy as np

from haulwise.freight.planning.tours import cost_of
from haulwise.freight.planning.week import Week, loading_of, may_take, unloading_of
from haulwise.kernel import Bools, Ints, entry


def possible_alone(week: Week, asked: Bools, may_stay: bool) -> Bools:
    """[order]: true of those `asked` that could."""
    possible = np.zeros(len(week.orders), bool)
    _try_each_alone(week, np.flatnonzero(asked), may_stay, np.zeros(2, int), possible)
    return possible


@entry
def _try_each_alone(week: Week, orders: Ints, may_stay: bool, stops: Ints, possible: Bools) -> None:
    for order in orders:
        stops[0], stops[1] = loading_of(order), unloading_of(order)
        for number in range(len(week.tours)):
            if may_take(week, number, order) and not possible[order]:
                # Try the tour empty, since cargo that is aboard might be unloaded first.
                tour = week.tours[number]
                load, volume, tour.load, tour.volume = tour.load, tour.volume, 0.0, 0.0
                possible[order] = cost_of(week, number, stops, may_stay) < math.inf
                tour.load, tour.volume = load, volume
