"""Steps a second of each Gymnasium environment, on one core: python benchmarks/environments.py [SCENARIO...]

Actions are random, and resets are included.
"""

import itertools
import statistics
import sys
import time

import gymnasium
import numpy as np

import haulwise  # noqa: F401  (registers the environments)

SPELLS = 3
SECONDS = 0.2  # of CPU time in each, at least
VECTOR_SIZES = (16, 64, 256, 1024)


def rate(step, steps_each=1):
    step()
    rates = []
    for _ in range(SPELLS):
        calls, start = 0, time.process_time()
        while (spent := time.process_time() - start) < SECONDS:
            for _ in range(500):  # more than a shift of Mine A, so that each spell has its resets
                step()
            calls += 500
        rates.append(calls * steps_each / spent)
    return f"{float(f'{statistics.median(rates):.3g}'):,.0f}"


def alone(name, **keywords):
    """Through `gymnasium.make` and its wrappers."""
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
    print("| Environment | Alone |", *(f"{count:,} at once |" for count in VECTOR_SIZES))
    print("|---" * (2 + len(VECTOR_SIZES)) + "|")
    for scenario, features in itertools.product(scenarios, ["corrected", "projected"]):
        keywords = {"scenario": scenario, "features": features}
        rates = [alone("haulwise/Haulage-v0", **keywords), *(vectorised(count, **keywords) for count in VECTOR_SIZES)]
        print(f"| `{scenario}`, `{features}` features |", " | ".join(rates), "|", flush=True)
    for world, scenario in (("Chain", "phosphate"), ("Freight", "outback"), ("Freight", "alaska")):
        print(f"| `{scenario}` | {alone(f'haulwise/{world}-v0', scenario=scenario)} |" + " |" * len(VECTOR_SIZES))


if __name__ == "__main__":
    main(sys.argv[1:] or ["mine-a", "mine-b"])
