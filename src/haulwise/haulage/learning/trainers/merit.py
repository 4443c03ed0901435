"""What training maximises, and the choice of its best checkpoint."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.kpis import definitions
from haulwise.haulage.results.ledger import Ledger
from haulwise.haulage.world import WORLD, Shifts, truck_hours
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.policies.trained import TrainedPolicy
from haulwise.workers.pool import Workers

# The share of tonnes that a point of each is worth.
WORTH = {"plan_compliance": 0.01, "off_plan": -0.01, "in_spec": 0.005}

TASK_WORK = 40_000  # truck hours
CHECKING_RUNS = 2**40  # checkpoints are judged on runs from this number on, which no episode reaches
MOST_CHECKED = 40  # scenarios

# A scenario, and the numbers of the shifts to play on it.
Block = tuple[PlannedScenario, range]


def merit(shifts: Shifts, seed: int, runs: range) -> float:
    """The logarithm of tonnes, so that small and large mines count alike, plus the blend and the plan."""
    scenario = shifts.scenario
    played = Simulator(scenario.layout, shifts.rule).play(seed, runs)
    total = math.log1p(played.tallies.tonnes.mean())
    if scenario.plan or any(dump.blend for dump in scenario.dumps.values()):
        ledger = Ledger(scenario, played)
        total += sum(
            WORTH[kpi.name] * np.nan_to_num(measure(ledger)).mean()
            for kpi, measure in definitions(scenario)
            if kpi.name in WORTH
        )
    return total


def _merits(prepared: Sequence[Shifts], seed: int, runs: range) -> list[float]:
    return [merit(shifts, seed, runs) for shifts in prepared]


def merits(policies: Sequence[Policy], blocks: Sequence[Block], seed: int, workers: Workers) -> np.ndarray:
    """Each policy's mean over the blocks. All meet the same shifts, which no report uses."""
    tasks = []
    for scenario, runs in blocks:
        prepared = [WORLD.prepare(scenario, replace(policy, on_trial=True)) for policy in policies]
        per_task = max(1, int(TASK_WORK / (truck_hours(scenario) * len(runs))))
        for first in range(0, len(prepared), per_task):
            tasks.append(partial(_merits, prepared[first : first + per_task], TRAINING_SEEDS + seed, runs))
    return np.concatenate(list(workers.map(tasks))).reshape(len(blocks), -1).mean(axis=0)


def draw_blocks(
    scenarios: Sequence[PlannedScenario], random: np.random.Generator, count: int, first: int, shifts: int
) -> list[Block]:
    """About `shifts` shifts, shared among `count` scenarios drawn evenly from the list."""
    each = max(1, shifts // count)
    drawn = np.minimum((np.arange(count) + random.random(count)) * len(scenarios) / count, len(scenarios) - 1)
    return [(scenarios[int(index)], range(first + k * each, first + (k + 1) * each)) for k, index in enumerate(drawn)]


class Judge:
    """Keeps the checkpoint that does best on shifts that training never plays."""

    best: TrainedPolicy

    def __init__(self, scenarios: Sequence[PlannedScenario], seed: int, shifts: int, workers: Workers) -> None:
        count = max(1, min(MOST_CHECKED, shifts // 20))
        self.blocks = draw_blocks(scenarios, np.random.default_rng([seed, 1]), count, CHECKING_RUNS, shifts)
        self.seed, self.workers = seed, workers
        self.merit = -math.inf  # of the best

    def consider(self, trained: TrainedPolicy, policy: Policy | None = None) -> None:
        """`policy` is how to run it, where the trained policy alone does not say."""
        (found,) = merits([policy or Policy("in training", trained)], self.blocks, self.seed, self.workers)
        if found > self.merit:
            self.best, self.merit = trained, found
