"""The grades that a process might aim for on a day, each named by the clients that it would suit."""

from itertools import combinations

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.solving.numbering import Numbering


class Recipes:
    """A sale is one recipe's product going to one client. Each process also has a last recipe, waste, with none."""

    def __init__(self, numbering: Numbering, chosen: list[tuple[int, tuple[int, ...]]]) -> None:
        self.saleable = len(chosen)
        self.process = np.array([*(process for process, _ in chosen), *range(numbering.processes)])
        edges = [numbering.edges[list(clients)].min(axis=0) for _, clients in chosen]
        self.edges = np.reshape(edges, (len(chosen), len(numbering.edge_element)))
        self.sale_recipe = np.array([k for k, (_, clients) in enumerate(chosen) for _ in clients], int)
        self.sale_client = np.array([client for _, clients in chosen for client in clients], int)


def one_for_each_route(numbering: Numbering) -> Recipes:
    routes = zip(numbering.route_process.tolist(), numbering.route_client.tolist(), strict=True)
    return Recipes(numbering, [(process, (client,)) for process, client in routes])


def shared_recipes(chain: Chain, numbering: Numbering) -> Recipes:
    """Each client's window and each overlap of two, with every client whose window holds it."""
    chosen = []
    for process, routes in enumerate(chain.client_routes):
        clients = np.flatnonzero(routes)
        for group in map(list, [*combinations(clients, 1), *combinations(clients, 2)]):
            windows_overlap = (chain.grade_min[group].max(axis=0) <= chain.grade_max[group].min(axis=0)).all()
            if windows_overlap:
                suited = (numbering.edges[clients] >= numbering.edges[group].min(axis=0)).all(axis=1)
                chosen.append((process, tuple(clients[suited])))
    return Recipes(numbering, list(dict.fromkeys(chosen)))
