"""The plan that dispatchers aim for: the mine's own, or the nearest to it that the equipment allows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from haulwise.haulage.model.mine_plan import MinePlan
from haulwise.haulage.optimise.convoys import static_convoys
from haulwise.haulage.optimise.flows import TRUCKS, Flows
from haulwise.haulage.optimise.plan_rows import add_gaps, delivered, held_up, limit_gaps
from haulwise.haulage.optimise.rehearsal import remembered_on_paper
from haulwise.haulage.optimise.whole_run import flows_over_run
from haulwise.haulage.plan.planned import PlannedScenario

SLIP = 0.008  # of all tonnes, which leaves room for chance within the plan's tolerance
MOST_SLIP = 0.1  # of one line's
SLIP_COST = 1.0  # the tonnes that a misplaced tonne must gain. A shorter haul alone never gains so much
FLAT_OUT = 0.95  # of the most that a station can give. The rest would cost a long queue of trucks
WORTH_LEAVING = 1.08  # how much more a mine must move, to leave the mix of a plan that it cannot meet
NEGLIGIBLE = 2e-3  # of the tonnes: a line this small, or a rounding in the targets, must not hold the rest back
ROUNDING = 1 - 1e-6


class Attainable(NamedTuple):
    plan: MinePlan
    scale: float  # the most of the mine's plan that could be moved in its mix, with no queues
    limits: list[str]  # what stops the mine from moving more in the plan's mix, in words
    at_odds: list[str]  # the lines that must run over if the others are to have their share

    @property
    def can_be_met(self) -> bool:
        return self.scale >= 1


class Raised(NamedTuple):
    tonnes: np.ndarray  # [line]
    scale: float  # the least share of its tonnes that any line reaches
    limits: list[str]


@remembered_on_paper
def attainable(scenario: PlannedScenario) -> Attainable:
    plan = scenario.plan
    assert plan is not None

    def flows(queues: bool) -> Flows:
        return flows_over_run(scenario, queues, blockages=True, convoys=static_convoys(scenario))

    # Queues are only estimated, so a plan is given up only if it is out of reach even with none.
    tonnes, scale, limits = _exactly(flows(queues=False), plan)
    at_odds, in_exact_mix = [], scale
    if in_exact_mix < 1:
        tonnes, scale, limits = _raised(flows(queues=False), plan, together=True)
        if in_exact_mix < scale / 2:
            overruns = tonnes / scale / plan.tonnes
            at_odds = [name for name, overrun in zip(plan.names, overruns, strict=True) if overrun > 1.02]
    if scale >= 1:
        met = replace(plan, tonnes=tonnes / scale)
        other_work = scenario.layout.mine.untargeted.any()  # which takes up any trucks to spare
        return Attainable(met if other_work else _eased(flows(queues=True), met), scale, limits, at_odds)
    in_the_mix, apart = (_raised(flows(queues=True), plan, together).tonnes for together in (True, False))
    if apart.sum() <= WORTH_LEAVING * in_the_mix.sum():
        apart = in_the_mix * (1 if TRUCKS in limits else FLAT_OUT)
    return Attainable(replace(plan, tonnes=apart), scale, limits, at_odds)


def _eased(flows: Flows, plan: MinePlan) -> MinePlan:
    """Where one station holds the whole mix back, lets its share slip a little rather than queue trucks at it."""
    gaps = add_gaps(flows, plan.lines, plan.tonnes, SLIP_COST / 2)
    limit_gaps(flows, gaps, plan.kinds, SLIP)
    values = flows.programme.solve().values
    slipped = values[gaps.short] / np.maximum(values[gaps.total], 1e-9) * plan.tonnes.sum()
    return replace(plan, tonnes=plan.tonnes - np.minimum(slipped, MOST_SLIP * plan.tonnes))


def _exactly(flows: Flows, plan: MinePlan) -> Raised:
    """The most that can be moved with every line in proportion. It is nothing if lines that overlap disagree."""
    programme, counted = flows.programme, flows.mine.counted_minutes
    programme.worth[:] = 0
    gaps = add_gaps(flows, plan.lines, plan.tonnes, 1e-3)
    programme.worth[gaps.total] = 1.0
    limit_gaps(flows, gaps, plan.kinds, NEGLIGIBLE)
    solution = programme.solve()
    scale = max(solution.values[gaps.total].item() * counted / plan.tonnes.sum(), 1e-9)
    return Raised(scale * plan.tonnes, scale, flows.limits(solution))


def _raised(flows: Flows, plan: MinePlan, together: bool) -> Raised:
    """Raises all lines in proportion. Unless `together`, those that stick while short stay there and the rest go on."""
    programme, count = flows.programme, len(plan.lines)
    counted = flows.mine.counted_minutes
    each, rates = np.arange(count), plan.tonnes / counted  # tonnes a minute
    reached = programme.columns(count)
    programme.rows(count, delivered(flows, plan.lines), (each, reached, -1.0), low=0, high=0)
    programme.worth[:] = 0
    matters = rates > NEGLIGIBLE * rates.sum()
    rising, least, limits = matters.copy(), np.zeros(count), list[str]()
    while True:
        total = programme.columns(1, 1.0)  # of the lines that are still rising
        shares = np.where(rising, rates, 0.0) / (rising @ rates)
        kept = np.where(rising, 0.0, ROUNDING * least)  # the others keep what they have reached
        rows = programme.rows(count, (each, reached, 1.0), (each, total, -shares), low=kept)
        solution = programme.solve()
        programme.worth[total] = 0
        limits = limits or flows.limits(solution)
        least[rising] = shares[rising] * solution.values[total]
        stuck = np.abs(solution.duals[rows]) * shares > 1e-7
        if (stuck == rising).all():  # by the trucks, which may only be queuing for one of them
            stuck = rising & held_up(flows, plan.lines, solution)
        if together or solution.values[total] >= rising @ rates or not stuck.any() or (stuck == rising).all():
            break
        rising &= ~stuck
        least[stuck] *= FLAT_OUT
    # Lines that overlap may disagree, and then some must run over. Keep that as small as it can be.
    programme.rows(count, (each, reached, 1.0), low=ROUNDING * least)
    programme.worth[reached] = -1.0
    tonnes = counted * programme.solve().values[reached]
    scale = float((tonnes / plan.tonnes)[matters].min())
    return Raised(np.maximum(np.where(matters, tonnes, scale * plan.tonnes), 1e-6), scale, limits)
