"""The shortest drive, whatever the queues."""

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import NoParams, Rule
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel import Bundle, Floats, entry

DOWN = 1e4  # minutes added for a station that is seen to be down


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Bundle, out: Floats) -> None:
    for station in request.candidates:
        out[station] = request.ready[station] + (DOWN if picture.stations[station].down else 0.0)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    return Rule(score)
