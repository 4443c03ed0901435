"""The earliest expected start, from a count of the trucks that the picture shows committed to each station."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.quantities import Chance, Positive
from haulwise.kernel import Bundle, Floats, entry
from haulwise.kernel.streams import normal

DOWN = 60.0  # minutes added for a station that is seen to be down


def _own(given: Any) -> Any:
    return None if given == "own" else given


class Params(Keys):
    # Minutes of a shovel's time for each truck, or "own" for each shovel's nominal time.
    service_time: Annotated[Positive | None, BeforeValidator(_own)] = 4.5
    noise: Chance = 0  # the log standard deviation of an error in each score


class CountingWeights(Bundle):
    service_time: float  # or 0 for each shovel's own
    noise: float


@entry
def score(
    picture: Picture, mine: PaperMine, request: Request, params: CountingWeights, memory: Bundle, out: Floats
) -> None:
    for k in range(request.count):
        station = request.shortlist[k]
        seen = picture.stations[station]
        own = request.needs_dump or params.service_time == 0
        pace = mine.pace[request.fleet, station] if own else params.service_time
        starts_in = max(request.ready[station], (seen.committed + seen.recent) * pace)
        out[station] = starts_in + (DOWN if seen.down else 0.0)


@entry
def _noisy_score(
    picture: Picture, mine: PaperMine, request: Request, params: CountingWeights, memory: Bundle, out: Floats
) -> None:
    score(picture, mine, request, params, memory, out)
    for station in request.candidates:
        out[station] *= math.exp(params.noise * normal(request.stream, 0))


def counting_rule(params: Params, window: float) -> Rule:
    weights = CountingWeights(service_time=params.service_time or 0, noise=params.noise)
    return Rule(_noisy_score if params.noise else score, weights, window=window)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    return counting_rule(policy.read_params(Params), window=0.0)
