import math
from dataclasses import replace

import numpy as np
import pytest
from mines import changed, clockwork, two_shovels

import haulwise
from haulwise.haulage import slots
from haulwise.haulage.engine.simulator import Simulator, logged_run
from haulwise.haulage.forecast.futures import play_on
from haulwise.haulage.generate import random_mine


def three_rounds(mine, policy="nearest"):
    """T-01 has dumped at minutes 15, 30 and 45, and has just been sent for its fourth load."""
    advisor = haulwise.Advisor(mine, policy)
    for minute in (0, 15, 30, 45):
        advisor.advise("T-01", minute, at="crusher")
        advisor.report("T-01", "travelling_empty", minute, "A")
    return advisor


def told_until(advisor, log, minute):
    """With the reports alone, as when nobody asks for advice."""
    reports = np.sort(np.asarray(log.reports), order="arrives", kind="stable")
    advisor.reset()
    advisor.take(reports[(reports["arrives"] <= minute) & (reports["place"] < advisor.mine.travel.shape[1])].tolist())
    return advisor


def test_a_mine_like_clockwork_ends_on_what_can_be_counted_by_hand():
    forecast = three_rounds(clockwork(targets={"crusher": 600})).forecast(47)
    assert forecast["tonnes"] == {"so_far": 300, "unseen": 0, "mean": 600, "low": 600, "high": 600}
    assert (forecast["chance"], forecast["at_risk"], forecast["targets"][0]["target"]) == (1, False, 600)


def test_a_forecast_is_not_told_of_a_scripted_outage():
    assert three_rounds(clockwork(outages=[{"of": "A", "start": 60, "end": 100}])).forecast(47)["tonnes"]["mean"] == 600


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ({"down": {"A": 70}}, -100),  # it is loaded from 70, and dumps at 80 and 95
        ({"down": {"A": math.inf}}, -300),
        ({"down": {"T-01": 80}}, -100),  # it finishes its round at 60, and makes another from 80
        ({"trucks": {"T": -1}}, -200),
        ({"trucks": {"T": 1}}, 300),
    ],
)
def test_a_what_if_gives_the_difference_that_can_be_counted_by_hand(changes, difference):
    forecast = three_rounds(clockwork()).forecast(47, **changes)
    assert forecast["difference"]["tonnes"] == {"mean": difference, "ci95": 0}


def test_a_closed_road_holds_the_truck_until_it_opens():
    segments = [{"from": "crusher", "to": "A", "metres": 3000, "two_way": True}]
    mine = clockwork(routes=None, roads={"segments": segments}, fleets={"T": {"speed": 36, "start": None}})
    advisor = three_rounds(mine)  # a round takes 14 minutes
    assert advisor.forecast(47, closed={("A", "crusher"): 90})["tonnes"]["mean"] == 400
    with pytest.raises(haulwise.InputError, match="no road between"):
        advisor.forecast(47, closed={("A", "B"): 90})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"down": {"Z": 60}}, "no truck, shovel or dump called Z"),
        ({"down": {"A": 40}}, "must end later"),
        ({"trucks": {"T": -2}}, "1 trucks at work"),
        ({"trucks": {"U": 1}}, "no fleet called U"),
        ({"trucks": {"T": 500}}, "At most 50"),
        ({"closed": {("A", "crusher"): 60}}, "routes and no roads"),
    ],
)
def test_a_what_if_that_makes_no_sense_is_refused(changes, words):
    with pytest.raises(haulwise.InputError, match=words):
        three_rounds(clockwork()).forecast(47, **changes)


def test_a_mark_holds_until_its_time_or_else_for_the_shift_and_the_best_action_is_to_end_it():
    advisor = three_rounds(clockwork(shift={"length": 400}, targets={"crusher": 2500}))
    assert advisor.actions(46) == []
    advisor.notice("A", True, 46)
    forecast = advisor.forecast(47)
    assert forecast["tonnes"]["mean"] == 300 and "rest of the shift: A." in forecast["notes"][0]
    advisor.notice("A", True, 46, until=287)
    assert advisor.forecast(47)["tonnes"]["mean"] == 1000  # it dumps at 297, 312 and so on
    first, second = advisor.actions(47)
    assert (first["action"], first["recovers"]["mean"]) == ("Get A back within 2 h", 800)
    assert (second["action"], second["recovers"]["mean"]) == ("Add 1 T truck", 700)


def test_trucks_are_moved_to_a_target_that_is_short():
    mine = two_shovels(2, shift={"length": 400}, targets={"B": 2500})
    (first, *_) = haulwise.Advisor(mine, "nearest").actions(0)
    assert first["action"].startswith("Mark A down") and first["chance"] == 1 and first["tonnes"]["mean"] < 0


def test_a_service_that_starts_late_takes_the_first_hours_as_usual_and_says_so():
    forecast = haulwise.Advisor(clockwork(3, shift={"length": 600}), "nearest").forecast(300)
    usual = haulwise.run(clockwork(3, shift={"length": 600}), ["nearest"], runs=1).summary["tonnes"][0]
    assert forecast["tonnes"]["so_far"] == 0 and forecast["tonnes"]["mean"] == pytest.approx(usual, abs=200)
    assert "first 300 min" in forecast["notes"][0]


