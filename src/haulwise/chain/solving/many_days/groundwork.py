"""What every draft of a rolling plan has in common."""

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.solving.edges import Edges, tested_routes
from haulwise.chain.solving.many_days.recipes import one_for_each_route, shared_recipes
from haulwise.chain.solving.many_days.vessels import NONE, Vessels, piles_kept_apart
from haulwise.chain.solving.ways import Ways

_MOST_FEEDS = 1200  # ores times recipes; a larger chain gives up turns to stay quick
_WHEN_STEADY = 0.1  # how much of a risk is left when no grade drifts


class Groundwork:
    """A plan that is `farsighted` runs to the last day, and keeps margins against what it cannot foresee."""

    def __init__(self, chain: Chain, farsighted: bool) -> None:
        self.chain, self.farsighted, self.edges, self.ways = chain, farsighted, Edges(chain), Ways(chain)
        self.unsure = 1.0 if chain.grade_sd.any() or chain.factor_sd.any() else _WHEN_STEADY
        processes = range(chain.first_process, chain.first_buyer)
        recipes = {node: shared_recipes(chain, self.edges, node) for node in processes}
        in_turns = (len(chain.layer_mine) + len(chain.pile_capacity)) * sum(map(len, recipes.values())) <= _MOST_FEEDS
        if not in_turns:
            recipes = {node: one_for_each_route(chain, node) for node in processes}
        self.vessels = vessels = Vessels(chain, piles_kept_apart(chain), recipes)
        self.is_pooled = bool(vessels.pooled.any())

        self.is_recipe = np.array([bool(recipe) for recipe in vessels.recipes])  # [vessel]
        self.feeds_recipe = self.is_recipe[vessels.head] & (vessels.head != NONE)  # [arc]
        self.recipe_number = np.cumsum(self.is_recipe) - 1
        self.read_grade_limits()
        from_processes = tested_routes(chain) & (chain.route_source >= chain.first_process)
        self.by_recipe = np.isin(np.arange(len(chain.parcel_buyer)), chain.route_parcel[from_processes])  # [parcel]

        self.takes_turns = in_turns & np.isin(vessels.node, vessels.node[self.is_recipe])  # [vessel]
        sales = vessels.sales[self.takes_turns[vessels.tail[vessels.sales]]]
        process_cap = chain.usual_cap[vessels.node[vessels.tail[sales]]]
        self.paced = sales[chain.client_cap[vessels.buyer[sales]] < process_cap]  # arcs that take part of a day's make

    def read_grade_limits(self) -> None:
        """From the chain, in which they may have been eased."""
        chain, self.edges = self.chain, Edges(self.chain)
        limits = self.edges.at[:, : self.edges.hard]
        buyers = [chain.route_target[list(recipe)] - chain.first_buyer for recipe in self.vessels.recipes if recipe]
        self.recipe_at = np.reshape([limits[each].min(axis=0) for each in buyers], (len(buyers), self.edges.hard))
