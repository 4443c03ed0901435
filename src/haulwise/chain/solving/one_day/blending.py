"""Turns a rough idea of the day into flows that are exactly feasible, by successive linear programmes.

With each pile's make-up fixed, the day is linear. Letting the make-up slip a little, to first order, shows
which way to move it: Haverly's recursion.
"""

from typing import NamedTuple

import numpy as np

from haulwise.chain.model import Chain, Flows, State, no_flows
from haulwise.chain.solving.numbering import Numbering
from haulwise.chain.solving.one_day.programme import DayProgramme
from haulwise.chain.solving.one_day.tonne_values import TonneValues
from haulwise.kernel import Bools, Floats, Floats2

_FIRST_REACH = 0.4  # how far a share may move in the first step
_SHRINK = 0.3  # each step reaches this part of the one before


class Blend(NamedTuple):
    value: float  # over doing nothing
    served: Bools  # [route]
    shares: Floats  # [strand] of its pile
    stacked: Floats  # [strand]
    drawn: Floats2  # [pile, outlet]
    shipped: Floats  # [route]


class Blender(DayProgramme):
    def __init__(self, chain: Chain, numbering: Numbering) -> None:
        super().__init__(chain, numbering)
        programme = self.programme
        self.slips = programme.columns(numbering.strands)  # tonnes beyond the strand's fixed share
        made_up = programme.equations(numbering.strands)
        programme.terms(made_up, self.stacked, -1)
        programme.terms(made_up, self.slips)
        self.share_terms = programme.terms(made_up[:, None], self.drawn[numbering.strand_pile])
        programme.terms(programme.equations(numbering.piles)[numbering.strand_pile], self.slips)
        output = programme.rows(numbering.processes, high=0)
        programme.terms(output[numbering.route_process], self.shipped)
        self.yield_terms = programme.terms(output, self.drawn[:, :-1])
        self.pile_terms = programme.terms(self.windows, self.drawn[:, :-1, None])
        self.slip_terms = programme.terms(self.windows, self.slips[:, None, None])

    def load(self, state: State, values: TonneValues) -> None:
        super().load(state, values)
        self.programme.coefficients[self.yield_terms] = -state.process_yield
        # A pile that is not in use is offered as its stock or, if it has none, an even mix of its mines.
        numbering = self.numbering
        from_mines = np.where(state.stock[numbering.haul_pile] <= 0, self.diggable[numbering.haul_mine], 0)
        all_stock = np.concatenate([np.ones(numbering.piles), np.zeros(len(from_mines))])
        self.unused_shares = self.shares(np.concatenate([state.stock, from_mines]), otherwise=all_stock)

    def polish(self, served: Bools, stacked: Floats, drawn: Floats2, steps: int) -> Blend | None:
        """The best feasible blend found from these tonnages. Each step costs two solves."""
        best = self._solve(served, stacked, drawn, 0.0)
        for step in range(steps):
            guess = self._solve(served, stacked, drawn, _FIRST_REACH * _SHRINK**step)
            if guess is None or (best is not None and guess.value <= best.value + 1e-4 * abs(best.value)):
                break
            stacked, drawn = guess.stacked, guess.drawn
            found = self._solve(served, stacked, drawn, 0.0)
            if found is not None and (best is None or found.value > best.value):
                best = found
        if best is None:
            # Fixing a stocked pile's make-up fixes its arrivals, which may not fit. With none, it cannot overflow.
            is_empty = self.state.stock[self.numbering.strand_pile] <= 0
            return self._solve(served, np.where(is_empty, stacked, 0), drawn, 0.0)
        return best

    def _solve(self, served: Bools, stacked: Floats, drawn: Floats2, reach: float) -> Blend | None:
        """Shares may move by `reach`. The result is feasible only if that is zero."""
        numbering, programme = self.numbering, self.programme
        stacked = np.concatenate([self.state.stock, stacked[numbering.piles :]])
        shares = self.shares(stacked, otherwise=self.unused_shares)
        held = drawn.sum(axis=1)  # [pile]
        spread = (drawn / np.maximum(held, 1e-9)[:, None])[numbering.strand_pile]  # [strand, outlet]
        edges = self.serve(served, served)
        # [strand, process, edge]: how far outside the window its product would be, where the process has one.
        beyond = (self.made[numbering.strand_source] - edges) * numbering.serving(served)[:, None]
        mix = numbering.in_pile * shares  # [pile, strand]
        programme.coefficients[self.share_terms] = shares[:, None]
        programme.coefficients[self.pile_terms] = (mix @ beyond.reshape(numbering.strands, -1)).reshape(
            self.pile_terms.shape
        )
        programme.coefficients[self.slip_terms] = beyond * spread[:, :-1, None]
        programme.worth[self.drawn[:, -1]] = mix @ self.values.keep
        programme.worth[self.slips] = self.values.keep * spread[:, -1]
        room = reach * held[numbering.strand_pile]
        programme.least[self.slips], programme.most[self.slips] = -room, room
        found = programme.solve_warm()
        if found is None:
            return None
        tonnes = np.where(found.values > 1e-9, found.values, 0)
        value = found.objective - self.idle_value
        return Blend(value, served, shares, tonnes[self.stacked], tonnes[self.drawn], tonnes[self.shipped])

    def flows(self, blend: Blend | None) -> Flows:
        numbering, flows = self.numbering, no_flows(self.chain)
        if blend is not None:
            flows.mine_to_pile[numbering.haul_mine, numbering.haul_pile] = blend.stacked[numbering.piles :]
            flows.pile_to_process[:] = blend.drawn[:, :-1]
            flows.process_to_client[numbering.route_process, numbering.route_client] = blend.shipped
        return flows
