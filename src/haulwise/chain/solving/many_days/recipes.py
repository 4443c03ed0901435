"""The grades that a process might aim for on a day, each named by the routes to the clients that it would suit."""

from itertools import combinations

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.solving.edges import Edges, tested_routes

Recipe = tuple[int, ...]


def clients_routes(chain: Chain, node: int) -> Recipe:
    """Those from a process to clients who test each shipment alone."""
    return tuple(np.flatnonzero(tested_routes(chain) & (chain.route_source == node)).tolist())


def one_for_each_route(chain: Chain, node: int) -> list[Recipe]:
    return [*((route,) for route in clients_routes(chain, node)), ()]


def shared_recipes(chain: Chain, edges: Edges, node: int) -> list[Recipe]:
    """Each client's window and each overlap of two, with every client whose window holds it; and last, none."""
    routes = np.array(clients_routes(chain, node), int)
    buyers, chosen = chain.route_target[routes] - chain.first_buyer, []
    at = edges.at[:, : edges.hard]
    for group in map(list, [*combinations(buyers, 1), *combinations(buyers, 2)]):
        if (chain.grade_min[group].max(axis=0) <= chain.grade_max[group].min(axis=0)).all():
            chosen.append(tuple(routes[(at[buyers] >= at[group].min(axis=0)).all(axis=1)].tolist()))
    return [*dict.fromkeys(chosen), ()]
