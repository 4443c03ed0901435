"""The haulage engine against its peers, on one core, through `haulwise.run` and with every KPI.

pip install simpy minehaulsim     (and OpenMines as north_pit.py says; a peer that is missing is skipped)
python benchmarks/engine.py [--notebook PATH] [--export FOLDER] [--north-pit PATH]
"""

import argparse
import json
import math
import runpy
import statistics
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from timing import seconds_each

import haulwise
from haulwise.haulage.openmines import as_scenario
from haulwise.scenarios.documents import open_document

REPEATS = 5
ROUNDS = 9
LOADS = 3_000_000


def seconds(job, clock=time.process_time):
    """The median of a few tries, and what the job returned."""
    tries = []
    for _ in range(REPEATS):
        start, outcome = clock(), job()
        tries.append(clock() - start)
    return statistics.median(tries), outcome


def ours(scenario, policy, runs, settings=None):
    """CPU seconds a run, and the mean KPIs."""
    haulwise.run(scenario, [policy], settings, runs=1)
    taken, result = seconds(lambda: haulwise.run(scenario, [policy], settings, runs, jobs=1))
    return taken / runs, result.summary.row(0, named=True)


def show(label, own, theirs, unit):
    print(f"{label:58}{own * 1e6:10,.2f} µs {unit} against {theirs * 1e6:12,.2f}: {theirs / own:8,.1f} times")


def in_turns(timers):
    """Each one's median. They take short turns, so that a slow spell of the machine falls on all alike."""
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(each[name] for each in rounds) for name in timers}


def mine_a(notebook):
    late = {"telemetry.lag": 15}
    haulwise.run("mine-a", ["corrected", "predictive"], late, 1)
    timers = {
        policy: partial(seconds_each, partial(haulwise.run, "mine-a", [policy], late, jobs=1), 4000)
        for policy in ("corrected", "predictive")
    }
    if notebook:
        measure = runpy.run_path(notebook)["measure"]
        timers["the notebook"] = lambda: measure("corrected", 15, 6, {})["cpu_seconds_per_run"]
    if find_spec("simpy"):
        from simpy_mine_a import MineA

        def in_simpy(shifts):
            return statistics.mean(MineA(seed, 15).throughput() for seed in range(shifts))

        timers["SimPy"] = partial(seconds_each, in_simpy, 20)
        tph = haulwise.run("mine-a", ["corrected"], late).summary["tph"][0]
        print(f"Mine A moves {tph:,.0f} t/h here, and {in_simpy(60):,.0f} in SimPy")
    peers = in_turns(timers)
    for policy, own in [(policy, peers.pop(policy)) for policy in ("corrected", "predictive")]:
        print(f"Mine A, {policy}: {own * 1e6:,.0f} µs a shift")
        for peer, theirs in peers.items():
            show(f"  against {peer}", own, theirs, "a shift")
    taken, kpis = ours("mine-a", "rollout", 1, late)
    print(f"Mine A, rollout: {taken / (kpis['loads'] * 12 / 11) * 1e3:.1f} ms a decision")
    one, two = (
        seconds(lambda jobs=jobs: haulwise.run("mine-a", ["corrected"], late, 20_000, jobs=jobs), time.perf_counter)[0]
        for jobs in (1, 2)
    )
    print(f"Two threads give {one / two:.2f} times one")


def per_load(notebook, export):
    """What a load costs, once with all that is worked out before the runs, and once with that remembered."""
    mines = {"Mine A": open_document("mine-a").contents, "Mine B": open_document("mine-b").contents}
    rows = [("Mine A", "corrected"), ("Mine A", "predictive"), ("Mine B", "predictive")]
    if export:
        mines["The real twin"] = haulwise.calibrate(sorted(export.glob("*.csv"))).scenario
        rows += [("The real twin", "predictive"), ("The real twin", "lp")]
    measure = notebook and runpy.run_path(notebook)["measure"]
    loads_in_a = loads_a_run(haulwise.run("mine-a", ["corrected"], {"telemetry.lag": 15}))

    def theirs():
        return measure("corrected", 15, 6, {})["cpu_seconds_per_run"] / loads_in_a if measure else math.nan

    print(f"\n| Each load, over {LOADS:,} | µs | Times the notebook | µs, asked again | Times the notebook |")
    print("|---|---|---|---|---|")
    for name, policy in rows:
        settings = {"telemetry.lag": 15} if name == "Mine A" else {}
        runs = round(LOADS / loads_a_run(haulwise.run(mines[name], [policy], settings, runs=20)))
        tries = []
        for turn in range(REPEATS):
            unknown = mines[name] | {"name": f"{policy} {turn}"}  # nothing is remembered of a mine by this name
            job = partial(haulwise.run, unknown, [policy], settings, jobs=1)
            tries.append([timing for _ in range(2) for timing in (seconds_each(job, runs) * runs / LOADS, theirs())])
        # Means, since the least would favour the notebook: its turns are short enough to miss a slow spell.
        first, between, again, after = np.mean(tries, axis=0)
        cells = (f"{own * 1e6:.2f} | {(between + after) / 2 / own:,.0f}" for own in (first, again))
        print(f"| {name}, `{policy}` |", " | ".join(cells), "|", flush=True)
    print()


