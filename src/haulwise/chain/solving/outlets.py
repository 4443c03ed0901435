"""Where a node's ore can go: along a route, or else, numbered after the routes, nowhere.

Ore that goes nowhere stays in its pile, or is lost at its process.
"""

import numpy as np

from haulwise.chain.model import Chain
from haulwise.errors import InputError
from haulwise.kernel import Floats, Ints

MOST_WAYS = 100_000


def routes_from(chain: Chain, node: int) -> range:
    return range(chain.first_route[node], chain.first_route[node + 1])


def outlets_of(chain: Chain, node: int) -> list[int]:
    nowhere = [len(chain.route_source) + node] if node >= chain.first_pile else []
    return [*routes_from(chain, node), *nowhere]


def by_outlet(chain: Chain, of_routes: np.ndarray, otherwise: float) -> np.ndarray:
    """[..., route] to [..., outlet]."""
    return np.concatenate([of_routes, np.full((*of_routes.shape[:-1], chain.first_buyer), otherwise)], axis=-1)


def staying_outlets(chain: Chain) -> Ints:
    """[pile]"""
    return len(chain.route_source) + np.arange(chain.first_pile, chain.first_process)


def outlet_cash(chain: Chain, prices: np.ndarray) -> np.ndarray:
    """[..., buyer] prices to [..., outlet]: what a tonne earns, less the costs of its link and of what it enters."""
    at_target = np.zeros((*prices.shape[:-1], len(chain.names)))
    at_target[..., chain.first_process : chain.first_buyer] = -chain.process_cost
    at_target[..., chain.first_buyer :] = prices
    cash = by_outlet(chain, at_target[..., chain.route_target] - chain.route_cost, 0)
    cash[..., staying_outlets(chain)] = -chain.holding_cost
    return cash


def outlet_end_values(chain: Chain) -> Floats:
    """[outlet]: the worth of a tonne that is left in a pile at the end, or is still on its way to one."""
    at_target = np.zeros(len(chain.names))
    at_target[chain.first_pile : chain.first_process] = chain.pile_end_value
    return np.concatenate([at_target[chain.route_target] * (chain.route_days > 0), at_target[: chain.first_buyer]])


def by_node(chain: Chain, of_processes: np.ndarray) -> np.ndarray:
    """[process, ...] to [node, ...], for yields and factors, which are 1 at mines and piles."""
    return np.concatenate([np.ones((chain.first_process, *of_processes.shape[1:])), of_processes])


def check_ways(count: int) -> None:
    if count > MOST_WAYS:
        raise InputError(
            f"Ore can pass through this network in more than {MOST_WAYS:,} ways, which is too many to plan. "
            "Remove some links, or merge some piles or processes."
        )
