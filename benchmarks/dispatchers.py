"""The tonnes that each dispatcher moves, on seeds and mines that none was tuned on. It prints Markdown."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from planned_mines import planned_mine

import haulwise
from haulwise.contract.results import Estimate
from haulwise.haulage.generate import random_mine
from haulwise.haulage.plan import pricing
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.scenarios.documents import open_document

SEEDS = range(100, 130)  # of generated mines
RIVALS = ["static", "corrected", "shortest-queue", "least-truck-wait", "lp", "neural"]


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
                cell.kpis["off_plan"].text(1),
                *crushers,
                f"{min(targets):.1f} to {max(targets):.1f}",
            ]
        )
    table(
        ["Mine B", "t/h", "Gain (%)", "Off plan (%)", "North in spec (%)", "South in spec (%)", "Targets attained (%)"],
        rows,
    )


def spread(gains):
    """The mean and range of some gains, and how many are detectably above and below zero."""
    means = [each.mean for each in gains]
    sides = [sum(each.detectable and side * each.mean > 0 for each in gains) for side in (1, -1)]
    return [f"{np.mean(means):+.1f}", f"{min(means):+.1f} to {max(means):+.1f}", *sides]


def rehearsals(policies, runs, jobs):
    """How far Mine B's tonnes turn on the luck of a dispatcher's rehearsal, which no interval covers."""
    mine, found = open_document("mine-b").contents, []
    for turn in range(8):
        pricing.TRAINING_SEEDS = TRAINING_SEEDS + turn
        found.append(haulwise.run(mine | {"name": f"turn {turn}"}, policies, runs=runs, jobs=jobs).summary["tph"])
    pricing.TRAINING_SEEDS = TRAINING_SEEDS
    spreads = 100 * np.std(found, axis=0, ddof=1) / np.mean(found, axis=0)
    table(["Mine B", "Standard deviation (%)"], zip(policies, spreads.round(2), strict=True))


def generated(policies, runs, jobs):
    """With no plan. The 4.5 minutes a truck of `corrected` suit Mine A, so it also runs with each shovel's own."""
    rivals = ["corrected", "corrected:service_time=own", *policies[1:]]
    gains = {rival: [] for rival in rivals}
    for seed in SEEDS:
        ours, *others = haulwise.run(random_mine(seed), [policies[0], *rivals], runs=runs, jobs=jobs).comparison.cells
        for cell in others:
            gains[cell.policy].append(gain(ours, cell))
    header = [f"`{policies[0]}` against", "Mean (%)", "Range (%)", "Detectably ahead", "Detectably behind"]
    table(header, [[f"`{rival}`", *spread(each)] for rival, each in gains.items()])


def planned(policies, runs, jobs):
    """With plans. Each rival counts only on the mines where it keeps to the plan."""
    gains, off_plan, headroom = {rival: [] for rival in RIVALS}, {name: [] for name in [policies[0], *RIVALS]}, []
    for seed in SEEDS:
        cells = haulwise.run(planned_mine(seed), [policies[0], *RIVALS], runs=runs, jobs=jobs).comparison.cells
        headroom += [100 * (cell.ceiling.mean / cell.kpis["tph"].mean - 1) for cell in cells]
        for cell in cells:
            off_plan[cell.policy].append(cell.kpis["off_plan"].mean)
            if cell is not cells[0] and cell.keeps_plan:
                gains[cell.policy].append(gain(cells[0], cell))
    rows = [
        [f"`{name}`", sum(each <= 1.5 for each in found), f"{np.median(found):.1f}", f"{max(found):.1f}"]
        + (spread(gains[name]) if gains.get(name) else [""] * 4)
        for name, found in off_plan.items()
    ]
    header = ["Dispatcher", "Mines within 1.5 %", "Median off plan (%)", "Worst (%)"]
    table([*header, f"`{policies[0]}` gains (%)", "Range (%)", "Detectably ahead", "Detectably behind"], rows)
    print(f"The least that a ceiling is above its result: {min(headroom):.1f} %")


def real_twin(policies, runs, jobs, exports):
    with tempfile.TemporaryDirectory() as folder:
        haulwise.calibrate(exports, twin := Path(folder, "twin.toml"))
        result = haulwise.run(twin, ["as-operated", *policies], {"telemetry.lag": [0, 15]}, runs, jobs=jobs)
    fresh, late = result.comparison.groups
    rows = [
        [
            f"`{now.policy}`",
            *(
                text
                for cell in (now, then)
                for text in (gain(cell, fresh[0]).text(2, "+"), cell.kpis["off_plan"].text(1))
            ),
        ]
        for now, then in zip(fresh, late, strict=True)
    ]
    table(["Dispatcher", "No lag: gain (%)", "Off plan (%)", "15 minutes: gain (%)", "Off plan (%)"], rows)
    print(result.answer, *result.findings, sep="\n")


if __name__ == "__main__":
    parts = {
        "mine-a": (mine_a, 5000),
        "mine-b": (mine_b, 300),
        "rehearsals": (rehearsals, 300),
        "generated": (generated, 100),
        "planned": (planned, 100),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--twin", nargs="+", metavar="EXPORT", help="calibrate these exports, and measure their twin")
    parser.add_argument("-p", "--policy", nargs="+", default=["predictive", "lp"])
    parser.add_argument("--runs", type=int)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    if args.twin:
        real_twin(args.policy, args.runs or 2000, args.jobs, args.twin)
    for name in args.parts or ([] if args.twin else parts):
        measure, runs = parts[name]
        measure(args.policy, args.runs or runs, args.jobs)
