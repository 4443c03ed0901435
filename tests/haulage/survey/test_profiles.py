"""One road, written in each of the ways that planners have it, is the same road."""

import math

import numpy as np
import polars as pl
import pytest
from mines import changed

from haulwise import InputError
from haulwise.haulage.build import BuiltScenario
from haulwise.scenarios.documents import load_scenario
from haulwise.tables.write import write_table

MINE = {
    "kind": "haulage",
    "fleets": {"T": {"count": 2, "model": "230t"}},
    "shovels": {"A": {}},
    "dumps": {"tip": {}},
}
LINES = [{"metres": 200}, {"metres": 1500, "gradient": 10}, {"metres": 800}]
RUN = math.sqrt(1500**2 - 150**2)
CORNERS = [[0, 0, 900], [200, 0, 900], [200, RUN, 1050], [1000, RUN, 1050]]


def built(**tables):
    return load_scenario(BuiltScenario, changed(MINE, **tables))


def on_route(**route):
    return built(routes={"tip": {"A": route}})


def minutes(scenario):
    """Loaded and empty."""
    mine = scenario.layout.mine
    face, dump = mine.place_names.index("A"), mine.place_names.index("tip")
    return float(mine.travel[1, face, dump]), float(mine.travel[0, dump, face])


@pytest.fixture
def table(tmp_path):
    def write(text, name="haul.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize(
    "text",
    [
        "Length (m),Grade (%)\n200,0\n1500,10\n800,0",
        "Haul 7\n\nDistance (km);Gradient\n0,2;0%\n1,5;10%\n0,8;",
        "km,rise\n0.2,0\n1.5,150\n0.8,0",
        "Length (ft),Rise (ft)\n656.168,0\n4921.26,492.126\n2624.672,0",
        "Length,Grade (deg)\n200,0\n1500,5.73\n800,0",
        "Length,Grade,RR\n200,0,0.02\n1500,0.1,0.02\n800,0,0.02",
        "Chainage,RL\n0,900\n200,900\n1700,1050\n2500,1050",
        "Distance,Elevation\n0,900\n200,900\n1700,1050\n2500,1050",
        "Length,Elevation\n,900\n200,900\n1500,1050\n800,1050",
        "Chainage,Grade\n200,0\n1700,10\n2500,0",
        "Chainage,Grade\n0,\n200,0\n1700,10\n2500,0",
        "Chainage,Grade\n0,0\n200,10\n1700,0\n2500,",
        "From (m),To (m),Grade\n0,200,0\n200,1700,10\n1700,2500,0",
        "Easting,Northing,RL\n" + "\n".join(",".join(map(str, point)) for point in CORNERS),
        "Type,Distance,Grade,Max km/h,Load %\nLoad,,,,\nHaul,200,0,0,100\nHaul,1500,10,0,100\nHaul,800,0,0,100\n"
        "Dump,,,,100\nReturn,800,0,0,0\nReturn,1500,-10,0,0\nReturn,200,0,0,0",
    ],
)
def test_a_table_gives_the_times_of_the_same_profile_inline(table, text):
    assert minutes(on_route(profile=table(text))) == pytest.approx(minutes(on_route(profile=LINES)), rel=1e-3)


def test_a_workbook_gives_each_stretch_its_surface_and_limit(tmp_path):
    columns = {"Length": [200, 1500], "Grade": [0, 10], "Rolling Resistance (%)": [6, 3], "Speed limit (mph)": [10, 20]}
    write_table(pl.DataFrame(columns), tmp_path / "haul.xlsx")
    lines = [
        {"metres": 200, "rolling_resistance": 6, "speed_limit": 16.09344},
        {"metres": 1500, "gradient": 10, "rolling_resistance": 3, "speed_limit": 32.18688},
    ]
    assert minutes(on_route(profile=str(tmp_path / "haul.xlsx"))) == pytest.approx(minutes(on_route(profile=lines)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Chainage,Grade\n0,0\n200,10\n1700,0\n2500,0", "before its chainage, or after"),
        ("Distance,Grade\n100,0\n200,8\n900,0\n1200,8\n2500,0", "head it chainage"),
        ("Chainage,RL\n0,900\n700,950\n200,960", "row 3: this stretch has a negative length"),
        ("Length,RL\n200,900\n1500,1050", "first stretch without a start"),
        ("Length,Grade\n200,0\n,10", "row 3: Length is empty"),
        ("Length,Grade\n200,0\n1500,100", "row 3: no road has a gradient of 100"),
        ("Length,Grade\n0.2,0\n1.5,10", r"length \(km\)"),
        ("Length,Grade,RR\n200,0,2\n1500,10,200", "row 3: rolling_resistance"),
        ("Length,Grade\n200,0\n1500,0.1", "If they are fractions"),
        ("Length,Grade\n,0\n1500,10", "row 2: Length is empty"),
        ("x,y,z\n-70.51,-24.2,900\n-70.52,-24.21,1050", "in metres, not degrees"),
        ("Truck,Grade\nA,2", "no column for length"),
        ("Length,Grade\n", "no column for length"),
        ("Length,Grade\n200,0\n1500,30", "routes.tip.A, fleets.T cannot climb 30 %.*begins 200 m"),
    ],
)
def test_a_table_that_is_unclear_or_wrong_is_refused(table, text, message):
    with pytest.raises(InputError, match=message):
        on_route(profile=table(text))


