"""A simulated mine whose trucks and roads are known is exported, and the twin must find them again."""

from datetime import datetime, timedelta

import polars as pl
import pytest

import haulwise
from haulwise.fms.fitting.draft import draft_scenario
from haulwise.fms.fitting.period import Period
from haulwise.fms.forecasting.forecast import Twin
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.loads.heights import levels_in_names
from haulwise.fms.reading.mapping import read_mapping

pytestmark = pytest.mark.slow

HEIGHTS = {"Crusher": 1000, "Waste": 1060, "EX1": 700, "EX2": 880, "EX3": 1100, "EX4": 990}
KM = {
    "Crusher": {"EX1": 5.0, "EX2": 2.5, "EX3": 6.0, "EX4": 1.2},
    "Waste": {"EX1": 7.5, "EX2": 5.5, "EX3": 2.0, "EX4": 8.0},
}
TRUCKS = {"T": {"count": 12, "model": "230t", "wheel_power": 1300, "payload": {"mean": 225, "cv": 0.04}}}
LITRES = 1.25  # times the library's
FOOT = 0.3048


def mine(heights=HEIGHTS, km=KM, fleets=TRUCKS):
    return {
        "kind": "haulage",
        "cv": 0.1,
        "dispatch": {"keep_dump_shares": True},
        "fleets": fleets,
        "shovels": {
            name: {"load": 3, "spot": 1, "planned_trucks": 3, "dumps": ["Crusher", "Waste"]} for name in km["Crusher"]
        },
        "dumps": {name: {"dump": 1, "bays": 3} for name in km},
        "roads": {"speed_limit": {"empty": 38, "full": 30}},
        "routes": {
            dump: {face: {"km": length, "lift": heights[dump] - heights[face]} for face, length in row.items()}
            for dump, row in km.items()
        },
    }


def export_of(scenario, start="2025-03-10 07:00"):
    cycles = haulwise.cycles(scenario, "static", runs=6, start=start)
    lengths = [
        (dump, face, 1000.0 * each["km"]) for dump, row in scenario["routes"].items() for face, each in row.items()
    ]
    table = pl.DataFrame(lengths, ["Dump", "Shovel", "Haul distance (m)"], orient="row")
    return cycles.join(table, on=["Dump", "Shovel"]).with_columns(Face="Face " + pl.col("Shovel"))


def locations(heights=HEIGHTS, heading="RL"):
    names = [f"Face {name}" if name.startswith("EX") else name for name in heights]
    return pl.DataFrame({"Name": names, heading: [float(height) for height in heights.values()]})


def kpis(scenario, **options):
    return haulwise.run(scenario, ["static"], runs=10, jobs=1, **options).summary.row(0, named=True)


@pytest.fixture(scope="module")
def hauls():
    return export_of(mine())


@pytest.fixture(scope="module")
def twin(hauls, tmp_path_factory):
    folder = tmp_path_factory.mktemp("physics")
    hauls.write_csv(folder / "cycles.csv")
    locations().write_csv(folder / "places.csv")
    haulwise.calibrate([folder / "cycles.csv", folder / "places.csv"], folder / "twin.toml")
    return folder / "twin.toml"


@pytest.fixture
def draft(save):
    """The twin before it is adjusted, which is enough to show its physics; and all that was said of it."""

    def draft(*tables, **options):
        export = read_export([save(each, f"{k}.csv") for k, each in enumerate(tables)], read_mapping(None, **options))
        period = Period(export, {})
        document = draft_scenario(period, "")
        return Twin(document).scenario, " ".join([*export.remarks, *export.assumed, *period.notes])

    return draft


def test_the_trucks_and_roads_are_found_again(draft, hauls):
    scenario, _ = draft(hauls, locations())
    (fleet,) = scenario.fleets.values()
    assert fleet.model == "230t"
    assert fleet.power_factor * 0.79 * 1976 == pytest.approx(1300, rel=0.03)
    assert scenario.roads.speed_limit.both == pytest.approx((38, 30), rel=0.06)


def test_validation_times_new_routes_by_the_physics(twin, save):
    heights = HEIGHTS | {"EX1": 550}
    deeper = {"Crusher": KM["Crusher"] | {"EX1": 6.9}, "Waste": KM["Waste"] | {"EX1": 9.4}}
    later = export_of(mine(heights, deeper), "2025-04-10 07:00").with_columns(
        pl.col("Face").replace("Face EX1", "Deep")
    )
    result = haulwise.validate(twin, [save(later), save("Name,RL\nDeep,550", "places.csv")], runs=2)
    routes = result.to_dict()["routes"]
    assert sum(route["loads"] for route in routes) == later.height
    assert {route["face"] for route in routes if not route["seen"]} == {"Deep"}
    for route in routes:
        assert route["predicted"] == pytest.approx(route["observed"], rel=0.04)
    assert "on 2 new routes" in " ".join(result.findings)


