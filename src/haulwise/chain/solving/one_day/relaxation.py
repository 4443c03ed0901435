"""An optimistic programme for one day: ore need not mix, a process may make a grade for each client, and a train
may run part full. A branch takes some of that freedom away. With none left, the programme is exact.
"""

import math

import numpy as np

from haulwise.chain.engine.trimming import ROUNDING
from haulwise.chain.model import TONNE_TOLERANCE, summed_by
from haulwise.chain.solving.one_day.programme import Branch, DayProgramme, Solved
from haulwise.kernel import Bools

Split = tuple[Branch, Branch]  # the likelier first
_DEDICATING_ROUNDS = 5


class Relaxation(DayProgramme):
    def root(self) -> Branch:
        """No freedom taken, beyond what opening stocks and daily caps imply."""
        chain, strands = self.chain, self.strands
        fullest = self.opening[strands.origin]  # [strand] tonnes, at most
        is_stock = (strands.origin == strands.node) & (strands.node >= chain.first_pile)
        stock = strands.at_node(np.where(is_stock, fullest, 0))
        # The stock's share is least when all else comes that can, and any other's is most when it alone does.
        low = np.where(is_stock, fullest / np.maximum(strands.at_node(fullest), 1e-9), 0)
        high = np.where(is_stock | (fullest == 0), 1, fullest / np.maximum(fullest + stock, 1e-9))
        return Branch(np.zeros(len(self.parcels), bool), np.zeros(len(self.most)), self.most, low, high)

    def keeping_to(self, branch: Branch, parcels: Bools) -> Branch:
        """Of the parcels that are all or nothing, just these are served."""
        return branch._replace(
            served=self.conditional & parcels, most=self.closing(branch.most, self.conditional & ~parcels)
        )

    def on_a_parcel(self, branch: Branch, solved: Solved) -> Split | None:
        """Serve or drop the most valuable parcel that would not be accepted as it is."""
        chain, strands, hard, tonnes = self.chain, self.strands, self.edges.hard, self.parcel_tonnes(solved)
        held = np.bincount(strands.leg_node, solved.legs, chain.first_buyer)
        grade = summed_by(strands.leg_node, self.signed[:, :hard].T * solved.legs, len(held)) / np.maximum(held, 1e-9)
        refused = self.off_grade | (tonnes < chain.min_shipment[chain.parcel_buyer] - TONNE_TOLERANCE)
        window = self.edges.at[chain.parcel_buyer[self.tested], :hard]
        refused[self.tested] |= (grade.T[self.tested_node] > window + 1e-9).any(axis=1)
        doubtful = refused & ~branch.served & (tonnes > 1e-7)
        if not doubtful.any():
            return None
        price = np.abs(self.values.legs[self.sales]) + 1  # a shipment that earns nothing counts too
        worth = np.bincount(self.sale_parcel, solved.legs[self.sales] * price, len(tonnes))
        chosen = np.arange(len(tonnes)) == np.where(doubtful, worth, 0).argmax()
        return branch._replace(served=branch.served | chosen), branch._replace(most=self.closing(branch.most, chosen))

    def on_a_train(self, branch: Branch, solved: Solved) -> Split | None:
        """Fill or drop a part load."""
        for route in np.flatnonzero(self.chain.route_load).tolist():
            load, tonnes = self.chain.route_load[route], solved.moved[route]
            if abs(tonnes - load * round(tonnes / load)) > ROUNDING:
                whole = load * math.floor(tonnes / load)
                fewer = branch._replace(most=_with(branch.most, route, whole))
                more = branch._replace(least=_with(branch.least, route, whole + load))
                return (more, fewer) if tonnes - whole > load / 2 else (fewer, more)
        return None

    def _unevenness(self, solved: Solved) -> tuple[np.ndarray, np.ndarray]:
        """[strand]: its share of its node, and the tonnes by which its outlets get more or less than that."""
        strands, legs = self.strands, self.mixed
        tonnes = np.bincount(strands.leg_strand, solved.legs, strands.count)
        shares = tonnes / np.maximum(strands.at_node(tonnes), 1e-9)
        even = shares[strands.leg_strand[legs]] * solved.moved[strands.leg_outlet[legs]]
        return shares, np.bincount(strands.leg_strand[legs], np.abs(solved.legs[legs] - even), strands.count)

    def dedicating(self, branch: Branch, solved: Solved) -> Branch | None:
        """The few least mixed nodes, each kept to its busiest route. Mixing cannot spoil a node with one outlet."""
        chain, routes = self.chain, len(self.chain.route_source)
        uneven = np.bincount(self.strands.node, self._unevenness(solved)[1], chain.first_buyer)
        uneven[np.bincount(chain.route_source, branch.most[:routes] > 0, chain.first_buyer) <= 1] = 0
        count, most = np.count_nonzero(uneven > 1e-6), branch.most.copy()
        for node in np.argsort(-uneven, kind="stable")[: math.ceil(count / _DEDICATING_ROUNDS)]:
            own = np.flatnonzero(chain.route_source == node)
            most[np.delete(own, solved.moved[own].argmax())] = 0
        return branch._replace(least=np.minimum(branch.least, most), most=most) if count else None

    def on_a_share(self, branch: Branch, solved: Solved) -> Split | None:
        """Split the range of the strand that is drawn least evenly from its node."""
        shares, uneven = self._unevenness(solved)
        strand = int(uneven.argmax())
        if uneven[strand] <= 1e-6:
            return None
        share = 0.75 * shares[strand] + 0.25 * (branch.low[strand] + branch.high[strand]) / 2
        below, above = _with(branch.high, strand, share), _with(branch.low, strand, share)
        return branch._replace(high=below), branch._replace(low=above)


def _with(values: np.ndarray, at: int, value: float) -> np.ndarray:
    changed = values.copy()
    changed[at] = value
    return changed
