"""Properties of generated electric mines."""

import numpy as np
import polars as pl
import pytest
from mines import changed, kpis

import haulwise
from haulwise.haulage.generate import random_electric_mine

POLICIES = ["predictive", "corrected", "predictive:charging=trusting", "static", "lp"]
GRAVITY = 9.81


def lossless(seed):
    """Only rolling and the auxiliaries lose energy, and no battery is ever too full to take what it is given."""
    mine = random_electric_mine(seed)
    battery = {"loss": 0, "auxiliaries": 40, "window": [15, 100], "charge_to": 75, "start": 60}
    fleet = {
        "drive_efficiency": 1,
        "empty_mass": 150,
        "payload": {"mean": 200},
        "battery": battery,
        "trolley_power": None,
    }
    fleet |= {"retarder": [[0, 9999], [99, 9999]], "battery": battery | {"capacity": 2500}, "start": "D1"}
    chargers = {name: {"swap": None, "spares": None, "efficiency": 0.9} for name in mine["chargers"]}
    return changed(mine, fleets={"E": fleet, "D": None}, chargers=chargers, shift={"warm_up": 0, "length": 400})


@pytest.mark.parametrize("seed", range(6))
def test_each_trucks_charge_is_what_it_was_given_less_its_work(seed):
    """Between any two stops, the log's charge falls by the lift, the rolling loss and the auxiliaries."""
    mine = lossless(seed)
    work = {}  # kWh a tonne
    for road in mine["roads"]["segments"]:
        for ends, sign in (((road["from"], road["to"]), 1), ((road["to"], road["from"]), -1)):
            work[ends] = GRAVITY * road["metres"] * (sign * road["gradient"] + 2) / 100 / 3600
    log = haulwise.run(mine, ["corrected"], runs=1, seed=seed).events().filter(pl.col("end") < 400)
    checked = 0
    for (truck,), rows in log.filter(pl.col("charge").is_not_null()).group_by("unit"):
        expected = 60.0
        for row in rows.iter_rows(named=True):
            minutes, state = row["end"] - row["start"], row["state"]
            if state.startswith("travelling"):
                expected -= (work[row["place"], row["towards"]] * (150 + row["tonnes"]) + 40 * minutes / 60) / 25
            elif state == "charging":
                assert row["charge"] >= expected - 0.1
                expected = row["charge"]
            elif state not in ("breakdown", "meal", "queuing_at_depot"):
                expected -= 40 * min(minutes, 15) / 60 / 25
            if state in ("loading", "dumping"):  # at rest, so none of it is in the truck's motion
                # Trips that share a segment share its mean energy, which can misplace a part of their motion's 6 kWh.
                assert row["charge"] == pytest.approx(expected, abs=6 / 25), truck
                expected, checked = row["charge"], checked + 1
    assert checked > 200


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 6, 8, 9])  # those with no trolley line
def test_the_grid_supplies_what_the_batteries_gain_and_the_trucks_use(seed):
    mine = changed(
        random_electric_mine(seed), shift={"warm_up": 0, "length": 500}, fleets={"E": {"battery": {"start": 70}}}
    )
    result = haulwise.run(mine, [POLICIES[seed % len(POLICIES)]], runs=1, seed=seed)
    found, log = result.comparison.cells[0].kpis, result.events().filter(pl.col("unit").str.starts_with("E-"))
    capacity = mine["fleets"]["E"]["battery"]["capacity"]
    assert log["charge"].is_between(20 - 1e-6, 90 + 1e-6).all()
    # A truck's last entry runs past the end, so its charge at the end lies between that entry's and the one before.
    last_two = log.group_by("unit").agg(low=pl.col("charge").tail(2).min(), high=pl.col("charge").tail(2).max())
    least, most = ((70 - last_two[end]).sum() * capacity / 100 for end in ("high", "low"))
    assert least - 0.1 * capacity <= found["battery_drawdown"].mean <= most + 0.1 * capacity
    gains = log.with_columns(gain=pl.col("charge").diff().over("unit")).filter(state="charging")["gain"].sum()
    assert 0.75 * found["electricity"].mean < gains * capacity / 100 < found["electricity"].mean


