"""What programmes over many days share: the tonnes on every arc, within caps, room and contracts. No grades."""

from typing import NamedTuple

import numpy as np

from haulwise.chain.engine.drift import Conditions
from haulwise.chain.engine.limits import orders_left, owed_still, rooms
from haulwise.chain.model import State, final_discount
from haulwise.chain.solving.many_days.digging import Digging
from haulwise.chain.solving.many_days.periods import Periods
from haulwise.chain.solving.many_days.vessels import NONE, Vessels
from haulwise.chain.solving.outlets import by_node, outlet_cash, outlet_end_values
from haulwise.kernel import Bools2, Floats
from haulwise.programme.warm import WarmProgramme


class Outset(NamedTuple):
    """What a programme starts from, and the conditions that it counts on in each period."""

    state: State
    periods: Periods
    conditions: Conditions


class Tonnages:
    """The objective is in today's dollars, and leaves out `sunk`. Subclasses close the arcs that they do not want,
    and then call `join`.
    """

    def __init__(self, vessels: Vessels, outset: Outset, finishes: Floats | None = None) -> None:
        self.chain, self.vessels, self.programme = vessels.chain, vessels, WarmProgramme()
        self.state, self.periods, self.conditions = outset
        chain, state, periods = self.chain, self.state, self.periods
        self.digging = Digging(self.programme, chain, state, periods, finishes)
        self.wanted, self.owed = orders_left(chain, state), owed_still(chain, state)
        self.caps = periods.total(chain.cap_on)  # [period, cap]
        self.caps[:, chain.first_buyer + np.flatnonzero(self.wanted <= 0)] = 0
        self.yields = by_node(chain, self.conditions.process_yield.T).T[:, vessels.node]  # [period, vessel]
        # [delay, period, period]: the share of what sets out in one that arrives in the other. Last, for stock.
        self.landing = np.array(
            [*(periods.shares_in(periods, days) for days in vessels.delays), np.eye(periods.count, k=1)]
        )
        self.lands_by = np.where(vessels.stays, len(vessels.delays), vessels.delay)  # [arc], in `landing`
        mornings = state.day + 1 + np.arange(len(state.en_route))
        self.arrives_in = (mornings >= periods.starts[:, None]) & (
            mornings < periods.ends[:, None]
        )  # [period, morning]
        self.brought = np.zeros(self.yields.shape)  # [period, vessel]: the stock, and the ore that is on its way
        self.brought[:, vessels.of_stock] = self.arrives_in @ state.en_route
        self.brought[0, vessels.of_stock] += state.stock
        self.live = self._open_arcs()

    def _open_arcs(self) -> Bools2:
        """[period, arc]: whether it could carry anything."""
        chain, vessels, diggable = self.chain, self.vessels, self.digging.most > 0
        has_ore = np.where(vessels.layer != NONE, diggable.cumsum(axis=0)[:, vessels.layer] > 0, True)
        has_ore[:, vessels.of_layer] = diggable
        only_stock = vessels.of_stock[vessels.apart[chain.first_pile : chain.first_process]]
        has_ore[:, only_stock] = self.brought[:, only_stock].cumsum(axis=0) > 0
        live = has_ore[:, vessels.tail]
        period, pair = np.nonzero(self.caps[:, vessels.cap] <= 0)
        live[period, vessels.capped[pair]] = False
        return live

    def join(self) -> None:
        self._add_flows()
        self._add_rooms()
        self._add_orders()

    def _add_flows(self) -> None:
        chain, vessels, periods, programme = self.chain, self.vessels, self.periods, self.programme
        open_days = chain.cap_on[:, chain.first_buyer : len(chain.names)] > 0
        prices = periods.total(chain.price_on * open_days) / np.maximum(periods.total(open_days * 1.0), 1)
        cash = outlet_cash(chain, prices)[:, vessels.outlet]
        worth = cash * np.where(vessels.stays, periods.weights[:, None], periods.discount[:, None])
        self.at_the_end = final_discount(chain, self.state) if periods.ends[-1] == chain.days else 0.0
        unlanded = 1 - self.landing.sum(axis=2)[self.lands_by].T
        worth += self.at_the_end * unlanded * outlet_end_values(chain)[vessels.outlet]
        self.flows = programme.columns(self.live.shape, worth, most=np.where(self.live, np.inf, 0))

        # Each move is some share of one period's flow on an arc, and the period in which it arrives.
        period, arc = np.nonzero(self.live)
        onward = np.flatnonzero(vessels.head[arc] != NONE)
        shares = self.landing[self.lands_by[arc[onward]], period[onward]]
        move, self.move_end = np.nonzero(shares)
        self.move_start, self.move_arc = period[onward[move]], arc[onward[move]]
        self.move_gain = shares[move, self.move_end] * self.yields[self.move_end, vessels.head[self.move_arc]]
        balances = programme.rows(self.brought.shape, low=self.brought, high=self.brought)
        programme.terms(balances[period, vessels.tail[arc]], self.flows[period, arc])
        arriving = self.flows[self.move_start, self.move_arc]
        programme.terms(balances[self.move_end, vessels.head[self.move_arc]], arriving, -self.move_gain)
        programme.terms(balances[:, vessels.of_layer], self.digging.dug, -1)
        period, pair = np.nonzero(self.live[:, vessels.capped])
        caps = programme.rows(self.caps.shape, high=self.caps)
        programme.terms(caps[period, vessels.cap[pair]], self.flows[period, vessels.capped[pair]])

    def _add_rooms(self) -> None:
        """At each period's end, a pile has room for its stock and for all that is on its way."""
        chain, vessels, state, programme = self.chain, self.vessels, self.state, self.programme
        rows = programme.rows(
            (self.periods.count, len(state.stock)),
            high=rooms(chain, state) + state.stock + self.arrives_in.cumsum(axis=0) @ state.en_route,
        )
        arcs = np.flatnonzero(vessels.stays | (vessels.delays[vessels.delay] > 0))
        on_its_way = np.triu(1 - self.landing.cumsum(axis=2))[self.lands_by[arcs]]  # [arc, start, end]
        arc, start, end = np.nonzero(on_its_way > 1e-9)
        pile = vessels.node[vessels.head[arcs[arc]]] - chain.first_pile
        programme.terms(rows[end, pile], self.flows[start, arcs[arc]], on_its_way[arc, start, end])

    def _add_orders(self) -> None:
        """`behind` is what is still owed at a period's end. A ship pays that share of each later day's demurrage."""
        chain, vessels, state, periods, programme = self.chain, self.vessels, self.state, self.periods, self.programme
        period, sale = np.nonzero(self.live[:, vessels.sales])
        buyer, sold = vessels.buyer[vessels.sales[sale]], self.flows[period, vessels.sales[sale]]
        programme.rows(len(self.wanted), (buyer, sold, 1), high=self.wanted)
        matters = (self.owed > 0) & (chain.shortfall_penalty + chain.demurrage > 0)
        self.behind = programme.columns((periods.count, len(self.owed)), most=np.where(matters, np.inf, 0))
        self.backlogs = programme.rows(self.behind.shape, low=np.where(matters, 0, -np.inf))
        programme.low[self.backlogs[0]] += self.owed
        programme.terms(self.backlogs, self.behind)
        programme.terms(self.backlogs[1:], self.behind[:-1], -1)
        programme.terms(self.backlogs[period, buyer], sold)
        days = np.arange(chain.days)[:, None]
        late = (days > chain.due_day) & (days <= chain.last_day)
        self.late_days = periods.total(late * chain.gamma ** (days - state.day).clip(0))  # [period, buyer], discounted
        programme.worth[self.behind[:-1]] = -self.late_days[1:] * chain.demurrage / np.maximum(self.owed, 1)
        programme.worth[self.behind[-1]] = -chain.shortfall_penalty * chain.gamma ** (chain.last_day - state.day).clip(
            0
        )
        self.sunk = final_discount(chain, state) * float(state.left @ chain.layer_end_value)
