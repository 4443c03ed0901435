"""A user's own dispatcher: a plain Python function, or one that `haulwise.dispatcher` compiles."""

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.rule import Rule, scratch
from haulwise.haulage.dispatchers.users.compiled import compiled_rule
from haulwise.haulage.dispatchers.users.declaration import FORMS, UserDispatcher
from haulwise.haulage.dispatchers.users.in_python import python_rule
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.policies.own_code.calling import check_function


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    mine, own = scenario.layout.mine, policy.source
    if not isinstance(own, UserDispatcher):  # a plain function, which takes whatever parameters it is given
        own = UserDispatcher(own, policy.params, memory=len(mine.trucks) + len(mine.stations), compiled=False)
    form = check_function(policy, FORMS, declared=own.params)
    window = mine.mean_delay if own.window is None else own.window
    traits = Rule(own, memory=scratch(own.memory), central=own.central, patience=own.patience, window=window, own=True)
    params = {**own.params, **policy.params}
    if own.compiled:
        return compiled_rule(traits, own, form, params, policy.label)
    return python_rule(traits, own, form, params)
