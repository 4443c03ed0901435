"""Digging over many periods, in which each mine's layers must go in order."""

import numpy as np

from haulwise.chain.model import TONNE_TOLERANCE, Chain, State, final_discount, open_layers
from haulwise.chain.solving.many_days.periods import Periods
from haulwise.kernel import Bools2, Floats, Floats2, Ints2
from haulwise.programme import Programme


class Digging:
    """That order makes the problem combinatorial. Either `finishes` fix the day on which each layer runs out,
    or with none the layers may overlap, each open in proportion to how much of its cover is gone.
    """

    def __init__(
        self, programme: Programme, chain: Chain, state: State, periods: Periods, finishes: Floats | None
    ) -> None:
        self.programme, self.chain, self.state, self.periods = programme, chain, state, periods
        self.covered = np.flatnonzero(chain.layer_mine[1:] == chain.layer_mine[:-1]) + 1
        self.covers = self.covered - 1  # the layer just above each
        left, cap = state.left, chain.mine_cap[chain.layer_mine]
        days_to_dig = np.ceil((left - TONNE_TOLERANCE).clip(0) / np.maximum(cap, 1e-6))
        earliest = self._above(days_to_dig)  # days until each layer can open
        days_open = np.maximum(periods.ends[:, None] - state.day - earliest, 0)  # [period, layer], by its end
        capacity = periods.total(chain.cap_on[:, chain.layer_mine])
        self.most_so_far = np.minimum(left, np.minimum(cap * days_open, capacity.cumsum(axis=0)))
        self.most = np.minimum(self.most_so_far, capacity)

        worth = -periods.discount[:, None] * chain.layer_cost - final_discount(chain, state) * chain.layer_end_value
        self.dug = programme.columns(capacity.shape, worth)
        self.so_far = programme.columns(capacity.shape, most=self.most_so_far)
        self.tallies = programme.equations(capacity.shape)
        programme.terms(self.tallies, self.so_far)
        programme.terms(self.tallies[1:], self.so_far[:-1], -1)
        programme.terms(self.tallies, self.dug, -1)
        order = programme.rows((periods.count, 2, len(self.covered)))
        self.gone: Bools2 | None = None  # [period, cover]: whether it must have run out by the period's end
        if finishes is None:
            self._overlap(order)
        else:
            days_until_gone = np.where(left > 0, np.maximum(finishes - state.day, earliest + days_to_dig), 0)
            self.gone = periods.ends[:, None] - state.day >= days_until_gone[self.covers]
            self._in_order(self.gone)
        programme.most[self.dug] = self.most

    def _above(self, amounts: Floats) -> Floats:
        """[layer]: the sum over the layers above it in its mine."""
        before = np.cumsum(amounts) - amounts
        return before - before[self.chain.first_layer[self.chain.layer_mine]]

    def _overlap(self, order: np.ndarray) -> None:
        """Once for a layer's rate and once for its total: dug / most <= cover dug / cover, multiplied out."""
        programme, cover = self.programme, self.state.left[self.covers]
        most = np.stack([self.most, self.most_so_far], axis=1)[..., self.covered]
        scale = np.maximum(np.maximum(most, cover), 1)  # so that neither coefficient is above 1
        programme.high[order] = 0
        programme.terms(order, np.stack([self.dug, self.so_far], axis=1)[..., self.covered], cover / scale)
        programme.terms(order, self.so_far[:, None, self.covers], -most / scale)

    def _in_order(self, gone: Bools2) -> None:
        """Each cover is all dug by the period in which it is gone, and nothing below it is dug before that period."""
        chain, lengths, cover_left = self.chain, self.periods.lengths[:, None], self.state.left[self.covers]
        runs_out = np.diff(gone, axis=0, prepend=[cover_left <= 0])
        # The day on which a cover runs out is lost to the layer below.
        days = np.where(runs_out, lengths - 1, lengths)
        most = np.minimum(self.most[:, self.covered], days * chain.mine_cap[chain.layer_mine[self.covers]])
        self.most[:, self.covered] = np.where(gone, most, 0)
        least = np.minimum(cover_left, self.most_so_far[:, self.covers])
        self.programme.least[self.so_far[:, self.covers]] = np.where(gone, least, 0)

    def next_layers(self, gone: Bools2) -> Ints2:
        """[period, mine]: the layer that is open at its end."""
        in_mine = np.eye(len(self.chain.mine_cap), dtype=int)[self.chain.layer_mine[self.covers]]  # [cover, mine]
        return open_layers(self.chain, self.state) + (gone & (self.state.left[self.covers] > 0)) @ in_mine

    def by_mine(self, tonnes: Floats) -> Floats2:
        """[period, mine], from a solution's columns."""
        return np.add.reduceat(tonnes[self.dug], self.chain.first_layer[:-1], axis=1)

    def finishes(self, tonnes: Floats) -> Floats:
        """[layer]: the day on which it would run out, if its mine's planned tonnes were taken strictly in order."""
        periods, layer, last_period = self.periods, np.arange(len(self.state.left)), self.periods.count - 1
        dug = self.by_mine(tonnes)[:, self.chain.layer_mine]  # [period, layer]: by the layer's mine
        depth = dug.cumsum(axis=0)
        bottom = self._above(self.state.left) + self.state.left
        period = np.minimum((depth < bottom - TONNE_TOLERANCE).sum(axis=0), last_period)  # in which it runs out
        past = depth[period, layer] - bottom
        days = periods.ends[period] - periods.lengths[period] * past / np.maximum(dug[period, layer], TONNE_TOLERANCE)

        # One that runs out just where two periods meet moves to the side that this plan could not use: later if the
        # plan was forced to finish it, unless the period is one day and the mine digs straight on.
        forced = self.programme.least[self.so_far[period, layer]] > 0
        digs_on = dug[np.minimum(period + 1, last_period), layer] > TONNE_TOLERANCE
        goes_later = forced & ~(digs_on & (periods.lengths[period] == 1))
        at_the_boundary = past <= TONNE_TOLERANCE
        days[at_the_boundary & goes_later] += 1.5
        days[at_the_boundary & ~goes_later] -= 0.5
        return np.where(past < -TONNE_TOLERANCE, np.inf, days)
