"""A linear estimate of the time until a truck is loaded, learnt from each finished load. Dumps go as in `corrected`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.contract.trained import TrainedPolicy
from haulwise.errors import InputError
from haulwise.haulage.dispatchers import stale
from haulwise.haulage.dispatchers.contract import NoParams, Rule
from haulwise.haulage.mine import Mine
from haulwise.haulage.picture import Picture
from haulwise.haulage.request import Request, lowest_scored
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.simulator import Simulator
from haulwise.kernel import Bundle, Floats, Floats2, Ints, entry, kernel
from haulwise.kernel.streams import TRAINING_SEEDS, uniform

FEATURES = ("stale estimate", "corrected estimate", "stale queue", "stale queue²", "recent", "recent²", "shovel down")
FEATURES_VERSION = 1
SHARED = len(FEATURES)  # weights, after which each shovel has one of its own
EPISODES = 150
SERVICE_TIME = 4.5  # minutes
LONGEST = 6.0  # tens of minutes: a longer wait costs no more
UNSENT = -1


class Params(Keys):
    seed: int = Field(default=0, ge=0, lt=TRAINING_SEEDS)
    episodes: int = Field(default=EPISODES, ge=1, le=1_000_000)


class Agent(Bundle):
    weights: Floats
    exploration: float
    step: float
    for_dumps: stale.Weights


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
def score(picture: Picture, mine: Mine, request: Request, params: Agent, memory: Memory, out: Floats) -> None:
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


def _agent(weights: np.ndarray) -> Agent:
    return Agent(weights=weights, for_dumps=stale.Weights(service_time=SERVICE_TIME))


def _memory(trucks: int) -> Memory:
    return Memory(sent_to=np.full(trucks, UNSENT), features=np.zeros((trucks, SHARED)))


def _rule(mine: Mine, agent: Agent, learns: bool = False) -> Rule:
    memory = partial(_memory, len(mine.trucks))
    return Rule(score, agent, memory, window=mine.mean_delay, on_loaded=learn if learns else None)


@dataclass(frozen=True)
class Lesson:
    """Where training stands after some episodes."""

    episodes: int
    raw: TrainedPolicy
    averaged: TrainedPolicy  # over the second half of training, since raw weights can lock on to one shovel


def check_shovels(first: HaulageScenario, other: HaulageScenario) -> None:
    if list(other.shovels) != list(first.shovels):
        raise InputError(
            f"linear-q has a weight for each shovel, and {other.name} has other shovels than {first.name}. "
            "Train it on one mine, or use --method search."
        )


def lessons(scenarios: Sequence[HaulageScenario], seed: int, episodes: int = EPISODES) -> Iterator[Lesson]:
    """Train on a scenario drawn for each episode, giving the weights before the first and after each."""
    shovels, draws = list(scenarios[0].shovels), np.random.default_rng(seed)
    agent, total = _agent(np.zeros(SHARED + len(shovels))), np.zeros(SHARED + len(shovels))
    settings = {"shovels": shovels, "features_version": FEATURES_VERSION}

    def frozen(weights: np.ndarray) -> TrainedPolicy:
        parts = {"shared": weights[:SHARED].copy(), "shovels": weights[SHARED:].copy()}
        return TrainedPolicy("haulage", "linear-q", parts, settings)

    yield Lesson(0, frozen(agent.weights), frozen(agent.weights))
    scenario = None
    for episode in range(episodes):
        if (drawn := scenarios[int(draws.integers(len(scenarios)))]) is not scenario:
            check_shovels(scenarios[0], drawn)
            scenario, simulator = drawn, Simulator(drawn.layout, _rule(drawn.layout.mine, agent, learns=True))
        agent.exploration = max(0.02, 0.3 * (1 - episode / (0.7 * episodes)))
        agent.step = 1 - 0.9 * episode / episodes
        simulator.play(TRAINING_SEEDS + seed, range(episode, episode + 1))
        averaged = episode + 1 - episodes // 2
        total += agent.weights * (averaged > 0)
        yield Lesson(episode + 1, frozen(agent.weights), frozen(total / averaged if averaged > 0 else agent.weights))


def prepare(scenario: HaulageScenario, policy: Policy) -> Rule:
    if isinstance(trained := policy.source, TrainedPolicy):
        policy.read_params(NoParams)
    else:
        params = policy.read_params(Params)
        for lesson in lessons([scenario], params.seed, params.episodes):
            trained = lesson.averaged
    return _rule(scenario.layout.mine, _agent(_weights_for(scenario, trained, policy.label)))


def _weights_for(scenario: HaulageScenario, trained: TrainedPolicy, label: str) -> np.ndarray:
    names, version = trained.settings.get("shovels"), trained.settings.get("features_version")
    if version != FEATURES_VERSION:
        raise InputError(
            f"{label} reads version {version} of linear-q's features. Upgrade Haulwise, or train it again."
        )
    shared, own = (trained.weights.get(part, np.zeros(0)) for part in ("shared", "shovels"))
    if not isinstance(names, list) or (shared.shape, own.shape) != ((SHARED,), (len(names),)):
        raise InputError(f"{label} should have {SHARED} shared weights, and one for each shovel. Train it again.")
    if not np.abs(np.append(shared, own)).max() < 1e100:
        raise InputError(f"{label} has weights that are not finite. Train it again.")
    if unknown := [name for name in scenario.shovels if name not in names]:
        raise InputError(
            f"{label} does not fit {scenario.name}: it was trained for the shovels {', '.join(map(str, names))}, "
            f"and has no weight for {unknown[0]}. Train one for this mine."
        )
    return np.append(shared, [own[names.index(name)] for name in scenario.shovels])
