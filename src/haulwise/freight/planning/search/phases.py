"""Shares the search's work or time among its phases."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from haulwise.contract.plan import Progress
from haulwise.freight.planning.search.annealing import anneal
from haulwise.freight.planning.search.insertion import price_left_out
from haulwise.freight.planning.search.squeezing import squeeze
from haulwise.freight.planning.search.state import new_search
from haulwise.freight.planning.week import UNSCHEDULED, Week
from haulwise.kernel import Floats

BURST = 25  # steps between looks at the budget
HOT, HOT_WHEN_POSTED, COLD = 10.0, 1.0, 0.02  # temperatures, as shares of what an order costs to fly
# The shares of the budget for squeezing and for annealing. Each round starts from the best so far.
ROUNDS = [(0.15, 0.1), (0.1, 0.15), (0.1, 0.15), (0.05, 0.2)]


@dataclass(frozen=True)
class Budget:
    """Seconds of processor time if they are given. Otherwise a set amount of work, so that a seed repeats."""

    steps: float
    effort: float  # in stops looked at, which bounds the time where steps are slow
    seconds: float | None = None

    def __mul__(self, share: float) -> "Budget":
        return Budget(self.steps * share, self.effort * share, self.seconds and self.seconds * share)


class Meter:
    """How much of a budget is spent, from 0 to 1."""

    def __init__(self, week: Week, budget: Budget, progress: Progress) -> None:
        self.spent = 0.0
        self._week, self._budget, self._progress = week, budget, progress
        self._steps, self._effort, self._started = 0, week.effort, time.thread_time()

    def bursts(self, until: float) -> Iterator[float]:
        """Before each burst of steps, how far it is from the present to `until`."""
        start, budget = self.spent, self._budget
        while self.spent < until:
            yield (self.spent - start) / (until - start)
            self._steps += BURST
            if budget.seconds:
                self.spent = (time.thread_time() - self._started) / budget.seconds
            else:
                self.spent = max(self._steps / budget.steps, (self._week.effort - self._effort) / budget.effort)
            self._progress(min(self.spent, 1))


def improve(week: Week, seed: int, budget: Budget, progress: Progress) -> Floats:
    """Leave the best schedule found in `week`, and give what it would cost to add each order that is left out."""
    search, costs = new_search(week, seed), np.full(len(week.orders), math.inf)
    anneal(week, search, 0, 0.0, False)
    offered = search.offered
    if not len(offered):
        return costs
    flights = week.routes.flying[:, week.orders.origin[offered], week.orders.destination[offered]].min(axis=0)
    typical = flights.mean() * week.tours.per_minute.mean()
    hot = HOT_WHEN_POSTED if week.moving else HOT
    # Squeezing ignores cost, so it would wreck a posted week, and would force in orders that do not pay.
    squeezing = week.tours.per_tour.any() and not week.moving and not week.jobs.for_profit.any()
    if squeezing:
        squeeze(week, search, 0)  # so that any compiling is over before the clock starts
    meter, until = Meter(week, budget, progress), 0.0
    for squeezed, annealed in ROUNDS if squeezing else [(0.0, 1.0)]:
        search.absences[:] = 0
        for _ in meter.bursts(until + squeezed):
            if not squeeze(week, search, BURST):
                break
        until += squeezed + annealed
        for done in meter.bursts(until):
            anneal(week, search, BURST, typical * hot * (COLD / hot) ** done, done == 0)
        anneal(week, search, 0, 0.0, True)
    search.best = math.inf  # so that every order left out has one more try, with no place overlooked
    anneal(week, search, 0, 0.0, False)
    if (week.jobs.tour[offered] == UNSCHEDULED).any():
        price_left_out(week, search, costs)
    return costs
