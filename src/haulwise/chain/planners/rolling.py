"""What planners that see past today share: a rolling plan, and when to make it again."""

import numpy as np

from haulwise.chain.engine.drift import Conditions, expected
from haulwise.chain.model import Chain, State
from haulwise.chain.solving.many_days.first_day import choose_recipes, secure_cargoes
from haulwise.chain.solving.many_days.horizon import Horizon
from haulwise.chain.solving.many_days.periods import Periods, calendar_events, period_ends
from haulwise.chain.solving.many_days.tonnages import Outset
from haulwise.chain.solving.one_day.solver import DaySolver
from haulwise.chain.solving.one_day.tonne_values import TonneValues, cash_values
from haulwise.chain.solving.steering import Steering
from haulwise.chain.solving.ways import Ways

FOLLOWING = 20  # branches, in the search for a day that has a plan to follow
_AFRESH_EVERY = 45  # plans
_MOST_SHORT_PERIODS = 9


class RollingPlan:
    """It sees `sight` days beyond today, in about so many `periods`, and is made again at least `every` so many days.

    `luck` is, for each day, how many deviations from their means the grades of a period that ends then are taken to be.
    """

    def __init__(
        self, solver: DaySolver, sight: int, periods: int, every: int = 1, luck: Conditions | None = None
    ) -> None:
        self.chain: Chain = solver.chain
        self.solver, self.sight, self.periods, self.every, self.luck = solver, sight, periods, every, luck
        self.events = calendar_events(self.chain)
        self.horizon = Horizon(self.chain, farsighted=sight >= self.chain.days)
        self.next_plan_day = self.next_fresh_day = 0
        self._steering: Steering | None = None

    def values(self, state: State, deadline: float) -> TonneValues:
        chain, solver = self.chain, self.solver
        sees_ahead = self.sight > 0 and state.day < chain.days - 1
        if sees_ahead and state.day >= self.next_plan_day:
            self._replan(state, deadline)
        if sees_ahead and self.horizon.plan is not None:
            if self._steering is None or self._steering.plan is not self.horizon.plan:
                self._steering = Steering(self.horizon.plan, solver.strands)
            return self._steering.values(state)
        return cash_values(chain, solver.strands, solver.edges, state)

    def _replan(self, state: State, deadline: float) -> None:
        chain, today = self.chain, state.day
        span = min(self.every, max((chain.days - today) // 2, self.every // 8, 1))  # closer care near the end
        self.next_plan_day = self.events[self.events > today].min(initial=min(today + span, chain.days))
        last_end = min(today + self.sight + 1, chain.days)
        periods = Periods(chain, today, period_ends(today, self.next_plan_day, last_end, self.periods, self.events))
        outset = Outset(state, periods, expected(chain, state, periods.middles, self._luck_of(periods)))
        afresh = today >= self.next_fresh_day
        plan = self.horizon.replan(outset, afresh, deadline)
        if afresh:
            self.next_fresh_day = today + _AFRESH_EVERY * self.every
        if plan is not None:
            if periods.lengths[0] == 1:
                choose_recipes(plan)
            secure_cargoes(plan)

    def _luck_of(self, periods: Periods) -> Conditions | None:
        """With none today, and none on balance: the future is rough, but neither rich nor poor."""
        if self.luck is None:
            return None
        later = np.append(0, periods.lengths[1:])
        draws = [each[periods.ends % len(each)] for each in self.luck]
        return Conditions(*(((each - np.average(each, 0, later + 1e-9)).T * (later > 0)).T for each in draws))


def shortest_sight(solver: DaySolver) -> RollingPlan:
    """One that sees only as far as ore takes to reach a buyer. With no days in transit, that is today."""
    days = Ways(solver.chain).days_from
    sight = int(days[np.isfinite(days)].max(initial=0))
    return RollingPlan(solver, sight, periods=min(sight + 1, _MOST_SHORT_PERIODS))
