"""How trained policies compare with `corrected` and `predictive`.

python benchmarks/learning.py mine-a [POLICY...]    on Mine A, at lags of 0, 5 and 15 minutes
python benchmarks/learning.py unseen [POLICY...]    on generated mines that nothing was trained or tuned on
python benchmarks/learning.py methods               trains PPO and DQN on Mine A, and compares what they give
"""

import argparse
import time

import numpy as np

import haulwise
from haulwise.haulage.generate import random_mine

RIVALS = ["corrected", "predictive"]
LAGS = [0, 5, 15]
TRAININGS = [(method, features) for features in ("corrected", "raw") for method in ("ppo", "dqn")]


def percent(cell, rival, base):
    gain, whole = cell.minus(rival), base.kpis["tph"].mean / 100
    return f"{gain.mean / whole:+.2f} ± {gain.ci95 / whole:.2f}"


def on_mine_a(policies, runs, jobs):
    groups = haulwise.run("mine-a", [*RIVALS, *policies], {"telemetry.lag": LAGS}, runs, jobs=jobs).comparison.groups
    for rival, name in enumerate(RIVALS):
        print(f"Against {name}, in % of corrected, at lags {LAGS}:")
        for k in range(rival + 1, len(groups[0])):
            print(
                f"  {groups[0][k].policy:20}", *(f"{percent(cells[k], cells[rival], cells[0]):>16}" for cells in groups)
            )


def on_unseen_mines(policies, seeds, runs, jobs):
    groups = [
        haulwise.run(random_mine(seed), [*RIVALS, *policies], runs=runs, jobs=jobs).comparison.cells for seed in seeds
    ]
    for k in range(len(RIVALS), len(groups[0])):
        for rival, name in enumerate(RIVALS):
            gains = [cells[k].minus(cells[rival]) for cells in groups]
            shares = [
                100 * gain.mean / cells[rival].kpis["tph"].mean for gain, cells in zip(gains, groups, strict=True)
            ]
            worse = [seed for seed, gain in zip(seeds, gains, strict=True) if gain.detectable and gain.mean < 0]
            better = sum(gain.detectable and gain.mean > 0 for gain in gains)
            print(
                f"{groups[0][k].policy} against {name} on {len(seeds)} mines: mean {np.mean(shares):+.2f} %, from "
                f"{min(shares):+.2f} to {max(shares):+.2f} %. "
                f"Detectably better on {better}, worse on {len(worse)} {worse}."
            )


def train_each(trainings, budget, jobs):
    for method, features in trainings:
        file, start = f"{method}-{features}.json", time.process_time()
        haulwise.train("mine-a", method, file, {"telemetry.lag": LAGS}, budget, features=features, runs=1, jobs=jobs)
        print(f"Trained {file} in {time.process_time() - start:.0f} CPU seconds", flush=True)
        yield file


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["mine-a", "unseen", "methods"])
    parser.add_argument("policies", nargs="*", default=["neural"])
    parser.add_argument("--runs", type=int)
    parser.add_argument("--mines", type=int, nargs=2, default=[0, 48], metavar=("FIRST", "END"))
    parser.add_argument("--budget", type=int)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    if given.what == "unseen":
        on_unseen_mines(given.policies, range(*given.mines), given.runs or 50, given.jobs)
    else:
        chosen = given.policies if given.what == "mine-a" else list(train_each(TRAININGS, given.budget, given.jobs))
        on_mine_a(chosen, given.runs or 4000, given.jobs)
