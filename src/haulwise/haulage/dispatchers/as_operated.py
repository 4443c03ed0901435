"""Behaves like the mine's own dispatching."""

from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.haulage.dispatch.habits import habits_rule
from haulwise.haulage.dispatch.rule import NoParams, Rule
from haulwise.haulage.plan.planned import PlannedScenario


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    if (habits := scenario.as_operated) is None:
        raise InputError(
            f"policy {policy.label}: the scenario has no [as_operated] table. "
            "It comes with a scenario that haulwise calibrate fits to a cycle export."
        )
    return habits_rule(scenario.layout.mine, habits)
