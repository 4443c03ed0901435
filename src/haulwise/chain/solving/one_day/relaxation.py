"""An optimistic programme for one day, in which piles need not mix and a process may make a grade for each client.

A branch takes some of that freedom away. With none left, the programme is exact.
"""

from typing import NamedTuple

import numpy as np

from haulwise.chain.model import TONNE_TOLERANCE, Chain, State
from haulwise.chain.solving.numbering import Numbering
from haulwise.chain.solving.one_day.programme import DayProgramme
from haulwise.chain.solving.one_day.tonne_values import TonneValues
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


class Relaxation(DayProgramme):
    def __init__(self, chain: Chain, numbering: Numbering) -> None:
        super().__init__(chain, numbering)
        self._add_paths()
        self._add_feeds()
        self._add_share_bounds()

    def _add_paths(self) -> None:
        """Each strand may go to the outlets in its own proportions."""
        numbering, programme = self.numbering, self.programme
        self.paths = programme.columns((numbering.strands, numbering.processes + 1))
        placed = programme.equations(numbering.strands)
        programme.terms(placed[:, None], self.paths)
        programme.terms(placed, self.stacked, -1)
        drawn = programme.equations(self.drawn.shape)
        programme.terms(drawn[numbering.strand_pile], self.paths)
        programme.terms(drawn, self.drawn, -1)
        self.process_terms = programme.terms(self.windows, self.paths[:, :-1, None])

    def _add_feeds(self) -> None:
        """A process may share its feed among its clients as it likes, so long as each one's part suits it."""
        numbering, programme = self.numbering, self.programme
        sources = numbering.piles + numbering.mines
        feeds = programme.columns((sources, numbering.routes))
        supplied = programme.rows((sources, numbering.processes), high=0)
        programme.terms(supplied[:, numbering.route_process], feeds)
        programme.terms(supplied[numbering.strand_source], self.paths[:, :-1], -1)
        output = programme.equations(numbering.routes)
        programme.terms(output, self.shipped, -1)
        self.yield_terms = programme.terms(output, feeds)
        self.route_terms = programme.terms(programme.rows(numbering.route_edges.shape, high=0), feeds[:, :, None])

    def _add_share_bounds(self) -> None:
        """At every outlet, a strand's share of its pile is between a branch's `low` and `high`."""
        numbering, programme = self.numbering, self.programme
        floors = programme.rows(self.paths.shape, high=0)
        ceilings = programme.rows(self.paths.shape, high=0)
        programme.terms(floors, self.paths, -1)
        programme.terms(ceilings, self.paths)
        self.low_terms = programme.terms(floors, self.drawn[numbering.strand_pile])
        self.high_terms = programme.terms(ceilings, self.drawn[numbering.strand_pile])

    def load(self, state: State, values: TonneValues) -> None:
        super().load(state, values)
        self.programme.worth[self.paths[:, -1]] = values.keep
        self.programme.coefficients[self.yield_terms] = state.process_yield[self.numbering.route_process]

    def root(self) -> Branch:
        """No freedom taken, beyond what opening stocks and daily caps imply."""
        numbering, stock = self.numbering, self.state.stock
        arrivals = self.diggable[numbering.haul_mine]  # [haul], at most
        # The stock's share is least when all mines send all they can, and a mine's is most when it alone does.
        fullest = numbering.in_pile @ np.concatenate([stock, arrivals])
        low = np.concatenate([stock / np.maximum(fullest, 1e-9), np.zeros(len(arrivals))])
        mines_most = arrivals / np.maximum(arrivals + stock[numbering.haul_pile], 1e-9)
        high = np.concatenate([np.where(stock > 0, 1.0, 0.0), mines_most])
        allowed = self.wanted[numbering.route_client] > np.maximum(self.min_shipment - 1e-9, 0)
        return Branch(np.zeros(numbering.routes, bool), allowed, low, high)

    def solve(self, branch: Branch) -> Relaxed | None:
        numbering, programme = self.numbering, self.programme
        edges = self.serve(branch.served, branch.allowed)
        serving = numbering.serving(branch.served)[:, None]
        programme.coefficients[self.process_terms] = (self.made[numbering.strand_source] - edges) * serving
        route_edges = np.minimum(numbering.route_edges, edges[numbering.route_process])
        programme.coefficients[self.route_terms] = self.made[:, numbering.route_process] - route_edges
        programme.coefficients[self.low_terms] = branch.low[:, None]
        programme.coefficients[self.high_terms] = -branch.high[:, None]
        found = programme.solve_warm()
        if found is None:
            return None
        tonnes = np.maximum(found.values, 0)
        value = found.objective - self.idle_value
        return Relaxed(value, tonnes[self.stacked], tonnes[self.shipped], tonnes[self.paths])

    def doubtful_route(self, branch: Branch, relaxed: Relaxed) -> int | None:
        """The most valuable shipment that its process's whole feed would not justify."""
        numbering = self.numbering
        fed = relaxed.paths[:, :-1]  # [strand, process]
        grade_tonnes = np.einsum("sp,spe->pe", fed, self.made[numbering.strand_source])
        grade = grade_tonnes / np.maximum(fed.sum(0), 1e-9)[:, None]  # [process, edge]
        off_grade = (grade[numbering.route_process] > numbering.route_edges + 1e-9).any(axis=1)
        too_small = relaxed.shipped < self.min_shipment - TONNE_TOLERANCE
        doubtful = (off_grade | too_small) & ~branch.served & (relaxed.shipped > 1e-7)
        price = np.abs(self.values.ship[numbering.route_client]) + 1  # a shipment that earns nothing counts too
        worth = np.where(doubtful, relaxed.shipped * price, 0)
        return int(worth.argmax()) if worth.any() else None

    def least_mixed(self, branch: Branch, relaxed: Relaxed) -> tuple[int, float] | None:
        """The strand that is drawn least evenly from its pile, and the share at which to split its range."""
        numbering = self.numbering
        shares = self.shares(relaxed.stacked, otherwise=branch.low)
        even = shares[:, None] * (numbering.in_pile @ relaxed.paths)[numbering.strand_pile]
        uneven = np.abs(relaxed.paths - even).sum(axis=1)
        strand = int(uneven.argmax())
        if uneven[strand] <= 1e-6:
            return None
        middle = (branch.low[strand] + branch.high[strand]) / 2
        return strand, 0.75 * shares[strand] + 0.25 * middle
