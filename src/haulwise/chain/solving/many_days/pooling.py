"""Grades in a programme over many periods, where they depend on what is sent to each vessel.

A pooled vessel is taken to have the grade that an earlier plan's flows would give it. The metal that this leaves
unexplained is its `error`, which is shared among its arcs as those flows were. Refiners call it distributive recursion.
"""

import numpy as np

from haulwise.chain.engine.mixing import mix_in
from haulwise.chain.model import summed_by
from haulwise.chain.solving.many_days.tonnages import Tonnages
from haulwise.chain.solving.outlets import by_node
from haulwise.kernel import Bools, Bundle, Floats, Floats2, Floats3, Ints, entry, kernel

_TRICKLE = 1e-3  # tonnes on every open arc, so that every vessel has a grade


class _Mixture(Bundle):
    first_arc: Ints
    head: Ints
    lands_by: Ints
    landing: Floats3
    pooled: Bools
    yields: Floats2
    factors: Floats3  # [period, vessel, element]
    flows: Floats2
    held: Floats2  # [period, vessel]
    grade: Floats3


@kernel
def _pass_on(mixture: _Mixture, period: int, vessel: int, arc: int) -> None:
    head = mixture.head[arc]
    if head >= 0 and mixture.pooled[head]:
        for end in range(period, len(mixture.held)):
            tonnes = mixture.flows[period, arc] * mixture.landing[mixture.lands_by[arc], period, end]
            ore = mixture.grade[period, vessel]
            mixture.held[end, head] = mix_in(mixture.grade[end, head], mixture.held[end, head], ore, tonnes)


@entry
def _mix_through(mixture: _Mixture) -> None:
    """A pooled vessel's last arc, which goes nowhere, is given whatever the others leave."""
    for period in range(len(mixture.held)):
        for vessel in range(len(mixture.pooled)):
            first, end = mixture.first_arc[vessel], mixture.first_arc[vessel + 1]
            if mixture.pooled[vessel]:
                spare = mixture.held[period, vessel] * mixture.yields[period, vessel]
                for arc in range(first, end - 1):
                    spare -= mixture.flows[period, arc]
                mixture.flows[period, end - 1] = max(spare, _TRICKLE)
                for element in range(mixture.grade.shape[2]):
                    mixture.grade[period, vessel, element] *= mixture.factors[period, vessel, element]
            for arc in range(first, end):
                _pass_on(mixture, period, vessel, arc)


class Pooling:
    def __init__(self, plan: Tonnages, earlier_flows: Floats2, spread: Floats) -> None:
        self.plan, self.spread = plan, spread
        vessels, programme = plan.vessels, plan.programme
        by_process = plan.conditions.process_factor.swapaxes(0, 1)
        self.factors = by_node(plan.chain, by_process).swapaxes(0, 1)[:, vessels.node]
        known = self._known_grades()
        mixture = _Mixture(
            **{name: getattr(vessels, name) for name in ("first_arc", "head", "pooled")},
            **{name: getattr(plan, name) for name in ("lands_by", "landing", "yields")},
            factors=self.factors,
            flows=np.where(plan.live, earlier_flows + _TRICKLE, 0),
            held=plan.brought.copy(),
            grade=known.copy(),
        )
        _mix_through(mixture)
        self.grade = mixture.grade  # [period, vessel, element]
        shares = (
            mixture.flows / np.maximum(summed_by(vessels.tail, mixture.flows, vessels.count), 1e-9)[:, vessels.tail]
        )
        self.shares = np.where(shares > 1e-5, shares, 0)  # [period, arc]
        self.number = np.cumsum(vessels.pooled) - 1  # [vessel], among the pooled
        self.errors = programme.columns(self.grade[:, vessels.pooled].shape)  # tonnes times spreads
        programme.least[self.errors] = -np.inf
        self._today: list[tuple[Ints, Ints, np.ndarray, Floats2]] = []
        self._define_errors(known)

    def _known_grades(self) -> Floats3:
        """[period, vessel, element]: its layer's, or that of the ore that a pile has or is already being sent."""
        plan, vessels, state = self.plan, self.plan.vessels, self.plan.state
        grade = plan.conditions.layer_grade[:, vessels.layer]
        metal = np.einsum("tm,mp,mpe->tpe", plan.arrives_in, state.en_route, state.en_route_grade)
        metal[0] += state.stock[:, None] * state.pile_grade
        brought = plan.brought[:, vessels.of_stock, None]
        grade[:, vessels.of_stock] = np.where(brought > 0, metal / np.maximum(brought, 1e-300), state.pile_grade)
        return grade

    def _define_errors(self, known: Floats3) -> None:
        plan, vessels, programme = self.plan, self.plan.vessels, self.plan.programme
        given = -(plan.brought[..., None] * (known - self.grade) / self.spread)[:, vessels.pooled]
        rows = programme.rows(self.errors.shape, low=given, high=given)
        programme.terms(rows, self.errors, -1)
        moves = np.flatnonzero(vessels.pooled[vessels.head[plan.move_arc]])
        end, arc, gain = plan.move_end[moves], plan.move_arc[moves], plan.move_gain[moves, None] / self.spread
        head, elements = vessels.head[arc], np.arange(len(self.spread))
        scale, at = gain * self.factors[end, head], gain * self.grade[end, head]
        self.gauge(rows[end, self.number[head]], plan.move_start[moves], arc, elements, scale, at)

    def gauge(
        self, rows: np.ndarray, period: Ints, arc: Ints, element: Ints, scale: np.ndarray, at: np.ndarray
    ) -> None:
        """Add to each of [flow, k] rows that flow's tonnes times (its grade of element[k] times `scale`, less `at`)."""
        programme, tail = self.plan.programme, self.plan.vessels.tail[arc]
        scale = np.broadcast_to(scale, rows.shape)
        programme.terms(rows, self.plan.flows[period, arc, None], self.grade[period, tail][:, element] * scale - at)
        pooled = self.plan.vessels.pooled[tail]
        shares = self.shares[period[pooled], arc[pooled], None] * self.spread[element]
        errors = self.errors[period[pooled], self.number[tail[pooled]]][:, element]
        programme.terms(rows[pooled], errors, shares * scale[pooled])
        today = period == 0
        self._today.append((arc[today], element, rows[today], scale[today]))

    def metal_prices(self, duals: Floats) -> Floats2:
        """[arc, element]: what a unit more of grade adds to a tonne in the first period, at these prices of rows."""
        prices = np.zeros((len(self.plan.vessels.tail), len(self.spread)))
        for arc, element, rows, scale in self._today:
            np.add.at(prices, (arc[:, None], element), -duals[rows] * scale)
        return prices
