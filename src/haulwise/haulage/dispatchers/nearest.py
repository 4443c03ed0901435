"""The shortest drive, whatever the queues."""

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers.contract import NoParams, Rule
from haulwise.haulage.mine import Mine
from haulwise.haulage.picture import Picture
from haulwise.haulage.request import Request
from haulwise.haulage.scenario import HaulageScenario
from haulwise.kernel import Bundle, Floats, entry

DOWN = 1e4


@entry
def score(picture: Picture, mine: Mine, request: Request, params: Bundle, memory: Bundle, out: Floats) -> None:
    for station in request.candidates:
        out[station] = request.ready[station] + DOWN * picture.stations[station].down


def prepare(scenario: HaulageScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    return Rule(score)
