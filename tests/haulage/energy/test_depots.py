"""Chargers, swap stations, fuel stations and trolley lines, each against a case worked out by hand."""

import re

import polars as pl
import pytest
from mines import changed, events, kpis, spans

import haulwise

# A lossless battery on a steady climb, so that a round takes 400 t x 9.81 x 12 % x 1.5 km = 196.2 kWh, and no more.
STEADY = {"payload": 230, "empty_mass": 170, "drive_efficiency": 1, "retarder": [[0, 900], [60, 900]], "top_speed": 20}
BATTERY = {"capacity": 1000, "window": [10, 100], "loss": 0, "auxiliaries": 0, "start": 100}
PIT = {
    "kind": "haulage",
    "cv": 0,
    "shift": {"length": 600},
    "fleets": {"T": {"count": 1, **STEADY, "battery": BATTERY}},
    "shovels": {"A": {"load": 2}},
    "dumps": {"tip": {"dump": 1, "bays": 9}},
    "chargers": {"C": {"place": "tip", "power": 3000, "spot": 1, "curve": [[0, 1]], "efficiency": 1}},
    "routes": {"tip": {"A": {"empty": 4, "full": 7, "profile": [{"metres": 1500, "gradient": 10}]}}},
}


def pit(trucks=1, battery=None, charger=None, **tables):
    mine = changed(PIT, fleets={"T": {"count": trucks, "battery": battery or {}}}, chargers={"C": charger or {}})
    return changed(mine, **tables)


def visits(log, unit="T-01"):
    """Each stay in a bay: its start, end, and the charge before and after."""
    own = log.filter(unit=unit).with_columns(before=pl.col("charge").shift(), visit=pl.col("state").rle_id())
    stays = own.filter(pl.col("state").is_in(["charging", "refuel"])).group_by("visit", maintain_order=True)
    found = stays.agg(pl.col("start").first(), pl.col("end").last(), pl.col("before").first(), pl.col("charge").last())
    return found.drop("visit").rows()


def test_a_charge_takes_its_energy_over_the_power():
    start, end, before, after = visits(events(pit()))[0]
    assert after == pytest.approx(100)
    assert end - start == pytest.approx(1 + (100 - before) * 10 / 3000 * 60)


def test_a_tapering_curve_takes_as_long_as_its_integral():
    start, end, before, _ = visits(events(pit(charger={"curve": [[60, 1], [100, 0.2]]})))[0]
    minutes_a_point = 10 / 3000 * 60
    # Power falls in a straight line to a fifth, so the last 40 points take ln(5) / 0.8 times as long.
    assert end - start == pytest.approx(1 + minutes_a_point * (60 - before + 40 * 1.6094 / 0.8), rel=0.01)


def test_losses_grow_with_power():
    def lost(power):
        found = kpis(pit(battery={"loss": 0.03}, charger={"power": power}, shift={"length": 5000}))
        return found["electricity_per_tonne"]

    assert lost(4000) / lost(1000) == pytest.approx((1 - 0.03) / (1 - 0.12), rel=0.01)


def test_the_sites_limit_caps_the_power_and_so_the_tonnes():
    limited = pit(12, charger={"bays": 6}, electricity={"charging_limit": 4000}, shift={"length": 4000, "warm_up": 500})
    found = kpis(limited)
    assert found["peak_power"] == pytest.approx(4000)
    assert 0.97 < found["electricity"] / (4000 * 3500 / 60) <= 1


def test_a_swap_takes_its_time_until_the_spares_run_out():
    swapping = {"swap": 5, "spares": 2, "power": 1500}
    start, end, _, after = visits(events(pit(charger=swapping)))[0]
    assert (end - start, after) == pytest.approx((6, 100))
    busy = kpis(pit(12, charger=swapping, shift={"length": 6000, "warm_up": 1000}))
    assert busy["electricity"] == pytest.approx(1500 * 5000 / 60, rel=0.02)


def test_a_meal_is_taken_while_the_truck_charges():
    start, end, _, _ = visits(events(pit()))[0]
    log = events(pit(stops=[{"kind": "meal", "of": "trucks", "start": start - 1, "lasts": 30}]))
    assert spans(log, "meal") == [pytest.approx((end, start + 30))]


def test_a_diesel_truck_refuels_when_its_tank_is_low():
    fleet = {"battery": None, "tank": 1000, "refuel_below": 30}
    mine = changed(
        pit(), chargers=None, fleets={"T": fleet}, fuel_stations={"F": {"place": "tip", "rate": 100, "spot": 2}}
    )
    for start, end, before, after in visits(events(mine))[:-1]:
        assert 20 < before < 30
        assert (after, end - start) == pytest.approx((100, 2 + (100 - before) * 10 / 100))
    assert kpis(mine)["visits.F"] >= 2


