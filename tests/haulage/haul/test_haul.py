"""One haul on its own, against sums done by hand and against what a run does."""

import json
import tomllib
from pathlib import Path

import polars as pl
import pytest
from mines import clockwork, events, kpis

import haulwise
from haulwise.haulage.scenario.library import TRUCKS

FORK = {
    "kind": "haulage",
    "cv": 0,
    "fleets": {"T": {"count": 1, "model": "230t", "speed_factor": 0.9, "start": "tip"}},
    "shovels": {"A": {}},
    "dumps": {"tip": {}, "plant": {}},
    "roads": {
        "segments": [
            {"from": "A", "to": "rim", "profile": [{"metres": 300}, {"metres": 900, "gradient": 9}], "two_way": True},
            {"from": "A", "to": "tip", "metres": 9000, "two_way": True},
            {"from": "rim", "to": "tip", "metres": 200, "two_way": True},
            {"from": "tip", "to": "plant", "metres": 700, "gradient": -3, "two_way": True},
        ]
    },
}


def test_a_long_climb_takes_the_time_and_fuel_that_its_work_needs():
    """400 t up 30 km at 12 % in all is 3,924 kWh, which 1,800 kW does in 130.8 minutes."""
    keys = {"empty_mass": 170, "wheel_power": 1800, "fuel_per_kwh": 0.25, "running_fuel": 0}
    result = haulwise.haul(None, "230t", {f"fleets.230t.{key}": value for key, value in keys.items()}, km=30, lift=3000)
    loaded = result.stretches.row(0, named=True)
    assert (loaded["minutes"], loaded["litres"]) == pytest.approx((130.8, 981), rel=0.005)
    assert loaded["limited_by"] == "power"
    assert result.summary["co2_kg"][0] == pytest.approx(2.7 * result.summary["litres"][0])


def test_on_roads_it_takes_the_time_and_fuel_that_a_run_does():
    haul, log = haulwise.haul(FORK, end="tip"), events(FORK)
    assert haul.stretches["road"].unique(maintain_order=True).to_list()[:2] == ["A to rim", "rim to tip"]
    figures = kpis(FORK)
    for way, state in (("loaded", "travelling_full"), ("empty", "travelling_empty")):
        rows, driven = haul.stretches.filter(way=way), log.filter(state=state)
        first_trip = driven.head(rows["road"].n_unique())
        assert rows["minutes"].sum() == pytest.approx((first_trip["end"] - first_trip["start"]).sum(), rel=1e-5)
        assert rows["litres"].sum() == pytest.approx(figures[f"fuel.{state}"] / figures["loads"], rel=0.02)


def test_given_times_stand_beside_a_library_truck_on_the_same_road():
    mine = clockwork(routes={"crusher": {"A": {"km": 2, "lift": 80}}})
    haul = haulwise.haul(mine, "90t")
    assert haul.summary.select("truck", "loaded_minutes", "empty_minutes").rows() == [("T", 6, 5), ("90t", 6, 5)]
    assert set(haul.stretches["limited_by"]) == {"the given time"}


def test_each_stretch_says_what_limits_it(tmp_path):
    (tmp_path / "p.csv").write_text("length,grade,speed limit\n40,0,\n900,0,20\n2000,-14,\n900,10,\n9000,-1,\n40,0,")
    limits = haulwise.haul(tmp_path / "p.csv", "230t").stretches.filter(way="loaded")["limited_by"].to_list()
    assert limits == ["accelerating", "speed limit", "retarder", "power", "top speed", "braking"]


def test_a_battery_gains_on_the_way_down_and_a_trolley_line_spares_it():
    settings = {"fleets.230t.battery": 1400, "fleets.230t.trolley_power": 3500}
    haul = haulwise.haul(None, "230t", settings | {"routes.dump.shovel.trolley": [False, True]}, km=3, lift=200)
    (alone, assisted), descents = haul.summary.to_dicts(), haul.stretches.filter(pl.col("gradient") < 0)
    assert (descents["battery_kwh"] < 0).all()
    assert alone["litres"] is None
    assert alone["battery_kwh"] > 0 > assisted["battery_kwh"]
    assert assisted["trolley_kwh"] > 390 * 9.81 * 200 / 3600  # the work of lifting it


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"km": 1, "lift": 300, "models": "290t"}, "on the haul, fleets.290t cannot climb 30 % loaded"),
        ({"km": 1}, "Say which truck"),
        ({"models": "290t"}, "--km"),
        ({"km": 1, "models": "300t"}, "no model 300t"),
        ({"km": 1, "payload": 290_000}, "in tonnes"),
        ({"source": FORK}, "Say which dump with --to"),
        ({"source": FORK, "end": "plnt"}, "Did you mean plant"),
        ({"source": FORK, "km": 3}, "Remove --km"),
        ({"source": "phosphate"}, "is for haulage"),
    ],
)
def test_a_haul_that_cannot_be_worked_out_is_refused(arguments, message):
    with pytest.raises(haulwise.InputError, match=message):
        haulwise.haul(**arguments)


def test_its_page_draws_height_speed_and_fuel(tmp_path, page):
    haul = haulwise.haul(models=["140t", "290t"], km=3, lift=150)
    haul.report(tmp_path / "haul.html")
    page.goto((tmp_path / "haul.html").as_uri())
    page.wait_for_selector(".js-plotly-plot")
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot').length == 3")
    ends = page.evaluate("[...document.querySelectorAll('.js-plotly-plot')].map(c => c.data.map(t => t.y.at(-1)))")
    assert ends == [[0], [0, 0], pytest.approx(haul.summary["litres"].to_list(), abs=0.01)]
    json.dumps(haul.to_dict(), allow_nan=False)


def test_the_manual_has_a_mine_that_runs_and_the_figures_of_the_library():
    manual = (Path(__file__).parents[3] / "docs" / "physics.md").read_text(encoding="utf-8")
    assert kpis(tomllib.loads(manual.split("```toml")[1].split("```")[0]))["tph"] > 5000
    for name, truck in TRUCKS.items():
        assert " | ".join([f"`{name}`", *(f"{figure:,}" for figure in truck[1:6])]) in manual
