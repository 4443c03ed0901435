"""Keeps a plan that does not see ores mix from counting on it.

It would leave poor ore in a pile for free, and expect good ore to pass through it untouched. So one pile of each mine
is kept clear for the mine's next layer, and piles that mines share are used only when that pays well.
"""

import numpy as np

from haulwise.chain.model import State, open_layers
from haulwise.chain.solving.many_days.groundwork import Groundwork
from haulwise.chain.solving.many_days.vessels import NONE, Vessels
from haulwise.chain.solving.outlets import by_outlet
from haulwise.kernel import Floats, Floats2, Ints2

_NEARLY_SALEABLE = 0.06  # of an element's spread
_UNLIKE = 0.7  # likewise: ores this far apart spoil each other fully
_IF_SALEABLE = 0.3  # of the spoiling that unsaleable ore does
_DAILY_COST = 0.2  # of the mean price, for a tonne that spoils fully
_A_PERIOD_EARLY = 0.1  # of that cost, so that clearing starts in time
_SHARING_DAYS = 3  # another mine in a pile is as bad as so many days' digging of ore that spoils fully
_SHARING_COST = 0.025  # of the mean price


def sharing_costs(vessels: Vessels) -> Floats:
    """[arc]: for a tonne sent to a pile with more mines than its own mine's quietest."""
    chain = vessels.chain
    mines = np.where(vessels.apart[chain.route_target], np.diff(chain.first_inlet)[chain.route_target], np.nan)
    fewest = np.full(chain.first_buyer, np.inf)
    np.fmin.at(fewest, chain.route_source, mines)
    is_busier = mines > fewest[chain.route_source]
    return _SHARING_COST * chain.price.mean() * by_outlet(chain, is_busier, 0)[vessels.outlet]


def clogging_costs(groundwork: Groundwork, state: State, next_layer: Ints2) -> Floats2:
    """[period, vessel]: dollars a day for a tonne held at the period's end, after which each mine digs `next_layer`."""
    chain, vessels, layers, spoilt = groundwork.chain, groundwork.vessels, len(state.left), _spoiling(groundwork, state)
    ore = np.where(vessels.layer == NONE, layers + vessels.node - chain.first_pile, vessels.layer)  # [vessel]
    # The pile to keep clear is the one that is clearest and least shared now, and of those the smallest.
    sharing = _SHARING_DAYS * chain.mine_cap[:, None] * chain.mine_routes.sum(axis=0)
    burden = spoilt[open_layers(chain, state), layers:] * state.stock + sharing + 1e-6 * chain.pile_capacity
    costs = np.zeros((len(next_layer), vessels.count))
    for mine in np.flatnonzero((state.layer < chain.first_layer[1:]) & chain.mine_routes.any(axis=1)):
        clear = chain.first_pile + int(np.where(chain.mine_routes[mine], burden[mine], np.inf).argmin())
        if vessels.apart[clear]:
            held = vessels.at_node[clear]
            costs[:, held] = np.maximum(costs[:, held], spoilt[next_layer[:, mine]][:, ore[held]])
    costs[:-1] = np.maximum(costs[:-1], _A_PERIOD_EARLY * costs[1:])
    return _DAILY_COST * chain.price.mean() * costs


def _spoiling(groundwork: Groundwork, state: State) -> Floats2:
    """[layer, ore]: how badly it would be spoilt, from 0 to 1. The ores are the layers, and then the piles' stocks."""
    chain, edges, ways = groundwork.chain, groundwork.edges, groundwork.ways
    grade = np.vstack([chain.grade_mean, state.pile_grade])
    beyond = (edges.signed(grade[:, None] * ways.factors(chain.factor_mean)) - edges.at[ways.buyer])[..., : edges.hard]
    saleable = np.any(np.all(beyond <= _NEARLY_SALEABLE, axis=2), axis=1)
    apart = np.abs((chain.grade_mean[:, None] - grade) / edges.spread).max(axis=2)
    return np.where(saleable, _IF_SALEABLE, 1) * np.minimum(apart / _UNLIKE, 1) ** 2
