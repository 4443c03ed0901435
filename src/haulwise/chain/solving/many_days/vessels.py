"""The network as programmes over many days see it: vessels, each with one grade in a period, joined by arcs."""

from collections.abc import Mapping, Sequence

import numpy as np

from haulwise.chain.model import Chain, cap_pairs
from haulwise.chain.solving.edges import pass_or_fail_routes
from haulwise.chain.solving.many_days.recipes import Recipe, clients_routes
from haulwise.chain.solving.outlets import by_outlet, check_ways, outlets_of
from haulwise.kernel import Bools

NONE = -1


class Vessels:
    """A mine has a vessel for each layer, and a process one for each of its recipes.

    A pile is one vessel, unless its ores are kept `apart`: then its opening stock and each layer have their own.
    Vessels are numbered downstream and arcs by their tails. An arc that keeps ore in a pile leads to its own tail.
    """

    def __init__(self, chain: Chain, apart: Bools, recipes: Mapping[int, Sequence[Recipe]]) -> None:
        self.chain = chain
        self.apart = np.pad(apart, (chain.first_pile, len(chain.names) - chain.first_process))  # [node]
        self.at_node: dict[int, list[int]] = {}
        vessels: list[tuple[int, int, Recipe]] = []
        for node in chain.order.tolist():
            own = [(node, layer, recipe) for layer in self._layers(node) for recipe in recipes.get(node, [()])]
            self.at_node[node] = list(range(len(vessels), len(vessels) + len(own)))
            vessels += own
        self.count, self.recipes = len(vessels), [recipe for *_, recipe in vessels]
        self.node, self.layer = np.array([vessel[:2] for vessel in vessels]).T
        self.of_layer = np.array([each for mine in range(chain.first_pile) for each in self.at_node[mine]])
        self.of_stock = np.array([self.at_node[pile][0] for pile in range(chain.first_pile, chain.first_process)], int)

        arcs = []
        for tail, (node, _, recipe) in enumerate(vessels):
            unsuited = set(clients_routes(chain, node)) - set(recipe) if node in recipes else set()
            for outlet in outlets_of(chain, node):
                if outlet not in unsuited:
                    arcs += [(tail, outlet, head) for head in self._heads(tail, outlet)]
            check_ways(len(arcs))
        self.tail, self.outlet, self.head = np.array(arcs, int).reshape(-1, 3).T
        self.first_arc = np.searchsorted(self.tail, np.arange(self.count + 1))
        self.stays = self.head == self.tail
        self.parcel = by_outlet(chain, chain.route_parcel, NONE)[self.outlet]
        self.sales = np.flatnonzero(self.parcel != NONE)  # arcs
        self.buyer = np.append(chain.parcel_buyer, NONE)[self.parcel]
        self.delays, self.delay = np.unique(by_outlet(chain, chain.route_days, 0)[self.outlet], return_inverse=True)
        caps, capped = cap_pairs(chain)
        pair, self.capped = np.nonzero(capped[:, None] == self.outlet)  # arcs, beside the caps in `cap`
        self.cap = caps[pair]

        # A pooled vessel's grade both matters and depends on what is sent to it.
        graded = np.bincount(
            self.tail[by_outlet(chain, ~pass_or_fail_routes(chain), 0)[self.outlet] > 0], minlength=self.count
        )
        is_pile = (self.node >= chain.first_pile) & (self.node < chain.first_process)
        self.pooled = np.where(is_pile, ~self.apart[self.node], (self.node >= chain.first_process) & (graded > 0))

    def _layers(self, node: int) -> list[int]:
        chain = self.chain
        if node < chain.first_pile:
            return np.flatnonzero(chain.layer_mine == node).tolist()
        if self.apart[node]:
            return [NONE, *np.flatnonzero(chain.mine_routes[chain.layer_mine, node - chain.first_pile]).tolist()]
        return [NONE]

    def _heads(self, tail: int, outlet: int) -> list[int]:
        chain = self.chain
        if outlet >= len(chain.route_source):
            return [tail if self.node[tail] < chain.first_process else NONE]
        target = chain.route_target[outlet]
        heads = self.at_node.get(target, [NONE])
        return [head for head in heads if self.layer[head] == self.layer[tail]] if self.apart[target] else heads


def piles_kept_apart(chain: Chain) -> Bools:
    """[pile]: whether ores can be planned through it as if they did not mix.

    That is near enough where only mines feed it, and each either has it to itself or has somewhere else to go.
    """
    inlets, outlets = np.diff(chain.first_inlet), np.diff(chain.first_route)
    has_no_choice = (inlets[chain.route_target] > 1) & (outlets[chain.route_source] == 1)
    mixing = (chain.route_source >= chain.first_pile) | (chain.route_days > 0) | has_no_choice
    return ~np.isin(np.arange(chain.first_pile, chain.first_process), chain.route_target[mixing])
