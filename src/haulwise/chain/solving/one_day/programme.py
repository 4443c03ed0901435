"""The linear programme of one day. Bounds on each strand's share of its node say how much mixing it knows of."""

from typing import NamedTuple

import numpy as np

from haulwise.chain.engine.limits import orders_left, owed_still, rooms
from haulwise.chain.model import Chain, State, cap_pairs, open_layers
from haulwise.chain.solving.edges import FAR, Edges, tested_routes
from haulwise.chain.solving.one_day.strands import Strands
from haulwise.chain.solving.one_day.tonne_values import TonneValues
from haulwise.chain.solving.outlets import by_outlet, staying_outlets
from haulwise.kernel import Bools, Floats, Floats2
from haulwise.programme import Solution
from haulwise.programme.warm import WarmProgramme

_TIE_BREAK = 1e-5  # $/t: other things equal, ore goes to the pile that fewest routes share
_ROUNDING = 1e-4  # in tonnes beyond an edge


class Branch(NamedTuple):
    served: Bools  # [parcel]: it must be accepted
    least: Floats  # [outlet] tonnes
    most: Floats
    low: Floats  # [strand]: bounds on its share of its node
    high: Floats


class Solved(NamedTuple):
    value: float  # over doing nothing
    legs: Floats
    moved: Floats  # [outlet]


