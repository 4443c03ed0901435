"""What haul physics costs: a load with it and without, a load in minehaulsim, and getting a large network ready.

pip install minehaulsim     (it is skipped if it is missing)
python benchmarks/physics.py [loads] [peer] [networks]
"""

import sys
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from engine import in_turns, same_pit, show
from timing import seconds_each

import haulwise
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.scenarios.documents import load_scenario

SIDE = 52  # junctions along each side of a grid, which has 5,304 two-way roads between them
BLOCK = 200  # metres between junctions


def load_timer(mine, policy, runs):
    """Gives CPU seconds a load, with reading the scenario and working out its physics included."""
    loads = haulwise.run(mine, [policy], runs=50).summary["loads"][0]
    return lambda: seconds_each(partial(haulwise.run, mine, [policy], None, jobs=1), runs) / loads


def small_pit(on_roads):
    """Five shovels on the benches of one ramp, with physics; and the same mine with the times that it gives."""
    faces = {f"S{k}": (300 + 60 * k, 400 * (5 - k)) for k in range(5)}  # metres to the ramp, and up it
    mine = {
        "kind": "haulage",
        "fleets": {"T": {"count": 30, "model": "230t", "payload": {"cv": 0.08}}},
        "shovels": {name: {"load": 2.5, "spot": 0.7} for name in faces},
        "dumps": {"crusher": {"dump": 1, "bays": 2}},
    }
    if on_roads:
        ramp = [*(f"R{k}" for k in range(5)), "rim"]
        ways = [{"from": low, "to": high, "metres": 400, "gradient": 9} for low, high in pairwise(ramp)]
        ways += [{"from": name, "to": f"R{name[1]}", "metres": bench} for name, (bench, _) in faces.items()]
        ways = [way | {"two_way": True} for way in [*ways, {"from": "rim", "to": "crusher", "metres": 900}]]
        mine["roads"] = {"segments": ways}
        minutes = load_scenario(PlannedScenario, mine).layout.truth.passages.minutes.reshape(-1, 2, 2)
        timed = {
            "roads": {
                "segments": [
                    {"from": way["from"], "to": way["to"], "two_way": True, "full": there[1], "empty": back[0]}
                    for way, (there, back) in zip(ways, minutes.tolist(), strict=True)
                ]
            }
        }
    else:
        routes = {name: {"km": (bench + up + 900) / 1000, "lift": 0.09 * up} for name, (bench, up) in faces.items()}
        mine["routes"] = {"crusher": routes}
        hauls = {name: haulwise.haul(mine, start=name).summary.row(0, named=True) for name in faces}
        times = {name: {"full": each["loaded_minutes"], "empty": each["empty_minutes"]} for name, each in hauls.items()}
        timed = {"routes": {"crusher": times}}
    return mine, mine | timed | {"fleets": {"T": {"count": 30, "payload": {"mean": 230, "cv": 0.08}}}}


def loads():
    for on_roads in (False, True):
        pair = small_pit(on_roads)
        for policy in ("shortest-queue", "predictive"):
            physics, plain = in_turns({k: load_timer(mine, policy, 1000) for k, mine in enumerate(pair)}).values()
            print(
                f"On {'roads' if on_roads else 'routes'} under {policy}, a load takes {physics * 1e6:.2f} µs with "
                f"physics and {plain * 1e6:.2f} without: {physics / plain - 1:+.0%}"
            )


def with_its_curves(spec, traffic):
    """minehaulsim's pit, with its trucks' masses and curves, and its roads' surfaces and limits."""
    from minehaulsim.equipment.catalog import TRUCKS

    mine, names = same_pit(spec, traffic), [truck["unit_name"] for truck in spec.trucks]
    mine["fleets"] = {
        name: {
            "count": names.count(name),
            "payload": {"mean": truck.payload_mean_t, "cv": truck.payload_sd_t / truck.payload_mean_t},
            "empty_mass": truck.empty_t,
            "rimpull": truck.rimpull_kn,
            "retarder": truck.retarder_kn,
            "top_speed": truck.max_speed_kmh,
        }
        for name, truck in TRUCKS.items()
        if name in names
    }
    for ours, theirs in zip(mine["roads"]["segments"], spec.network["segments"], strict=True):
        ours |= {"rolling_resistance": theirs["rolling_resistance_pct"], "speed_limit": theirs["speed_limit_kmh"]}
    return mine


