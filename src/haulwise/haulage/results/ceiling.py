"""A scenario's ceiling, with single lanes used as well as any dispatcher that we have can use them."""

import numpy as np

from haulwise.haulage.dispatchers.predictive import Params, predictive_rule, usual_prices
from haulwise.haulage.model.mine_plan import TOLERANCE
from haulwise.haulage.optimise.ceiling import Ceiling, ceiling_given
from haulwise.haulage.optimise.convoys import convoys_under, static_convoys
from haulwise.haulage.optimise.rehearsal import remembered, remembered_on_paper
from haulwise.haulage.optimise.road_limits import A_LANE
from haulwise.haulage.plan.planned import PlannedScenario


@remembered
def ceiling_of(scenario: PlannedScenario, off_plan: float = TOLERANCE) -> Ceiling:
    """For any dispatcher that is no more than `off_plan` percent off the plan, if there is one."""
    found = _with_static_convoys(scenario, off_plan)
    if any(limit.startswith(A_LANE) for limit in found.limits):  # and `predictive` may gather longer convoys for it
        rule = predictive_rule(scenario, Params(), usual_prices(scenario))
        return ceiling_given(
            scenario, scenario.plan, off_plan, np.maximum(static_convoys(scenario), convoys_under(scenario, rule))
        )
    return found


@remembered_on_paper
def _with_static_convoys(scenario: PlannedScenario, off_plan: float) -> Ceiling:
    return ceiling_given(scenario, scenario.plan, off_plan, static_convoys(scenario))