def loads_a_run(result):
    """Those of the warm-up too."""
    shift = result.comparison.cells[0].scenario.shift
    return result.summary["loads"][0] * shift.horizon / shift.counted_minutes


def growth():
    small = open_document("mine-a").contents
    large = small | {
        "fleets": {"AHT": small["fleets"]["AHT"] | {"count": 230}},
        "shovels": {f"{name}-{k}": keys for k in range(10) for name, keys in small["shovels"].items()},
        "dumps": {"crusher": small["dumps"]["crusher"] | {"bays": 20}},
        "routes": {
            "crusher": {f"{name}-{k}": way for k in range(10) for name, way in small["routes"]["crusher"].items()}
        },
    }
    for policy in ("corrected", "predictive"):
        costs = [ours(mine, policy, runs, {"telemetry.lag": 5}) for mine, runs in ((small, 2000), (large, 100))]
        few, many = (taken / kpis["loads"] for taken, kpis in costs)
        print(f"From 23 trucks and 5 shovels to 230 and 50, a load under {policy} costs {many / few:.1f} times as much")


def same_pit(spec, bunching):
    """A minehaulsim pit as a scenario: its roads, shovels, dumps and fleet size."""
    speed = {"gradients": [-10, 0, 10], "empty": [30, 45, 25], "full": [18, 35, 11]}
    segments = [
        {"from": str(s["a"]), "to": str(s["b"]), "metres": s["length_m"], "gradient": s["grade_pct"], "two_way": True}
        for s in spec.network["segments"]
    ]
    return {
        "kind": "haulage",
        "shift": {"length": 480},
        "fleets": {"T": {"count": len(spec.trucks), "payload": 200, "speed": speed}},
        "shovels": {str(loader["node_id"]): {"load": spec.est["load_s"] / 60} for loader in spec.loaders},
        "dumps": {str(dump): {"dump": 1} for dump in spec.dumps},
        "roads": {"segments": segments, "bunching": bunching, "cv": 0.05},
    }


def minehaulsim():
    from minehaulsim.scenarios.openpit_gen import OpenPitParams, generate_open_pit

    spec = generate_open_pit(OpenPitParams(n_shovels=5), seed=3)
    for traffic in (True, False):
        taken, shift = seconds(lambda traffic=traffic: spec.run(fast_mode=not traffic))
        own, kpis = ours(same_pit(spec, traffic), "shortest-queue", 1000)
        label = f"Its pit {'with' if traffic else 'without'} road traffic, against minehaulsim"
        show(label, own / kpis["loads"], taken / shift.cycles, "a load ")


def openmines(file):
    from north_pit import bundled, play

    config = json.loads(file.read_bytes())
    taken, _ = seconds(lambda: play(config, bundled("Nearest"), 0, events=False))
    show("North Pit, nearest, against OpenMines", ours(as_scenario(config), "nearest", 2000)[0], taken, "a run  ")


def add_peers(parser):
    parser.add_argument("--notebook", help="a script whose measure() times the notebook's model")
    parser.add_argument("--export", type=Path, help="a folder of a real mine's CSV files")
    parser.add_argument("--north-pit", type=Path, help="OpenMines' north_pit_mine.json")


def main(args):
    mine_a(args.notebook)
    per_load(args.notebook, args.export)
    growth()
    if find_spec("minehaulsim"):
        minehaulsim()
    if args.north_pit and find_spec("openmines"):
        openmines(args.north_pit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_peers(parser)
    main(parser.parse_args())
