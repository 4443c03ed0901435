"""Turns a rough idea of the day into flows that are exactly feasible, by successive linear programmes.

With each node's make-up fixed, the day is linear. Letting the make-up slip a little, to first order, shows
which way to move it: Haverly's recursion.
"""

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.solving.edges import Edges
from haulwise.chain.solving.one_day.programme import Branch, DayProgramme, Solved
from haulwise.chain.solving.one_day.strands import Strands
from haulwise.chain.solving.outlets import by_outlet
from haulwise.programme import Solution

_FIRST_REACH = 0.4  # how far a share may move in the first step
_SHRINK = 0.3  # each step reaches this part of the one before
_MANY_LEGS = 1000


class Blender(DayProgramme):
    def __init__(self, chain: Chain, strands: Strands, edges: Edges) -> None:
        super().__init__(chain, strands, edges)
        programme = self.programme
        self.slips = programme.columns(strands.count)  # tonnes beyond the strand's fixed share
        programme.terms(programme.equations(chain.first_buyer)[strands.node], self.slips)
        self.slip_terms = programme.terms(self.ceilings, self.slips[strands.leg_strand[self.mixed]])
        self.loads = by_outlet(chain, chain.route_load, 0)

    def polish(self, rough: Solved, steps: int, shrink: float = _SHRINK, least_gain: float = 1e-4) -> Solved | None:
        """The best feasible flows found from these, with the same trains and parcels. Each step costs two solves."""
        served = self.conditional & (self.parcel_tonnes(rough) > 1e-7)
        trains = self.loads * np.round(rough.moved / np.maximum(self.loads, 1e-9))
        most = self.closing(
            np.where(self.loads > 0, np.minimum(trains, self.most), self.most), self.conditional & ~served
        )
        no_floor = np.zeros(self.strands.count)
        branch = Branch(served, np.minimum(trains, most), most, no_floor, no_floor)
        best = self._step(branch, rough, 0.0)
        for step in range(steps):
            guess = self._step(branch, rough, _FIRST_REACH * shrink**step)
            if guess is None or (best is not None and guess.value <= best.value + least_gain * abs(best.value)):
                break
            rough = guess
            found = self._step(branch, rough, 0.0)
            if found is not None and (best is None or found.value > best.value):
                best = found
        if best is None:
            # Fixing a stocked pile's make-up fixes its arrivals, which may not fit. With none, it cannot overflow.
            stocked = np.flatnonzero(self.opening > 0)
            arrivals = by_outlet(
                self.chain, np.isin(self.chain.route_target, stocked) & (self.chain.route_days == 0), 0
            )
            without = rough._replace(moved=np.where(arrivals, 0, rough.moved))
            return self._step(branch._replace(least=branch.least * (1 - arrivals)), without, 0.0)
        return best

    def keep_to_sales_of(self, earlier: Solved) -> None:
        """Until the next `load`, hide the legs of all-or-nothing parcels that it did not send. That is quicker."""
        unsent = self.conditional & (self.parcel_tonnes(earlier) <= 1e-7)
        self.programme.most[self.legs[self.sales[unsent[self.sale_parcel]]]] = 0

    def _run(self) -> Solution | None:
        programme = self.programme
        # The ceilings can only be met exactly. Saying so saves HiGHS steps, and lets its presolve take most out.
        programme.low[self.ceilings] = np.where(programme.high[self.ceilings] == 0, 0, -np.inf)
        return programme.solve_warm() if len(self.mixed) < _MANY_LEGS else programme.solve_cold()

    def _step(self, branch: Branch, rough: Solved, reach: float) -> Solved | None:
        """Shares may move by `reach`. The result is feasible only if that is zero."""
        strands, programme = self.strands, self.programme
        held = np.bincount(strands.leg_node, rough.legs, self.chain.first_buyer)
        spread = rough.moved[strands.leg_outlet] / np.maximum(held[strands.leg_node], 1e-9)
        programme.coefficients[self.slip_terms] = -spread[self.mixed]
        room = reach * held[strands.node] * strands.mixes
        programme.least[self.slips], programme.most[self.slips] = -room, room
        shares, piles = (
            strands.shares(self.opening, rough.moved),
            slice(self.chain.first_pile, self.chain.first_process),
        )
        stock = np.where(shares[piles] > 0, self.opening[piles], 0)  # a trace that has no share is left out
        programme.low[self.balances[piles]] = programme.high[self.balances[piles]] = stock
        return self.solve(branch._replace(high=shares))
