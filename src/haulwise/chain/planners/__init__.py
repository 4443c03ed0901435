"""The planners. A new one is a `Planner` in a file of its own, and a line in PLANNERS."""

from collections.abc import Callable

from haulwise.chain.model import Chain
from haulwise.chain.planners.base import Planner
from haulwise.chain.planners.users import FORM, UsersPlanner
from haulwise.contract.policy import Policy
from haulwise.policies.catalogue import BuiltIn, Catalogue, is_built_in
from haulwise.policies.own_code.calling import check_function

PLANNERS = Catalogue(
    "chain",
    __name__,
    {
        "random": BuiltIn("random", "random flows that break no limit", maker="Random"),
        "greedy": BuiltIn("greedy", "the day's optimum, to within 0.5 %", maker="Greedy"),
        "mcts": BuiltIn("mcts", "Monte Carlo tree search with double progressive widening", maker="Mcts"),
        "greedy-mcts": BuiltIn("mcts", "tree search whose root is seeded with the greedy action", maker="GreedyMcts"),
        "lookahead": BuiltIn(
            "lookahead",
            "a rolling plan to the last day, which values ore uncovered, stock and contracts",
            maker="Lookahead",
        ),
    },
)


def planner_maker(policy: Policy) -> Callable[[Chain, int], Planner]:
    """Checks the policy, and gives a function of the chain and a stream that makes the planner for one run."""
    if not is_built_in(policy):
        check_function(policy, [FORM])
        return lambda chain, stream: UsersPlanner(chain, policy)
    planner_class: type[Planner] = PLANNERS.maker_of(policy)
    params = policy.read_params(planner_class.PARAMS)
    return lambda chain, stream: planner_class(chain, params, stream)
