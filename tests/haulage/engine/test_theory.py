"""The engine against queueing theory and shifts worked out by hand."""

import math
import re

import numpy as np
import polars as pl
import pytest
from mines import clockwork, dump_times, events, kpis, spans, two_shovels

import haulwise


def exponential(mean):
    return {"mean": mean, "shape": "exponential"}


@pytest.mark.parametrize("trucks", [2, 6, 12])
def test_one_shovel_matches_the_finite_source_queue(trucks):
    load, away = 3, 5 + 6 + 1
    mine = clockwork(
        trucks,
        cv=0.4,  # only the mean time away from the shovel matters
        shift={"length": 6000, "warm_up": 300},
        shovels={"A": {"spot": 0, "load": exponential(load)}},
        dumps={"crusher": {"bays": trucks}},
    )
    idle = 1 / sum(math.perm(trucks, n) * (load / away) ** n for n in range(trucks + 1))
    loads_a_minute = (1 - idle) / load
    found = kpis(mine, "static", runs=200)
    assert found["tph"] == pytest.approx(6000 * loads_a_minute, rel=0.005)
    assert found["queue_at_source"] == pytest.approx(trucks / loads_a_minute - away - load, rel=0.02)


def test_littles_law_holds_at_the_shovels():
    result = haulwise.run("mine-a", ["static"], {"shift.count": 10, "shift.warm_up": 0}, runs=1)
    queuing = result.events().filter(state="queuing_at_source")
    looks = np.arange(0.05, 7200, 0.1)
    lengths = np.searchsorted(queuing["start"].sort(), looks) - np.searchsorted(queuing["end"].sort(), looks)
    run = result.runs.row(0, named=True)
    assert lengths.mean() == pytest.approx(run["loads"] / 7200 * run["queue_at_source"], rel=0.002)


def test_two_trucks_worked_by_hand():
    # Both reach the shovel at 5, and the second waits 3 minutes. From then on they never meet.
    log = events(clockwork(2))
    assert dump_times(log, "T-01") == [15, 30, 45, 60, 75, 90]
    assert dump_times(log, "T-02") == [18, 33, 48, 63, 78, 93]
    assert spans(log, "queuing_at_source", "T-02") == [(5, 8)]
    found = kpis(clockwork(2))
    # 13 loads are done by minute 100 and another is begun at 98, so the shovel is busy for 41 minutes.
    assert found["tonnes"] == 1200
    assert found["tph"] == pytest.approx(720)
    assert found["cycle_time"] == pytest.approx(200 / 12)
    assert found["queue_at_source"] == pytest.approx(3 / 12)
    assert found["hang_time"] == pytest.approx(59 / 13)
    assert found["utilization"] == pytest.approx(98.5)
    assert found["availability"] == 100


def test_the_warm_up_is_left_out():
    found = kpis(clockwork(shift={"warm_up": 40}))
    assert (found["loads"], found["tph"]) == (4, pytest.approx(400))
    assert found["share.travelling_full"] == pytest.approx(100 * (4 + 3 * 6 + 2) / 60)


def test_availability_follows_from_failure_and_repair_times():
    mine = clockwork(5, shift={"length": 50_000}, fleets={"T": {"breakdown": {"every": 600, "lasts": 100}}})
    found = kpis(mine, runs=40)
    up = 600 + 15 / 2  # a failure waits for the end of the round
    assert found["availability"] == pytest.approx(100 * up / (up + 100), abs=0.2)
    assert found["mtbf"] == pytest.approx(up / 60, rel=0.02)
    assert found["mttr"] == pytest.approx(100 / 60)


