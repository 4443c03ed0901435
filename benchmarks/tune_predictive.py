"""Finds the weights that `predictive` ships with, by CMA-ES across generated mines and Mine A.

Each generation meets new mines and new draws, none of which any reported figure uses. Falling behind `lp` on a mine
counts threefold. Single lanes seldom choke these mines, so their three weights were set on small mines that they do.
"""

import argparse

import cma
import numpy as np
from planned_mines import with_single_lanes

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.dispatchers.predictive import Params, predictive_rule
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.generate import REPORTED_MINES, random_mine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.scenarios.documents import load_scenario

NAMES = [
    name
    for name in Params.model_fields
    if name not in ("lane", "convoy", "follow", "charging") and not name.startswith("bay_")
]
MINES, SHIFTS, MINE_A_SHIFTS = 16, 4, 60


def as_params(logs):
    weights = dict(zip(NAMES, np.exp(logs).round(2).clip(0.01, 100).tolist(), strict=True))
    return Params(**weights | {"back": min(weights["back"], 1)})


def log_tonnes(scenario, rule, seed, shifts):
    return np.log(Simulator(scenario.layout, rule).play(TRAINING_SEEDS + seed, range(shifts)).tallies.tonnes.sum())


def generated(seed):
    mine = random_mine(seed)
    return load_scenario(PlannedScenario, with_single_lanes(mine, seed) if seed % 5 == 0 else mine)


def merit(params, mines, by_lp, mine_a, seed):
    gains = np.array([log_tonnes(mine, predictive_rule(mine, params), seed, SHIFTS) for mine in mines]) - by_lp
    on_mine_a = sum(log_tonnes(mine, predictive_rule(mine, params), seed, MINE_A_SHIFTS) for mine in mine_a)
    return gains.sum() + 2 * gains.clip(max=0).sum() + 4 * on_mine_a


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=45)
    generations = parser.parse_args().generations
    start = np.log([getattr(Params(), name) for name in NAMES])
    search = cma.CMAEvolutionStrategy(start, 0.35, {"popsize": 12, "seed": 1, "verbose": -9})
    mine_a, means = [load_scenario(PlannedScenario, "mine-a", {"telemetry.lag": lag}) for lag in (0, 5, 15)], []
    for generation in range(generations):
        mines = [generated(REPORTED_MINES + MINES * generation + k) for k in range(MINES)]
        by_lp = [log_tonnes(mine, rule_for(mine, Policy("lp", "lp")), generation, SHIFTS) for mine in mines]
        points = search.ask()
        search.tell(points, [-merit(as_params(point), mines, by_lp, mine_a, generation) for point in points])
        means.append(search.mean.copy())
        print(generation, as_params(search.mean), flush=True)
    print("Mean of the last third:", as_params(np.mean(means[-generations // 3 :], axis=0)))
