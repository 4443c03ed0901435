"""What programmes over many days share: digging in layer order, and selling within windows and contracts.

Ore keeps its own grade until it is fed, as if piles did not mix.
"""

import numpy as np

from haulwise.chain.drift import Conditions
from haulwise.chain.model import TONNE_TOLERANCE, Chain, State, final_discount
from haulwise.chain.solving.many_days.recipes import Recipes
from haulwise.chain.solving.numbering import Numbering
from haulwise.kernel import Floats, Ints
from haulwise.programme import WarmProgramme


class PeriodProgramme:
    """Subclasses carry ore from `dug` to the `intakes` and `windows`, and say what fills `process_caps`."""

    def __init__(self, chain: Chain, numbering: Numbering, recipes: Recipes, count: int) -> None:
        self.chain, self.numbering, self.recipes, self.count = chain, numbering, recipes, count
        self.programme = WarmProgramme()
        self._add_digging()
        self._add_layer_order()
        self._add_selling()

    def _add_digging(self) -> None:
        programme, by_layer = self.programme, (self.count, len(self.chain.layer_mine))
        self.dug = programme.columns(by_layer)
        self.dug_so_far = programme.columns(by_layer)
        self.tallies = programme.equations(by_layer)
        programme.terms(self.tallies, self.dug_so_far)
        programme.terms(self.tallies[1:], self.dug_so_far[:-1], -1)
        programme.terms(self.tallies, self.dug, -1)
        self.mine_caps = programme.rows((self.count, self.numbering.mines), high=0)
        programme.terms(self.mine_caps[:, self.chain.layer_mine], self.dug)

    def _add_layer_order(self) -> None:
        """A layer is open in proportion to how much of its cover is gone: once for its rate, once for its total."""
        programme = self.programme
        self.covered = np.setdiff1d(np.arange(len(self.chain.layer_mine)), self.chain.first_layer)
        self.covers = self.covered - 1  # the layer just above each
        self.order = programme.rows((2, self.count, len(self.covered)), high=0)
        self.below_terms = programme.terms(self.order, np.stack([self.dug, self.dug_so_far])[..., self.covered])
        self.cover_terms = programme.terms(self.order, self.dug_so_far[:, self.covers])

    def _add_selling(self) -> None:
        programme, numbering, recipes, count = self.programme, self.numbering, self.recipes, self.count
        self.fed = programme.columns((count, len(recipes.process)))
        self.intakes = programme.equations(self.fed.shape)
        programme.terms(self.intakes, self.fed, -1)
        self.process_caps = programme.rows((count, numbering.processes), high=0)
        self.windows = programme.rows((count, *recipes.edges.shape), high=0)
        self.sold = programme.columns((count, len(recipes.sale_client)))
        output = programme.rows((count, recipes.saleable), high=0)
        programme.terms(output[:, recipes.sale_recipe], self.sold)
        self.yield_terms = programme.terms(output, self.fed[:, : recipes.saleable])
        self.client_caps = programme.rows((count, numbering.clients), high=0)
        programme.terms(self.client_caps[:, recipes.sale_client], self.sold)
        self.contracts = programme.rows(numbering.clients, high=0)
        programme.terms(self.contracts[recipes.sale_client], self.sold)

    def load(self, state: State, ends: Ints, conditions: Conditions) -> None:
        """Periods end so many days from now. The objective is in today's dollars, and leaves out `idle_value`."""
        chain, recipes, programme = self.chain, self.recipes, self.programme
        self.state, self.ends, self.conditions = state, ends, conditions
        self.lengths = np.diff(ends, prepend=0)
        discounts_so_far = np.cumsum(np.concatenate([[0], chain.gamma ** np.arange(ends[-1])]))
        self.day_weights = np.diff(discounts_so_far[ends], prepend=0)  # [period]: the worth of a dollar each day
        discount = (self.day_weights / np.maximum(self.lengths, 1))[:, None]
        self.final_discount = final = final_discount(chain, state)
        owed = np.maximum(chain.contract - state.delivered, 0)
        self.idle_value = final * float(state.left @ chain.layer_end_value - owed @ chain.shortfall_penalty)

        programme.worth[self.dug] = -discount * chain.layer_cost - final * chain.layer_end_value
        programme.worth[self.fed] = -discount * chain.process_cost[recipes.process]
        sale_worth = discount * chain.price + final * chain.shortfall_penalty
        programme.worth[self.sold] = sale_worth[:, recipes.sale_client]
        programme.coefficients[self.yield_terms] = -conditions.process_yield[:, recipes.process[: recipes.saleable]]
        days = self.lengths[:, None]
        programme.high[self.mine_caps] = days * chain.mine_cap
        programme.high[self.process_caps] = days * chain.process_cap
        programme.high[self.client_caps] = days * chain.client_cap
        programme.high[self.contracts] = owed
        self._load_layer_order()

    def _load_layer_order(self) -> None:
        chain, programme, left = self.chain, self.programme, self.state.left
        cap = chain.mine_cap[chain.layer_mine]
        self.days_to_dig = np.ceil((left - TONNE_TOLERANCE).clip(0) / np.maximum(cap, 1e-6))
        self.earliest = self.above(self.days_to_dig)  # days until each layer can open
        days_open = np.maximum(self.ends[:, None] - self.earliest, 0)  # [period, layer], by the period's end
        self.most_dug = np.minimum(left, cap * np.minimum(days_open, self.lengths[:, None]))
        self.most_so_far = np.minimum(left, cap * days_open)
        programme.most[self.dug] = self.most_dug
        programme.most[self.dug_so_far] = self.most_so_far
        programme.least[self.dug_so_far] = 0

        # dug / most <= cover dug / cover, multiplied out, and scaled so that neither coefficient is above 1.
        most = np.stack([self.most_dug, self.most_so_far])[..., self.covered]
        cover = left[self.covers]
        scale = np.maximum(np.maximum(most, cover), 1)
        programme.coefficients[self.below_terms] = cover / scale
        programme.coefficients[self.cover_terms] = -most / scale

    def above(self, amounts: Floats) -> Floats:
        """[layer]: the sum over the layers above it in its mine."""
        before = np.cumsum(amounts) - amounts
        return before - before[self.chain.first_layer[self.chain.layer_mine]]

    def beyond_edges(self, grade: np.ndarray, period: np.ndarray, recipe: np.ndarray) -> np.ndarray:
        """[..., edge]: how far outside a recipe's window ore of this grade would come out. The indices broadcast."""
        factor = self.conditions.process_factor[period, self.recipes.process[recipe]]
        return self.numbering.signed(grade * factor) - self.recipes.edges[recipe]
