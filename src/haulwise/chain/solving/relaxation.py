"""An optimistic programme for one day, in which piles need not mix and a process may make a grade for each client.

A branch takes some of that freedom away. With none left, the programme is exact.
"""

from typing import NamedTuple

import numpy as np

from haulwise.chain.model import TONNE_TOLERANCE, Chain, State
from haulwise.chain.solving.frame import Frame, Values
from haulwise.chain.solving.layout import Layout
from haulwise.kernel import Bools, Floats, Floats2


class Branch(NamedTuple):
    served: Bools  # [route]: the process's one grade must suit this client
    allowed: Bools  # [route]
    low: Floats  # [strand]: bounds on its share of its pile
    high: Floats


class Relaxed(NamedTuple):
    value: float
    stacked: Floats  # [strand]
    shipped: Floats  # [route]
    paths: Floats2  # [strand, outlet]


class Relaxation(Frame):
    def __init__(self, chain: Chain, layout: Layout) -> None:
        super().__init__(chain, layout)
        programme, sources, outlets = self.programme, layout.piles + layout.mines, layout.processes + 1
        self.paths = programme.columns((layout.strands, outlets))
        placed = programme.equations(layout.strands)
        programme.terms(placed[:, None], self.paths)
        programme.terms(placed, self.stacked, -1)
        drawn = programme.equations((layout.piles, outlets))
        programme.terms(drawn[layout.strand_pile], self.paths)
        programme.terms(drawn, self.drawn, -1)
        self.process_terms = programme.terms(self.windows, self.paths[:, :-1, None])

        feeds = programme.columns((sources, layout.routes))
        supplied = programme.rows((sources, layout.processes), high=0)
        programme.terms(supplied[:, layout.route_process], feeds)
        programme.terms(supplied[layout.strand_source], self.paths[:, :-1], -1)
        output = programme.equations(layout.routes)
        programme.terms(output, self.shipped, -1)
        self.yield_terms = programme.terms(output, feeds)
        self.route_terms = programme.terms(programme.rows(layout.route_edges.shape, high=0), feeds[:, :, None])

        floors, ceilings = (
            programme.rows((layout.strands, outlets), high=0),
            programme.rows((layout.strands, outlets), high=0),
        )
        programme.terms(floors, self.paths, -1)
        programme.terms(ceilings, self.paths)
        self.low_terms = programme.terms(floors, self.drawn[layout.strand_pile])
        self.high_terms = programme.terms(ceilings, self.drawn[layout.strand_pile])

    def load(self, state: State, values: Values) -> None:
        super().load(state, values)
        self.programme.worth[self.paths[:, -1]] = values.keep
        self.programme.coefficients[self.yield_terms] = state.process_yield[self.layout.route_process]

    def root(self) -> Branch:
        """No freedom taken, beyond what opening stocks and daily caps imply."""
        layout, stock = self.layout, self.state.stock
        most = np.concatenate([stock, self.diggable[layout.haul_mine]])
        low, high = np.zeros(layout.strands), (most > 0).astype(float)
        low[: layout.piles] = stock / np.maximum(layout.in_pile @ most, 1e-9)
        high[layout.piles :] = most[layout.piles :] / np.maximum(most[layout.piles :] + stock[layout.haul_pile], 1e-9)
        allowed = self.wanted[layout.route_client] > np.maximum(self.least - 1e-9, 0)
        return Branch(np.zeros(layout.routes, bool), allowed, low, high)

    def solve(self, branch: Branch) -> Relaxed | None:
        layout, programme = self.layout, self.programme
        edges = self.serve(branch.served, branch.allowed)
        serving = layout.serving(branch.served)[:, None]
        programme.coefficients[self.process_terms] = (self.made[layout.strand_source] - edges) * serving
        route_edges = np.minimum(layout.route_edges, edges[layout.route_process])
        programme.coefficients[self.route_terms] = self.made[:, layout.route_process] - route_edges
        programme.coefficients[self.low_terms] = branch.low[:, None]
        programme.coefficients[self.high_terms] = -branch.high[:, None]
        if (found := programme.solve_warm()) is None:
            return None
        levels = np.maximum(found.values, 0)
        return Relaxed(found.objective - self.idle, levels[self.stacked], levels[self.shipped], levels[self.paths])

    def doubtful_route(self, branch: Branch, relaxed: Relaxed) -> int | None:
        """The most valuable shipment that its process's whole feed would not justify."""
        layout, fed = self.layout, relaxed.paths[:, :-1]
        grade = np.einsum("sp,spe->pe", fed, self.made[layout.strand_source]) / np.maximum(fed.sum(0), 1e-9)[:, None]
        outside = (grade[layout.route_process] > layout.route_edges + 1e-9).any(axis=1)
        doubtful = (outside | (relaxed.shipped < self.least - TONNE_TOLERANCE)) & ~branch.served
        worth = (
            doubtful * (relaxed.shipped > 1e-7) * relaxed.shipped * (np.abs(self.values.ship) + 1)[layout.route_client]
        )
        return int(worth.argmax()) if worth.any() else None

    def least_mixed(self, branch: Branch, relaxed: Relaxed) -> tuple[int, float] | None:
        """The strand that is drawn least evenly from its pile, and the share at which to split its range."""
        layout = self.layout
        shares = self.shares(relaxed.stacked, branch.low)
        even = shares[:, None] * (layout.in_pile @ relaxed.paths)[layout.strand_pile]
        uneven = np.abs(relaxed.paths - even).sum(axis=1)
        strand = int(uneven.argmax())
        middle = (branch.low[strand] + branch.high[strand]) / 2
        return (strand, 0.75 * shares[strand] + 0.25 * middle) if uneven[strand] > 1e-6 else None
