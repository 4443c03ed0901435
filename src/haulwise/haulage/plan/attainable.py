"""The plan that dispatchers aim for: the mine's own, or the nearest to it that the equipment allows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from haulwise.haulage.optimise.ceiling import flows_over_run
from haulwise.haulage.optimise.flows import Flows
from haulwise.haulage.plan.mix import Plan
from haulwise.haulage.rehearsal import remembered
from haulwise.haulage.scenario import HaulageScenario

NEGLIGIBLE = 1e-4  # of the largest line: one this small must not hold the others back
SLIP = 0.008  # of all tonnes, which leaves room for chance within the plan's tolerance
MOST_SLIP = 0.1  # of one line's
SLIP_COST = 1.0  # the tonnes that a misplaced tonne must gain. A shorter haul alone never gains so much
ROUNDING = 1 - 1e-6


class Attainable(NamedTuple):
    plan: Plan
    can_be_met: bool
    limits: list[str]  # what first stops the mine from moving more in the plan's mix, in words


@remembered
def attainable(scenario: HaulageScenario) -> Attainable:
    plan = scenario.plan
    assert plan is not None
    # Queues are only estimated, so a plan is given up only if it is out of reach even with none.
    found = _raise_together(flows_over_run(scenario, queues=False, blockages=True), plan)
    if found.can_be_met:
        return found._replace(plan=_eased(flows_over_run(scenario, queues=True, blockages=True), found.plan))
    return found._replace(plan=_raise_together(flows_over_run(scenario, queues=True, blockages=True), plan).plan)


def _eased(flows: Flows, plan: Plan) -> Plan:
    """Where one station holds the whole mix back, lets its share slip a little rather than queue trucks at it."""
    programme = flows.programme
    flows.hold_blend()
    total, over, short = flows.gaps_from(plan.lines, plan.tonnes, SLIP_COST / 2)
    flows.limit_gaps(plan.kinds, over, short, SLIP)
    values = programme.solve().values
    if values[total] <= 0:
        return plan
    slipped = (values[over] - values[short]) / values[total] * plan.tonnes.sum()
    return replace(plan, tonnes=plan.tonnes + slipped.clip(-MOST_SLIP * plan.tonnes, MOST_SLIP * plan.tonnes))


def _raise_together(flows: Flows, plan: Plan) -> Attainable:
    """Raises all lines in proportion. Any that can rise no further while still short stay there, and the rest go on."""
    programme, counted, count = flows.programme, flows.mine.horizon - flows.mine.warm_up, len(plan.lines)
    each, reached, rates = np.arange(count), programme.columns(count), plan.tonnes / counted  # tonnes a minute
    programme.rows(count, flows.delivered(plan.lines), (each, reached, -1.0), low=0, high=0)
    programme.worth[:] = 0
    matters = rates > NEGLIGIBLE * rates.max()
    rising, least, limits = matters.copy(), np.zeros(count), list[str]()
    while rising.any():
        total, shares = programme.columns(1, 1.0), rising * rates / (rising @ rates)
        rows = programme.rows(count, (each, reached, 1.0), (each, total, -shares), low=ROUNDING * least * ~rising)
        solution = programme.solve()
        programme.worth[total], limits = 0, limits or flows.limits(solution)
        least[rising] = shares[rising] * solution.values[total]
        blocked = np.abs(solution.duals[rows]) * shares > 1e-7
        if solution.values[total] >= rising @ rates or not blocked.any():
            break
        rising &= ~blocked
    # Lines that overlap may disagree, and then some must run over. Keep that as small as it can be.
    programme.rows(count, (each, reached, 1.0), low=ROUNDING * least)
    programme.worth[reached] = -1.0
    tonnes = counted * programme.solve().values[reached]
    attained = float((tonnes / plan.tonnes)[matters].min())
    tonnes = np.where(matters, np.maximum(tonnes / max(attained, 1), 1e-6), plan.tonnes)
    return Attainable(replace(plan, tonnes=tonnes), attained >= 1, limits)