def peer():
    if not find_spec("minehaulsim"):
        return
    from minehaulsim.scenarios.openpit_gen import OpenPitParams, generate_open_pit

    def theirs(traffic):
        started = time.process_time()
        cycles = sum(spec.run(seed=seed, fast_mode=not traffic).cycles for seed in range(3))
        return (time.process_time() - started) / cycles

    spec = generate_open_pit(OpenPitParams(n_shovels=5), seed=3)
    for traffic in (True, False):
        own = load_timer(with_its_curves(spec, traffic), "shortest-queue", 1000)
        label = f"Its pit {'with' if traffic else 'without'} road traffic, against minehaulsim"
        show(label, *in_turns({"ours": own, "theirs": partial(theirs, traffic)}).values(), "a load")


def ground(x, y):
    return 40 * np.sin(x / 700) + 30 * np.cos(y / 550)


def write_networks(folder, rng):
    """One grid of roads over hills, in each form that a file can give it. Gives the [roads] of each."""
    grid = [(i, j) for i in range(SIDE) for j in range(SIDE)]
    places = {f"J{i}-{j}": (BLOCK * i, BLOCK * j, ground(BLOCK * i, BLOCK * j)) for i, j in grid}
    pairs = [
        (f"J{i}-{j}", f"J{i + a}-{j + b}") for i, j in grid for a, b in ((1, 0), (0, 1)) if max(i + a, j + b) < SIDE
    ]
    pl.DataFrame([(name, *at) for name, at in places.items()], ["name", *"xyz"], orient="row").write_csv(
        folder / "places.csv"
    )
    links = pl.DataFrame(pairs, ["from", "to"], orient="row").with_columns(two_way=True)
    links.write_csv(folder / "links.csv")
    rises = np.array([places[end][2] - places[start][2] for start, end in pairs])
    links.with_columns(metres=BLOCK, gradient=100 * rises / BLOCK).write_csv(folder / "roads.csv")
    along, strings = np.arange(0, BLOCK * (SIDE - 1) + 1, 10.0), []
    for k in range(SIDE):
        across = np.full(len(along), float(BLOCK * k))
        for name, x, y in ((f"East {k}", along, across), (f"North {k}", across, along)):
            strings.append(pl.DataFrame({"road": name, "x": x, "y": y, "z": rng.normal(ground(x, y), 0.2)}))
    pl.concat(strings).write_csv(folder / "centre-lines.csv", float_precision=2)
    return {
        "lengths and gradients": {"file": folder / "roads.csv"},
        "junctions with x, y and z": {"file": folder / "links.csv", "places_file": folder / "places.csv"},
        "centre lines": {"centre_lines": folder / "centre-lines.csv", "places_file": folder / "places.csv"},
    }


def networks():
    rng = np.random.default_rng(0)
    stations = [f"J{k // SIDE}-{k % SIDE}" for k in rng.choice(SIDE * SIDE, 110, replace=False)]
    closures = [{"between": [f"J{k}-9", f"J{k}-10"], "start": 20 * k, "end": 20 * k + 60} for k in (5, 15, 25)]
    mine = {
        "kind": "haulage",
        "fleets": {model: {"count": 80, "model": model, "payload": {"cv": 0.08}} for model in ("140t", "230t", "290t")},
        "shovels": {f"S{k}": {"place": place} for k, place in enumerate(stations[:100])},
        "dumps": {f"D{k}": {"place": place, "bays": 4} for k, place in enumerate(stations[100:])},
    }
    haulwise.run(small_pit(on_roads=True)[0], ["nearest"], runs=1)
    with tempfile.TemporaryDirectory() as folder:
        for form, roads in write_networks(Path(folder), rng).items():
            started = time.process_time()
            layout = load_scenario(PlannedScenario, mine | {"roads": roads | {"closures": closures}}).layout
            print(f"{len(layout.links) // 2:,} two-way segments from {form}: {time.process_time() - started:.1f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("loads", "peer", "networks"):
        {"loads": loads, "peer": peer, "networks": networks}[part]()
