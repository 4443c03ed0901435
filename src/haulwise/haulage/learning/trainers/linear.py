"""Trains `linear-q`, and checks that it learns by freezing its weights along the way."""

from dataclasses import replace

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers.linear_q.lessons import EPISODES, Lesson, check_shovels, lessons
from haulwise.haulage.learning.trainers.merit import CHECKING_RUNS, draw_blocks
from haulwise.haulage.world import WORLD
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.policies.trained import TrainedPolicy
from haulwise.policies.training import Checkpoints
from haulwise.scenarios.variants import Variants

CHECKPOINTS = (0, 1, 3, 10, 25, 50, 100)
CHECKING_SHIFTS = 50
AVERAGED = "averaged"


def frozen_at(lesson: Lesson, episodes: int) -> dict[str, TrainedPolicy]:
    """The weights to check at this point of training, if any, by the episodes behind them."""
    if lesson.episodes == episodes:
        return {str(episodes): lesson.raw, AVERAGED: lesson.averaged}
    return {str(lesson.episodes): lesson.raw} if lesson.episodes in CHECKPOINTS else {}


def linear_q(scenarios: Variants, *, seed: int, budget: int | None) -> Checkpoints:
    for scenario in scenarios.samples():
        check_shovels(scenarios[0], scenario)
    episodes = budget or EPISODES
    check: dict[str, int] = {}  # tonnes an hour, by the episodes behind the weights
    blocks = draw_blocks(
        scenarios, np.random.default_rng([seed, 1]), min(5, len(scenarios)), CHECKING_RUNS, CHECKING_SHIFTS
    )

    def throughput(trained: TrainedPolicy) -> int:
        played = [
            WORLD.prepare(scenario, Policy("linear-q", trained))(TRAINING_SEEDS + seed, runs)
            for scenario, runs in blocks
        ]
        return round(np.mean([batch.kpis["tph"] for batch in played]))

    for lesson in lessons(scenarios, seed, episodes):
        for name, trained in frozen_at(lesson, episodes).items():
            check[name] = throughput(trained)
            if name == AVERAGED or check[name] == max(check.values()):
                best = trained
        yield lesson.episodes / episodes, replace(best, training={"learning_check": dict(check)})
