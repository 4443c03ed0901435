"""Steps a second of each Gymnasium environment, on one core: python benchmarks/environments.py [SCENARIO...]"""

import itertools
import sys
import time

import gymnasium
import numpy as np

import haulwise  # noqa: F401  (registers the environments)
from haulwise.haulage.features import FEATURE_SETS

SPELLS = 8
SECONDS = 0.1  # of CPU time in each
VECTOR_SIZES = (16, 64, 128, 1024)


def rate(step, steps_each=1):
    """The best of several spells, since other programs on the machine can only slow one down."""
    step()
    rates = []
    for _ in range(SPELLS):
        calls, start = 0, time.process_time()
        while (spent := time.process_time() - start) < SECONDS:
            for _ in range(500):  # more than a shift of Mine A, so that each spell has its resets
                step()
            calls += 500
        rates.append(calls * steps_each / spent)
    return max(rates)


def alone(name, **keywords):
    """Through `gymnasium.make` and its wrappers, with random actions, resets included."""
    env = gymnasium.make(name, **keywords)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = itertools.cycle([env.action_space.sample() for _ in range(1009)])

    def step():
        _, _, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()

    return rate(step)


def vectorised(count, **keywords):
    envs = gymnasium.make_vec("haulwise/Haulage-v0", count, **keywords)
    envs.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(envs.single_action_space.n, size=(1009, count)))
    return rate(lambda: envs.step(next(actions)), count)


def main(scenarios):
    print(f"{'':32}{'alone':>12}", *(f"{f'{count} at once':>12}" for count in VECTOR_SIZES))
    for scenario, features in itertools.product(scenarios, FEATURE_SETS):
        keywords = {"scenario": scenario, "features": features}
        rates = [alone("haulwise/Haulage-v0", **keywords), *(vectorised(count, **keywords) for count in VECTOR_SIZES)]
        print(f"{f'Haulage {scenario} {features}':31}", *(f"{each:12,.0f}" for each in rates))
    for world in ("Chain", "Freight"):
        print(f"{world:31} {alone(f'haulwise/{world}-v0'):12,.0f}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["mine-a", "mine-b"])
