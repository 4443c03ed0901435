"""How the programmes for one day follow ore through the network."""

import numpy as np

from haulwise.chain.model import Chain, State, open_layers
from haulwise.chain.solving.edges import pass_or_fail_routes
from haulwise.chain.solving.outlets import by_node, check_ways, outlets_of
from haulwise.chain.solving.ways import product_over
from haulwise.kernel import Floats, Floats2

NOWHERE = -1
_TRACE = 1e-8  # a smaller share than this is none, since HiGHS would drop it


class Strands:
    """A strand is the ore at one node that has one history, and so a known grade: the mine or pile in which it
    began the day, and the processes that it has been through. A leg is a strand's tonnes at one outlet.

    A group is some routes with a target for their sum: each mine's, each buyer's, and then each route alone.
    """

    def __init__(self, chain: Chain) -> None:
        self.chain, routes = chain, len(chain.route_source)
        # The first strands are what the mines and piles begin with, so they have their nodes' numbers.
        number = {(node, node, frozenset[int]()): node for node in range(chain.first_process)}
        legs, depth = [], np.zeros(len(chain.names), int)
        for node in chain.order.tolist():
            for (_, origin, through), strand in [each for each in number.items() if each[0][0] == node]:
                for outlet in outlets_of(chain, node):
                    onward = NOWHERE
                    if outlet < routes and chain.route_days[outlet] == 0 and chain.route_parcel[outlet] < 0:
                        target = int(chain.route_target[outlet])
                        history = through | {target} if target >= chain.first_process else through
                        onward = number.setdefault((target, origin, history), len(number))
                        depth[target] = max(depth[target], depth[node] + 1)
                    legs.append((strand, outlet, onward))
            check_ways(len(legs))
        processes = range(chain.first_process, chain.first_buyer)
        self.count, self.depth = len(number), depth.max()
        self.node, self.origin = np.array([key[:2] for key in number]).T
        self.through = np.array([[each in key[2] for each in processes] for key in number], bool)
        self.leg_strand, self.leg_outlet, self.leg_next = np.array(legs, int).reshape(-1, 3).T
        self.leg_node = self.node[self.leg_strand]
        self.onward = np.flatnonzero(self.leg_next != NOWHERE)  # legs

        # A process whose grade only passes or fails is exact once its whole feed suits each client that it serves.
        graded = np.bincount(chain.route_source[~pass_or_fail_routes(chain)], minlength=chain.first_buyer) > 0
        graded[chain.first_pile : chain.first_process] = True
        self.mixes = (graded & (np.bincount(self.node, minlength=chain.first_buyer) > 1))[self.node]  # [strand]

        digs, sales = np.flatnonzero(chain.route_source < chain.first_pile), np.flatnonzero(chain.route_parcel >= 0)
        self.first_route_group = chain.first_pile + len(chain.price)
        self.groups = self.first_route_group + routes
        buyers = chain.route_target[sales] - chain.first_buyer + chain.first_pile
        self.group = np.concatenate([chain.route_source[digs], buyers, self.first_route_group + np.arange(routes)])
        self.grouped = np.concatenate([digs, sales, np.arange(routes)])  # the route beside each entry of `group`

    def grades(self, state: State) -> Floats2:
        """[strand, element]"""
        began = np.vstack([state.layer_grade[open_layers(self.chain, state)], state.pile_grade])
        return began[self.origin] * product_over(self.through, state.process_factor)

    def yields(self, state: State) -> Floats:
        """[onward leg]: the share of it that its next strand has to pass on."""
        return by_node(self.chain, state.process_yield)[self.node[self.leg_next[self.onward]]]

    def at_node(self, tonnes: np.ndarray) -> np.ndarray:
        """[strand]: the sum over all the strands at its node."""
        return np.bincount(self.node, tonnes)[self.node]

    def shares(self, opening: Floats, moved: Floats) -> Floats:
        """[strand]: its part of its node when these tonnes take each outlet, and every node mixes.

        `opening` is what the first strands begin with. A node that would be empty gets an even mix of all it could.
        """
        legs, next_strand, piles = self.onward, self.leg_next[self.onward], slice(self.chain.first_pile, len(opening))
        stock = np.zeros(self.count)
        stock[piles] = opening[piles]
        arriving = moved[self.leg_outlet[legs]]
        is_empty = self.at_node(stock + np.bincount(next_strand, arriving, self.count)) <= 1e-7
        arriving = np.where(is_empty[next_strand], 1.0, arriving)
        stock[: piles.start] = opening[: piles.start]
        shares = np.zeros(self.count)
        for _ in range(self.depth + 1):
            tonnes = stock + np.bincount(next_strand, shares[self.leg_strand[legs]] * arriving, self.count)
            tonnes[tonnes < _TRACE * self.at_node(tonnes)] = 0
            shares = tonnes / np.maximum(self.at_node(tonnes), 1e-300)
        return shares
