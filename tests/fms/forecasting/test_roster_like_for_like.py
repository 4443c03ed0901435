"""A roster changes what it says and nothing else, so that its run can be set beside a plain one."""

import tomllib
from pathlib import Path

import pytest

import haulwise
from haulwise import InputError
from haulwise.haulage.roster.reading import apply_roster

STORED_TWIN = Path(__file__).parents[2] / "stored" / "version-1" / "twin.toml"
FIGURES = ("tonnes", "minutes.travelling_full", "minutes.travelling_empty")
SPEEDS = {"gradients": [-10, 10], "empty": [30, 30], "full": [15, 15]}
# At these speeds, 100 m of ramp at 8 % (1.25 km) takes 5 minutes loaded and 2.5 empty.
RAMP = {"full": 5, "empty": 2.5}


def pit(**keys):
    return {
        "kind": "haulage",
        "cv": 0,
        "shift": {"length": 720, "warm_up": 60},
        "fleets": {"T": {"count": 8, "payload": 100, "speed": SPEEDS}},
        "shovels": {"A": {"load": 5}, "B": {"load": 5}},
        "dumps": {"near": {"dump": 1}, "far": {"dump": 1}},
        "routes": {
            "near": {
                "A": {"full_km": 0.25, "empty_km": 6, "full": 2, "empty": 15, "lift": 10},
                "B": {"km": 3, "lift": 100},
            },
            "far": {"A": {"km": 5, "lift": -100}, "B": {"km": 6, "lift": 100}},
        },
        "stops": [{"kind": "off", "of": "A", "start": 100, "lasts": 300}],
        "hours": {"B": [[0, 600]], "T": [[0, 700]]},
    } | keys


@pytest.fixture
def run(save):
    def run(scenario, roster=None):
        result = haulwise.run(scenario, ["static"], roster=roster and save(roster, "roster.csv"), runs=1, jobs=1)
        return result.summary.select(FIGURES).row(0), " ".join(result.findings)

    return run


@pytest.fixture
def minutes(save):
    """Of a shovel's trip to or from a dump, at its last face."""

    def minutes(scenario, roster, shovel, dump, way):
        worked = apply_roster(scenario, save(roster, "roster.csv"))
        faces = worked["shovels"][shovel].get("faces")
        route = worked["routes"][dump][faces[-1]["face"] if faces else shovel]
        if way not in route:
            return 60 * route.get(f"{way}_km", route.get("km")) / SPEEDS[way][0]
        return route[way]["mean"] if isinstance(route[way], dict) else route[way]

    return minutes


@pytest.mark.parametrize(
    "roster",
    [
        "unit\nA\nB\nT",
        "unit,face\nA,A\nB,B",
        "unit,dump,lift\nA,near,10\nB,near,100",
        "unit,dump,full_distance\nA,near,250\nB,near,3000",
        "status,face,dump,lift\nroute,A,near,10",
        "deeper\n0",
    ],
)
def test_a_roster_that_restates_the_mine_changes_nothing(run, roster):
    assert run(pit(), roster)[0] == pytest.approx(run(pit())[0], rel=1e-3)


def test_times_replace_standby_and_say_so(run):
    (tonnes, *_), notes = run(pit(), "unit,start,end\nA,08:00,20:00\nB")
    assert tonnes > 1.1 * run(pit())[0][0]
    assert "replace the usual hours, standby and planned maintenance of A." in notes


@pytest.mark.parametrize("way", RAMP)
@pytest.mark.parametrize(
    ("roster", "ramps"),
    [
        ("deeper\n100", (1, 1)),
        ("unit,Deeper (m)\nAll,200", (2, 2)),
        ("unit,deeper\nA,100", (1, 0)),
        ("face,deeper\nB,100", (0, 1)),
        ("unit,deeper\n,100\nB,-50", (1, 0.5)),
        ("unit,dump,lift\nA,near,110\nB", (1, 0)),  # a short haul with a long way back
    ],
)
def test_a_deeper_face_adds_its_ramp_to_each_trip(minutes, roster, ramps, way):
    for shovel, ramp in zip("AB", ramps, strict=True):
        for dump in ("near", "far") if "lift" not in roster else ("near",):
            added = minutes(pit(), roster, shovel, dump, way) - minutes(pit(), "unit\nT", shovel, dump, way)
            assert added == pytest.approx(ramp * RAMP[way], abs=1e-6)


