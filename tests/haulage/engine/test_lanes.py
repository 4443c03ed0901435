"""A single lane with many trucks on it, against the rules of the road."""

import numpy as np
import polars as pl
import pytest
from mines import changed, clockwork, events, kpis


def lane_mine(trucks, cv=0.0, headway=0.0):
    """The only way to the shovel is a lane of 4 minutes, and nothing else holds a truck up for long."""
    segments = [
        {"from": "park", "to": "crusher", "empty": 0, "full": 0},
        {"from": "crusher", "to": "top", "empty": 3, "full": 3, "two_way": True},
        {"from": "top", "to": "A", "empty": 4, "full": 4, "two_way": True, "single_lane": True},
    ]
    mine = clockwork(trucks, routes=None, roads={"segments": segments, "headway": headway, "cv": cv})
    quick = {"shovels": {"A": {"spot": 0, "load": 0.2}}, "dumps": {"crusher": {"dump": 0.2, "bays": 4}}}
    return changed(mine, cv=cv, shift={"length": 600}, **quick)


def crossings(log):
    """When each truck came to the lane, went on to it and left it, in the order that they came."""
    on_lane = log.filter(pl.col("place").is_in(["top", "A"]), pl.col("towards").is_in(["top", "A"]))
    driving = on_lane.filter(pl.col("state").str.starts_with("travelling"))
    behind_another = on_lane.filter(state="road_wait").select("unit", end="start", left="end")
    before = log.filter(state="road_wait").filter(pl.col("towards").is_null()).select("unit", start="end", came="start")
    joined = driving.join(behind_another, ["unit", "end"], "left").join(before, ["unit", "start"], "left")
    return joined.select(
        "towards", entered="start", came=pl.coalesce("came", "start"), left=pl.coalesce("left", "end")
    ).sort("came", "entered", "left")


@pytest.mark.parametrize("seed", range(3))
def test_trucks_never_meet_never_overtake_and_go_in_the_order_that_they_came(seed):
    found = crossings(events(lane_mine(30, cv=0.3, headway=0.1), seed=seed)).filter(pl.col("left") < 600)
    down, up = found.filter(towards="A"), found.filter(towards="top")
    assert min(down.height, up.height) > 100
    meet = (down["entered"].to_numpy()[:, None] < up["left"].to_numpy()) & (
        up["entered"].to_numpy() < down["left"].to_numpy()[:, None]
    )
    assert not meet.any()
    assert found["entered"].is_sorted()
    for way in (down, up):
        assert np.diff(way["left"]).min() >= 0.1 - 1e-9


def test_a_crowded_lane_passes_no_more_than_its_headway_allows():
    # Each load crosses twice, and trucks leave the lane at least half a minute apart.
    loads = kpis(lane_mine(80, headway=0.5))["loads"]
    assert 0.3 * 600 < loads <= 600 / (2 * 0.5)