@pytest.mark.parametrize("spacing", [1, 3, 10])
def test_noise_in_surveyed_heights_hardly_changes_the_time(spacing):
    along = np.append(0, np.cumsum([200, RUN, 800]))
    at = np.linspace(0, along[-1], 2500 // spacing)
    points = np.column_stack([np.interp(at, along, axis) for axis in np.transpose(CORNERS)])
    points[:, 2] += np.random.default_rng(spacing).normal(0, 0.4, len(at))
    assert minutes(on_route(points=points.tolist())) == pytest.approx(minutes(on_route(profile=LINES)), rel=0.02)


def test_a_segment_takes_points_from_its_start_to_its_end():
    road = {"from": "tip", "to": "A", "two_way": True, "points": CORNERS[::-1]}
    assert minutes(built(roads={"segments": [road]})) == pytest.approx(minutes(on_route(profile=LINES)), rel=1e-3)


def test_places_with_heights_give_segments_their_lengths_and_gradients(table):
    places = dict(zip(("A", "toe", "crest", "tip"), CORNERS, strict=True))
    pairs = [("A", "toe"), ("toe", "crest"), ("crest", "tip")]
    inline = built(places=places, roads={"segments": [{"from": a, "to": b, "two_way": True} for a, b in pairs]})
    in_feet = "name,x,y,Elevation (ft)\n" + "\n".join(f"{n},{x},{y},{z / 0.3048}" for n, (x, y, z) in places.items())
    links = "from,to,two_way\n" + "\n".join(f"{a},{b},yes" for a, b in pairs)
    filed = built(roads={"file": table(links, "roads.csv"), "places_file": table(in_feet, "places.csv")})
    for scenario in (inline, filed):
        assert minutes(scenario) == pytest.approx(minutes(on_route(profile=LINES)), rel=1e-3)
    with pytest.raises(InputError, match=r"roads.csv, row 2: give its .* the x, y and z"):
        built(roads={"file": table(links, "roads.csv")})


def test_a_mine_with_only_speeds_keeps_its_times_whatever_heights_its_places_file_has(table):
    places = table("name,x,y,RL\nA,0,0,0\ntip,1000,0,80", "places.csv")
    roads = {"segments": [{"from": "A", "to": "tip", "metres": 1000, "two_way": True}], "places_file": places}
    fleets = {"T": {"model": None, "payload": 100, "speed": 30}}
    old = built(roads=roads, fleets=fleets, shovels={"A": {"load": 2}}, dumps={"tip": {"dump": 1}})
    assert minutes(old) == pytest.approx((2, 2))
    assert "The heights in places.csv are not used, since no fleet has a model." in old.remarks
    assert minutes(built(roads=roads)) == pytest.approx(
        minutes(on_route(profile=[{"metres": 1000, "gradient": 8}])), 1e-4
    )


def test_a_roads_file_has_the_keys_of_a_segment(table):
    keys = {"rolling_resistance": 4, "speed_limit": 25, "max_trucks": 3, "trolley": "north", "gradient": 9}
    segment = {"from": "A", "to": "tip", "metres": 900, "two_way": True, **keys}
    file = table(",".join(segment) + "\n" + ",".join(map(str, segment.values())))
    mine = {"substations": {"north": {"trucks": 2}}, "fleets": {"T": {"trolley_power": 3500}}}
    inline, filed = (built(roads=roads, **mine).layout.truth for roads in ({"segments": [segment]}, {"file": file}))
    assert filed.segments.tolist() == inline.segments.tolist()
    assert filed.passages.tolist() == inline.passages.tolist()
    assert filed.passages.line_kwh.any()
    unused = built(roads={"file": file}, substations=mine["substations"])
    assert "The trolley lines are not used, since no fleet has a trolley power." in unused.remarks


def test_a_roads_file_of_times_is_said_to_overrule_the_physics(table):
    scenario = built(roads={"file": table("from,to,empty,full,two_way\nA,tip,3,5,y")})
    assert any("Every travel time is given" in remark for remark in scenario.remarks)


def test_a_scenario_changes_identity_with_its_profile_file(table):
    identities = [on_route(profile=table(f"length,grade\n900,{grade}")).identity() for grade in (8, 9, 8)]
    assert identities[0] == identities[2] != identities[1]


@pytest.mark.parametrize(
    ("tables", "advice"),
    [
        ({"fleets": {"T": {"wheel_power": 2650}}}, "If that is hp, write 1976"),
        ({"fleets": {"T": {"trolley_power": 12}}}, "If that is MW, write 12000"),
        ({"routes": {"tip": {"A": {"profile": [{"metres": 900, "gradient": 0.1}]}}}}, "fraction, write 10."),
    ],
)
def test_a_figure_in_another_unit_is_pointed_out(tables, advice):
    routes = {"routes": {"tip": {"A": {"profile": LINES}}}}
    assert any(advice in remark for remark in built(**routes | tables).remarks)
    assert not any("Check" in remark for remark in built(**routes).remarks)


@pytest.mark.parametrize(
    ("keys", "advice"), [({"wheel_power": 1.6}, "MW, write 1600"), ({"empty_mass": 160_000}, "kilograms, write 160")]
)
def test_a_truck_that_cannot_move_is_refused_with_the_likely_unit(keys, advice):
    with pytest.raises(InputError, match=advice):
        built(routes={"tip": {"A": {"profile": LINES}}}, fleets={"T": keys})
