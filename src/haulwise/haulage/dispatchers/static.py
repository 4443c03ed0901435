"""Follows the static plan."""

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.rule import NoParams, Rule
from haulwise.haulage.dispatch.static_plan import STATIC_RULE
from haulwise.haulage.plan.planned import PlannedScenario


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    return STATIC_RULE