def test_trucks_that_are_parked_or_never_heard_haul_nothing():
    advisor = three_rounds(clockwork(3))
    advisor.report("T-02", "off", 44)
    forecast = advisor.forecast(47)
    assert forecast["tonnes"]["mean"] == 600 and "T-02 and T-03" in forecast["notes"][0]


def test_a_silent_feed_is_played_on_from_its_last_report():
    advisor = haulwise.Advisor(clockwork(), "nearest")
    advisor.report("T-01", "travelling_empty", 0, "A", at="crusher")
    assert advisor.forecast(80)["tonnes"]["mean"] in (500, 600)  # five minutes of silence are taken for a delay
    next_shift = advisor.forecast(180)["tonnes"]
    assert next_shift["unseen"] == 0 and next_shift["mean"] in (600, 700)


def test_a_twins_futures_are_set_right_by_how_its_mines_shifts_ended():
    record = {"first_shift": "2026-01-01T06:00", "last_shift": "2026-01-02T06:00", "shifts": 3, "approach": 5}
    record |= dict.fromkeys(["loads_per_shift", "loads_per_truck_hour", "loads_per_rostered_hour", "load_to_load"], 6)
    assert "too narrow" in three_rounds(clockwork(calibration=record)).forecast(50)["notes"][0]
    tonnes = three_rounds(clockwork(calibration=record | {"rest_of_shift": [[1, 0], [1.2, 0.1]]})).forecast(50)[
        "tonnes"
    ]
    assert tonnes["mean"] == pytest.approx(300 + 1.2 * 300, rel=0.015)
    assert tonnes["high"] - tonnes["low"] == pytest.approx(2 * 1.645 * 36, rel=0.2)


@pytest.mark.slow
def test_the_range_holds_nine_shifts_in_ten_and_beats_the_rate_so_far():
    advisor = haulwise.Advisor("mine-a", "corrected", {"telemetry.lag": 10, "shift.warm_up": 0})
    inside, errors, naive_errors = 0, [], []
    for run in range(100):
        log = logged_run(advisor.scenario.layout, advisor.rule, seed=5, run=run)
        tipped = log.entries[(log.entries.slot == slots.DUMPING) & (log.entries.unit < 23)]
        half, outcome = (tipped.tonnes[tipped.end <= minute].sum() for minute in (360, 720))
        tonnes = told_until(advisor, log, 360).forecast(360)["tonnes"]
        inside += tonnes["low"] <= outcome <= tonnes["high"]
        errors.append(tonnes["mean"] - outcome)
        naive_errors.append(2 * half - outcome)
    assert 82 <= inside <= 97
    assert np.abs(errors).mean() < 0.85 * np.abs(naive_errors).mean()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_any_mine_can_be_forecast_from_any_minute(seed):
    mine = changed(random_mine(seed), outages=None, shift={"length": 240, "count": 2, "warm_up": 0})
    advisor = haulwise.Advisor(mine, "corrected")
    log = logged_run(advisor.scenario.layout, advisor.rule, seed)
    tipped = log.entries[(log.entries.slot == slots.DUMPING) & (log.entries.unit < len(advisor.mine.trucks))]
    for minute in (0, 100, 239, 241, 400):
        shift_start, aboard = minute // 240 * 240, advisor.scenario.fleet_capacity
        outcome = tipped.tonnes[(shift_start < tipped.end) & (tipped.end <= shift_start + 240)].sum()
        tonnes = told_until(advisor, log, minute).forecast(minute)["tonnes"]
        assert tonnes["so_far"] <= tonnes["low"] <= tonnes["mean"] + 1
        assert 0.9 * tonnes["low"] - aboard / 2 < outcome < 1.1 * tonnes["high"] + aboard / 2


@pytest.mark.slow
def test_battery_trucks_carry_on_with_the_charge_that_they_have():
    """Over the next hour the futures charge as much as the shifts themselves do, and strand no truck."""
    advisor = haulwise.Advisor("mine-c", "corrected", {"telemetry.lag": 0})
    layout, mine, minutes = advisor.scenario.layout, advisor.mine, []
    for run in range(15):
        log = logged_run(layout, advisor.rule, seed=5, run=run)
        advisor.reset()
        for decision in log.decisions[log.decisions.time <= 200]:
            advisor.take(np.asarray(log.reports)[max(decision.reports - 20, 0) : decision.reports].tolist())
            advisor.advise(mine.truck_names[decision.truck], decision.time, mine.place_names[decision.place])
        advisor.take(np.asarray(log.reports)[log.reports.time <= 200].tolist())
        present = replace(advisor.present(200), shift=(0, 260))
        minutes.append(play_on(layout, advisor.rule, present, run, range(4)).tallies.minutes.mean(axis=0))
    usual = Simulator(layout, advisor.rule, span=(200, 260)).play(5, range(15)).tallies.minutes.mean(axis=0)
    assert np.mean(minutes, axis=0)[slots.CHARGING] == pytest.approx(usual[slots.CHARGING], rel=0.1)
    assert np.mean(minutes, axis=0)[slots.STRANDED] == 0