def test_one_deeper_shovel_leaves_the_others_working(run):
    deeper = pit()
    deeper["routes"]["near"]["B"], deeper["routes"]["far"]["B"] = {"km": 4.25, "lift": 200}, {"km": 7.25, "lift": 200}
    assert run(pit(), "unit,deeper\nB,100")[0] == pytest.approx(run(deeper)[0])
    deeper["routes"]["near"]["B"]["km"] = 4
    figures, notes = run(pit(), "unit,dump,deeper,full_distance\nB,near,100,4000")
    assert figures == pytest.approx(run(deeper)[0])
    assert "Its lift is 200 m, and was 100 m." in notes


def test_a_stockpile_does_not_go_down_with_the_pit(minutes):
    mine = pit(shovels={"A": {"load": 5, "rehandle": 1}, "B": {"load": 5}})
    assert minutes(mine, "deeper\n100", "A", "near", "full") == 2
    assert minutes(mine, "unit,deeper\nA,100", "A", "near", "full") == pytest.approx(7)


def test_a_deeper_shovel_still_moves_from_face_to_face(run):
    def mine(km, lift):
        faces = ["Top", {"face": "Low", "start": 300, "move": 90}]
        routes = {"near": {"Top": {"km": km, "lift": lift}, "Floor": {"km": km + 2, "lift": lift}}}
        keys = {"shovels": {"B": {"load": 5, "faces": faces}}, "faces": {"Top": {}, "Low": {"place": "Floor"}}}
        return pit(routes=routes, dumps={"near": {"dump": 1}}, stops=[], **keys)

    assert run(mine(2, 0), "deeper\n100")[0] == pytest.approx(run(mine(3.25, 100))[0])


def twin(dug):
    """A digs North and South, and B digs South."""
    stored = tomllib.loads(STORED_TWIN.read_text(encoding="utf-8"))["calibration"]
    period = {key: stored[key] for key in stored if key.endswith(("shift", "shifts", "hour", "load", "approach"))}
    faces = {"near": {"North": {"km": 2, "lift": 50}, "South": {"km": 3, "lift": 100}}}
    return pit(calibration=period | {"routes": faces, "dug": dug})


def test_a_route_row_changes_each_shovel_by_its_share_of_that_face(minutes):
    mine = twin({"A": {"North": {"near": 30}, "South": {"near": 10}}, "B": {"South": {"near": 50}}})
    for roster in ("status,face,dump,lift\nroute,South,near,200", "face,deeper\nSouth,100"):
        assert minutes(mine, roster, "A", "near", "full") == pytest.approx(2 + 5 / 4)
        assert minutes(mine, roster, "A", "near", "empty") == pytest.approx(15 + 2.5 / 4)
        assert minutes(mine, roster, "B", "near", "full") == pytest.approx(12 + 5)


def test_a_fit_records_who_dug_each_face(cycles, save):
    faces = cycles.with_columns(Face=cycles["Shovel"] + " bench")
    dug = haulwise.calibrate(save(faces), save("", "twin.toml")).scenario["calibration"]["dug"]
    assert list(dug["EX1"]) == ["EX1 bench"]
    assert sum(dug["EX1"]["EX1 bench"].values()) == pytest.approx((cycles["Shovel"] == "EX1").sum(), rel=0.05)


def test_an_older_twin_is_told_who_digs_a_face(run, minutes):
    header = "unit,status,face,dump,lift\n"
    assert minutes(twin({}), header + "B,route,South,near,200", "B", "near", "full") == pytest.approx(17)
    assert "B is taken to dig only South" in run(twin({}), header + "B,route,South,near,200")[1]
    assert "name the shovel under unit" in run(twin({}), header + ",route,South,near,200")[1]


def test_a_route_that_nobody_drives_is_named(run):
    figures, notes = run(pit(), "unit,status,face,dump,full_distance\nA,route,NOWHERE,near,9000")
    assert figures == run(pit())[0]
    assert "Nobody drives NOWHERE to near" in notes


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("unit,deeper,lift\nA,100,100", "Give only one"),
        ("unit,deeper\nT,100", "deeper is for a working shovel"),
        ("unit,deeper\nA,100\nA,50", "A is given two depths"),
        ("face,deeper\nNowhere,100", "the scenario has no Nowhere"),
        ("deeper\n9000", "the most is 2,000"),
        ("unit,depth\nA,100", "depth looks like it"),
        ("status,face,dump\nroute,A,near", "changes nothing without"),
    ],
)
def test_a_depth_that_makes_no_sense_is_refused(run, roster, message):
    with pytest.raises(InputError, match=message):
        run(pit(), roster)
