"""Measures freight planning on one thread. Times are CPU seconds, and the search is never cut short.

python benchmarks/freight_plan.py week | li-lim FOLDER     (the folder holds lc101.txt, lr101.txt and lrc101.txt)
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import haulwise
from haulwise.freight.demand import Stoppage
from haulwise.freight.li_lim import convert
from haulwise.freight.orders import read_orders
from haulwise.freight.planning.problem import problem_of
from haulwise.freight.planning.routing import route
from haulwise.freight.scenario import FreightScenario
from haulwise.scenarios.documents import load_scenario

BEST_KNOWN = {"lc101": (10, 828.94), "lr101": (19, 1650.80), "lrc101": (14, 1708.80)}  # as SINTEF lists them
TEN_AIRCRAFT = {"aircraft.Caravan.count": 4, "aircraft.C207.count": 4, "aircraft.Beaver.count": 2}
PYVRP_ITERATIONS = 10_000


def timed_plan(*arguments, **options):
    started = time.process_time()
    return haulwise.plan(*arguments, seconds=1e6, **options), time.process_time() - started


def li_lim(folder, scratch):
    print("| Instance | Best known | Reached, of 5 seeds | Seconds |\n|---|---|---|---|")
    for name, (vehicles, distance) in BEST_KNOWN.items():
        convert(folder / f"{name}.txt", scratch / f"{name}.toml")
        plans = [timed_plan(scratch / f"{name}.toml", seed=seed) for seed in range(5)]
        found = [
            (plan.figures["unscheduled"], plan.figures["aircraft"], round(plan.figures["km"], 2)) for plan, _ in plans
        ]
        seconds = np.median([seconds for _, seconds in plans])
        print(f"| {name} | {vehicles}, {distance:.2f} | {found.count((0, vehicles, distance))} | {seconds:.1f} |")


def week(scratch):
    """Orders of one priority and no closures, so that PyVRP alone solves the very same problem."""
    settings = TEN_AIRCRAFT | {"start": "2027-06-07", "shipments.priorities": {"normal": 1}, "shipments.per_day": 35}
    scenario, orders = load_scenario(FreightScenario, "alaska", settings), scratch / "orders.csv"
    rates = {name: list(scenario.aircraft.values())[kind].hourly_cost for name, kind in scenario.fleet.items()}
    print("| Week | Scheduled | Cost | Seconds | PyVRP alone: scheduled | Cost | Seconds |", "|---" * 7 + "|", sep="\n")
    for seed in range(1, 4):
        invented = haulwise.plan("alaska", settings, seed=seed, seconds=0.01).tables["Orders"]
        invented.select("order", "from", "to", "weight", "ready", "due").head(200).write_csv(orders)
        plan, seconds = timed_plan("alaska", settings, orders=orders)
        legs = plan.tables["Legs"].to_dicts()
        cost = sum(rates[leg["aircraft"]] * (leg["arrives"] - leg["departs"]).total_seconds() / 3600 for leg in legs)
        problem, started = (
            problem_of(scenario, read_orders(orders, scenario), Stoppage.table(0), False),
            time.process_time(),
        )
        route(problem, 0, PYVRP_ITERATIONS, 1e6, lambda share: None)
        peer_seconds, tours = time.process_time() - started, range(len(problem.week.tours))
        peer = problem.week.tours.count.sum() // 2, sum(problem.cost(tour, problem.stops(tour)) for tour in tours)
        cells = seed, plan.figures["scheduled"], f"{cost:,.0f}", f"{seconds:.1f}", peer[0], f"{peer[1]:,.0f}"
        print("|", " | ".join(map(str, cells)), f"| {peer_seconds:.1f} |", flush=True)
    plan.write(scratch / "posted.csv")
    now, busiest = "2027-06-09 10:00", plan.tables["Legs"]["aircraft"].mode().sort()[0]
    (scratch / "changes.csv").write_text(f"change,aircraft,end\nbreakdown,{busiest},2027-06-10 10:00\n")
    options = {"posted": scratch / "posted.csv", "changes": scratch / "changes.csv"}
    mended, seconds = timed_plan("alaska", settings, orders=orders, now=now, **options)
    print(f"Replanning round a day's breakdown of {busiest} took {seconds:.1f} s: {mended.figures['changes']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["week", "li-lim"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        week(Path(scratch)) if options.what == "week" else li_lim(options.folder, Path(scratch))
