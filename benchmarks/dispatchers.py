"""The tonnes that each dispatcher moves, on seeds and mines that none was tuned on. It prints Markdown."""

import argparse

import numpy as np

import haulwise
from haulwise.contract.results import Estimate
from haulwise.haulage.generate import random_mine


def gain(cell, baseline):
    return Estimate(*(100 * np.array(cell.minus(baseline)) / baseline.kpis["tph"].mean))


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def mine_a(policies, runs, jobs):
    groups = haulwise.run(
        "mine-a", ["corrected", *policies], {"telemetry.lag": [0, 5, 15]}, runs, jobs=jobs
    ).comparison.groups
    rows = [["`corrected` (t/h)", *(group[0].kpis["tph"].text() for group in groups)]]
    for k, policy in enumerate(policies, start=1):
        rows.append([f"`{policy}` (%)", *(gain(group[k], group[0]).text(2, "+") for group in groups)])
    table(["Mine A", "No lag", "5 minutes", "15 minutes"], rows)


def mine_b(policies, runs, jobs):
    cells = haulwise.run("mine-b", ["static", *policies], runs=runs, jobs=jobs).comparison.cells
    rows = []
    for cell in cells:
        targets = [estimate.mean for name, estimate in cell.kpis.items() if name.startswith("target.")]
        crushers = (cell.kpis[f"in_spec.{side}-crusher"].text(1) for side in ("north", "south"))
        against = "" if cell is cells[0] else gain(cell, cells[0]).text(1, "+")
        rows.append(
            [
                f"`{cell.policy}`",
                cell.kpis["tph"].text(),
                against,
                *crushers,
                f"{min(targets):.1f} to {max(targets):.1f}",
            ]
        )
    table(["Mine B", "t/h", "Gain (%)", "North in spec (%)", "South in spec (%)", "Targets attained (%)"], rows)


def generated(policies, runs, jobs, seeds=range(30)):
    rows, gains = [], []
    for seed in seeds:
        both = ["corrected", "corrected:service_time=own", *policies]
        first, *others = haulwise.run(random_mine(seed), both, runs=runs, jobs=jobs).comparison.cells
        mine, gains_here = first.scenario.layout.mine, [gain(cell, first) for cell in others]
        gains.append(gains_here)
        size = [len(mine.trucks), len(mine.fleets), mine.shovel_count, len(first.scenario.dumps)]
        match = f"{first.kpis['match_factor'].mean:.2f}"
        rows.append(
            [first.scenario.name, *size, match, first.kpis["tph"].text(), *(each.text(1, "+") for each in gains_here)]
        )
    rows.append(["Mean", *[""] * 6, *(f"{mean:+.1f}" for mean in np.array(gains)[:, :, 0].mean(axis=0))])
    sizes = ["Trucks", "Fleets", "Shovels", "Dumps", "Match factor"]
    table(
        [
            "Mine (telemetry)",
            *sizes,
            "`corrected` (t/h)",
            "With own service times (%)",
            *(f"`{p}` (%)" for p in policies),
        ],
        rows,
    )


if __name__ == "__main__":
    parts = {"mine-a": (mine_a, 5000), "mine-b": (mine_b, 300), "generated": (generated, 100)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts], help=", ".join(parts))
    parser.add_argument("-p", "--policy", nargs="+", default=["predictive", "lp"])
    parser.add_argument("--runs", type=int)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    for name in args.parts:
        measure, runs = parts[name]
        measure(args.policy, args.runs or runs, args.jobs)
