"""CMA-ES on paired shifts: every candidate of a generation meets the same mines and the same luck."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.haulage.learning.trainers.merit import Judge, draw_blocks, merits
from haulwise.haulage.learning.trainers.spaces import runnable, space_for
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.world import truck_hours
from haulwise.policies.training import Checkpoints
from haulwise.workers.pool import Workers

DEFAULT_SHIFTS = 100_000
DEFAULT_WORK = 30_000_000  # truck hours, which cuts the default short on a large mine
POPULATION = 24
GENERATIONS = 200
FEWEST_GENERATIONS = 12
FEWEST_SHIFTS = 8  # on one scenario, below which setting it up costs more than playing it
MOST_DRAWS = 8  # scenarios in a generation
CHECKS = 8
CHECKING_SHARE = 0.1  # of the budget
MEAN_STEP = 0.5


def search(
    scenarios: Sequence[PlannedScenario],
    *,
    seed: int,
    budget: int | None,
    workers: Workers,
    start: Policy | None = None,
    features: str | None = None,
) -> Checkpoints:
    charging = any(scenario.depots for scenario in scenarios)
    space, random = space_for(start, features, seed, charging), np.random.default_rng(seed)
    budget = budget or max(5000, min(DEFAULT_SHIFTS, int(DEFAULT_WORK / truck_hours(scenarios[0]))))
    per_candidate = int((1 - CHECKING_SHARE) * budget / POPULATION)  # shifts, over all generations
    generations = min(GENERATIONS, per_candidate // FEWEST_SHIFTS)
    generations = max(generations, min(FEWEST_GENERATIONS, per_candidate), 1)  # a small budget gives up shifts first
    check_every = math.ceil(generations / CHECKS)
    shifts = max(1, per_candidate // generations)
    draws = max(1, min(MOST_DRAWS, len(scenarios), shifts // FEWEST_SHIFTS))

    judge = Judge(scenarios, seed, int(CHECKING_SHARE * budget / (CHECKS + 1)), workers)
    strategy = _strategy(space.size, random)
    means = [strategy.mean.copy()]
    for generation in range(generations + 1):
        if generation > 0:
            points = strategy.ask()
            blocks = draw_blocks(scenarios, random, draws, generation * shifts, shifts)
            found = merits([runnable(space.at(point), start) for point in points], blocks, seed, workers)
            strategy.tell(points, (-found).tolist())
            means.append(strategy.mean.copy())
        if generation == 0 or (generations - generation) % check_every == 0:
            # The best candidate is mostly the luckiest, and the mean is noisy too, so average the last third of means.
            trained = space.at(np.mean(means[2 * generation // 3 :], axis=0))
            judge.consider(trained, runnable(trained, start))
        yield generation / generations, judge.best


def _strategy(size: int, random: np.random.Generator) -> Any:
    with warnings.catch_warnings(action="ignore"):  # that it cannot plot
        import cma

    options = {
        "popsize": POPULATION,
        "CMA_cmean": MEAN_STEP,
        # Shifts are so noisy that small steps would tell nothing.
        "minstd": 0.7,
        "maxstd": 1.5,
        "randn": lambda *shape: random.standard_normal(shape),
        "seed": np.nan,
        "verbose": -9,
    }
    return cma.CMAEvolutionStrategy(np.zeros(max(size, 2)), 1.0, options)
