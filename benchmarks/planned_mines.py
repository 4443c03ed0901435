"""Generated mines with plans, and with roads that have single lanes."""

import numpy as np

import haulwise
from haulwise.haulage.generate import random_mine
from haulwise.kernel.streams import TRAINING_SEEDS


def with_single_lanes(mine, seed):
    """Its routes become a spur to each shovel and dump, from two junctions. Some of them are single lanes."""
    rng, routes = np.random.default_rng([seed, 1]), mine["routes"]
    shovels, segments = list(next(iter(routes.values()))), []

    def road(start, end, minutes, lane_chance):
        lane = min(rng.uniform(0.3, 1.6), minutes / 2) if rng.random() < lane_chance else 0
        for a, b, time in [(start, f"{start} lane", lane), (f"{start} lane", end, minutes - lane)]:
            times = {"empty": round(time, 2), "full": round(1.3 * time, 2)}
            segments.append({"from": a, "to": b, **times, "two_way": True, "single_lane": bool(lane) and a == start})

    for k, shovel in enumerate(shovels):
        road(shovel, f"junction {k % 2}", 0.6 * np.mean([row[shovel]["empty"] for row in routes.values()]), 0.5)
    for k, (dump, row) in enumerate(routes.items()):
        road(dump, f"junction {k % 2}", 0.3 * np.mean([route["empty"] for route in row.values()]), 0.1)
    road("junction 0", "junction 1", rng.uniform(1, 4), 0.6)
    roads = {"segments": segments, "bunching": bool(seed % 2)}
    return {key: value for key, value in mine.items() if key != "routes"} | {"roads": roads}


def with_plan(mine, seed):
    """Targets that can be met: what a simple rule moves, less up to a fifth. By turns, for shovels or for dumps too."""
    rng = np.random.default_rng([seed, 2])
    rule = ["static", "corrected", "shortest-queue"][seed % 3]
    kpis = haulwise.run(mine, [rule], runs=30, seed=TRAINING_SEEDS - 1, jobs=1).comparison.cells[0].kpis
    tonnes = {name: kpis[f"tonnes.{name}"].mean for name in [*mine["shovels"], *mine["dumps"]]}
    # A truck is sent to a site and not to one of its shovels, so only a site's first shovel gets a target.
    shovels = [name for name, keys in mine["shovels"].items() if keys.get("site", name) == name]
    if seed % 4 == 3:
        targets = {name: 0.9 * tonnes[name] for name in [*shovels, *mine["dumps"]]}
    else:
        targets = {name: rng.uniform(0.8, 1) * tonnes[name] for name in shovels}
    return mine | {"targets": {name: round(target) for name, target in targets.items() if target > 1000}}


def planned_mine(seed):
    """One in three has single lanes."""
    mine = random_mine(seed)
    return with_plan(with_single_lanes(mine, seed) if seed % 3 == 1 else mine, seed)
