"""The grades that buyers ask for, in a programme over many periods."""

import numpy as np
from numpy.typing import ArrayLike

from haulwise.chain.model import are_ships
from haulwise.chain.solving.edges import FAR
from haulwise.chain.solving.many_days.groundwork import Groundwork
from haulwise.chain.solving.many_days.margins import cargo_margins, stakes
from haulwise.chain.solving.many_days.pooling import Pooling
from haulwise.chain.solving.many_days.tonnages import Tonnages
from haulwise.kernel import Bools2, Floats2

# What a tonne costs for each spread of grade by which it passes a limit, as a multiple of its buyer's stake.
STRICT = 30.0
_INTO_MARGIN = 1.0
_TODAYS_LOAD = 1.5  # of a cargo that is to be mended later
_LATER_LOAD = 0.3


class Windows:
    """Pooled grades are only estimates, so limits that rest on them can be passed, at a cost of `strictness`.

    A low one lets a plan feel its way towards a buyer whom it does not yet suit.
    """

    def __init__(self, plan: Tonnages, groundwork: Groundwork, pooling: Pooling, strictness: float) -> None:
        self.plan, self.groundwork, self.pooling, self.strictness = plan, groundwork, pooling, strictness
        self.chain, self.edges, self.programme = plan.chain, groundwork.edges, plan.programme
        self.stakes, self.carried = stakes(self.chain)[:, None], self.edges.carried(plan.state)
        self._add_recipes()
        self._add_parcels()
        self._add_cargoes()

    def _passable(self, rows: np.ndarray, cost: ArrayLike, allowed: ArrayLike, two_sided: ArrayLike) -> np.ndarray:
        """Columns for how far each row's limit is passed."""
        programme = self.programme
        is_open = np.logical_and(allowed, programme.high[rows] < np.inf)
        excess = programme.columns(rows.shape, np.negative(cost), np.where(is_open, np.inf, 0))
        programme.least[excess] = np.where(np.logical_and(is_open, two_sided), -np.inf, 0)
        programme.terms(rows, excess, -1)
        return excess

    def _add_recipes(self) -> None:
        plan, groundwork, hard = self.plan, self.groundwork, slice(self.edges.hard)
        at = groundwork.recipe_at
        rows = self.programme.rows((plan.periods.count, *at.shape), high=np.where(at < FAR, 0, np.inf))
        period, arc = np.nonzero(plan.live & groundwork.feeds_recipe)
        head = plan.vessels.head[arc]
        recipe, scale = groundwork.recipe_number[head], self.edges.signed(self.pooling.factors[period, head])[:, hard]
        self.pooling.gauge(rows[period, recipe], period, arc, self.edges.element[hard], scale, at[recipe])
        self._passable(rows, self.strictness * self.stakes.max(), groundwork.is_pooled, False)

    def _add_parcels(self) -> None:
        """Each period's. A ship's need not all be on specification, but it is safer if they are."""
        plan, vessels, edges, buyer = self.plan, self.plan.vessels, self.edges, self.chain.parcel_buyer
        is_ship = are_ships(self.chain)[buyer, None]
        counts = edges.applies[buyer] & np.where(edges.is_hard, ~self.groundwork.by_recipe[:, None], ~is_ship)
        rows = self.programme.rows((plan.periods.count, *counts.shape), high=np.where(counts, 0, np.inf))
        self.programme.high[rows[0]] -= self.carried[buyer]
        period, arc = np.nonzero(plan.live & np.append(counts.any(axis=1), False)[vessels.parcel])
        at = edges.at[vessels.buyer[arc]]
        self.pooling.gauge(rows[period, vessels.parcel[arc]], period, arc, edges.element, edges.scale, at)
        risk = self.groundwork.unsure * np.where(np.arange(len(rows)) == 0, _TODAYS_LOAD, _LATER_LOAD)[:, None, None]
        passing = np.where(is_ship, np.minimum(risk, self.strictness), self.strictness) * self.stakes[buyer]
        cost = np.where(edges.is_hard, passing, edges.cost[buyer] * plan.periods.discount[:, None, None])
        allowed = ~edges.is_hard | is_ship | self.groundwork.is_pooled
        self.excess = self._passable(rows, cost, allowed, edges.two_sided)  # [period, parcel, edge]

    def _add_cargoes(self) -> None:
        """Each ship's whole cargo: as it is judged, and again with a margin on all that is loaded after today."""
        chain, plan, edges = self.chain, self.plan, self.edges
        is_waiting = (are_ships(chain) & (plan.wanted > 0))[:, None]
        period, arc = np.nonzero(plan.live & np.append(is_waiting, False)[plan.vessels.buyer])
        buyer, shape = plan.vessels.buyer[arc], edges.at.shape

        def add(counts: Bools2, at: Floats2, cost: Floats2) -> np.ndarray:
            # These blocks are flat, since a programme takes the first of several axes to be time.
            rows = self.programme.rows(counts.size, high=np.where(counts, -self.carried, np.inf).ravel())
            self.pooling.gauge(rows.reshape(shape)[buyer], period, arc, edges.element, edges.scale, at)
            flat_cost, two_sided = (np.broadcast_to(each, shape).ravel() for each in (cost, edges.two_sided))
            return self._passable(rows, flat_cost, True, two_sided).reshape(shape)

        counts = edges.applies & is_waiting
        settled = chain.gamma ** (chain.due_day - plan.state.day).clip(0)[:, None]
        add(counts, edges.at[buyer], np.where(edges.is_hard, self.strictness * self.stakes, edges.cost * settled))
        margins = cargo_margins(chain, edges)[buyer] * (period > 0)[:, None]
        cost = min(_INTO_MARGIN, self.strictness) * self.stakes
        self.into_margin = add(counts & edges.is_hard & self.groundwork.farsighted, edges.at[buyer] - margins, cost)
