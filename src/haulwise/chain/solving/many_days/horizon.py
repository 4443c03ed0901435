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
from haulwise.kernel import Bools2, Floats, Floats2, Ints

_MOST_FEEDS = 1200  # in a period; a larger chain gives up turns to stay quick
_MOST_PASSES = 4
_IMPATIENCE = 1e-6  # of the mean price, for each tonne and day in stock: with no discount, sooner still wins a tie


class HorizonPlan(NamedTuple):
    """A solution. `finishes` are the days on which layers run out, counted from the scenario's first."""

    value: float
    tonnes: Floats  # [column]
    duals: Floats  # [row]
    finishes: Floats  # [layer]
    clogging: Floats2  # [material, pile]: the cost of a tonne held after the first period


class Horizon(PeriodProgramme):
    """A material is a pile's opening stock or, after them, a layer. A heap is one material in one pile."""

    def __init__(self, chain: Chain, numbering: Numbering, count: int) -> None:
        fits = np.vstack([np.eye(numbering.piles, dtype=bool), chain.mine_routes[chain.layer_mine]])  # [material, pile]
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
        impatience = _IMPATIENCE * chain.price.mean() if chain.gamma == 1 else 0.0
        self.heap_worth = -self.day_weights[:, None] * (chain.holding_cost[self.heap_pile] + impatience)
        self.heap_worth[-1] += self.final_discount * chain.pile_end_value[self.heap_pile]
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
            overlapping = self._solve(finishes=None)
            for start in self._fresh_starts(overlapping):
                rival = self._settle(start)
                if rival is not None and (plan is None or rival.value > plan.value):
                    plan, basis = rival, self.programme.basis
            self.programme.basis = basis
            plan = plan or overlapping
        self.plan = plan
        return plan

    def _fresh_starts(self, overlapping: HorizonPlan | None) -> list[Floats]:
        if overlapping is None:
            return []
        at_once = np.where(np.isfinite(overlapping.finishes), 0, np.inf)
        return [overlapping.finishes, at_once] if self.takes_turns else [overlapping.finishes]

    def optimistic_value(self, state: State) -> float:
        """On expected grades, with layers free to overlap: a value that easing a limit can never lower."""
        ends = period_ends(self.chain.days - state.day, self.count)
        self.load(state, ends, expected(self.chain, state, middles(ends)))
        self.programme.allow_until(np.inf)
        plan = self._solve(finishes=None)
        return np.nan if plan is None else plan.value

    def _settle(self, finishes: Floats) -> HorizonPlan | None:
        """Solves again with each plan's own finishes, for as long as that gains."""
        best = None
        for _ in range(_MOST_PASSES):
            plan = self._solve(finishes)
            if plan is None or (best is not None and plan.value <= best.value + 1e-5 * abs(best.value)):
                break
            best, finishes = plan, plan.finishes
        return best

    def _solve(self, finishes: Floats | None) -> HorizonPlan | None:
        """With no `finishes`, layers may overlap."""
        programme = self.programme
        programme.most[self.dug] = self.most_dug
        programme.least[self.dug_so_far] = 0
        if finishes is None:
            programme.high[self.order] = 0
            clogging = np.zeros((*self.balances.shape, self.numbering.piles))
        else:
            programme.high[self.order] = np.inf  # strict bounds take the place of these rows
            gone = self._covers_gone(finishes)
            self._dig_in_order(gone)
            clogging = self._clogging(gone)
        heap_clogging = clogging[:, self.heap_material, self.heap_pile]
        programme.worth[self.heaps] = self.heap_worth - self.day_weights[:, None] * heap_clogging

        stocked = np.tile(self.state.stock > 0, (self.count, 1))
        opened = programme.most[self.dug].cumsum(axis=0) > 0
        programme.most[self.feeds] = np.where(np.hstack([stocked, opened]), np.inf, 0)[..., None]
        found = programme.solve_warm()
        if found is None:
            return None
        value = found.objective + self.idle_value
        return HorizonPlan(value, found.values, found.duals, self._finishes(found.values), clogging[0])

    def _covers_gone(self, finishes: Floats) -> Bools2:
        """[period, cover]: whether it must have run out by the period's end."""
        soonest = self.earliest + self.days_to_dig
        days_until_gone = np.where(self.state.left > 0, np.maximum(finishes - self.state.day, soonest), 0)
        return self.ends[:, None] >= days_until_gone[self.covers]

    def _dig_in_order(self, gone: Bools2) -> None:
        """Each cover is all dug by the period in which it is gone, and nothing below it is dug before that period."""
        chain, programme, cover_left = self.chain, self.programme, self.state.left[self.covers]
        runs_out = np.diff(gone, axis=0, prepend=[cover_left <= 0])
        # The day on which a cover runs out is lost to the layer below.
        days = np.where(runs_out, self.lengths[:, None] - 1, self.lengths[:, None])
        most = np.minimum(self.most_dug[:, self.covered], days * chain.mine_cap[chain.layer_mine[self.covers]])
        programme.most[self.dug[:, self.covered]] = np.where(gone, most, 0)
        least = np.minimum(cover_left, self.most_so_far[:, self.covers])
        programme.least[self.dug_so_far[:, self.covers]] = np.where(gone, least, 0)

    def _clogging(self, gone: Bools2) -> np.ndarray:
        """[period, material, pile]. There is none at the very end, when no ore is left to follow."""
        chain, state = self.chain, self.state
        in_mine = np.eye(self.numbering.mines, dtype=int)[chain.layer_mine[self.covers]]  # [cover, mine]
        layers_finished = (gone & (state.left[self.covers] > 0)) @ in_mine  # [period, mine], from now on
        beyond = self.programme.coefficients[self.window_terms[0]]
        costs = clogging_costs(chain, state, beyond, open_layers(chain, state) + layers_finished)
        costs[self.ends == self.ends[-1]] = 0
        return costs

    def dug_by_mine(self, tonnes: Floats) -> np.ndarray:
        """[period, mine], from a plan's columns."""
        return np.add.reduceat(tonnes[self.dug], self.chain.first_layer[:-1], axis=1)

    def _finishes(self, tonnes: Floats) -> Floats:
        """When each layer would run out if its mine's planned tonnes were taken strictly in order."""
        layer, last_period = np.arange(len(self.state.left)), self.count - 1
        dug = self.dug_by_mine(tonnes)[:, self.chain.layer_mine]  # [period, layer]: by the layer's mine
        depth = dug.cumsum(axis=0)
        bottom = self.above(self.state.left) + self.state.left
        period = np.minimum((depth < bottom - TONNE_TOLERANCE).sum(axis=0), last_period)  # in which it runs out
        past = depth[period, layer] - bottom
        days = self.ends[period] - self.lengths[period] * past / np.maximum(dug[period, layer], TONNE_TOLERANCE)

        # One that runs out just where two periods meet moves to the side that this plan could not use: later if the
        # plan was forced to finish it, unless the period is one day and the mine digs straight on.
        forced = self.programme.least[self.dug_so_far[period, layer]] > 0
        digs_on = dug[np.minimum(period + 1, last_period), layer] > TONNE_TOLERANCE
        goes_later = forced & ~(digs_on & (self.lengths[period] == 1))
        at_the_boundary = past <= TONNE_TOLERANCE
        days[at_the_boundary & goes_later] += 1.5
        days[at_the_boundary & ~goes_later] -= 0.5
        return np.where(past < -TONNE_TOLERANCE, np.inf, self.state.day + days)


def period_ends(days: int, count: int, first: int = 1) -> Ints:
    """The `first` days, then ever longer periods. Near the end, the last ones are empty."""
    steps = np.arange(count)
    ends = first + np.round((days - first) * (steps / (count - 1)) ** 1.5).astype(np.int64)
    return np.minimum(np.maximum(ends, steps + first), days)


def middles(ends: Ints) -> Floats:
    """[period]: days from now to its middle day."""
    return ends - (np.diff(ends, prepend=0) + 1) / 2
