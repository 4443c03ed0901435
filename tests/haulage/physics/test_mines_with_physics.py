"""What the physics does to a whole mine."""

import re

import numpy as np
import polars as pl
import pytest
from mines import changed, clockwork, events, kpis, spans

import haulwise

PIT = {
    "kind": "haulage",
    "cv": 0,
    "shift": {"length": 600},
    "fleets": {"T": {"count": 1, "model": "290t"}},
    "shovels": {"A": {}},
    "dumps": {"tip": {}},
}
TABLE = {"gradients": [-10, 0, 10], "empty": [30, 45, 25], "full": [18, 35, 11]}


def ramp(gradient=8, metres=2000, fleet=None, **keys):
    segment = {"from": "A", "to": "tip", "metres": metres, "gradient": gradient, "two_way": True, **keys}
    return changed(PIT, roads={"segments": [segment]}, fleets={"T": fleet or {}})


def haul_minutes(mine):
    start, end = spans(events(mine), "travelling_full")[0]
    return end - start


def test_a_model_and_a_road_are_enough_and_the_loader_is_matched():
    result = haulwise.run(ramp(), ["static"], runs=1)
    found = result.comparison.cells[0].kpis
    assert (found["passes"].mean, found["tonnes"].mean / found["loads"].mean) == (3, 290)
    assert any("A is a typical rope shovel, which loads a truck in 3 passes" in each for each in result.findings)


def test_a_haul_takes_as_long_however_its_road_is_cut_up():
    lines = [(300, 0), (40, 3), (900, 10), (15, -2), (600, 0)]
    places = ["A", "j1", "j2", "j3", "j4", "tip"]
    segments = [
        {"from": start, "to": end, "metres": metres, "gradient": gradient, "two_way": True}
        for start, end, (metres, gradient) in zip(places, places[1:], lines, strict=False)
    ]
    profile = [{"metres": metres, "gradient": gradient} for metres, gradient in lines]
    on_roads = kpis(changed(PIT, roads={"segments": segments}))
    by_route = kpis(changed(PIT, routes={"tip": {"A": {"profile": profile}}}))
    for name in ("minutes.travelling_full", "minutes.travelling_empty", "fuel_per_load.A.tip"):
        assert on_roads[name] == pytest.approx(by_route[name], rel=0.005)


def test_each_load_is_hauled_at_its_own_weight():
    log = events(ramp(fleet={"payload": {"cv": 0.1}})).filter(state="travelling_full").head(-1)
    for tonnes, minutes in log.select("tonnes", pl.col("end") - pl.col("start")).rows()[:4]:
        assert minutes == pytest.approx(haul_minutes(ramp(fleet={"payload": tonnes})), rel=0.003)


def test_a_rimpull_curve_stands_for_the_power():
    curve = [[speed, 1500 * 3.6 / speed] for speed in np.arange(4, 70, 0.5).tolist()]
    by_power = haul_minutes(ramp(fleet={"wheel_power": 1500}))
    assert haul_minutes(ramp(fleet={"rimpull": curve})) == pytest.approx(by_power, rel=0.003)


def test_a_recorded_time_stands_unless_it_says_what_the_physics_gave_then():
    def route(**keys):
        return changed(PIT, routes={"tip": {"A": {"km": 3, "lift": 150, **keys}}})

    physics = haul_minutes(route())
    assert haul_minutes(route(full=20)) == pytest.approx(20)
    assert haul_minutes(route(full=20, full_predicted=physics)) == pytest.approx(20)
    deeper = haul_minutes(route(lift=200)) / physics
    assert haul_minutes(route(full=20, full_predicted=physics, lift=200)) == pytest.approx(20 * deeper)


@pytest.mark.parametrize(
    ("mine", "message"),
    [
        (ramp(30), "on the road from A to tip, fleets.T cannot climb 30 % loaded"),
        (ramp(-30), "on the road from A to tip, fleets.T cannot hold a descent of 30 % loaded"),
        (ramp(30, fleet={"model": None, "payload": 290, "speed": TABLE}), "fleets.T cannot climb 30 % loaded"),
        (ramp(fleet={"model": "300t"}), "the library has no model 300t"),
        (ramp(fleet={"availability": 0.85}), "availability is in percent. Write 85"),
    ],
)
def test_what_cannot_be_driven_is_refused_by_name(mine, message):
    with pytest.raises(haulwise.InputError, match=re.escape(message)):
        kpis(changed(mine, shovels={"A": {"load": 3}}, dumps={"tip": {"dump": 1}}))


