"""Trains the agent, shift by shift."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from haulwise.errors import InputError
from haulwise.haulage.dispatchers.linear_q.agent import FEATURES_VERSION, SHARED, agent_rule, agent_with
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.policies.trained import TrainedPolicy

EPISODES = 150


@dataclass(frozen=True)
class Lesson:
    """Where training stands after some episodes."""

    episodes: int
    raw: TrainedPolicy
    averaged: TrainedPolicy  # over the second half of training, since raw weights can lock on to one shovel


def check_shovels(first: PlannedScenario, other: PlannedScenario) -> None:
    if list(other.shovels) != list(first.shovels):
        raise InputError(
            f"linear-q has a weight for each shovel, and {other.name} has other shovels than {first.name}. "
            "Train it on one mine, or use --method search."
        )


def lessons(scenarios: Sequence[PlannedScenario], seed: int, episodes: int = EPISODES) -> Iterator[Lesson]:
    """Train on a scenario drawn for each episode, giving the weights before the first and after each."""
    shovels, draws = list(scenarios[0].shovels), np.random.default_rng(seed)
    agent, total = agent_with(np.zeros(SHARED + len(shovels))), np.zeros(SHARED + len(shovels))
    settings = {"shovels": shovels, "features_version": FEATURES_VERSION}

    def frozen(weights: np.ndarray) -> TrainedPolicy:
        parts = {"shared": weights[:SHARED].copy(), "shovels": weights[SHARED:].copy()}
        return TrainedPolicy("haulage", "linear-q", parts, settings)

    yield Lesson(0, frozen(agent.weights), frozen(agent.weights))
    scenario = None
    for episode in range(episodes):
        if (drawn := scenarios[int(draws.integers(len(scenarios)))]) is not scenario:
            check_shovels(scenarios[0], drawn)
            scenario, simulator = drawn, Simulator(drawn.layout, agent_rule(drawn.layout.mine, agent, learns=True))
        agent.exploration = max(0.02, 0.3 * (1 - episode / (0.7 * episodes)))
        agent.step = 1 - 0.9 * episode / episodes
        simulator.play(TRAINING_SEEDS + seed, range(episode, episode + 1))
        in_second_half = episode + 1 - episodes // 2  # episodes so far
        if in_second_half > 0:
            total += agent.weights
        averaged = total / in_second_half if in_second_half > 0 else agent.weights
        yield Lesson(episode + 1, frozen(agent.weights), frozen(averaged))
