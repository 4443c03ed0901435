import tomllib
from pathlib import Path

import pytest

import haulwise
from haulwise import InputError

HEADER = "unit,face,dump,full_distance (km),lift,start,end\n"
STORED_TWIN = Path(__file__).parents[2] / "stored" / "version-1" / "twin.toml"
FLEETS = {
    "physics": {"big": {"count": 3, "model": "290t"}, "small": {"count": 3, "model": "90t"}},
    "speeds": {
        name: {"count": 3, "payload": 200, "speed": {"gradients": [-10, 0, 10], "empty": [30, 45, 25], "full": full}}
        for name, full in (("quick", [18, 35, 12]), ("slow", [14, 25, 9]))
    },
}


def pit(fleets="physics", km=3.0, lift=100, **route):
    return {
        "kind": "haulage",
        "cv": 0,
        "fleets": FLEETS[fleets],
        "shovels": {"A": {"load": 2, "faces": ["Bench"]}},
        "faces": {"Bench": {}},
        "dumps": {"crusher": {"dump": 1, "bays": 3}},
        "routes": {"crusher": {"Bench": {"km": km, "lift": lift, **route}}},
    }


@pytest.fixture
def run(save):
    def run(scenario, rows=None):
        roster = save(HEADER + rows, "roster.csv") if rows else None
        return haulwise.run(scenario, ["static"], roster=roster, runs=1, jobs=1)

    return run


def figures(result):
    return result.summary.select("tonnes", "minutes.travelling_full", "minutes.travelling_empty", "fuel").row(0)


@pytest.mark.parametrize("fleets", FLEETS)
@pytest.mark.parametrize("face", ["New cut", "Bench", ""])
def test_a_deepening_in_a_roster_is_the_mine_written_deeper(run, fleets, face):
    rough = {"rolling_resistance": 3}
    deeper = figures(run(pit(fleets, 5.0, 260, **rough)))
    assert figures(run(pit(fleets, **rough), f"A,{face},crusher,5,260")) == pytest.approx(deeper, rel=1e-6)
    assert deeper[0] < 0.8 * figures(run(pit(fleets, **rough)))[0]


def test_what_a_row_leaves_out_is_assumed_and_said(run):
    by_lift, by_distance = run(pit(), "A,,,,260"), run(pit(), "A,,crusher,5,")
    assert figures(by_lift) == pytest.approx(figures(run(pit(km=5.0, lift=260))))  # 160 m more is 2 km of ramp
    assert "Its length is taken as 5.0 km" in " ".join(by_lift.findings)
    assert figures(by_distance) == pytest.approx(figures(run(pit(km=5.0))))
    assert "Its lift is taken as 100 m. The way back is taken to follow the haul" in " ".join(by_distance.findings)


def test_a_face_can_deepen_during_the_run(run):
    rows = "A,Bench,crusher,,,08:00,14:00\nA,Bench,crusher,8,500,14:00,20:00"
    before, after = (figures(run(each))[0] for each in (pit(), pit(km=8.0, lift=500)))
    assert figures(run(pit(), rows))[0] == pytest.approx((before + after) / 2, rel=0.05)


def test_a_roster_keeps_a_route_that_it_does_not_change(run):
    mine = pit()
    mine["routes"] = {"crusher": {"Bench": {"points": [[0, 0, 0], [900, 0, 80], [1800, 0, 0]]}}}
    assert figures(run(mine, "A,Bench,crusher")) == pytest.approx(figures(run(mine)))


def test_a_roster_keeps_the_way_to_a_fuel_station(run):
    mine = pit() | {"fuel_stations": {"Bowser": {}}, "fleets": {"T": {"count": 3, "model": "90t", "tank": 300}}}
    mine["routes"] |= {"crusher": mine["routes"]["crusher"] | {"Bowser": {"km": 0.5}}, "Bowser": {"Bench": {"km": 3}}}
    assert figures(run(mine, "A,New cut,crusher,3,100"))[0] == pytest.approx(figures(run(mine))[0], rel=0.02)


def test_a_stored_twin_with_no_physics_takes_a_lift(run):
    twin = tomllib.loads(STORED_TWIN.read_text(encoding="utf-8"))
    twin["calibration"]["full_by_distance"] = {"fixed": 1, "per_km": 2}
    shovel, keys = next(iter(twin["shovels"].items()))
    row = f"{shovel},New cut,{next(iter(keys['dumps']))},6"
    level, uphill = run(twin, row), run(twin, f"{row},400")
    assert figures(level)[1] == pytest.approx(13, rel=0.1)
    assert figures(uphill)[1] > 20  # 5 km of ramp at under 15 km/h
    assert "fitted without heights" in " ".join(uphill.findings)
    with pytest.raises(InputError, match="no truck can drive a lift of 2400 m"):
        run(twin, f"{row},2400")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,,crusher,1,600", "row 2: no road lifts 600 m in 1000 m"),
        ("A,,crusher,,9000", "row 2: the lift is 9000 m"),
        ("A,,crusher,1,400", "fleets.big cannot climb 40 %"),
        ("A,,Tip,,100", "no length for Bench to Tip"),
        ("big-01,,,4,100", "not a shovel"),
    ],
)
def test_an_impossible_lift_is_refused(run, rows, message):
    with pytest.raises(InputError, match=message):
        run(pit(), rows)
