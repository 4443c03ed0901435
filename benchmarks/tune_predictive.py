"""Finds the weights that `predictive` ships with, by CMA-ES across generated mines and Mine A.

Each generation meets new mines and new draws, none of which any reported figure uses.
"""

import argparse

import cma
import numpy as np

from haulwise.contract.documents import load_scenario
from haulwise.haulage.dispatchers.predictive import Params, predictive_rule
from haulwise.haulage.generate import REPORTED_MINES, random_mine
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.simulator import Simulator
from haulwise.kernel.streams import TRAINING_SEEDS

NAMES = list(Params.model_fields)
MINES, SHIFTS, MINE_A_SHIFTS = 16, 4, 40


def as_params(logs):
    weights = dict(zip(NAMES, np.exp(logs).round(2).clip(0.01, 100).tolist(), strict=True))
    return Params(**weights | {"back": min(weights["back"], 1)})


def log_tonnes(scenario, params, seed, shifts):
    simulator = Simulator(scenario.layout, predictive_rule(scenario.layout.mine, params))
    return np.log(simulator.play(TRAINING_SEEDS + seed, range(shifts)).tallies.tonnes.sum())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=30)
    generations = parser.parse_args().generations
    start = np.log([getattr(Params(), name) for name in NAMES])
    search = cma.CMAEvolutionStrategy(start, 0.45, {"popsize": 12, "seed": 1, "verbose": -9})
    mine_a = [(load_scenario(HaulageScenario, "mine-a", {"telemetry.lag": lag}), MINE_A_SHIFTS) for lag in (0, 5, 15)]
    weights, means = [1] * MINES + [2] * len(mine_a), []
    for generation in range(generations):
        seeds = range(REPORTED_MINES + MINES * generation, REPORTED_MINES + MINES * (generation + 1))
        cases = [(load_scenario(HaulageScenario, random_mine(seed)), SHIFTS) for seed in seeds] + mine_a
        points = search.ask()
        gains = [[log_tonnes(mine, as_params(point), generation, shifts) for mine, shifts in cases] for point in points]
        search.tell(points, (-np.average(gains, axis=1, weights=weights)).tolist())
        means.append(search.mean.copy())
        print(generation, as_params(search.mean), flush=True)
    print("Mean of the last third:", as_params(np.mean(means[-generations // 3 :], axis=0)))
