"""Scores a station by the minutes that it would cost: this truck's, other trucks', and the next leg's.

The queue that the truck would meet is projected. What it would cost trucks that have not yet asked cannot be, so
each station also carries a toll, which follows how long its queue has lately been. What suits the mine as a whole, such
as which fleet goes where, comes from the programme of its best flows, and the plan from its prices.
"""

from dataclasses import replace
from functools import partial

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.charging import by_last_report, by_threshold
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers.predictive.depot_choice import choose_depot
from haulwise.haulage.dispatchers.predictive.lanes import Lanes, has_lanes, no_lanes, rehearse_lanes
from haulwise.haulage.dispatchers.predictive.memory import blank_memory
from haulwise.haulage.dispatchers.predictive.scoring import score
from haulwise.haulage.dispatchers.predictive.weights import Params, weights_for
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.optimise.rehearsal import remembered
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.plan.pricing import prices_on_paper, rehearse

CHARGING = {"predictive": choose_depot, "threshold": by_threshold, "trusting": by_last_report}


def predictive_rule(scenario: PlannedScenario, params: Params, prices: Prices | None = None) -> Rule:
    return _rule(scenario, params, prices, _lanes(scenario, params) if has_lanes(scenario) else no_lanes(scenario))


def _rule(scenario: PlannedScenario, params: Params, prices: Prices | None, lanes: Lanes) -> Rule:
    weights, memory = weights_for(scenario, params, prices, lanes), partial(blank_memory, scenario.layout.mine, prices)
    # An order counts as recent for as long as another truck could follow it through a single lane.
    window = lanes.choked.max()
    return Rule(score, weights, memory, window=window, charge=CHARGING[params.charging], scores_minutes=True)


@remembered
def _lanes(scenario: PlannedScenario, params: Params) -> Lanes:
    return rehearse_lanes(
        scenario, partial(_rule, scenario, params, prices_on_paper(scenario) if scenario.plan else None)
    )


@remembered
def _rehearsed(scenario: PlannedScenario, params: Params) -> Prices:
    mine, on_paper = scenario.layout.mine, prices_on_paper(scenario)
    rule = predictive_rule(scenario, params, on_paper)  # its weights follow from the plan, and not from its prices
    return rehearse(scenario, lambda prices: replace(rule, memory=partial(blank_memory, mine, prices)), on_paper)


def usual_prices(scenario: PlannedScenario, params: Params | None = None) -> Prices | None:
    """Those that keep it to the plan. Other dispatchers start from them."""
    return _rehearsed(scenario, params or Params()) if scenario.plan else None


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    params = policy.read_params(Params)
    return predictive_rule(scenario, params, usual_prices(scenario, None if policy.on_trial else params))
