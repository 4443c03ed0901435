"""Segments that hold only so many trucks, and priority for loaded ones."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from mines import clockwork, events, kpis

import haulwise


def on_a_road(trucks, priority=False, cv=0, minutes=600, **keys):
    road = {"from": "crusher", "to": "A", "empty": 5, "full": 6, "two_way": True, **keys}
    roads = {"segments": [road], "loaded_priority": priority, "bunching": False}
    return clockwork(
        trucks, cv=cv, routes=None, roads=roads, fleets={"T": {"start": "crusher"}}, shift={"length": minutes}
    )


def most_at_once(rows):
    changes = sorted(
        [*((round(start, 6), 1) for start in rows["start"]), *((round(end, 6), -1) for end in rows["end"])]
    )
    return np.cumsum([step for _, step in changes]).max()


def test_a_segment_passes_no_more_than_littles_law_allows():
    assert kpis(on_a_road(12, max_trucks=1, minutes=6000))["tph"] == pytest.approx(100 * 60 / 6, rel=0.005)


def test_loaded_trucks_wait_less_when_they_have_priority():
    def loaded_wait(priority):
        log = events(on_a_road(6, priority, cv=0.3, single_lane=True)).filter(state="road_wait")
        return log.filter(pl.col("tonnes") > 0).select((pl.col("end") - pl.col("start")).mean()).item()

    assert loaded_wait(True) < 0.7 * loaded_wait(False)


@pytest.mark.parametrize("seed", range(12))
def test_limits_hold_and_nothing_deadlocks(seed):
    rng = np.random.default_rng(seed)
    places = ["crusher", "j1", "j2", "j3", "A"]
    segments = [
        {"from": start, "to": end, "empty": rng.uniform(0.5, 3), "full": rng.uniform(0.5, 4), "two_way": True}
        | {"single_lane": bool(rng.random() < 0.6), "max_trucks": int(rng.integers(1, 4))}
        for start, end in pairwise(places)
    ]
    mine = on_a_road(15, priority=bool(seed % 2), cv=0.3)
    mine["roads"] |= {"segments": segments, "bunching": seed % 3 == 0}
    log = events(mine, seed=seed)
    driving = log.filter(pl.col("state").str.starts_with("travelling"))
    for segment in segments:
        ways = [
            driving.filter(place=a, towards=b)
            for a, b in ((segment["from"], segment["to"]), (segment["to"], segment["from"]))
        ]
        assert max(map(most_at_once, ways)) <= segment["max_trucks"]
        if segment["single_lane"]:
            out, back = ways
            assert out.join_where(
                back, pl.col("start") < pl.col("end_right") - 1e-6, pl.col("end") > pl.col("start_right") + 1e-6
            ).is_empty()
    assert log.filter(pl.col("start") > 300, state="dumping")["unit"].n_unique() == 15


def test_the_ceiling_knows_a_segments_limit():
    cell = haulwise.run(on_a_road(12, max_trucks=2), ["static"], runs=1).comparison.cells[0]
    assert cell.ceiling.mean == pytest.approx(2 * 100 * 60 / 6, rel=0.02)