def test_a_gradient_beyond_a_table_of_speeds_slows_the_truck_and_is_noted():
    def by_table(gradient):
        mine = ramp(gradient, fleet={"model": None, "payload": 290, "speed": TABLE})
        return changed(mine, shovels={"A": {"load": 3}}, dumps={"tip": {"dump": 1}})

    # At full power, speed falls as the total resistance rises: from 12 % to 17 %.
    assert haul_minutes(by_table(15)) == pytest.approx(haul_minutes(by_table(10)) * 17 / 12, rel=0.002)
    assert any("lie beyond the speeds of the T fleet" in each for each in haulwise.run(by_table(15), runs=1).findings)


def test_fuel_is_the_work_and_the_running_and_the_idling():
    burns = {"fuel_per_kwh": 0.25, "idle_fuel": 20, "running_fuel": 30, "speed": 20, "acceleration": 99, "braking": 99}
    found = kpis(changed(ramp(0, 20_000, burns), shift={"length": 100_000}))
    hour_of_driving = 30 + 0.25 * (231 + 290) * 9.81 * 0.02 * 20_000 / 3600
    assert found["fuel.travelling_full"] / found["loads"] == pytest.approx(hour_of_driving, rel=0.005)
    assert found["fuel.in_bays"] / found["loads"] == pytest.approx(20 / 60 * (0.6 + 3 * 33 / 60 + 1.5), rel=0.005)
    assert found["fuel_per_load.A.tip"] == pytest.approx(found["fuel_per_load"], rel=0.005)


def test_a_mine_with_only_times_burns_what_such_trucks_usually_do():
    found = kpis("mine-a", "corrected", runs=5)
    engine_hours = 23 * found["tonnes"] / found["tph"] * found["availability"] / 100
    assert 161 < found["fuel"] / engine_hours < 240  # its 338 t trucks lie between the classes of 290 and 360 t
    assert (found["electricity"], found["stranded"]) == (0, 0)


def test_costs_add_up():
    fleet = {"labour_per_hour": 60, "ownership_per_hour": 100, "tyres_per_hour": 30, "cost_per_hour": 6}
    found = kpis(clockwork(fleets={"T": fleet}, shift={"length": 120}, hours={"T": [[0, 60]]}, costs={"fuel": 2}))
    assert found["cost"] == pytest.approx(60 + 200 + 30 * 44 / 60 + 6 + 2 * found["fuel"])
    assert found["cost_per_tonne.labour"] == pytest.approx(60 / 400)


def test_tyre_tkph_is_the_mean_tyre_load_times_the_average_speed():
    found = kpis(changed(ramp(fleet={"tyre_tkph": 900}), shift={"length": 20_000}))
    mean_load, km_an_hour = (0.235 * 231 + 0.167 * 521) / 2, 4 * 60 / found["cycle_time"]
    assert found["tkph.T"] == pytest.approx(mean_load * km_an_hour, rel=0.005)


@pytest.mark.parametrize("percent", [70, 88])
def test_a_stated_availability_holds_from_the_first_shift(percent):
    mine = clockwork(6, cv=0.2, shift={"length": 720}, fleets={"T": {"availability": percent}})
    assert kpis(mine, runs=1500)["availability"] == pytest.approx(percent, abs=1)


def said(mine):
    result = haulwise.run(mine, ["static"], runs=2)
    return " ".join([*result.findings, *result.comparison.cells[0].scenario.remarks])


@pytest.mark.parametrize(
    ("usual", "odd", "words"),
    [
        (ramp(10), ramp(17), "steeper than 15 %"),
        (ramp(fleet={"payload": 300}), ramp(fleet={"payload": 400}), "far more than a 290t truck may carry"),
        (ramp(fleet={"tyre_tkph": 5000}), ramp(fleet={"tyre_tkph": 500}), "tyres of the T fleet are overworked"),
    ],
)
def test_what_no_engineer_would_accept_is_pointed_out(usual, odd, words):
    assert words in said(odd)
    assert words not in said(usual)
