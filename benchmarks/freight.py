"""Measures the freight schedulers on one thread. Times are CPU seconds.

python benchmarks/freight.py deliveries | speed     (speed compares with SimPy, if that is installed)
"""

import argparse
import math
import random
from importlib.util import find_spec

from timing import seconds_each

from haulwise.contract.policy import Policy
from haulwise.contract.results import estimate
from haulwise.freight.world import WORLD
from haulwise.scenarios.documents import load_scenario

SHOWN = ("deliveries", "wait_mean", "wait_p95", "wait_max", "waiting_share", "repositioning_share")


def simulation(name, settings, policy):
    return WORLD.prepare(load_scenario(WORLD.SCENARIO, name, settings), Policy("policy", policy))


def deliveries():
    for name, settings in ("outback", {}), ("outback", {"shipments.live": 8}), ("alaska", {}):
        shown = SHOWN if name == "outback" else ("deliveries", "missed", "wait_mean", "wait_max", "flying_hours")
        print(f"\n| {name} {settings or ''} | {' | '.join(shown)} |\n{'|---' * (len(shown) + 1)}|")
        for policy in WORLD.POLICIES:
            kpis = simulation(name, settings, policy)(0, range(200)).kpis
            means = [f"{kpis[kpi].mean():.{2 if 'share' in kpi else 1}f}" for kpi in shown[1:]]
            print(f"| `{policy}` | {estimate(kpis['deliveries']).text(1)} | {' | '.join(means)} |", flush=True)


def first_come_in_simpy(runs):
    """The same world, with an event for each landing and none for single steps."""
    import simpy

    def point():
        return 22.5 * random.random(), 22.5 * random.random()

    def plane(env, shipments, delivered):
        at = point()
        while True:
            for stop in (yield shipments.get()):
                yield env.timeout(max(math.ceil(math.dist(at, stop)), 1))
                at = stop
            delivered.append(env.now)
            shipments.put((point(), point()))

    delivered = []
    for _ in range(runs):
        env = simpy.Environment()
        shipments = simpy.Store(env)
        for _ in range(4):
            shipments.put((point(), point()))
            env.process(plane(env, shipments, delivered))
        env.run(10_000.5)
    assert abs(len(delivered) / runs - 1634) < 30


def nearest_in_python(view):
    return {plane: min(view.waiting, key=lambda each: view.time_to_pickup(plane, each)) for plane in view.idle}


def speed():
    large = {"planes.count": 100, "shipments.live": 300}
    print("| Scheduler | outback (ms) | alaska (ms) | 100 planes, 300 shipments (s) |\n|---|---|---|---|")
    for policy in WORLD.POLICIES:
        cells = []
        for name, settings, runs, scale in (
            ("outback", {}, 100, 1e3),
            ("alaska", {}, 100, 1e3),
            ("outback", large, 1, 1),
        ):
            simulation(name, settings | {"square.steps": 9} if settings else {}, policy)(0, range(1))  # compile
            simulate = simulation(name, settings, policy)
            cells.append(f"{scale * seconds_each(lambda runs, run=simulate: run(0, range(runs)), runs):.2f}")
        print(f"| `{policy}` | {' | '.join(cells)} |", flush=True)
    own = simulation("outback", {}, nearest_in_python)
    own(0, range(1))
    print(f"A scheduler in Python: {1e3 * seconds_each(lambda runs: own(0, range(runs)), 3):.0f} ms a run")
    if find_spec("simpy"):
        ours = simulation("outback", {}, "first-come")
        ratio = seconds_each(first_come_in_simpy, 50) / seconds_each(lambda runs: ours(0, range(runs)), 500)
        print(f"first-come is {ratio:.0f} times as fast as in SimPy")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["deliveries", "speed"])
    globals()[parser.parse_args().what]()