@pytest.mark.parametrize("seed", range(8))
def test_no_truck_is_stranded_however_late_its_reports(seed):
    telemetry = [{"lag": 45}, {"jitter": 30, "dropout": 0.5}, {"dead_spots": [{}]}, {"refresh": 120}][seed % 4]
    mine = random_electric_mine(seed) | {
        "telemetry": telemetry,
        "outages": [{"of": "dispatch", "start": 200, "end": 280}],
    }
    for cell in haulwise.run(mine, ["predictive", "static", "corrected"], runs=3, seed=seed).comparison.cells:
        assert cell.kpis["stranded"].mean == 0, cell.policy
        assert 0 < cell.kpis["tph"].mean < cell.ceiling.mean


def test_every_dispatcher_keeps_mine_c_going():
    def first_candidate(picture, mine, request):
        return request.candidates[request.truck % request.count]

    policies = ["nearest", "mix:shares=[1,1,1,1]", "stale", "neural", "random", "rollout:futures=2", first_candidate]
    settings = {"shift.length": 300, "targets": {}}
    for cell in haulwise.run("mine-c", policies, settings, runs=1).comparison.cells:
        assert cell.kpis["stranded"].mean == 0 and cell.kpis["charging_time"].mean > 2, cell.policy


def test_predictive_charging_beats_the_threshold_and_trusting_late_reports_strands_trucks():
    policies = ["predictive:charging=threshold", "predictive", "predictive:charging=trusting"]
    threshold, predictive, trusting = haulwise.run("mine-c", policies, {"targets": {}}, runs=40).comparison.cells
    assert predictive.minus(threshold).mean > 0.03 * threshold.kpis["tph"].mean
    assert trusting.kpis["stranded"].mean > 1 and predictive.kpis["stranded"].mean == 0
    assert kpis("mine-c", policies[2], runs=10, **{"telemetry.lag": 0, "targets": {}})["stranded"] == 0


def test_the_advisor_reckons_a_late_charge_from_the_orders_since():
    advisor = haulwise.Advisor("mine-c", "corrected")
    advisor.report("E230-01", "hold", 0, at="crusher", charge=55)
    advisor.order("E230-01", "SH-1", 1, at="crusher")
    advice = advisor.advise("E230-01", 23, at="crusher")  # it has been heard of no more
    mine = advisor.mine
    crusher, face = (mine.place_names.index(name) for name in ("crusher", "SH-1"))
    round_trip = mine.charge_used[0, crusher, face] + mine.charge_used[1, face, crusher]
    assert advice.charge == pytest.approx(55 - round_trip - 23 * mine.gauges[0].standing)
    assert (advice.destination, advice.charge_to) == ("crusher-charger", 90)
    assert advisor.advise("E230-01", 45).charge == pytest.approx(90)
    assert np.isnan(advisor.picture.gauges.charge[1]) and advisor.advise("E230-02", 46).charge is None


def test_a_report_of_setting_off_does_not_count_the_round_before_again():
    advisor = haulwise.Advisor("mine-c", "corrected")
    advisor.report("E230-01", "hold", 0, at="crusher", charge=95)
    advisor.order("E230-01", "SH-1", 1, at="crusher")
    advisor.order("E230-01", "SH-1", 25, at="crusher")
    advisor.report("E230-01", "travelling_empty", 25, "SH-1", at="crusher", charge=78)
    advice, mine = advisor.advise("E230-01", 47, at="crusher"), advisor.mine
    crusher, face = (mine.place_names.index(name) for name in ("crusher", "SH-1"))
    round_trip = mine.charge_used[0, crusher, face] + mine.charge_used[1, face, crusher]
    assert advice.charge == pytest.approx(78 - round_trip - 22 * mine.gauges[0].standing)