@pytest.mark.parametrize(
    ("setting", "truth"),
    [
        ({"roads.rolling_resistance": 4}, {"roads.rolling_resistance": 4}),
        ({"payload.mean": 260}, {"fleets.T.payload.mean": 260}),
        ({"model": "360t"}, {"fleets.T.model": "360t", "fleets.T.payload.mean": 352, "fleets.T.wheel_power": 1962}),
    ],
)
def test_a_change_to_the_twin_does_what_it_does_to_the_mine(twin, setting, truth):
    settings = {key if key.startswith("roads") else f"fleets.T.{key}": value for key, value in setting.items()}
    before, after = kpis(twin), kpis(twin, settings=settings)
    true_before, true_after = kpis(mine()), kpis(mine(), settings=truth)
    for name in ("minutes.travelling_full", "fuel_per_load"):
        assert after[name] / before[name] == pytest.approx(true_after[name] / true_before[name], rel=0.025)
    payload = after["tonnes"] / after["loads"]
    assert payload == pytest.approx(truth.get("fleets.T.payload.mean", 225), rel=0.01)
    assert after["minutes.loading"] == pytest.approx(3 * payload / 225, rel=0.02)


@pytest.mark.parametrize("route", ["6.9,450", "6.9,", ",450"])
def test_a_deepening_costs_the_same_however_the_face_is_named(twin, save, route):
    def under(face, route):
        rows = f"unit,face,dump,full_distance (km),lift\nEX1,{face},Crusher,{route}\nEX2\nEX3\nEX4"
        return kpis(twin, roster=save(rows, "roster.csv"))

    usual = under("", ",")
    new, *others = (under(face, route) for face in ("New cut", "Face EX1", "EX1", ""))
    assert [each["tonnes"] for each in others] == pytest.approx([new["tonnes"]] * 3, rel=1e-9)
    assert new["tonnes"] < 0.98 * usual["tonnes"]
    assert new["minutes.travelling_empty"] > usual["minutes.travelling_empty"] + 0.3


def test_refuellings_fit_the_burn(hauls, save):
    per_load = LITRES * kpis(mine())["fuel_per_load"]
    fills = []
    for (truck,), own in hauls.partition_by("Truck", as_dict=True).items():
        for at in (datetime(2025, 3, 10, 8) + timedelta(hours=hours) for hours in range(0, 60, 14)):
            loads = own.filter(pl.col("Time Full").is_between(at - timedelta(hours=14), at)).height
            fills.append((truck, f"{at:%m/%d/%Y %H:%M}", loads * per_load / 3.785))
    log = pl.DataFrame(fills, ["Equipment", "Date", "Fuel (gal)"], orient="row")
    fit = haulwise.calibrate([save(hauls), save(locations(), "places.csv"), save(log, "log.csv")])
    assert kpis(fit.scenario)["fuel_per_load"] == pytest.approx(per_load, rel=0.04)
    assert fit.scenario["fleets"]["T"]["fuel_factor"] == pytest.approx(LITRES, rel=0.05)
    assert "taken as month-first" in " ".join(fit.notes)


def test_heights_come_from_columns_or_in_feet(draft, hauls):
    levels = {
        f"{name} Elevation": pl.col(kind).replace_strict(HEIGHTS)
        for name, kind in (("Load", "Shovel"), ("Dump", "Dump"))
    }
    in_feet = {name: height / FOOT for name, height in HEIGHTS.items()}
    imperial = hauls.with_columns(pl.col("Haul distance (m)") / FOOT).rename(
        {"Haul distance (m)": "Haul distance (ft)"}
    )
    for tables in (
        [hauls.with_columns(**levels)],
        [imperial, locations(in_feet)],
        [imperial, locations(heading="RL (m)")],
        [hauls, locations(in_feet)],
    ):
        route = draft(*tables)[0].routes["Crusher"]["EX1"]
        assert (route.full_km, route.lift) == pytest.approx((5, 300), rel=1e-3)


def test_a_missing_or_impossible_height_is_assumed_and_said(draft, hauls):
    scenario, said = draft(hauls, locations(HEIGHTS | {"EX2": 0, "EX4": 1900}))
    assert "No height is known for Face EX2" in said
    assert "too much for the length of Face EX4 to Crusher" in said
    assert scenario.routes["Crusher"]["EX4"].lift == -144
    assert scenario.fleets["T"].power_factor * 0.79 * 1976 == pytest.approx(1300, rel=0.08)


def test_without_lengths_or_heights_the_twin_keeps_to_times(draft, hauls):
    for tables, why in (
        ([hauls, locations(dict.fromkeys(HEIGHTS, 0))], "There are no heights"),
        ([hauls, locations({"EX1": 700})], "Few hauls have a believable height"),
        ([hauls.rename({"Haul distance (m)": "EFH full (m)"}), locations()], "equivalent flat haul"),
    ):
        scenario, said = draft(*tables)
        assert why in said
        assert not scenario.fleets["T"].has_physics


def test_each_size_of_truck_gets_its_own_class_and_power(draft):
    fleets = {
        "A": {"count": 6, "model": "90t", "power_factor": 0.7},
        "B": {"count": 6, "model": "290t", "power_factor": 1.2},
    }
    scenario, _ = draft(export_of(mine(fleets=fleets)), locations())
    found = {fleet.model: fleet for fleet in scenario.fleets.values()}
    assert {model: fleet.power_factor for model, fleet in found.items()} == pytest.approx(
        {"90t": 0.7, "290t": 1.2}, rel=0.04
    )
    assert [fleet.speed_factor for fleet in found.values()] == pytest.approx([1, 1], abs=0.02)


def test_a_level_in_a_name_counts_only_where_other_names_bear_it_out():
    benches = {f"P1-{level}-{block}": level for level in (3200, 3215, 3230) for block in (101, 102)}
    assert levels_in_names(["P1-3185-101", "Stock 7"], benches) == {"P1-3185-101": 3185}
    assert levels_in_names(["P1-3185-101"], {name: level + 100 for name, level in benches.items()}) == {}
