"""Finds the weights with which `predictive` decides on charging, by CMA-ES across generated electric mines.

Each generation meets new mines and new draws, none of which any reported figure uses, and Mine C is not among them.
Falling behind a tuned threshold on a mine counts threefold.
"""

import argparse

import cma
import numpy as np
from tune_predictive import log_tonnes

from haulwise.haulage.dispatchers.predictive import Params, predictive_rule
from haulwise.haulage.generate import REPORTED_MINES, random_electric_mine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.scenarios.documents import load_scenario

NAMES = [name for name in Params.model_fields if name.startswith("bay_")]
MINES, SHIFTS = 8, 6
GOOD_THRESHOLD = {"fleets.E.battery.charge_below": 20, "fleets.E.battery.charge_to": 80}


def as_params(logs):
    return Params(**dict(zip(NAMES, np.exp(logs).round(2).clip(0.01, 100).tolist(), strict=True)))


def merit(params, mines, by_threshold, seed):
    gains = np.array([log_tonnes(mine, predictive_rule(mine, params), seed, SHIFTS) for mine in mines]) - by_threshold
    return gains.sum() + 2 * gains.clip(max=0).sum()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=21)
    generations = parser.parse_args().generations
    start = np.log([getattr(Params(), name) for name in NAMES])
    search, means = cma.CMAEvolutionStrategy(start, 0.3, {"popsize": 10, "seed": 1, "verbose": -9}), []
    for generation in range(generations):
        seeds = range(REPORTED_MINES + MINES * generation, REPORTED_MINES + MINES * (generation + 1))
        mines = [load_scenario(PlannedScenario, random_electric_mine(seed), GOOD_THRESHOLD) for seed in seeds]
        threshold = Params(charging="threshold")
        by_threshold = [log_tonnes(mine, predictive_rule(mine, threshold), generation, SHIFTS) for mine in mines]
        points = search.ask()
        search.tell(points, [-merit(as_params(point), mines, by_threshold, generation) for point in points])
        means.append(search.mean.copy())
    print(as_params(np.mean(means[-generations // 3 :], axis=0)).model_dump(include=set(NAMES)))
