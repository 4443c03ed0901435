"""The rules that papers use as baselines. They count the dispatcher's own orders, so lag does not cripple them."""

from functools import partial

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import NoParams, Rule
from haulwise.haulage.dispatch.static_plan import NOT_WORKING, is_closed
from haulwise.haulage.estimate.outlook import arrival_time, outlook
from haulwise.haulage.estimate.projection import Projection, blank_projection, project
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel import Bundle, Floats, entry
from haulwise.kernel.streams import uniform

RULES = ("random", "shortest-queue", "least-truck-wait", "least-shovel-wait")
RANDOM, SHORTEST_QUEUE, LEAST_TRUCK_WAIT, LEAST_SHOVEL_WAIT = range(4)
NEARER = 1e-6  # breaks ties


class Choice(Bundle):
    rule: int


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Choice, memory: Projection, out: Floats) -> None:
    if params.rule in (LEAST_TRUCK_WAIT, LEAST_SHOVEL_WAIT):
        project(picture, mine, request, memory)
    for station in request.candidates:
        seen = picture.stations[station]
        if params.rule == RANDOM:
            cost = uniform(request.stream, 0)
        elif params.rule == SHORTEST_QUEUE:
            cost = (seen.committed + seen.recent) / mine.stations[station].bays
        else:
            arrives = arrival_time(picture, mine, request, station)
            there = outlook(picture, mine, memory, request.fleet, station, arrives, 0.0)
            cost = there.wait if params.rule == LEAST_TRUCK_WAIT else max(there.done, 0.0)
        out[station] = cost + NEARER * request.ready[station]
        if seen.down or is_closed(mine, request, station):
            out[station] += NOT_WORKING


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    mine = scenario.layout.mine
    return Rule(score, Choice(rule=RULES.index(policy.source)), partial(blank_projection, mine), window=mine.mean_delay)
