"""A plan to the last day, in periods that lengthen with distance.

Its prices say what a tonne dug, kept or shipped today does to all the days after.
"""

from typing import NamedTuple

import numpy as np

from haulwise.chain.drift import Conditions, expected
from haulwise.chain.model import TONNE_TOLERANCE, Chain, State, open_layers
from haulwise.chain.solving.many_days.clogging import clogging_costs
from haulwise.chain.solving.many_days.programme import PeriodProgramme
from haulwise.chain.solving.many_days.recipes import one_for_each_route, shared_recipes
from haulwise.chain.solving.numbering import Numbering
from haulwise.kernel import Floats, Floats2, Ints

_MOST_FEEDS = 1200  # in a period; a larger chain gives up turns to stay quick
_MOST_PASSES = 4


class HorizonPlan(NamedTuple):
    """A solution. `finishes` are the days on which layers run out, counted from the scenario's first."""

    value: float
    levels: Floats
    duals: Floats
    finishes: Floats  # [layer]
    clogging: Floats2  # [material, pile]: the cost of a tonne held after the first period


class Horizon(PeriodProgramme):
    """A material is a pile's opening stock or, after them, a layer."""

    def __init__(self, chain: Chain, numbering: Numbering, count: int) -> None:
        fits = np.vstack([np.eye(numbering.piles, dtype=bool), chain.mine_routes[chain.layer_mine]])
        recipes = shared_recipes(chain, numbering)
        self.takes_turns = len(fits) * len(recipes.process) <= _MOST_FEEDS
        super().__init__(chain, numbering, recipes if self.takes_turns else one_for_each_route(numbering), count)
        programme, recipes = self.programme, self.recipes
        self.heap_material, self.heap_pile = np.nonzero(fits)
        self.heaps = programme.columns((count, len(self.heap_pile)))  # at the period's end
        self.feeds = programme.columns((count, len(fits), len(recipes.process)))
        self.balances = programme.equations((count, len(fits)))
        programme.terms(self.balances[..., None], self.feeds)
        programme.terms(self.balances[:, self.heap_material], self.heaps)
        programme.terms(self.balances[1:, self.heap_material], self.heaps[:-1], -1)
        programme.terms(self.balances[:, numbering.piles :], self.dug, -1)
        self.pile_caps = programme.rows((count, numbering.piles), high=0)
        programme.terms(self.pile_caps[:, self.heap_pile], self.heaps)
        programme.terms(self.intakes[:, None], self.feeds)
        self.window_terms = programme.terms(self.windows[:, None], self.feeds[:, :, : recipes.saleable, None])
        programme.terms(self.process_caps[:, recipes.process], self._add_turns() if self.takes_turns else self.fed)
        self.plan: HorizonPlan | None = None

    def _add_turns(self) -> np.ndarray:
        """A process makes one grade a day, so recipes take turns, and a client takes only so much in each."""
        programme = self.programme
        turns = programme.columns(self.fed.shape)  # days, times the process's daily cap
        feeding, selling = programme.rows(self.fed.shape, high=0), programme.rows(self.sold.shape, high=0)
        programme.terms(feeding, self.fed)
        programme.terms(feeding, turns, -1)
        programme.terms(selling, self.sold)
        self.pace_terms = programme.terms(selling, turns[:, self.recipes.sale_recipe])
        return turns

    def load(self, state: State, ends: Ints, conditions: Conditions) -> None:
        super().load(state, ends, conditions)
        chain, recipes, programme = self.chain, self.recipes, self.programme
        stocked = np.broadcast_to(state.pile_grade, (self.count, *state.pile_grade.shape))
        grade = np.concatenate([stocked, conditions.layer_grade], axis=1)[:, :, None]
        periods = np.arange(self.count)[:, None, None]
        programme.coefficients[self.window_terms] = self.beyond_edges(grade, periods, np.arange(recipes.saleable))
        opening = self.balances[0, : self.numbering.piles]
        programme.low[opening] = programme.high[opening] = state.stock
        programme.high[self.pile_caps] = np.maximum(chain.pile_capacity, state.stock)
        impatience = 1e-6 * chain.price.mean() * (chain.gamma == 1)  # with no discount, sooner still wins a tie
        self.heap_gains = -self.day_weights[:, None] * (chain.holding_cost[self.heap_pile] + impatience)
        self.heap_gains[-1] += self.final * chain.pile_end_value[self.heap_pile]
        if self.takes_turns:
            capacity = np.maximum(chain.process_cap[recipes.process[recipes.sale_recipe]], TONNE_TOLERANCE)
            programme.coefficients[self.pace_terms] = -np.minimum(chain.client_cap[recipes.sale_client] / capacity, 1)

    def hold_back(self, share: float) -> None:
        """Leave part of the processes' and clients' capacity unplanned, after the first period."""
        for caps in (self.process_caps, self.client_caps):
            self.programme.high[caps[1:]] *= 1 - share

    def replan(self, afresh: bool) -> HorizonPlan | None:
        """Layers must go in order, which makes the problem combinatorial. Each plan fixes the periods in which
        they run out, starting from the last plan's. Afresh, it also starts from a plan that lets them overlap,
        and from stripping the same layers as early as can be.
        """
        plan = None if self.plan is None else self._solve(self.plan.finishes)
        if plan is None or afresh:
            basis = self.programme.basis
            overlapping = self._solve(None)
            starts = [overlapping.finishes] if overlapping else []
            starts += [np.where(np.isfinite(start), 0, np.inf) for start in starts if self.takes_turns]
            for rival in filter(None, map(self._settle, starts)):
                if plan is None or rival.value > plan.value:
                    plan, basis = rival, self.programme.basis
            plan, self.programme.basis = plan or overlapping, basis
        self.plan = plan
        return plan

    def optimistic_value(self, state: State) -> float:
        """On expected grades, with layers free to overlap: a value that easing a limit can never lower."""
        ends = period_ends(self.chain.days - state.day, self.count)
        self.load(state, ends, expected(self.chain, state, middles(ends)))
        self.programme.allow_until(np.inf)
        return plan.value if (plan := self._solve(None)) else np.nan

    def _settle(self, finishes: Floats) -> HorizonPlan | None:
        best = None
        for _ in range(_MOST_PASSES):
            plan = self._solve(finishes)
            if plan is None or (best is not None and plan.value <= best.value + 1e-5 * abs(best.value)):
                break
            best, finishes = plan, plan.finishes
        return best

    def _solve(self, finishes: Floats | None) -> HorizonPlan | None:
        programme, left, cover = self.programme, self.state.left, self.covered - 1
        upper, lower = self.most[0].copy(), np.zeros(self.dug.shape)
        clogging = np.zeros((*self.balances.shape, self.numbering.piles))
        if finishes is not None:
            soonest = self.earliest + self.days_to_dig
            due = np.where(left > 0, np.maximum(finishes - self.state.day, soonest), 0)
            gone = self.ends[:, None] >= due[cover]  # [period, cover]
            # The day on which a cover runs out is lost to the layer below.
            lost = np.diff(gone, axis=0, prepend=[left[cover] <= 0])
            room = (self.lengths[:, None] - lost) * self.chain.mine_cap[self.chain.layer_mine[cover]]
            upper[:, self.covered] = np.minimum(upper[:, self.covered], room) * gone
            lower[:, cover] = gone * left[cover]
            opened = (gone & (left[cover] > 0)) @ np.eye(self.numbering.mines, dtype=int)[self.chain.layer_mine[cover]]
            next_layer = open_layers(self.chain, self.state) + opened
            clogging = clogging_costs(self.chain, self.state, programme.coefficients[self.window_terms[0]], next_layer)
            clogging[self.ends == self.ends[-1]] = 0
        programme.worth[self.heaps] = (
            self.heap_gains - self.day_weights[:, None] * clogging[:, self.heap_material, self.heap_pile]
        )
        programme.most[self.dug], programme.least[self.dug_so_far] = upper, np.minimum(lower, self.most[1])
        programme.high[self.order] = 0 if finishes is None else np.inf
        available = np.hstack([np.tile(self.state.stock > 0, (self.count, 1)), upper.cumsum(axis=0) > 0])
        programme.most[self.feeds] = np.where(available, np.inf, 0)[..., None]
        if (found := programme.solve_warm()) is None:
            return None
        return HorizonPlan(
            found.objective + self.idle, found.values, found.duals, self._finishes(found.values), clogging[0]
        )

    def dug_by_mine(self, levels: Floats) -> np.ndarray:
        """[period, mine]."""
        return np.add.reduceat(levels[self.dug], self.chain.first_layer[:-1], axis=1)

    def _finishes(self, levels: Floats) -> Floats:
        """When each layer would run out if its mine's planned tonnes were taken strictly in order.

        One that runs out just where two periods meet is put on the side that the plan could not use.
        """
        left, dug = self.state.left, self.dug_by_mine(levels)[:, self.chain.layer_mine]
        reached, bottom = dug.cumsum(axis=0), self.above(left) + left
        period = np.minimum((reached < bottom - TONNE_TOLERANCE).sum(axis=0), self.count - 1)
        layer = np.arange(len(left))
        past = reached[period, layer] - bottom
        days = self.ends[period] - self.lengths[period] * past / np.maximum(dug[period, layer], TONNE_TOLERANCE)
        forced = self.programme.least[self.dug_so_far[period, layer]] > 0
        prompt = (self.lengths[period] == 1) & (dug[np.minimum(period + 1, self.count - 1), layer] > TONNE_TOLERANCE)
        days += np.where(past > TONNE_TOLERANCE, 0, np.where(forced & ~prompt, 1.5, -0.5))
        return np.where(past < -TONNE_TOLERANCE, np.inf, self.state.day + days)


def period_ends(days: int, count: int, first: int = 1) -> Ints:
    """The `first` days, then ever longer periods. Near the end, the last ones are empty."""
    steps = np.arange(count)
    ends = first + np.round((days - first) * (steps / (count - 1)) ** 1.5).astype(np.int64)
    return np.minimum(np.maximum(ends, steps + first), days)


def middles(ends: Ints) -> Floats:
    """[period]: days from now to its middle day."""
    return ends - (np.diff(ends, prepend=0) + 1) / 2
