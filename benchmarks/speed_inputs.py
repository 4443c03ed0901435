"""Invents the files that speed.py's commands read, each in its usual size and ten times as large."""

import numpy as np
import polars as pl
import tomli_w

import haulwise
from haulwise.chain.generate import generate_port_chain
from haulwise.haulage.generate import random_mine

SEED = 107  # nothing was tuned on it


def write_inputs(folder):
    rng = np.random.default_rng(SEED)
    (folder / "mine.toml").write_text(tomli_w.dumps(random_mine(SEED)))
    (folder / "now.csv").write_text("unit,state,tonnes,back in (h)\ntotal,,90000,\nS2,down,,4\nF1-07,breakdown,,\n")
    (folder / "changes.csv").write_text("change,aircraft,airfield,end\nclosure,,PABE,2027-06-09 16:00\n")
    week = {"shipments.per_day": 35, "start": "2027-06-07"}
    orders = haulwise.plan("alaska", week, seed=SEED, seconds=0.01).tables["Orders"]
    orders = orders.select("order", "from", "to", "weight", "ready", "due")
    for scale in (1, 10):
        reports(100_000 * scale, rng).write_csv(folder / f"reports-{100_000 * scale}.csv")
        profile(1000 * scale, rng).write_csv(folder / f"profile-{1000 * scale}.csv")
        schedule(3 * scale, rng).write_csv(folder / f"schedule-{3 * scale}.csv")
        orders.sample(20 * scale, seed=0).write_csv(folder / f"orders-{20 * scale}.csv")
        (folder / f"wide-{10 * scale}.toml").write_text(tomli_w.dumps(wide_mine(10 * scale, rng)))
        (folder / f"port-{6 * scale}.toml").write_text(tomli_w.dumps(generate_port_chain(SEED, 6 * scale)))


def reports(rows, rng):
    sent = np.datetime64("2025-03-03") + np.sort(rng.integers(7 * 86_400, size=rows)).astype("timedelta64[s]")
    received = sent + rng.exponential(90, rows).astype("timedelta64[s]")
    times = {"event_time": sent.astype("datetime64[ms]"), "received_time": received.astype("datetime64[ms]")}
    return pl.DataFrame({"unit": rng.integers(60, size=rows), **times})


def profile(points, rng):
    """A rolling road, surveyed every 3 m."""
    chainage = 3.0 * np.arange(points)
    elevation = 0.02 * chainage + 15 * np.sin(chainage / 300) + rng.normal(0, 0.1, points)
    return pl.DataFrame({"chainage": chainage, "elevation": elevation})


def schedule(months, rng):
    """For mine.toml, whose third and sixth shovels dig waste."""
    hauls = {"source": [f"S{k + 1}" for k in range(8)], "destination": ["D1", "D3", "D2"] * 2 + ["D1", "D3"]}
    tonnes = {f"{2030 + k // 12}-{k % 12 + 1:02}": rng.uniform(8e5, 1.3e6, 8).round() for k in range(months)}
    return pl.DataFrame(hauls | tonnes)


def wide_mine(shovels, rng):
    """Five trucks to each shovel, and a route from each shovel to each of six dumps."""
    names, dumps = [f"S{k + 1}" for k in range(shovels)], [f"D{k + 1}" for k in range(6)]

    def route():
        minutes = round(rng.uniform(6, 14), 1)
        return {"empty": minutes, "full": minutes + 3}

    return {
        "kind": "haulage",
        "fleets": {"T": {"count": 5 * shovels, "payload": 290}},
        "shovels": {name: {"spot": 1, "load": 2.5} for name in names},
        "dumps": {name: {"bays": max(2, shovels // 8), "dump": 1.5} for name in dumps},
        "routes": {dump: {name: route() for name in names} for dump in dumps},
    }
