"""A user's own function as a planner."""

import copy

from haulwise.chain.build.arrays import build_chain
from haulwise.chain.model import Chain, State
from haulwise.chain.planners.base import Planner
from haulwise.chain.stages import Stages
from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.kernel import Floats
from haulwise.policies.own_code.calling import Form, blaming

FORM = Form(("chain", "state"), "returns the day's flows")


class UsersPlanner(Planner):
    """The chain that the function gets is read-only. The state, scenario and parameters are its own copies."""

    def __init__(self, chain: Chain, policy: Policy) -> None:
        super().__init__(chain, Keys(), 0)
        self.policy, self.params, self.stages = policy, copy.deepcopy(policy.params), Stages(chain)
        self.shown = build_chain(chain.scenario.model_copy(deep=True)).read_only()

    def decide(self, state: State) -> Floats:
        day = state.day  # the function may change its copy
        with blaming(self.policy.label, lambda: f"day {day}"):
            return self.stages.flows(self.policy.source(self.shown, state, **self.params))