def test_road_stops_come_at_their_rates():
    traffic = {
        "interaction_rate": 0.1,
        "comms_coverage": 0.25,
        "soft_stop": 1,
        "hard_stop": 2,
        "emergency_stop": {"chance": 0.2, "lasts": 10},
        "hardware_rate": 0.01,
        "hardware_stop": 5,
    }
    found = kpis(clockwork(shift={"length": 20_000}, traffic=traffic), runs=60)
    driving = 11
    assert found["minutes.interaction_stop"] == pytest.approx(driving * 0.1 * (0.25 + 0.75 * 0.8 * 2), rel=0.02)
    assert found["minutes.emergency_stop"] == pytest.approx(driving * 0.1 * 0.75 * 0.2 * 10, rel=0.04)
    assert found["minutes.hardware_stop"] == pytest.approx(driving * 0.01 * 5, rel=0.04)


def test_a_truck_gives_up_on_a_broken_shovel_after_its_patience():
    mine = two_shovels(outages=[{"of": "A", "start": 18, "end": 90}], shovels={"A": {"planned_trucks": 1}})
    log = events(mine, "static")
    # It arrives at 20, waits 8 minutes, and drives 60 % of B's 10.
    assert spans(log, "queuing_at_source")[0] == (20, 28)
    assert spans(log, "spotting_at_source")[1] == (34, 35)


def test_a_shovel_finishes_its_load_before_it_stops():
    log = events(clockwork(outages=[{"of": "A", "start": 6, "end": 12}]))
    assert spans(log, "down", "A") == [(8, 12)]


def test_a_dispatch_outage_holds_trucks_and_then_falls_back_on_the_plan():
    mine = two_shovels(outages=[{"of": "dispatch", "start": 12, "end": 40}], shovels={"B": {"planned_trucks": 1}})
    log = events(mine, "nearest")
    assert spans(log, "hold") == [(15, 22)]
    assert log.filter(state="loading")["station"].to_list()[:3] == ["A", "B", "A"]
    assert spans(events(mine, "static"), "hold") == []


def test_approval_holds_each_assignment():
    assert dump_times(events(clockwork(dispatch={"approval": 2})))[:3] == [15, 32, 49]


def test_a_blocked_crusher_admits_nobody():
    log = events(clockwork(outages=[{"of": "crusher", "start": 10, "end": 25}]))
    assert spans(log, "queuing_at_sink") == [(14, 25)]


def test_a_truck_refuels_once_in_each_shift():
    log = events(clockwork(shift={"count": 2}, fleets={"T": {"refuel": {"between": [40, 40], "lasts": 7}}}))
    assert spans(log, "refuel") == [(45, 52), (142, 149)]


@pytest.mark.parametrize("policy", ["static", "nearest", "mix", "corrected", "predictive", "lp"])
def test_all_shovels_down_at_once_just_runs(policy):
    result = haulwise.run("mine-a", [policy], {"outages": [[{"of": "shovels", "start": 0, "end": 720}]]}, runs=3)
    assert result.summary.select("tph", "cycle_time").row(0) == (0, None)


def test_the_static_plan_scales_with_the_fleet():
    def homes(trucks):
        log = haulwise.run("mine-a", ["static"], {"fleets.AHT.count": trucks}, runs=1).events()
        return log.filter(pl.col("start") == 0, state="travelling_empty")["station"].value_counts().sort("station")

    assert homes(23)["count"].to_list() == [9, 5, 4, 3, 2]
    assert homes(46)["count"].to_list() == [18, 10, 8, 6, 4]


def test_mtbf_is_true_when_most_runs_have_no_breakdown():
    mine = clockwork(shift={"length": 1500}, fleets={"T": {"breakdown": {"every": 3000, "lasts": 30}}})
    assert kpis(mine, "static", runs=4000)["mtbf"] == pytest.approx(50, rel=0.07)


def test_the_range_of_one_run_holds_nine_in_ten_of_other_runs():
    said = haulwise.run("mine-a", ["static"], runs=500).answer
    low, high = (float(each.replace(",", "")) for each in re.search(r"between (\S+) and (\S+) t", said).groups())
    others = haulwise.run("mine-a", ["static"], runs=1000, seed=1).comparison.cells[0]
    tonnes = others.headlines * others.scenario.shift.counted_minutes / 60
    assert ((low < tonnes) & (tonnes < high)).mean() == pytest.approx(0.9, abs=0.03)
