"""What must hold in any mine, on generated ones that mix every feature."""

import numpy as np
import polars as pl
import pytest
from mines import changed

import haulwise
from haulwise.haulage.generate import random_mine

POLICIES = ["static", "nearest", "corrected", "predictive", "lp", "random", "least-truck-wait", "least-shovel-wait"]


def everything_at_once(seed):
    rng, mine = np.random.default_rng(seed), random_mine(seed)
    shovels, dumps = list(mine["routes"]["D1"]), list(mine["dumps"])

    def window():
        start = float(rng.uniform(0, 500))
        return {"start": start, "end": start + float(rng.uniform(5, 120))}

    for shovel in mine["shovels"].values():
        shovel["grades"] = {"Cu": float(rng.uniform(0.3, 1.2))}
    mine["shovels"]["twin"] = {"dig_rate": 3000, "site": "S3", "grades": {"Cu": 0.7}}
    mine["shovels"]["twin"]["material"] = mine["shovels"]["S3"]["material"]
    mine["shovels"]["S3"]["site"] = "S3"
    mine["shovels"]["mover"] = {"load": 3, "faces": [{"face": "old"}, {"face": "new", "start": 300, "move": 40}]}
    mine = changed(
        mine,
        shift={"length": 300, "count": 2, "warm_up": float(rng.choice([0, 45]))},
        faces={"old": {"place": "S1", "grades": {"Cu": 0.4}}, "new": {"place": "S2", "grades": {"Cu": 1.1}}},
        dumps={"D1": {"rate": 9000, "pocket": 400, "blend": {"window": 90, "grades": {"Cu": [0.6, 0.9]}}}},
        fleets={"F1": {"refuel": {"between": [50, 250], "lasts": 9}, "enroute_delay": {"chance": 0.2, "lasts": 4}}},
        dispatch={"approval": float(rng.choice([0, 0.7])), "keep_dump_shares": bool(seed % 3 == 0)},
        targets={"S1": 9000, "ore": 60000},
        hours={"F1-02": [[100, 350]], "S2": [[0, 200], [320, 600]]},
        stops=[
            {"kind": "shift_change", "start": 290, "lasts": 20, "every": 300},
            {"kind": "blast", "start": window()["start"], "lasts": 15},
            {"kind": "meal", "of": "F1", "start": 140, "lasts": 30, "every": 300},
            {"kind": "maintenance", "of": ["S1", "D1", "F1-01"], "start": window()["start"], "lasts": 50},
        ],
        outages=[{"of": unit, **window()} for unit in ("dispatch", "S1", dumps[-1], "F1-02")],
        weather=[{"speed": 0.7, **window()}],
        drift={"travel": 0.1, "loading": 0.1, "delays": 0.3},
    )
    if seed % 2:
        ring = [f"J{k}" for k in range(4)]
        pairs = [*zip(ring, ring[1:] + ring[:1], strict=True), *((name, rng.choice(ring)) for name in shovels + dumps)]
        segments = [
            {"from": str(a), "to": str(b), "empty": 2.0, "full": 3.0, "two_way": True, "single_lane": a == "S1"}
            for a, b in pairs
        ]
        closures = [{"between": [str(end) for end in pairs[k]], **window()} for k in (0, 2, 5)]
        mine = changed(mine, routes=None, roads={"segments": segments, "closures": closures, "headway": 0.1})
    return mine


@pytest.mark.parametrize("seed", range(24))
def test_time_and_tonnes_are_conserved(seed):
    mine = everything_at_once(seed)
    result = haulwise.run(mine, [POLICIES[seed // 3]], runs=1, seed=seed, jobs=1)
    run, log, warm_up = result.runs.row(0, named=True), result.events(), mine["shift"]["warm_up"]
    trucks = log.filter(pl.col("unit").str.starts_with("F"))

    # Each truck's entries tile the run, and the ledger agrees with them.
    for _, own in trucks.group_by("unit"):
        assert own["start"].to_list() == pytest.approx([0, *own["end"][:-1]], abs=1e-9)
        assert own["end"][-1] == 600
    counted = trucks.group_by("state").agg((pl.col("end") - pl.col("start").clip(warm_up)).clip(0).sum())
    total = trucks["unit"].n_unique() * (600 - warm_up)
    for state, minutes in counted.rows():
        assert run[f"share.{state}"] == pytest.approx(100 * minutes / total, abs=1e-9)

    # Each load that is dumped was loaded just before, is dumped once, and is counted once in each way.
    trucks = trucks.with_columns(emptied=pl.col("material").is_null().shift(-1, fill_value=False).over("unit"))
    work = trucks.filter(pl.col("state").is_in(["loading", "dumping"]))
    ends = work.filter(pl.col("state").ne_missing(pl.col("state").shift(-1).over("unit")))
    dumps = ends.with_columns(loaded=pl.col("tonnes").shift().over("unit")).filter(state="dumping")
    assert dumps["tonnes"].equals(dumps["loaded"], check_names=False)
    tonnes = dumps.filter("emptied", pl.col("end").is_between(warm_up, 600, "left"))["tonnes"].sum()
    assert tonnes > 0
    for names in (mine["shovels"], mine["dumps"]):
        assert sum(run[f"tonnes.{name}"] for name in names) == pytest.approx(run["tonnes"])
    assert run["tonnes"] == pytest.approx(tonnes)
    assert run["tph"] < result.comparison.cells[0].ceiling.mean * 1.25  # one run, with drift

    # A shovel never loads two trucks at once, and no dump takes what it does not accept.
    for _, loads in work.filter(state="loading").sort("start").group_by("station"):
        assert (loads["start"][1:] >= loads["end"][:-1] - 1e-9).all()
    for dump, material in dumps.select("station", "material").unique().rows():
        assert material in mine["dumps"][dump]["accepts"]


@pytest.mark.parametrize("seed", [0, 1])
def test_rollouts_cope_with_everything_at_once(seed):
    mine = everything_at_once(seed)
    base, rollout = haulwise.run(mine, ["predictive", "rollout:futures=4"], runs=1, jobs=1).summary["tph"]
    assert rollout == pytest.approx(base, rel=0.08)


def test_keys_that_change_nothing_leave_every_run_as_it_was():
    idle = {
        "shovels.SH-1.grades": {"Cu": 1},
        "dumps.tip": {"dump": 1, "accepts": ["waste"]},
        "hours.AHT": [[[0, 720]]],
        "weather": [[{"start": 100, "end": 200, "speed": 1}]],
    }
    plain, dressed = (haulwise.run("mine-a", ["corrected"], settings, runs=20).runs["tph"] for settings in ({}, idle))
    assert plain.equals(dressed)