class DayProgramme:
    def __init__(self, chain: Chain, strands: Strands, edges: Edges) -> None:
        self.chain, self.strands, self.edges = chain, strands, edges
        self.programme = WarmProgramme()
        self._add_tonnes()
        self._add_limits()
        self._add_windows()
        self._add_shares()

    def _add_tonnes(self) -> None:
        chain, strands, programme = self.chain, self.strands, self.programme
        self.legs = programme.columns(len(strands.leg_strand))
        self.moved = programme.columns(len(chain.route_source) + chain.first_buyer)
        self.balances = programme.equations(strands.count)
        programme.high[self.balances[: chain.first_pile]] = np.inf  # a mine's limit is among the caps
        programme.terms(self.balances[strands.leg_strand], self.legs)
        self.yield_terms = programme.terms(self.balances[strands.leg_next[strands.onward]], self.legs[strands.onward])
        sums = programme.equations(len(self.moved))
        programme.terms(sums[strands.leg_outlet], self.legs)
        programme.terms(sums, self.moved, -1)
        to_piles = np.flatnonzero(chain.route_target < chain.first_process)
        programme.worth[self.moved[to_piles]] = (
            -_TIE_BREAK * (np.diff(chain.first_inlet) - 1)[chain.route_target[to_piles]]
        )

    def _add_limits(self) -> None:
        chain, strands, programme = self.chain, self.strands, self.programme
        caps, routes = cap_pairs(chain)
        self.caps = programme.rows(len(chain.usual_cap), (caps, self.moved[routes], 1))
        slow, sales = np.flatnonzero(chain.route_days), np.flatnonzero(chain.route_parcel >= 0)
        self.rooms = programme.rows(len(chain.pile_capacity))
        programme.terms(self.rooms, self.moved[staying_outlets(chain)])
        programme.terms(self.rooms[chain.route_target[slow] - chain.first_pile], self.moved[slow])
        self.parcels = programme.rows(len(chain.parcel_buyer), (chain.route_parcel[sales], self.moved[sales], 1))
        self.over_target = programme.columns(strands.groups)
        self.targets = programme.rows(strands.groups, (strands.group, self.moved[strands.grouped], 1))
        programme.terms(self.targets, self.over_target, -1)

    def _add_windows(self) -> None:
        """Each parcel must suit its buyer. One that is tested alone and is served binds all that its node holds."""
        chain, strands, edges, programme = self.chain, self.strands, self.edges, self.programme
        leg_parcel = by_outlet(chain, chain.route_parcel, -1)[strands.leg_outlet]
        self.sales = np.flatnonzero(leg_parcel >= 0)  # legs
        self.sale_parcel = leg_parcel[self.sales]
        self.windows = programme.rows((len(chain.parcel_buyer), edges.count))
        self.window_terms = programme.terms(self.windows[self.sale_parcel], self.legs[self.sales, None])
        self.excess = programme.columns(self.windows.shape)
        programme.terms(self.windows, self.excess, -1)
        tested = tested_routes(chain)
        self.tested, self.tested_node = chain.route_parcel[tested], chain.route_source[tested]  # parcels, and whence
        self.testable = np.flatnonzero(np.isin(strands.leg_node, self.tested_node))  # legs
        self.node_windows = programme.rows((chain.first_buyer, edges.hard))
        rows = self.node_windows[strands.leg_node[self.testable]]
        self.node_terms = programme.terms(rows, self.legs[self.testable, None])

    def _add_shares(self) -> None:
        """At every outlet, a strand's share is between a branch's `low` and `high`."""
        strands, programme = self.strands, self.programme
        self.mixed = np.flatnonzero(strands.mixes[strands.leg_strand])  # legs
        self.floors, self.ceilings = programme.rows((2, len(self.mixed)), high=0)
        programme.terms(self.floors, self.legs[self.mixed], -1)
        programme.terms(self.ceilings, self.legs[self.mixed])
        self.low_terms = programme.terms(self.floors, self.moved[strands.leg_outlet[self.mixed]])
        self.high_terms = programme.terms(self.ceilings, self.moved[strands.leg_outlet[self.mixed]])

    def load(self, state: State, values: TonneValues) -> None:
        chain, strands, programme = self.chain, self.strands, self.programme
        self.values = values
        caps = self._caps(state, values)
        self.opening = np.concatenate([caps[: chain.first_pile], state.stock])  # of the first strands
        cap_numbers, routes = cap_pairs(chain)
        self.most = np.full(len(self.moved), np.inf)  # [outlet]
        self.most[routes[caps[cap_numbers] <= 0]] = 0
        is_open = (self.opening[strands.origin[strands.leg_strand]] > 0) & (self.most[strands.leg_outlet] > 0)
        programme.most[self.legs] = np.where(is_open, np.inf, 0)
        programme.worth[self.legs] = values.legs
        programme.coefficients[self.yield_terms] = -strands.yields(state)
        piles = self.balances[chain.first_pile : chain.first_process]
        programme.low[piles] = programme.high[piles] = state.stock
        programme.high[self.caps] = caps
        programme.high[self.rooms] = state.stock + rooms(chain, state)
        programme.high[self.targets] = np.where(values.drops > 0, values.targets, np.inf)
        programme.most[self.over_target] = np.where(values.drops > 0, np.inf, 0)
        programme.worth[self.over_target] = -values.drops
        staying = (strands.leg_outlet >= len(chain.route_source)) & (strands.leg_strand < chain.first_process)
        self.idle_value = float(values.legs[staying] @ self.opening[strands.leg_strand[staying]])
        self._load_windows(state, values, caps[chain.first_buyer + chain.parcel_buyer] > 0)

    def _caps(self, state: State, values: TonneValues) -> Floats:
        """[cap]: no more than is left in a layer or of an order."""
        chain, wanted, caps = self.chain, orders_left(self.chain, state), self.chain.cap_on[state.day].copy()
        # A ship that may be off specification tonight must not get enough to sail.
        enough = np.where(state.day >= chain.due_day, owed_still(chain, state), wanted)
        wanted = np.where(values.allowance.any(axis=1), np.maximum(enough - 1, 0), wanted)
        mines, buyers = slice(chain.first_pile), slice(chain.first_buyer, len(chain.names))
        caps[mines] = np.minimum(caps[mines], state.left[open_layers(chain, state)])
        caps[buyers] = np.minimum(caps[buyers], wanted)
        caps[buyers][caps[buyers] < chain.min_shipment - 1e-9] = 0
        return caps

    def _load_windows(self, state: State, values: TonneValues, is_open: Bools) -> None:
        edges, programme, buyer = self.edges, self.programme, self.chain.parcel_buyer
        self.signed = edges.signed(self.strands.grades(state))[self.strands.leg_strand]  # [leg, edge]
        costs, carried = values.edge_costs[buyer] * is_open[:, None], edges.carried(state)[buyer]
        priced = costs > 0
        programme.worth[self.excess] = -costs
        programme.least[self.excess] = np.where(priced & edges.two_sided, -np.inf, 0)
        programme.most[self.excess] = np.where(priced, np.inf, 0)
        self.idle_value -= float(np.sum(costs * np.where(edges.two_sided, carried, np.maximum(carried, 0))))
        self.leeway = np.where(
            priced | (edges.applies[buyer] & edges.is_hard), values.allowance[buyer] - carried, np.inf
        )
        self.leeway[edges.is_hard & (self.leeway < 0) & (self.leeway > -_ROUNDING)] = 0
        # These are the parcels that a linear programme cannot be left to judge, since they are all or nothing.
        self.off_grade = (self.leeway[:, : edges.hard] < 0).any(axis=1)
        self.conditional = self.off_grade | ~self.chain.blends[buyer] | (self.chain.min_shipment[buyer] > 0)

    def node_edges(self, served: Bools) -> Floats2:
        """[node, hard edge]: the window that suits every client who tests what it sends and is served."""
        at, chosen = np.full(self.node_windows.shape, FAR), served[self.tested]
        buyers = self.chain.parcel_buyer[self.tested[chosen]]
        np.minimum.at(at, self.tested_node[chosen], self.edges.at[buyers, : self.edges.hard])
        return at

    def solve(self, branch: Branch) -> Solved | None:
        chain, strands, programme, hard = self.chain, self.strands, self.programme, self.edges.hard
        programme.least[self.moved], programme.most[self.moved] = branch.least, branch.most
        programme.low[self.parcels] = np.where(branch.served, chain.min_shipment[chain.parcel_buyer], 0)
        # Until a cargo that is off specification is served, it need only get no worse.
        excused = self.edges.is_hard & ~branch.served[:, None]
        programme.high[self.windows] = np.where(excused, np.maximum(self.leeway, 0), self.leeway)
        node_at, parcel_at = self.node_edges(branch.served), self.edges.at[chain.parcel_buyer]
        parcel_at[self.tested, :hard] = np.minimum(parcel_at[self.tested, :hard], node_at[self.tested_node])
        programme.coefficients[self.window_terms] = self.signed[self.sales] - parcel_at[self.sale_parcel]
        beyond = self.signed[self.testable, :hard] - node_at[strands.leg_node[self.testable]]
        programme.coefficients[self.node_terms] = beyond
        programme.high[self.node_windows] = np.where(node_at < FAR, 0, np.inf)
        strand = strands.leg_strand[self.mixed]
        programme.coefficients[self.low_terms] = branch.low[strand]
        programme.coefficients[self.high_terms] = -branch.high[strand]
        programme.high[self.ceilings] = np.where(branch.high[strand] < 1, 0, np.inf)
        found = self._run()
        if found is None:
            return None
        tonnes = np.where(found.values > 1e-9, found.values, 0)
        return Solved(found.objective - self.idle_value, tonnes[self.legs], tonnes[self.moved])

    def _run(self) -> Solution | None:
        return self.programme.solve_warm()

    def parcel_tonnes(self, solved: Solved) -> np.ndarray:
        return np.bincount(self.sale_parcel, solved.legs[self.sales], len(self.parcels))

    def closing(self, most: Floats, parcels: Bools) -> Floats:
        """[outlet]: `most`, with nothing sent in these parcels."""
        return np.where(np.append(parcels, False)[by_outlet(self.chain, self.chain.route_parcel, -1)], 0, most)
