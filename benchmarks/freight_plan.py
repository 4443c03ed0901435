"""Measures the planning of invented weeks, on one thread. Times are CPU seconds.

python benchmarks/freight_plan.py week | replan | risk
"""

import argparse
import tempfile
import time
from pathlib import Path

import haulwise
from haulwise.freight.scenario import FreightScenario
from haulwise.scenarios.documents import load_scenario

# Orders of one priority and no closures, so that PyVRP alone solves the very same problem.
SETTINGS = {"aircraft.Caravan.count": 4, "aircraft.C207.count": 4, "aircraft.Beaver.count": 2, "start": "2027-06-07"}
SETTINGS |= {"shipments.priorities": {"normal": 1}, "shipments.per_day": 35}
NOW = "2027-06-09 10:00"


def timed_plan(settings=SETTINGS, **options):
    started = time.process_time()
    return haulwise.plan("alaska", settings, **options), time.process_time() - started


def invent_orders(seed, scratch):
    invented = haulwise.plan("alaska", SETTINGS, seed=seed, seconds=0.01).tables["Orders"]
    invented.select("order", "from", "to", "weight", "ready", "due").head(200).write_csv(scratch / "orders.csv")
    return scratch / "orders.csv"


def week(scratch):
    import pyvrp_alone

    scenario = load_scenario(FreightScenario, "alaska", SETTINGS)
    print("| Week | Scheduled | Cost | Seconds | PyVRP alone: scheduled | Cost |", "|---" * 6 + "|", sep="\n")
    for seed in range(1, 4):
        orders = invent_orders(seed, scratch)
        plan, seconds = timed_plan(orders=orders)
        peer = pyvrp_alone.solve(scenario, orders, seconds, required=False)
        cost = sum(peer.cost(tour, peer.stops(tour)) for tour in range(len(peer.week.tours)))
        ours = plan.figures["scheduled"], f"{plan.figures['cost']:,.0f}", f"{seconds:.1f}"
        print("|", " | ".join(map(str, (seed, *ours, peer.week.tours.count.sum() // 2, f"{cost:,.0f}"))), "|")


def replan(scratch):
    orders = invent_orders(3, scratch)
    plan = haulwise.plan("alaska", SETTINGS, orders=orders, seconds=2)
    plan.write(scratch / "posted.csv")
    busiest = plan.tables["Legs"]["aircraft"].mode().sort()[0]
    breakdown = f"breakdown,{busiest},,2027-06-10 10:00,,,,"
    others = ["closure,,PABE,2027-06-09 16:00,,,,", "urgent,,,,U,PANI,PAEM,300", "order,,,,N,PABE,PATG,200"]
    cases = {"a day's breakdown": [breakdown], "that, the hub closed for 6 h and two new orders": [breakdown, *others]}
    for name, rows in cases.items():
        (scratch / "changes.csv").write_text("\n".join(["change,aircraft,airfield,end,order,from,to,weight", *rows]))
        mended, seconds = timed_plan(
            orders=orders, posted=scratch / "posted.csv", changes=scratch / "changes.csv", now=NOW
        )
        print(f"Replanning round {name} took {seconds:.1f} s: {mended.figures['changes']}")


def risk(scratch):
    plan, seconds = timed_plan({}, seconds=2, runs=20)
    print(f"{plan.answer}\nEach run took {(seconds - 2) / 20:.2f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["week", "replan", "risk"])
    with tempfile.TemporaryDirectory() as scratch:
        {"week": week, "replan": replan, "risk": risk}[parser.parse_args().what](Path(scratch))
