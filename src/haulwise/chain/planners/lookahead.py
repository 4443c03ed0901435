"""Plans to the last day on a sampled future, then solves today exactly at that plan's prices."""

import numpy as np
from pydantic import Field

from haulwise.chain.drift import Conditions, expected
from haulwise.chain.model import Chain, Flows, State, has_layer_below, open_layers
from haulwise.chain.planners.base import OUT_OF_TIME, Planner, TimedParams
from haulwise.chain.solving.many_days.horizon import Horizon, HorizonPlan, middles, period_ends
from haulwise.chain.solving.one_day.solver import DaySolver, Effort
from haulwise.chain.solving.one_day.tonne_values import TonneValues, cash_values
from haulwise.kernel import Floats

_GAP = 0.002
_RESTART_EVERY = 15  # plans
_RESERVE = 0.05  # of later days' capacity, left unplanned where grades drift, since some days will go wrong
_FIRMNESS = 0.012  # of the mean price: the pull towards the plan's digging, where its prices alone would tie
_FINISHING = 0.1  # of the mean price: for the last of a layer, since a sliver would hold up the next for a day
_STILL_GOOD = 0.9  # of the value that the same clients gave when they were chosen


class LookaheadParams(TimedParams):
    periods: int = Field(default=9, ge=2, le=60)
    noise: float = Field(default=0.85, ge=0, le=3)  # of the sampled future; 0 plans on expected values
    every: int = Field(default=1, ge=1)  # days between plans, at most
    branches: int = Field(default=100, ge=1)


class Lookahead(Planner):
    PARAMS = LookaheadParams

    def __init__(self, chain: Chain, params: LookaheadParams, stream: int) -> None:
        super().__init__(chain, params, stream)
        self.params = params
        self.solver = DaySolver(chain)
        self.horizon = Horizon(chain, self.solver.numbering, params.periods)
        self.luck = Conditions(
            layer_grade=self._luck_like(chain.grade_mean),
            process_yield=np.zeros((1, 1)),
            process_factor=self._luck_like(chain.factor_mean),
        )
        self.reserve = _RESERVE if chain.grade_sd.any() or chain.factor_sd.any() else 0.0
        self.plans_made = 0
        self.next_plan_day = 0
        self.last_value = 0.0  # of the last day that was solved in full
        self.last_keep = np.zeros(self.solver.numbering.strands)

    def _luck_like(self, means: np.ndarray) -> np.ndarray:
        """[period, ...]: standard deviations from the mean, and none in the first period.

        Neighbouring periods get opposite luck, so that the future is rough but neither rich nor poor.
        """
        draws = self.params.noise * self.rng.standard_normal((self.params.periods // 2, 1, *means.shape))
        pairs = np.concatenate([draws, -draws], axis=1).reshape(-1, *means.shape)
        return np.concatenate([[np.zeros(means.shape)], pairs])[: self.params.periods]

    def decide(self, state: State) -> Flows:
        deadline = self.params.deadline()
        plan_due = state.day >= self.next_plan_day or state.day == self.chain.days - 1
        if plan_due:
            self._replan(state, deadline)
        values = self._values(state, self.horizon.plan, fresh=plan_due)
        if not plan_due:
            repeated = self.solver.repeat(state, values, least=_STILL_GOOD * self.last_value)
            if repeated is not None:
                return repeated
        day = self.solver.solve(state, values, Effort(_GAP, self.params.branches, deadline))
        self.last_value = day.value
        return self.accept(day)

    def _replan(self, state: State, deadline: float) -> None:
        horizon, every, days_left = self.horizon, self.params.every, self.chain.days - state.day
        span = min(every, max(days_left // 2, every // 8, 1))  # contracts need closer care near the end
        ends = period_ends(days_left, self.params.periods, span)
        horizon.load(state, ends, expected(self.chain, state, middles(ends), self.luck))
        horizon.hold_back(self.reserve)
        horizon.programme.allow_until(deadline)
        horizon.replan(afresh=self.plans_made % _RESTART_EVERY == 0)
        if horizon.programme.timed_out:
            self.note(OUT_OF_TIME)
        self.plans_made += 1
        self.next_plan_day = state.day + span

    def _values(self, state: State, plan: HorizonPlan | None, fresh: bool) -> TonneValues:
        """Today's cash, plus what the plan says that each tonne does to the days after."""
        chain, horizon, numbering = self.chain, self.horizon, self.solver.numbering
        cash = cash_values(chain, numbering, state)
        if plan is None or state.day == chain.days - 1:
            return cash
        layer = open_layers(chain, state)
        prices = plan.duals * horizon.lengths[0] / horizon.day_weights[0]  # in the first period's dollars
        materials = np.concatenate([np.arange(numbering.piles), numbering.piles + layer[numbering.haul_mine]])
        keep = cash.keep + prices[horizon.balances[1, materials]] - plan.clogging[materials, numbering.strand_pile]
        if not fresh and self.solver.best is not None:
            # The stock is no longer what the plan priced, so it takes the value of what went into it yesterday.
            keep[: numbering.piles] = numbering.in_pile @ (self.solver.best.shares * self.last_keep)
        self.last_keep = keep
        targets, firmness = self._targets(state, plan)
        return TonneValues(
            dig=cash.dig + prices[horizon.tallies[0, layer]],
            keep=keep,
            ship=cash.ship - prices[horizon.contracts],
            targets=targets,
            firmness=firmness,
        )

    def _targets(self, state: State, plan: HorizonPlan) -> tuple[Floats, Floats]:
        """The plan's daily digging and selling in its first period, and how firmly each is held. Piles have none."""
        chain, horizon, numbering = self.chain, self.horizon, self.solver.numbering
        layer, days = open_layers(chain, state), horizon.lengths[0]
        finishing = (
            has_layer_below(chain, state)
            & (state.left[layer] <= chain.mine_cap)
            & (plan.finishes[layer] < state.day + 3)
        )
        digging = np.where(finishing, state.left[layer], horizon.dug_by_mine(plan.tonnes)[0] / days)
        selling = np.bincount(horizon.recipes.sale_client, plan.tonnes[horizon.sold[0]], numbering.clients) / days
        digging_firmness = np.where(finishing, _FIRMNESS + _FINISHING, _FIRMNESS)
        selling_firmness = np.full(numbering.clients, _FIRMNESS / 10)
        piles = np.zeros(numbering.piles)
        return (
            np.concatenate([digging, piles, selling]),
            chain.price.mean() * np.concatenate([digging_firmness, piles, selling_firmness]),
        )
