"""Each load is counted once, whichever of its reports and requests are heard."""

import numpy as np
import pytest
from mines import two_shovels

import haulwise

ROUND = [
    (0, "travelling_empty", "A"),
    (5, "queuing_at_source", "A"),
    (6, "loading", "A"),
    (8, "travelling_full", "crusher"),
    (14, "dumping", "crusher"),
]


def so_far(advisor, minute):
    return dict(zip(["A", "B", "crusher", "ore"], advisor.present(minute).so_far.round(3).tolist(), strict=True))


@pytest.mark.parametrize("heard", [range(5), [0, 3], [2, 4], [2], [0, 1, 2, 2, 3, 3, 3, 4, 4]])
def test_reports_alone_count_the_loads(heard):
    advisor = haulwise.Advisor(two_shovels(), "nearest")
    for begins in (0, 15, 30):
        for repeat, step in enumerate(heard):
            minute, state, station = ROUND[step]
            advisor.report("T-01", state, begins + minute + repeat / 100, station)
    advisor.report("T-01", "travelling_empty", 45, "A")
    assert so_far(advisor, 46) == {"A": 300, "B": 0, "crusher": 300, "ore": 300}


@pytest.mark.parametrize("lag", [0, 4, 20, 1000])
def test_requests_and_late_reports_do_not_count_a_load_twice(lag):
    advisor = haulwise.Advisor(two_shovels(), "nearest")
    events = [(begins + minute + lag, 1, begins + minute, *rest) for begins in (0, 15, 30) for minute, *rest in ROUND]
    for arrives, is_report, sent, state, station in sorted(events + [(at, 0, at, "", "") for at in (0, 15, 30, 45)]):
        if not is_report:
            advisor.advise("T-01", sent, at="crusher")
        elif arrives < 90:
            advisor.report("T-01", state, sent, station, received=arrives)
    assert so_far(advisor, 90)["crusher"] == 300


def test_a_truck_that_is_turned_away_or_breaks_down_empty_has_hauled_nothing():
    advisor = haulwise.Advisor(two_shovels(), "nearest")
    advisor.advise("T-01", 0, at="crusher")
    advisor.advise("T-01", 0.5, at="crusher")
    advisor.advise("T-01", 20, at="A", redirect=True)
    advisor.report("T-01", "breakdown", 22)
    advisor.advise("T-01", 60, at="crusher")
    assert not advisor.present(61).so_far.any()


def test_a_load_of_unknown_origin_is_split_by_the_static_plan_and_each_shift_counts_afresh():
    mine = two_shovels(shovels={"A": {"planned_share": 3}, "B": {"planned_share": 1}})
    advisor = haulwise.Advisor(mine, "nearest")
    advisor.report("T-01", "dumping", 1)
    advisor.report("T-01", "refuel", 2)
    np.testing.assert_allclose(advisor.present(3).so_far, [75, 25, 100, 100], rtol=1e-4)
    assert not advisor.present(101).so_far.any()
