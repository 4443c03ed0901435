import math
import random

import pytest
from mines import two_shovels

import haulwise
from haulwise.haulage import slots

REPORTS = [
    ("AHT-01", "travelling_empty", 1, "SH-1"),
    ("AHT-01", "queuing_at_source", 8, "SH-1"),
    ("AHT-02", "loading", 6, "SH-1"),
    ("AHT-02", "travelling_full", 9, "crusher"),
    ("AHT-03", "travelling_empty", 7, "SH-2"),
    ("SH-3", "down", 2),
    ("SH-3", "up", 5),
    ("SH-4", "down", 4),
]


def advisor_after(reports, policy="predictive"):
    advisor = haulwise.Advisor("mine-a", policy)
    for report in reports:
        advisor.report(*report)
    return advisor


def test_advice_does_not_depend_on_the_order_or_repeats_of_reports():
    expected = advisor_after(REPORTS).advise("AHT-09", 10)
    assert expected.picture_age == 1
    for seed in range(5):
        jumbled = random.Random(seed).sample(2 * REPORTS, 2 * len(REPORTS))
        assert advisor_after(jumbled).advise("AHT-09", 10) == expected


def test_the_stale_rule_scores_as_its_formula_says():
    queue = [(f"AHT-{k:02}", "queuing_at_source", 0, "SH-1") for k in range(1, 4)]
    advice = advisor_after(queue, "stale").advise("AHT-09", 1, at="crusher")
    assert advice.destination == "SH-2"
    assert advice.scores == pytest.approx({"SH-1": 3 * 4.5, "SH-2": 9.1, "SH-3": 10.2, "SH-4": 12.8, "SH-5": 14.4})


def test_a_report_with_no_station_takes_that_of_the_last_order():
    advisor = haulwise.Advisor("mine-a")
    advisor.order("AHT-01", "SH-3", 0)
    advisor.report("AHT-01", "queuing_at_source", 10)
    assert advisor.picture.stations.committed.tolist() == [0, 0, 1, 0, 0, 0]
    advisor.report("AHT-01", "travelling_full", 15)
    assert advisor.picture.stations.committed.tolist() == [0, 0, 0, 0, 0, 1]


def test_an_order_replaces_one_under_way_but_not_one_that_is_done():
    advisor = haulwise.Advisor("mine-a")
    advisor.order("AHT-01", "SH-1", 0)
    advisor.order("AHT-01", "SH-2", 0.5)
    assert advisor.picture.trucks[0].drive == 9.1
    advisor.report("AHT-01", "dumping", 25, "crusher")
    advisor.order("AHT-01", "SH-3", 26)
    assert advisor.picture.stations.tonnes[:3].tolist() == [0, 338, 338]


def test_broken_and_long_silent_trucks_leave_their_queue():
    advisor = advisor_after([(f"AHT-{k:02}", "queuing_at_source", 0, "SH-1") for k in range(1, 5)])
    advisor.report("AHT-01", "breakdown", 1, "SH-1")
    advisor.notice("AHT-02", True, 2)
    advisor.report("AHT-02", "loading", 1, "SH-1")  # sent before the notice
    advisor.report("AHT-03", "queuing_at_source", 400, "SH-1")
    assert advisor.picture.stations[0].committed == 2
    advisor.advise("AHT-09", 721)
    assert advisor.picture.stations[0].committed == 1


def test_a_report_of_a_standing_state_teaches_nothing_about_delay():
    advisor = haulwise.Advisor("mine-a")
    advisor.report("SH-1", "down", -3000, received=0)
    assert advisor.picture.stations[0].down and advisor.picture.delay == 0


