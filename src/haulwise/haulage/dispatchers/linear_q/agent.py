"""How the agent scores a shovel, and what it learns from each finished load."""

import math
from functools import partial

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request, lowest_scored
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import stale
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Bundle, Floats, Floats2, Ints, entry, kernel
from haulwise.kernel.streams import uniform

FEATURES = ("stale estimate", "corrected estimate", "stale queue", "stale queue²", "recent", "recent²", "shovel down")
FEATURES_VERSION = 1
SHARED = len(FEATURES)  # weights, after which each shovel has one of its own
SERVICE_TIME = 4.5  # minutes
LONGEST = 6.0  # tens of minutes: a longer wait costs no more
UNSENT = -1


class Agent(Bundle):
    weights: Floats
    exploration: float
    step: float
    for_dumps: stale.CountingWeights


class Memory(Bundle):
    sent_to: Ints  # [truck]: the shovel, until it is loaded
    features: Floats2  # [truck, feature]: of that order


@kernel
def _describe(picture: Picture, request: Request, shovel: int, features: Floats) -> None:
    seen, drive = picture.stations[shovel], request.ready[shovel]
    queue, recent = seen.committed / 5, min(seen.recent / 3, 3.0)
    features[0] = max(drive, seen.committed * SERVICE_TIME) / 10
    features[1] = max(drive, (seen.committed + seen.recent) * SERVICE_TIME) / 10
    features[2], features[3] = queue, queue * queue
    features[4], features[5] = recent, recent * recent
    features[6] = seen.down


@kernel
def _value(weights: Floats, features: Floats, shovel: int) -> float:
    value = weights[SHARED + shovel]
    for feature in range(SHARED):
        value += weights[feature] * features[feature]
    return value


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Agent, memory: Memory, out: Floats) -> None:
    if request.needs_dump:
        stale.score(picture, mine, request, params.for_dumps, params, out)
        return
    features = memory.features[request.truck]
    for k in range(request.count):
        _describe(picture, request, request.shortlist[k], features)
        out[request.shortlist[k]] = _value(params.weights, features, request.shortlist[k])
    if params.step > 0:
        if uniform(request.stream, 0) < params.exploration:
            out[request.shortlist[int(uniform(request.stream, 0) * request.count)]] = -math.inf
        memory.sent_to[request.truck] = lowest_scored(request, out)
        _describe(picture, request, memory.sent_to[request.truck], features)


@entry
def learn(picture: Picture, params: Agent, memory: Memory, truck: int, minutes: float) -> None:
    """One normalised least-squares step."""
    shovel, features = memory.sent_to[truck], memory.features[truck]
    if shovel == UNSENT:  # it followed the static plan in an outage
        return
    memory.sent_to[truck] = UNSENT
    norm = 2.0  # one, and the shovel's own feature
    for feature in range(SHARED):
        norm += features[feature] * features[feature]
    change = params.step * (min(minutes / 10, LONGEST) - _value(params.weights, features, shovel)) / norm
    params.weights[SHARED + shovel] += change
    for feature in range(SHARED):
        params.weights[feature] += change * features[feature]


def agent_with(weights: np.ndarray) -> Agent:
    return Agent(weights=weights, for_dumps=stale.CountingWeights(service_time=SERVICE_TIME))


def _memory(trucks: int) -> Memory:
    return Memory(sent_to=np.full(trucks, UNSENT), features=np.zeros((trucks, SHARED)))


def agent_rule(mine: PaperMine, agent: Agent, learns: bool = False) -> Rule:
    memory = partial(_memory, len(mine.trucks))
    return Rule(score, agent, memory, window=mine.mean_delay, on_loaded=learn if learns else None)
