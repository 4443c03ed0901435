"""Freight planning and PyVRP alone on Li and Lim's instances, on one thread and with the same CPU time.

python benchmarks/li_lim.py FOLDER [INSTANCE ...] [--seconds 30]

The folder holds the instances, and best-known.csv with the columns instance, vehicles and distance.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import pyvrp_alone

import haulwise
from haulwise.freight.li_lim import convert
from haulwise.freight.scenario import FreightScenario
from haulwise.scenarios.documents import load_scenario


def ours(file, seconds):
    """The orders left out, the vehicles and the distance."""
    figures = haulwise.plan(file, seconds=seconds).figures
    return figures["unscheduled"], figures["aircraft"], figures["km"]


def peer(file, seconds):
    problem = pyvrp_alone.solve(load_scenario(FreightScenario, file, None), None, seconds, required=True)
    tours = problem.week.tours
    flown = [number for number in range(len(tours)) if tours.count[number]]
    distance = sum(problem.cost(number, problem.stops(number)) - tours.per_tour[number] for number in flown)
    return len(problem.book.names) - tours.count.sum() // 2, len(flown), distance


def main(options, scratch):
    with (options.folder / "best-known.csv").open() as file:
        known = {row["instance"]: (int(row["vehicles"]), float(row["distance"])) for row in csv.DictReader(file)}
    names = options.instances or [name for name in known if "_" not in name]  # those of 100 tasks
    solvers = {"plan": ours} if options.no_peer else {"plan": ours, "PyVRP alone": peer}
    for label, solve in solvers.items():
        gaps = []  # where the vehicles are the best known
        for name in names:
            convert(options.folder / f"{name}.txt", scratch / f"{name}.toml")
            left_out, vehicles, distance = solve(scratch / f"{name}.toml", options.seconds)
            gap = 100 * (distance / known[name][1] - 1)
            print(
                f"{label}, {name}: {left_out} left out, {vehicles - known[name][0]:+} vehicles, {gap:+.2f} %",
                flush=True,
            )
            if not left_out and vehicles <= known[name][0]:
                gaps.append(gap)
        print(f"{label}: the best known vehicles on {len(gaps)} of {len(names)}.", end=" ")
        if gaps:
            print(f"Their distance is {sum(gaps) / len(gaps):.3f} % over on average, and {max(gaps):.2f} % at worst.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("instances", nargs="*")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--no-peer", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
