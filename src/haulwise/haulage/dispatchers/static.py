"""Follows the static plan. It needs no dispatch system, so an outage does not hold its trucks."""

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers.contract import NoParams, Rule
from haulwise.haulage.mine import Mine
from haulwise.haulage.picture import Picture
from haulwise.haulage.request import Request
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.static_plan import score_by_plan
from haulwise.kernel import Bundle, Floats, entry


@entry
def score(picture: Picture, mine: Mine, request: Request, params: Bundle, memory: Bundle, out: Floats) -> None:
    score_by_plan(picture, mine, request, out)


def prepare(scenario: HaulageScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    return Rule(score, central=False, patience=8.0)
