"""The stale rule, counting also the orders that it gave too recently to be in the picture."""

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import stale
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.quantities import Minutes


class Params(stale.Params):
    assumed_lag: Minutes | None = None  # the scenario's mean delay, unless given


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    params = policy.read_params(Params)
    lag = scenario.layout.mine.mean_delay if params.assumed_lag is None else params.assumed_lag
    return stale.counting_rule(params, window=lag)
