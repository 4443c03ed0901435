"""The ways in which ore can reach a buyer, over any number of days."""

from collections import defaultdict

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.solving.outlets import check_ways, routes_from

_Way = tuple[
    int, frozenset[int], frozenset[int], bool
]  # its last route, late and early processes, and if it has a pile


class Ways:
    """A way is a route to a buyer, and the processes before it.

    `late` ones work on the day of the sale. `early` ones have a pile after them, so may work on any day before.
    """

    def __init__(self, chain: Chain) -> None:
        onward: dict[int, dict[_Way, int]] = {}  # from each node, with the fewest days that each takes
        for node in chain.order[::-1].tolist():
            onward[node] = {}
            for route in routes_from(chain, node):
                sale = {(route, frozenset[int](), frozenset[int](), False): 0}
                for way, days in onward.get(chain.route_target[route], sale).items():
                    way, days = _through(chain, node, way), days + chain.route_days[route]
                    onward[node][way] = min(days, onward[node].get(way, days))
            check_ways(len(onward[node]))
        leads: dict[tuple, np.ndarray] = defaultdict(lambda: np.full(chain.first_process, np.inf))
        for node in range(chain.first_process):
            for way, days in onward[node].items():
                leads[way[:3]][node] = min(days, leads[way[:3]][node])
        shape, processes = (len(leads), len(chain.process_cap)), range(len(chain.process_cap))
        self.route = np.array([route for route, _, _ in leads], int)
        self.buyer = chain.route_target[self.route] - chain.first_buyer
        self.late = np.array([[each in late for each in processes] for _, late, _ in leads], bool).reshape(shape)
        self.early = np.array([[each in early for each in processes] for *_, early in leads], bool).reshape(shape)
        # [way, mine or pile]: the days that ore takes from there, or infinity
        self.days_from = np.reshape(list(leads.values()), (len(leads), chain.first_process))

    def factors(self, by_process: np.ndarray) -> np.ndarray:
        """[process, k] to [way, k]: the product over all its processes."""
        return product_over(self.late | self.early, by_process)


def product_over(chosen: np.ndarray, by_process: np.ndarray) -> np.ndarray:
    """[n, process] flags and [process, k] figures to [n, k]."""
    return np.where(chosen[:, :, None], by_process, 1).prod(axis=1)


def _through(chain: Chain, node: int, way: _Way) -> _Way:
    route, late, early, has_pile = way
    if node < chain.first_process:
        return route, late, early, True
    process = {node - chain.first_process}
    return (route, late, early | process, True) if has_pile else (route, late | process, early, False)
