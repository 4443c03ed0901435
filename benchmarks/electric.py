"""What deciding on charging is worth: `predictive` against itself with a threshold, as it comes and at its best.

The best threshold is found for each mine on a grid, on seeds that the comparison does not use.
"""

import argparse

import haulwise
from haulwise.haulage.generate import random_electric_mine
from haulwise.kernel.streams import TRAINING_SEEDS

THRESHOLD, TRUSTING = "predictive:charging=threshold", "predictive:charging=trusting"
# At 20 %, a truck works on until no shovel is in its range.
BELOW, TO = [20, 40, 50], [66, 72, 78, 84, 90]


def cells(mine, policies, settings=None, runs=100, seed=0):
    return haulwise.run(mine, policies, settings, runs=runs, seed=seed).comparison.cells


def best_threshold(mine, fleet, runs):
    grid = {f"fleets.{fleet}.battery.charge_below": BELOW, f"fleets.{fleet}.battery.charge_to": TO}
    tried = cells(mine, [THRESHOLD], grid, runs, TRAINING_SEEDS - 1)
    return dict(max(tried, key=lambda cell: cell.kpis["tph"].mean).settings)


def gain(cell, over):
    difference, level = cell.minus(over), over.kpis["tph"].mean
    return f"{100 * difference.mean / level:+.1f} ± {100 * difference.ci95 / level:.1f} %"


def strandings(cell):
    return round(cell.kpis["stranded"].mean * len(cell.headlines))


def mine_c(runs):
    best = best_threshold("mine-c", "E230", runs // 5)
    usual, predictive = cells("mine-c", [THRESHOLD, "predictive"], runs=runs)
    (tuned,) = cells("mine-c", [THRESHOLD], best, runs)
    print(f"Mine C, {runs} shifts: {predictive.kpis['tph'].text()} t/h, {strandings(predictive)} strandings")
    print(f"  {gain(predictive, usual)} on the threshold as it comes, which has {strandings(usual)} strandings")
    print(f"  {gain(predictive, tuned)} on the best, {list(best.values())}, which has {strandings(tuned)}")
    roomy = {"chargers.crusher-charger.bays": 24, "chargers.tip-charger.bays": 24, "electricity.charging_limit": 1e9}
    (unhindered,) = cells("mine-c", ["predictive"], roomy, runs)
    print(f"  With a bay for every truck, it would be {gain(unhindered, tuned)} on the best")
    by_lag = cells("mine-c", [THRESHOLD, TRUSTING], {"telemetry.lag": [0, 5, 15]}, runs)
    for reckoning, trusting in zip(by_lag[::2], by_lag[1::2], strict=True):
        stranded = trusting.kpis["stranded"].text(2)
        print(f"  Trusting reports at {trusting.setting}: {gain(trusting, reckoning)}, {stranded} strandings a shift")
    margins = {"fleets.E230.battery.charge_below": range(50, 75, 4), "fleets.E230.battery.charge_to": [82, 90]}
    tried = cells("mine-c", [TRUSTING], margins, runs // 10, TRAINING_SEEDS - 1)
    best = dict(max(tried, key=lambda cell: cell.kpis["tph"].mean).settings)
    (wary,) = cells("mine-c", [TRUSTING], best, runs)
    print(f"  Trusting them with its best margin, {list(best.values())}: {gain(wary, tuned)} on the best threshold")


def generated(count, runs):
    for seed in range(count):
        mine = random_electric_mine(seed)
        usual, predictive = cells(mine, [THRESHOLD, "predictive"], runs=runs)
        (tuned,) = cells(mine, [THRESHOLD], best_threshold(mine, "E", runs // 4), runs)
        gains = f"{gain(predictive, usual)} as it comes, {gain(predictive, tuned)} on the best"
        print(f"{mine['name']}: {gains}, {strandings(predictive)} strandings", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--mines", type=int, default=20)
    args = parser.parse_args()
    mine_c(args.runs)
    generated(args.mines, args.runs // 10)
