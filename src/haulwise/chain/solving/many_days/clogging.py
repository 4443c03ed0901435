"""Keeps one pile of each mine clear of unsaleable ore.

A plan that ignores mixing would leave waste in a pile for free, and expect good ore to pass through it untouched.
"""

import numpy as np

from haulwise.chain.model import Chain, State, open_layers
from haulwise.chain.solving.numbering import grade_scale
from haulwise.kernel import Floats2, Ints2

_NEARLY_SALEABLE = 0.02  # of an element's highest mean grade
_UNLIKE = 0.25  # likewise: ores this far apart spoil each other fully
_DAILY_COST = 0.5  # of the mean price, for a tonne that spoils fully


def clogging_costs(chain: Chain, state: State, beyond: np.ndarray, next_layer: Ints2) -> np.ndarray:
    """[period, material, pile]: dollars a day for a tonne held at the period's end.

    `beyond` is [material, recipe, edge], and `next_layer` is what each mine would dig after each period.
    """
    grade = np.vstack([state.pile_grade, chain.grade_mean]) / grade_scale(chain)  # [material, element]
    unsaleable = ~np.any(np.all(beyond <= _NEARLY_SALEABLE, axis=2), axis=1)
    piles = len(state.stock)
    apart = np.abs(grade[piles:, None] - grade).max(axis=2)
    spoiling: Floats2 = np.where(unsaleable, np.minimum(apart / _UNLIKE, 1) ** 2, 0)  # [layer, material]

    # The pile to keep clear is the one that is clearest now, and of those the smallest.
    burden = spoiling[open_layers(chain, state), :piles] * state.stock + 1e-6 * chain.pile_capacity
    clear = np.where(chain.mine_routes, burden, np.inf).argmin(axis=1)
    costs = np.zeros((len(next_layer), len(grade), piles))
    not_exhausted = state.layer < chain.first_layer[1:]
    for mine in np.flatnonzero(not_exhausted):
        costs[:, :, clear[mine]] = np.maximum(costs[:, :, clear[mine]], spoiling[next_layer[:, mine]])
    return _DAILY_COST * chain.price.mean() * costs
