"""The planners. A new one is a `Planner` in a file of its own, and a line here."""

from collections.abc import Callable

from haulwise.chain.model import Chain
from haulwise.chain.planners.base import Planner
from haulwise.chain.planners.greedy import Greedy
from haulwise.chain.planners.lookahead import Lookahead
from haulwise.chain.planners.mcts import GreedyMcts, Mcts
from haulwise.chain.planners.random import Random
from haulwise.chain.planners.users import UsersPlanner, check_function
from haulwise.contract.policy import Policy
from haulwise.errors import InputError, suggest

PLANNERS: dict[str, type[Planner]] = {
    "random": Random,
    "greedy": Greedy,
    "mcts": Mcts,
    "greedy-mcts": GreedyMcts,
    "lookahead": Lookahead,
}


def planner_maker(policy: Policy) -> Callable[[Chain, int], Planner]:
    """Checks the policy, and gives a function of the chain and a stream that makes the planner for one run."""
    if not isinstance(policy.source, str):
        check_function(policy)
        return lambda chain, stream: UsersPlanner(chain, policy)
    if policy.source not in PLANNERS:
        raise InputError(f"{policy.source} is not a chain policy. {suggest(policy.source, PLANNERS)}")
    kind = PLANNERS[policy.source]
    params = policy.read_params(kind.PARAMS)
    return lambda chain, stream: kind(chain, params, stream)
