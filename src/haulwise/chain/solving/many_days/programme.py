"""What programmes over many days share: digging in layer order, and selling within windows and contracts.

Ore keeps its own grade until it is fed, as if piles did not mix.
"""

import numpy as np

from haulwise.chain.drift import Conditions
from haulwise.chain.model import Chain, State
from haulwise.chain.solving.many_days.recipes import Recipes
from haulwise.chain.solving.numbering import Numbering
from haulwise.kernel import Floats, Ints
from haulwise.programme import WarmProgramme


class PeriodProgramme:
    """Subclasses carry ore from `dug` to the `intakes` and `windows`, and say what fills `process_caps`."""

    def __init__(self, chain: Chain, numbering: Numbering, recipes: Recipes, count: int) -> None:
        self.chain, self.numbering, self.recipes, self.count = chain, numbering, recipes, count
        self.programme = programme = WarmProgramme()
        layers = len(chain.layer_mine)
        self.dug, self.dug_so_far = programme.columns((count, layers)), programme.columns((count, layers))
        self.tallies = programme.equations((count, layers))
        programme.terms(self.tallies, self.dug_so_far)
        programme.terms(self.tallies[1:], self.dug_so_far[:-1], -1)
        programme.terms(self.tallies, self.dug, -1)
        self.mine_caps = programme.rows((count, numbering.mines), high=0)
        programme.terms(self.mine_caps[:, chain.layer_mine], self.dug)

        # A layer is open in proportion to how much of its cover is gone: once for its rate, once for its total.
        self.covered = np.setdiff1d(np.arange(layers), chain.first_layer)
        self.order = programme.rows((2, count, len(self.covered)), high=0)
        self.below_terms = programme.terms(self.order, np.stack([self.dug, self.dug_so_far])[..., self.covered])
        self.cover_terms = programme.terms(self.order, self.dug_so_far[:, self.covered - 1])

        self.fed = programme.columns((count, len(recipes.process)))
        self.intakes = programme.equations(self.fed.shape)
        programme.terms(self.intakes, self.fed, -1)
        self.process_caps = programme.rows((count, numbering.processes), high=0)
        self.windows = programme.rows((count, *recipes.edges.shape), high=0)
        self.sold = programme.columns((count, len(recipes.sale_client)))
        output = programme.rows((count, recipes.saleable), high=0)
        programme.terms(output[:, recipes.sale_recipe], self.sold)
        self.yield_terms = programme.terms(output, self.fed[:, : recipes.saleable])
        self.client_caps, self.contracts = (
            programme.rows((count, numbering.clients), high=0),
            programme.rows(numbering.clients, high=0),
        )
        programme.terms(self.client_caps[:, recipes.sale_client], self.sold)
        programme.terms(self.contracts[recipes.sale_client], self.sold)

    def load(self, state: State, ends: Ints, conditions: Conditions) -> None:
        """Periods end so many days from now. Value is in today's dollars, less what `idle` counts."""
        chain, recipes, programme = self.chain, self.recipes, self.programme
        self.state, self.ends, self.conditions = state, ends, conditions
        self.lengths = np.diff(ends, prepend=0)
        discounts = np.cumsum(np.concatenate([[0], chain.gamma ** np.arange(ends[-1])]))
        self.day_weights = np.diff(discounts[ends], prepend=0)  # of a dollar a day
        weights, days = (self.day_weights / np.maximum(self.lengths, 1))[:, None], self.lengths[:, None]
        self.final = chain.gamma ** (chain.days - 1 - state.day)
        owed = np.maximum(chain.contract - state.delivered, 0)
        self.idle = self.final * float(state.left @ chain.layer_end_value - owed @ chain.shortfall_penalty)

        programme.worth[self.dug] = -weights * chain.layer_cost - self.final * chain.layer_end_value
        programme.worth[self.fed] = -weights * chain.process_cost[recipes.process]
        programme.worth[self.sold] = (weights * chain.price + self.final * chain.shortfall_penalty)[
            :, recipes.sale_client
        ]
        programme.coefficients[self.yield_terms] = -conditions.process_yield[:, recipes.process[: recipes.saleable]]
        programme.high[self.mine_caps] = days * chain.mine_cap
        programme.high[self.process_caps] = days * chain.process_cap
        programme.high[self.client_caps] = days * chain.client_cap
        programme.high[self.contracts] = owed
        self._load_layer_order()

    def _load_layer_order(self) -> None:
        chain, programme, left = self.chain, self.programme, self.state.left
        cap = chain.mine_cap[chain.layer_mine]
        self.days_to_dig = np.ceil((left - 1e-3).clip(0) / np.maximum(cap, 1e-6))
        self.earliest = self.above(self.days_to_dig)  # days until each layer can open
        days_open = np.maximum(self.ends[:, None] - self.earliest, 0)
        self.most = np.minimum(left, cap * np.stack([np.minimum(days_open, self.lengths[:, None]), days_open]))
        programme.most[self.dug], programme.most[self.dug_so_far] = self.most
        programme.least[self.dug_so_far] = 0
        most, cover = self.most[..., self.covered], left[self.covered - 1]
        scale = np.maximum(np.maximum(most, cover), 1)
        programme.coefficients[self.below_terms], programme.coefficients[self.cover_terms] = (
            cover / scale,
            -most / scale,
        )

    def above(self, amounts: Floats) -> Floats:
        """[layer]: the sum over the layers above it in its mine."""
        before = np.cumsum(amounts) - amounts
        return before - before[self.chain.first_layer[self.chain.layer_mine]]

    def beyond_edges(self, grade: np.ndarray, period: np.ndarray, recipe: np.ndarray) -> np.ndarray:
        """[..., edge]: how far outside a recipe's window ore of this grade would come out. The indices broadcast."""
        factor = self.conditions.process_factor[period, self.recipes.process[recipe]]
        return self.numbering.signed(grade * factor) - self.recipes.edges[recipe]
