"""An upper bound on what any planner could earn in a run with nothing rejected, even knowing all its future.

The tonnes follow every route and limit, but layers may overlap, and trains and shipments may be of any size. The
grades are matched apart from them: each sale may be made of any ore that could have reached it, unmixed. That is too
many columns to list, so they are added as their prices call for them.
"""

import numpy as np

from haulwise.chain.engine.drift import Conditions
from haulwise.chain.model import Chain, State, are_ships
from haulwise.chain.solving.edges import Edges
from haulwise.chain.solving.many_days.periods import Periods
from haulwise.chain.solving.many_days.recipes import clients_routes
from haulwise.chain.solving.many_days.tonnages import Outset, Tonnages
from haulwise.chain.solving.many_days.vessels import Vessels
from haulwise.chain.solving.ways import Ways, product_over
from haulwise.kernel import Floats, Ints

_CLOSE_ENOUGH = 0.003
_MAX_ROUNDS = 30


class ForesightBound(Tonnages):
    """From day 0. A lot is a pile's opening stock or, after them, one day's ore from one layer."""

    def __init__(self, chain: Chain, state: State, conditions: Conditions) -> None:
        processes = range(chain.first_process, chain.first_buyer)
        recipes = {node: [clients_routes(chain, node)] for node in processes}
        vessels = Vessels(chain, np.zeros(len(state.stock), bool), recipes)
        super().__init__(vessels, Outset(state, Periods(chain, 0, np.arange(chain.days) + 1), conditions))
        self.join()
        self.ways, self.edges = Ways(chain), Edges(chain)
        self._add_lots()
        self._add_sales()
        self._follow_ways()

    def _add_lots(self) -> None:
        chain, state, piles = self.chain, self.state, len(self.state.stock)
        dig_day, layer = np.nonzero(self.digging.most)
        self.lot_day = np.concatenate([np.zeros(piles, int), dig_day])
        self.lot_grade = np.vstack([state.pile_grade, self.conditions.layer_grade[dig_day, layer]])[
            :, self.edges.element
        ]
        node = np.concatenate([chain.first_pile + np.arange(piles), chain.layer_mine[layer]])
        self.soonest = self.lot_day[:, None] + self.ways.days_from[:, node].T  # [lot, way]: the day it could be sold
        self.lots = self.programme.rows(len(node), high=np.pad(state.stock, (0, len(layer))))
        self.programme.terms(self.lots[piles:], self.digging.dug[dig_day, layer], -1)

    def _add_sales(self) -> None:
        chain, vessels, edges, ways, programme = self.chain, self.vessels, self.edges, self.ways, self.programme
        sold = programme.equations((chain.days, len(chain.route_source)))
        programme.terms(sold[:, vessels.outlet[vessels.sales]], self.flows[:, vessels.sales], -1)
        self.sold = sold[:, ways.route]  # [day, way]
        self.open_on = self.caps[:, chain.first_buyer + ways.buyer] > 0

        # All of a ship's days share the rows of its first. Its quality is settled when it is due.
        buyer, days = chain.parcel_buyer, np.arange(chain.days)[:, None]
        rows = programme.rows((chain.days, len(buyer), edges.count), high=np.where(edges.applies[buyer], 0, np.inf))
        is_ship = are_ships(chain)[buyer]
        self.windows = np.where(is_ship[:, None], rows[0], rows)[:, chain.route_parcel[ways.route]]  # [day, way, edge]
        settled = np.where(is_ship, chain.due_day[buyer].clip(0, chain.days - 1), days)
        priced = (edges.cost[buyer] > 0) & ~(is_ship & (days > 0))[..., None]
        excess = programme.columns(
            rows.shape, -edges.cost[buyer] * chain.gamma ** settled[..., None], np.where(priced, np.inf, 0)
        )
        programme.least[excess] = np.where(priced & edges.two_sided, -np.inf, 0)
        programme.terms(rows, excess, -1)

        # No more can be sold by way of a process than it ever makes.
        self.made = programme.rows(len(chain.process_cap), high=0)
        product = np.flatnonzero(
            (vessels.node[vessels.tail] >= chain.first_process) & (vessels.outlet < len(chain.route_source))
        )
        programme.terms(
            self.made[vessels.node[vessels.tail[product]] - chain.first_process], self.flows[:, product], -1
        )

    def _follow_ways(self) -> None:
        """A process with a pile after it is given the best day that it ever has."""
        ways, edges, yields = self.ways, self.edges, self.conditions.process_yield[..., None]
        factors = self.conditions.process_factor[..., edges.element]  # [day, process, edge]
        best = product_over(ways.early, np.where(edges.scale > 0, factors.min(axis=0), factors.max(axis=0)))
        self.scales = (
            np.array([product_over(ways.late, day) for day in factors]) * best * edges.scale
        )  # [day, way, edge]
        recovery = np.array([product_over(ways.late, day) for day in yields]) * product_over(
            ways.early, yields.max(axis=0)
        )
        self.ore_needed = 1 / np.maximum(recovery[..., 0], 1e-6)  # [day, way], for a tonne sold

    def solve(self) -> float:
        """Valid after any round: no column left out can add more than its reduced price times its room."""
        lot, way = np.nonzero(self.soonest < self.chain.days)  # at first, each is offered on its soonest day alone
        day = self.soonest[lot, way].astype(int)
        lowest = np.inf
        for _ in range(_MAX_ROUNDS):
            self._offer(*(each[self.open_on[day, way]] for each in (lot, day, way)))
            found = self.programme.solve_warm()
            if found is None:
                break
            lot, day, way, headroom = self._worth_offering(found.duals)
            lowest = min(lowest, found.objective + headroom)
            if lowest - found.objective <= _CLOSE_ENOUGH * abs(found.objective):
                break
        return lowest + self.sunk if lowest < np.inf else np.nan

    def _offer(self, lot: Ints, day: Ints, way: Ints) -> None:
        programme, sales = self.programme, self.programme.columns(len(lot))
        programme.terms(self.lots[lot], sales, self.ore_needed[day, way])
        programme.terms(self.sold[day, way], sales)
        programme.terms(self.made, sales[:, None], self.ways.early[way])
        beyond = self.lot_grade[lot] * self.scales[day, way] - self.edges.at[self.ways.buyer[way]]
        programme.terms(self.windows[day, way], sales[:, None], beyond)

    def _worth_offering(self, duals: Floats) -> tuple[Ints, Ints, Ints, float]:
        """The best lot for each day and way, if it would pay, and the most that all lots could add."""
        chain, ways, windows = self.chain, self.ways, duals[self.windows]
        gain = (windows * self.edges.at[ways.buyer]).sum(axis=2) - duals[self.sold] - ways.early @ duals[self.made]
        best_lot = np.zeros(gain.shape, int)
        for day in range(chain.days):
            cost = self.lot_grade @ (windows[day] * self.scales[day]).T + duals[self.lots, None] * self.ore_needed[day]
            cost[self.soonest > day] = np.inf
            best_lot[day] = cost.argmin(axis=0) if len(cost) else 0
            gain[day] -= cost.min(axis=0, initial=np.inf)
        gain = np.where(self.open_on, gain.clip(0), 0)
        by_buyer = np.zeros((len(chain.price), chain.days))
        np.maximum.at(by_buyer, ways.buyer, gain.T)
        most = np.minimum(chain.client_cap @ by_buyer.sum(axis=1), chain.contract @ by_buyer.max(axis=1))
        days, wanted = np.nonzero(gain > 1e-6)
        return best_lot[days, wanted], days, wanted, float(most)