def under_a_line(trucks, feeds, **fleet):
    route = {"profile": [{"metres": 1500, "gradient": 10}], "trolley": "sub"}
    mine = pit(trucks, substations={"sub": {"trucks": feeds}}, shovels={"A": {"load": 0.5}})
    return changed(mine, chargers=None, fleets={"T": {"trolley_power": 4000, **fleet}}) | {
        "routes": {"tip": {"A": route}}
    }


def test_a_substation_feeds_only_so_many_trucks():
    one, many = (kpis(under_a_line(8, feeds, battery=None)) for feeds in (1, 8))
    alone = kpis(under_a_line(1, 1, battery=None))
    assert one["peak_power"] == pytest.approx(alone["peak_power"])
    assert many["fuel_per_load"] == pytest.approx(alone["fuel_per_load"], rel=0.05)
    assert one["fuel_per_load"] > 3 * many["fuel_per_load"]


def test_a_battery_that_charges_under_a_line_needs_no_charger():
    found = kpis(under_a_line(6, 2, battery=BATTERY | {"trolley_charging": 500, "start": 50, "auxiliaries": 40}))
    assert found["stranded"] == 0 and found["loads"] > 100
    assert found["lowest_charge"] > 10


def test_a_truck_that_runs_flat_is_stranded_at_a_cost():
    mine = pit(battery={"recovery": 90}, telemetry={"lag": 40}, costs={"stranding": 1000})
    log, found = events(mine, "predictive:charging=trusting"), kpis(mine, "predictive:charging=trusting")
    start, end = spans(log, "stranded")[0]
    assert end - start == pytest.approx(90)
    assert found["cost"] == 1000 * found["stranded"] > 0
    assert log["charge"].min() >= 10 - 1e-9
    assert kpis(mine, "static")["stranded"] == 0
    assert "Trucks run flat" in haulwise.run(mine, ["predictive:charging=trusting"], runs=1).findings[0]


@pytest.mark.parametrize("policy", ["static", "predictive"])
def test_a_charger_may_fail_with_trucks_in_its_queue(policy):
    outage = {"outages": [{"of": "C", "start": 80, "end": 300}]}
    alone = events(pit(6, **outage), policy)
    assert alone.filter(pl.col("start") < 200, pl.col("end") > 290, state="queuing_at_depot")["unit"].n_unique() >= 5
    assert alone.filter(pl.col("start") > 400, state="dumping")["unit"].n_unique() == 6
    with_another = events(pit(6, **outage, chargers={"D": PIT["chargers"]["C"]}), policy)
    assert with_another.filter(pl.col("start").is_between(200, 300), state="dumping")["unit"].n_unique() == 6
    assert "stranded" not in {*alone["state"], *with_another["state"]}


def test_a_battery_truck_waits_at_a_broken_shovel_and_does_not_drive_round():
    found = kpis(pit(3, battery={"auxiliaries": 30}, outages=[{"of": "A", "start": 40, "end": 500}]), "predictive")
    assert found["stranded"] == 0 and found["share.queuing_at_source"] > 70


def test_charge_is_reckoned_by_the_way_round_a_closed_road():
    def road(start, end, metres):
        return {
            "from": start,
            "to": end,
            "metres": metres,
            "gradient": 15_000 / metres if start == "A" else 0,
            "two_way": True,
        }

    segments = [road("A", "tip", 1500), road("A", "far", 5000), road("far", "tip", 5000)]
    roads = {"segments": segments, "closures": [{"between": ["A", "tip"], "start": 100, "end": 2000}]}
    mine = pit(4, battery={"capacity": 2000}, routes=None, roads=roads, telemetry={"lag": 200}, shift={"length": 2000})
    found = kpis(mine, "corrected")
    assert found["stranded"] == 0 and found["visits.C"] > 15


@pytest.mark.parametrize(
    ("mine", "message"),
    [
        (pit(battery={"capacity": 200}), "fleets.T cannot make the haul from A to tip on a full battery"),
        (changed(pit(), chargers=None), "fleets.T has no charger, and its battery runs down on the haul from A to tip"),
        (pit(charger={"place": "yard"}), "fleets.T has no charger in reach of tip"),
        (pit(charger={"fleets": []}), "fleets.T has no charger"),
        (pit(battery={"window": [0.2, 0.9]}), "its window is in percent"),
        (pit(routes={"tip": {"A": {"trolley": "sub"}}}), "there is no substation called sub"),
    ],
)
def test_a_fleet_that_could_not_keep_going_is_refused_by_name(mine, message):
    with pytest.raises(haulwise.InputError, match=re.escape(message)):
        kpis(mine)


def test_a_battery_takes_its_mass_from_the_payload():
    def payload(battery):
        fleet = {"T": {"count": 1, "model": "230t", "battery": battery}}
        found = kpis(pit() | {"fleets": fleet})
        return found["tonnes"] / found["loads"]

    assert payload({"capacity": 2000, "mass": 12}) == 218
    assert payload(3000) < payload(2000) < 230
