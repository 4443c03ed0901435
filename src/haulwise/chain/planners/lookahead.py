"""Plans to the last day on a sampled future, then solves today exactly at that plan's prices."""

import numpy as np
from pydantic import Field

from haulwise.chain.drift import Conditions, expected
from haulwise.chain.model import Chain, Flows, State, open_layers
from haulwise.chain.planners.base import OUT_OF_TIME, Planner, TimedParams
from haulwise.chain.solving.many_days.horizon import Horizon, HorizonPlan, middles, period_ends
from haulwise.chain.solving.one_day.solver import DaySolver, Effort
from haulwise.chain.solving.one_day.tonne_values import TonneValues, cash_values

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
        self.params, self.solver = params, DaySolver(chain)
        self.horizon = Horizon(chain, self.solver.numbering, params.periods)
        # Neighbouring periods get opposite luck, so that the future is rough but neither rich nor poor.
        self.luck = Conditions(self._rough(chain.grade_mean), np.zeros((1, 1)), self._rough(chain.factor_mean))
        self.reserve = _RESERVE if chain.grade_sd.any() or chain.factor_sd.any() else 0.0
        self.plans, self.next_plan, self.last_value = 0, 0, 0.0

    def _rough(self, like: np.ndarray) -> np.ndarray:
        draws = self.params.noise * self.rng.standard_normal((self.params.periods // 2, 1, *like.shape))
        pairs = np.concatenate([draws, -draws], axis=1).reshape(-1, *like.shape)
        return np.concatenate([[0 * like], pairs])[: self.params.periods]

    def decide(self, state: State) -> Flows:
        params, deadline = self.params, self.params.deadline()
        due = state.day >= self.next_plan or state.day == self.chain.days - 1
        if due:
            left = self.chain.days - state.day
            span = min(params.every, max(left // 2, params.every // 8, 1))  # contracts need closer care near the end
            ends = period_ends(left, params.periods, span)
            self.horizon.load(state, ends, expected(self.chain, state, middles(ends), self.luck))
            self.horizon.hold_back(self.reserve)
            self.horizon.programme.allow_until(deadline)
            self.horizon.replan(afresh=self.plans % _RESTART_EVERY == 0)
            if self.horizon.programme.timed_out:
                self.note(OUT_OF_TIME)
            self.plans, self.next_plan = self.plans + 1, state.day + span
        values = self._values(state, self.horizon.plan, due)
        if not due and (flows := self.solver.repeat(state, values, _STILL_GOOD * self.last_value)) is not None:
            return flows
        day = self.solver.solve(state, values, Effort(_GAP, params.branches, deadline))
        self.last_value = day.value
        return self.accept(day)

    def _values(self, state: State, plan: HorizonPlan | None, fresh: bool) -> TonneValues:
        chain, horizon, numbering = self.chain, self.horizon, self.solver.numbering
        cash = cash_values(chain, numbering, state)
        if plan is None or state.day == chain.days - 1:
            return cash
        layer, days = open_layers(chain, state), horizon.lengths[0]
        prices = plan.duals * days / horizon.day_weights[0]
        materials = np.concatenate([np.arange(numbering.piles), numbering.piles + layer[numbering.haul_mine]])
        keep = cash.keep + prices[horizon.balances[1, materials]] - plan.clogging[materials, numbering.strand_pile]
        if not fresh and self.solver.best is not None:  # the stock is no longer what the plan priced
            keep[: numbering.piles] = numbering.in_pile @ (self.solver.best.shares * self.last_keep)
        self.last_keep: np.ndarray = keep

        finishing = (state.left[layer] <= chain.mine_cap) & (plan.finishes[layer] < state.day + 3)
        finishing &= layer + 1 < chain.first_layer[1:]
        digging = np.where(finishing, state.left[layer], horizon.dug_by_mine(plan.levels)[0] / days)
        selling = np.bincount(horizon.recipes.sale_client, plan.levels[horizon.sold[0]], numbering.clients) / days
        firmness = [
            _FIRMNESS + _FINISHING * finishing,
            np.zeros(numbering.piles),
            np.full(numbering.clients, _FIRMNESS / 10),
        ]
        return TonneValues(
            dig=cash.dig + prices[horizon.tallies[0, layer]],
            keep=keep,
            ship=cash.ship - prices[horizon.contracts],
            targets=np.concatenate([digging, np.zeros(numbering.piles), selling]),
            firmness=chain.price.mean() * np.concatenate(firmness),
        )
