"""Centre lines become a network. At one speed, its times are distances that can be worked out by hand."""

import math
from itertools import pairwise

import numpy as np
import pytest

import haulwise
from haulwise.haulage.build import BuiltScenario
from haulwise.scenarios.documents import load_scenario

# A metre takes a thousandth of a minute.
SPEED = {"gradients": [-15, 15], "empty": [60, 60], "full": [60, 60]}
EAST = [(0, 0, 0), (1000, 0, 0)]


@pytest.fixture
def mine(tmp_path):
    def write(strings, face, dump, cells=None, **roads):
        """`cells` has the two_way and speed_limit of some roads."""
        rows = [
            f"{name},{x},{y},{z},{(cells or {}).get(name, ',')}" for name, line in strings.items() for x, y, z in line
        ]
        (tmp_path / "lines.csv").write_text("\n".join(["Road,X,Y,Z,two_way,speed_limit", *rows]))
        return {
            "kind": "haulage",
            "fleets": {"T": {"count": 2, "payload": 100, "speed": SPEED}},
            "shovels": {"A": {"load": 2}},
            "dumps": {"tip": {"dump": 1}},
            "places": {"A": face, "tip": dump},
            "roads": {"centre_lines": str(tmp_path / "lines.csv"), **roads},
        }

    return write


def metres(document):
    """Loaded and empty."""
    return [1000 * each for each in haulwise.haul(document).summary.select("loaded_minutes", "empty_minutes").row(0)]


@pytest.mark.parametrize(
    ("other", "dump", "length"),
    [
        ([(1000, 0, 0), (1000, 500, 0)], (1000, 500, 0), 1500),  # end to end
        ([(402, 500, 0), (402, 6, 0)], (402, 500, 0), 896),  # it stops short of the other, between two of its points
        ([(402, -301, 1), (402, 500, 1)], (402, 500, 0), 902),  # they cross
        ([(0, 0, 0), (600, 0, 0), (600, 500, 0)], (600, 500), 1100),  # they share a stretch
        ([(400, 0, 0), (400, 500, 0)], (550, 500), 1050),  # the dump is off the road
    ],
)
def test_strings_join_where_they_meet(mine, other, dump, length):
    assert metres(mine({"East": EAST, "Other": other}, (0, 0, 0), dump)) == pytest.approx([length] * 2, abs=6)


def test_a_road_that_passes_over_another_does_not_join_it(mine):
    bridge = {"East": EAST, "Bridge": [(400, -300, 12), (400, 500, 12)]}
    with pytest.raises(haulwise.InputError, match=r"no road joins tip to A.*Bridge and East.*x = 400.*12 m in height"):
        metres(mine(bridge, (0, 0, 0), (400, 500, 12)))


@pytest.mark.parametrize(
    ("dump", "message"), [((1000, 700, 0), "tip is 700 m from East"), ((900, 5, 30), "tip is 30 m above East")]
)
def test_a_place_that_no_road_reaches_is_named(mine, dump, message):
    with pytest.raises(haulwise.InputError, match=message):
        metres(mine({"East": EAST}, (0, 0, 0), dump))


def test_one_way_roads_and_limits_are_kept(mine):
    strings = {"East": EAST, "Back": [(1000, 0, 0), (1000, 300, 0), (0, 300, 0), (0, 0, 0)]}
    document = mine(strings, (0, 0, 0), (1000, 0, 0), {"East": "no,", "Back": "no,30"})
    assert metres(document) == pytest.approx([1000, 2 * 1600])


def test_a_noisy_spiral_in_many_strings_is_one_segment_as_long_and_high_as_it_was_drawn(mine):
    turn = np.linspace(0, 4 * math.pi, 1201)
    noise = np.random.default_rng(0).normal(0, 0.3, len(turn))
    spiral = np.column_stack([200 * np.cos(turn), 200 * np.sin(turn), 16 * turn + noise]).tolist()
    strings = {f"Ramp {k}": spiral[k : k + 101][:: -1 if k % 300 else 1] for k in range(0, 1200, 100)}
    document = mine(strings | {"Old bench": [spiral[450], (0, 0, spiral[450][2])]}, spiral[0], spiral[-1])
    scenario = load_scenario(BuiltScenario, document)
    assert len(scenario.layout.links) == 2  # one each way
    assert "lines.csv: no way between the mine's places uses Old bench." in scenario.remarks
    haul = haulwise.haul(document)
    assert haul.summary["km"][0] == pytest.approx(4 * math.pi * math.hypot(200, 16) / 1000, rel=0.005)
    assert haul.summary["lift_m"][0] == pytest.approx(64 * math.pi, abs=1.5)
    assert haul.stretches["gradient"].abs().to_list() == pytest.approx([8] * haul.stretches.height, abs=2)


def test_a_noisy_ramp_keeps_its_lift_when_junctions_cut_it_into_short_pieces(mine):
    along = np.arange(0, 1001, 4.0)
    heights = np.random.default_rng(0).normal(0.095 * along, 0.4)
    strings = {"Ramp": [(x, 0, z) for x, z in zip(along, heights, strict=True)]}
    strings |= {f"Bay {x}": [(x, 0, 0.095 * x), (x, 90, 0.095 * x)] for x in range(16, 1000, 16)}
    strings["Outer"] = [(0, 90, 0), (1000, 90, 95)]
    assert haulwise.haul(mine(strings, (0, 0, 0), (1000, 0, 95))).summary["lift_m"][0] == pytest.approx(95, abs=4)


@pytest.mark.parametrize("seed", range(5))
def test_on_a_grid_the_way_is_as_long_as_the_blocks_between_its_ends(mine, seed):
    rng = np.random.default_rng(seed)
    xs, ys = np.cumsum(rng.uniform(60, 400, (2, 5)), axis=1).tolist()
    strings = {f"N{x}": [(x, ys[0] - 40, 0), (x, ys[-1] + 40, 0)] for x in xs}
    strings |= {f"E{y} {x}": [(x, y, 0), (to, y, 0)] for y in ys for x, to in pairwise(xs)}
    (a, b), (c, d) = rng.choice(xs, 2, replace=False).tolist(), rng.choice(ys, 2).tolist()
    assert metres(mine(strings, (a, c), (b, d))) == pytest.approx([abs(a - b) + abs(c - d)] * 2, abs=15)


def test_trucks_go_round_a_closure_between_two_named_places(mine):
    strings = {"East": EAST, "Round": [(200, 0, 0), (200, 2000, 0), (800, 2000, 0), (800, 0, 0)]}
    closures = [{"between": ["gate", "weighbridge"], "start": 0, "end": 720}]
    loads = []
    for roads in ({}, {"closures": closures}):
        document = mine(strings, (0, 0, 0), (1000, 0, 0), **roads) | {"cv": 0}
        document["places"] |= {"gate": (400, 0), "weighbridge": (600, 0)}
        loads.append(haulwise.run(document, ["static"], runs=1, jobs=1).summary["loads"][0])
    assert loads == pytest.approx([2 * 720 / (3 + 2), 2 * 720 / (3 + 10)], rel=0.02)