@pytest.mark.parametrize("policy", ["predictive", "corrected"])
def test_the_tenth_day_is_advised_like_the_first(policy):
    def advice(day):
        advisor, start, given = haulwise.Advisor("mine-b", policy), 1440 * day, []
        for minute in range(0, 700, 4):
            truck = advisor.mine.truck_names[minute // 4 % 60]
            shovel = advisor.advise(truck, start + minute, at="stockpile")
            advisor.report(truck, "loading", start + minute + 1, shovel.destination, received=start + minute + 2)
            given += [shovel, advisor.advise(truck, start + minute + 3, loaded=True)]
        return [score for each in given for score in each.scores.values()]

    assert advice(10) == pytest.approx(advice(0))


def test_the_picture_carries_over_the_end_of_a_run_and_its_count_of_tonnes_starts_again():
    def scores(start):
        advisor = haulwise.Advisor("mine-a", "predictive", {"shift.length": 400})
        for unit, state, minute, *station in REPORTS:
            advisor.report(unit, state, start + minute, *station, received=start + 10)
        advisor.order("AHT-08", "SH-2", start + 10)
        return advisor.advise("AHT-09", start + 12).scores, advisor.picture.stations.tonnes.sum()

    (within, two_loads), (across, one_load) = scores(100), scores(389)
    assert across == pytest.approx(within, rel=0.02)  # predictive starts no queue before minute 0
    assert two_loads == 2 * one_load


def test_joining_mid_shift_does_not_chase_the_tonnes_of_the_hours_missed():
    def pull_to_the_targets(joined):
        advisor = haulwise.Advisor("mine-b")
        if joined:
            advisor.join(400)
        advisor.advise("T290-01", 406)
        tariff = advisor.state.dispatcher.memory.steering.tariff
        return tariff.outside - tariff.to_reach

    assert pull_to_the_targets(joined=True) < 0.2 * pull_to_the_targets(joined=False)


def test_a_shortfall_is_carried_into_the_next_shift():
    def preference_for_b(first_shift_goes_to):
        mine = two_shovels(2, shift={"length": 300}, targets={"A": 1000, "B": 1000})
        advisor = haulwise.Advisor(mine, "predictive")
        for turn in range(20):
            advisor.order("T-01", first_shift_goes_to[turn % 2], 15 * turn, at="crusher", redirect=False)
        advisor.report("T-01", "refuel", 299)
        scores = advisor.advise("T-02", 301, at="crusher").scores
        return scores["A"] - scores["B"]

    assert preference_for_b("AA") > preference_for_b("AB") + 2 > preference_for_b("BB") + 4


def test_a_python_function_can_advise_and_needs_no_report():
    advice = haulwise.Advisor("mine-a", lambda picture, mine, request: "SH-4").advise("AHT-01", 0)
    assert (advice.destination, advice.picture_age) == ("SH-4", math.inf)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda advisor: advisor.report("T290-1", "loading", 0), "Did you mean T290-"),
        (lambda advisor: advisor.report("SH-01", "loading", 0), "no state of SH-01"),
        (lambda advisor: advisor.report("T290-01", "loading", 0, "SH-06"), "cannot load"),
        (lambda advisor: advisor.report("T290-01", "loading", math.nan), "number of minutes"),
        (lambda advisor: advisor.advise("SH-01", 0), "no truck called"),
        (lambda advisor: advisor.advise("T290-01", math.inf), "number of minutes"),
        (lambda advisor: advisor.order("T290-01", "waste-dump", 0, at="SH-01"), "It can go to: north-crusher"),
    ],
)
def test_nonsense_is_refused_and_leaves_the_picture_alone(call, words):
    advisor = haulwise.Advisor("mine-b")
    with pytest.raises(haulwise.InputError, match=words):
        call(advisor)
    assert advisor.picture.orders_made == 0 and (advisor.picture.trucks.phase == slots.OFF).all()


@pytest.mark.parametrize(("time", "tonnes"), [(10, 0), (60, 400), (160, 400)])
def test_joining_part_way_takes_targets_to_be_on_pace_since_the_warm_up(time, tonnes):
    advisor = haulwise.Advisor(two_shovels(shift={"warm_up": 20}, targets={"A": 800}), "nearest")
    advisor.join(time)
    assert advisor.picture.stations.tonnes[0] == tonnes
