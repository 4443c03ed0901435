"""No result passes its ceiling, which stays near enough to mean something."""

import numpy as np
import pytest
from mines import changed, clockwork, two_shovels

import haulwise

LONG = {"length": 720, "count": 10, "warm_up": 60}
FAILS = {"every": 120, "lasts": {"mean": 60, "cv": 2}}


def every_hour(kind, of, start, lasts):
    return {"kind": kind, "of": of, "start": start, "lasts": lasts, "every": 60}


def headroom(mine, policies=("static",), runs=60):
    """How far the ceiling is above the best result, once chance is allowed for."""
    cells = haulwise.run(mine, policies, runs=runs).comparison.cells
    return min(cell.ceiling.mean / (cell.kpis["tph"].mean - cell.kpis["tph"].ci95) - 1 for cell in cells)


@pytest.mark.parametrize(
    ("trucks", "tables"),
    [
        (12, {"stops": [every_hour("meal", "shovels", 0, 10)]}),
        (12, {"shovels": {"A": {"breakdown": {"every": 20, "lasts": 10}}}}),
        (12, {"shovels": {"A": {"breakdown": FAILS}}, "shift": {"count": 1}}),
        (12, {"drift": {"loading": 0.3}, "fleets": {"T": {"count": 30}}}),
        (1, {"drift": {"travel": 0.5}}),
        (1, {"drift": {"repairs": 2}, "fleets": {"T": {"breakdown": FAILS}}}),
        (1, {"stops": [every_hour("off", "T", 40, 20)]}),
        (1, {"stops": [every_hour("meal", "T", 10, 12), every_hour("blast", "T", 20, 12)]}),
        (
            1,
            {
                "stops": [every_hour("blast", "T", 0, 30)],
                "fleets": {"T": {"refuel": {"between": [61, 70], "lasts": 25}}},
            },
        ),
        (1, {"shift": {"length": 100, "count": 1, "warm_up": 14}}),
    ],
)
def test_the_ceiling_bounds_a_mine_with_no_choices_and_is_near_it(trucks, tables):
    assert 0 <= headroom(changed(clockwork(trucks, cv=0.1, shift=LONG), **tables)) < 0.35


@pytest.mark.parametrize("seed", range(12))
def test_no_result_passes_the_ceiling_of_a_random_calendar(seed):
    random = np.random.default_rng(seed)

    def stop():
        kind, of = (
            random.choice(["meal", "blast", "off", "maintenance", "unrecorded"]),
            random.choice(["T", "A", "shovels", "crusher"]),
        )
        times = {"start": random.uniform(0, 200), "lasts": random.uniform(2, 40), "every": random.uniform(60, 300)}
        return {"kind": str(kind), "of": str(of), **times}

    def failures():
        return {"every": random.uniform(60, 900), "lasts": {"mean": random.uniform(5, 90), "cv": random.uniform(0, 2)}}

    mine = two_shovels(
        int(random.choice([1, 3, 25])),
        cv=random.uniform(0, 0.4),
        shift={"length": 480, "count": int(random.integers(1, 4)), "warm_up": random.choice([0.0, 45.0])},
        stops=[stop() for _ in range(3)],
        drift={kind: random.uniform(0, 0.3) for kind in ("travel", "loading", "repairs")},
        fleets={"T": {"breakdown": failures(), "refuel": {"between": [60, 300], "lasts": 15}}},
        shovels={"A": {"breakdown": failures()}},
    )
    assert headroom(mine, ["nearest", "predictive"], runs=100) >= 0


def test_a_single_lane_is_named_as_the_limit_and_predictive_forms_convoys():
    ends = [("A", "pit"), ("B", "pit"), ("pit", "rim"), ("rim", "crusher"), ("rim", "pile")]
    lanes = [{"from": a, "to": b, "empty": 2, "full": 3, "two_way": True, "single_lane": True} for a, b in ends]
    mine = two_shovels(28, cv=0.25, shift={"length": 720}, routes=None, roads={"segments": lanes})
    mine = changed(mine, fleets={"T": {"start": None}}, dumps={"pile": {"dump": 1}})
    result = haulwise.run(mine, ["static", "predictive"], runs=60)
    static, predictive = result.comparison.cells
    assert predictive.minus(static).mean > predictive.minus(static).ci95
    assert predictive.kpis["tph"].mean < predictive.ceiling.mean < 0.85 * 4000  # which the shovels could dig
    assert "It is set by the single lane between pit and rim." in result.findings[-1]


def test_predictive_does_not_choke_the_lane_to_a_shovel_that_the_plan_needs():
    ends = [("A", "fork", 4, 6, True), ("B", "fork", 7, 10, False), ("fork", "crusher", 3, 4, False)]
    roads = [
        dict(zip(("from", "to", "empty", "full", "single_lane"), each, strict=True), two_way=True) for each in ends
    ]
    mine = two_shovels(16, cv=0.2, shift={"length": 720}, routes=None, roads={"segments": roads})
    mine = changed(mine, fleets={"T": {"start": None}}, targets={"A": 16_000, "B": 16_000})
    static, predictive = haulwise.run(mine, ["static", "predictive"], runs=30).comparison.cells
    assert static.kpis["tph"].mean < predictive.kpis["tph"].mean < predictive.ceiling.mean
    assert predictive.kpis["off_plan"].mean < static.kpis["off_plan"].mean
