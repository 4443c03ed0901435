"""Buyers' grade limits, penalties and bonuses, in one form for every programme."""

import numpy as np

from haulwise.chain.model import Chain, State, are_ships
from haulwise.kernel import Bools, Floats, Floats2

FAR = 1e3  # stands in for an edge that a buyer does not have


class Edges:
    """An edge is one side of one element, signed and scaled so that a grade is inside when it is at most `at`.

    The first `hard` edges are limits. Beyond each of the rest, a tonne pays `cost` for each unit; at one that is
    `two_sided` it also earns as much inside. So a bonus is a two-sided edge, and a penalty adds a one-sided one.
    """

    def __init__(self, chain: Chain) -> None:
        worse, base, bonus = chain.quality_worse, chain.quality_base, chain.quality_bonus
        extra, free = chain.quality_penalty - bonus, np.zeros(bonus.shape)
        kinds = [  # which buyers have it for which element, its sign, its grade, its cost, and whether two-sided
            (np.isfinite(chain.grade_max), 1, chain.grade_max, free, False),
            (chain.grade_min > 0, -1, chain.grade_min, free, False),
            *(((worse == sign) & (extra > 0), sign, base, extra, False) for sign in (1, -1)),
            *(((worse == sign) & (bonus > 0), sign, base, bonus, True) for sign in (1, -1)),
        ]
        has, sign, grade, cost, two_sided = map(np.array, zip(*kinds, strict=True))
        kind, self.element = np.nonzero(has.any(axis=1))
        self.count, self.hard = len(kind), int(np.count_nonzero(kind < 2))
        self.is_hard, self.two_sided = kind < 2, two_sided[kind]
        self.spread = grade_spread(chain)
        self.scale = sign[kind] / self.spread[self.element]
        self.applies = has[kind, :, self.element].T  # [buyer, edge], as are the next two
        self.at = np.where(self.applies, grade[kind, :, self.element].T * self.scale, FAR)
        self.cost = np.where(self.applies, cost[kind, :, self.element].T * self.spread[self.element], 0)
        self._ships = are_ships(chain)

    def signed(self, grade: np.ndarray) -> np.ndarray:
        """[..., element] to [..., edge]."""
        return grade[..., self.element] * self.scale

    def carried(self, state: State) -> Floats2:
        """[buyer, edge]: the tonnes aboard a ship, times how far beyond the edge they are."""
        aboard = np.where(self._ships, state.delivered, 0)[:, None]
        return np.where(self.applies, aboard * (self.signed(state.cargo_grade) - self.at), 0)


def grade_spread(chain: Chain) -> Floats:
    """[element]: the range of the layers' mean grades. Dividing by it puts iron and phosphorus on one scale."""
    spread = np.maximum(np.ptp(chain.grade_mean, axis=0), 0.05 * chain.grade_mean.max(axis=0))
    return np.where(spread > 0, spread, 1)


def tested_routes(chain: Chain) -> Bools:
    """[route]: whether it ends at a client who tests each shipment alone."""
    return np.concatenate([np.zeros(chain.first_buyer, bool), ~chain.blends])[chain.route_target]


def pass_or_fail_routes(chain: Chain) -> Bools:
    """[route]: whether all that its grade decides is if such a client takes it."""
    unpriced = ~chain.quality_penalty.any(axis=1)
    return tested_routes(chain) & np.pad(unpriced, (chain.first_buyer, 0))[chain.route_target]
