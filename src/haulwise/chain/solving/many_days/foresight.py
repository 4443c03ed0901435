"""An upper bound on what any planner could earn in a run, even knowing all its future.

The programme lets ore keep its own grade in a pile, lets a process make a grade for each client, lets layers
overlap, and ignores minimum shipments. Ore dug on one day may be fed on any later one, which is too many
columns to list, so they are added as their prices call for them.
"""

import numpy as np

from haulwise.chain.drift import Conditions
from haulwise.chain.model import Chain, State
from haulwise.chain.solving.many_days.programme import PeriodProgramme
from haulwise.chain.solving.many_days.recipes import one_for_each_route
from haulwise.chain.solving.numbering import Numbering
from haulwise.kernel import Floats, Ints

_CLOSE_ENOUGH = 0.003
_MAX_ROUNDS = 30


class ForesightBound(PeriodProgramme):
    """A lot is a pile's opening stock or, after them, one day's ore from one layer."""

    def __init__(self, chain: Chain, state: State, conditions: Conditions) -> None:
        numbering, days = Numbering(chain), chain.days - state.day
        super().__init__(chain, numbering, one_for_each_route(numbering), days)
        self.load(state, np.arange(1, days + 1), conditions)
        programme = self.programme
        programme.terms(self.process_caps[:, self.recipes.process], self.fed)

        dig_day, layer = np.nonzero(self.most_dug)
        self.lot_day = np.concatenate([np.zeros(numbering.piles, int), dig_day])
        self.lot_grade = np.vstack([state.pile_grade, conditions.layer_grade[dig_day, layer]])
        self.lots = programme.rows(len(self.lot_day), high=np.pad(state.stock, (0, len(layer))))
        programme.terms(self.lots[numbering.piles :], self.dug[dig_day, layer], -1)

        # Stock is counted apart from its lots. Waste needs no lot, so it only has to fit this count.
        stock = programme.columns((days, numbering.piles), worth=-self.day_weights[:, None] * chain.holding_cost)
        programme.most[stock] = np.maximum(chain.pile_capacity, state.stock)
        programme.worth[stock[-1]] += self.final_discount * chain.pile_end_value
        counts = programme.equations(days)
        programme.low[counts[0]] = programme.high[counts[0]] = state.stock.sum()
        programme.terms(counts[:, None], stock)
        programme.terms(counts[1:, None], stock[:-1], -1)
        programme.terms(counts[:, None], self.dug, -1)
        programme.terms(counts[:, None], self.fed)
        waste_intakes = self.intakes[:, self.recipes.saleable :]
        programme.low[waste_intakes] = -np.inf

    def solve(self) -> float:
        """Valid after any round: no column left out can add more than its reduced price times its room."""
        # At first, each lot is offered to every recipe, on its own day alone.
        pairs = np.meshgrid(np.arange(len(self.lots)), np.arange(self.recipes.saleable))
        lot, recipe = pairs[0].ravel(), pairs[1].ravel()
        day = self.lot_day[lot]
        lowest = np.inf
        for _ in range(_MAX_ROUNDS):
            self._offer(lot, day, recipe)
            found = self.programme.solve_warm()
            if found is None:
                break
            lot, day, recipe, headroom = self._worth_offering(found.duals)
            lowest = min(lowest, found.objective + headroom)
            if lowest - found.objective <= _CLOSE_ENOUGH * abs(found.objective):
                break
        return lowest + self.idle_value if lowest < np.inf else np.nan

    def _offer(self, lot: Ints, day: Ints, recipe: Ints) -> None:
        programme = self.programme
        feeds = programme.columns(len(lot))
        programme.terms(self.lots[lot], feeds)
        programme.terms(self.intakes[day, recipe], feeds)
        programme.terms(self.windows[day, recipe], feeds[:, None], self.beyond_edges(self.lot_grade[lot], day, recipe))

    def _worth_offering(self, duals: Floats) -> tuple[Ints, Ints, Ints, float]:
        """The best lot for each day and recipe, if it would pay, and the most that all lots could add."""
        recipes = np.arange(self.recipes.saleable)
        best_lot = np.zeros((self.count, len(recipes)), int)
        gain = np.zeros(best_lot.shape)  # from each tonne of that lot
        for day in range(self.count):
            lots_so_far = np.searchsorted(self.lot_day, day, side="right")
            beyond = self.beyond_edges(self.lot_grade[:lots_so_far, None], np.array(day), recipes)
            cost = np.einsum("lre,re->lr", beyond, duals[self.windows[day]]) + duals[self.lots[:lots_so_far], None]
            best_lot[day] = cost.argmin(axis=0)
            gain[day] = -cost.min(axis=0) - duals[self.intakes[day, recipes]]
        by_process = np.zeros((self.numbering.processes, self.count))
        np.maximum.at(by_process, self.recipes.process[recipes], gain.T)
        days, wanted = np.nonzero(gain > 1e-6)
        return best_lot[days, wanted], days, wanted, float(self.chain.process_cap @ by_process.sum(axis=1))
