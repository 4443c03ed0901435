"""Promises flown through random weather and breakdowns, and those rates fitted from a history."""

import math
from datetime import datetime, timedelta

import numpy as np
import pytest

import haulwise
from haulwise.errors import InputError
from haulwise.freight.stoppages import rates_of


@pytest.mark.slow
def test_a_promise_with_no_slack_is_kept_as_often_as_both_airfields_are_open(line):
    """An airfield that closes as a Poisson process is open for a share exp(-lasts / every) of the time."""
    document = line("tight,A,B,100,,2027-06-07 01:00", days=0.1, weather={"every": 20, "lasts": 4})
    plan = haulwise.plan(document, runs=300)
    assert plan.figures["risk"]["kept"]["mean"] == pytest.approx(100 * math.exp(-2 * 4 / 20), abs=8)
    assert plan.tables["Risk"]["usual_cause"][0] in ("weather at A", "weather at B")


@pytest.mark.slow
def test_replanning_hands_a_broken_aircrafts_orders_to_a_spare_one(line):
    """The second order is flown unless a fault comes in the two hours of flying for the first."""
    orders = "first,A,B,400,,2027-06-07 01:00", "second,A,B,400,2027-06-07 05:00,2027-06-07 06:00"
    kept = []
    for count in (1, 2):
        otter = {"count": count, "daily_cost": 100}
        plan = haulwise.plan(line(*orders, days=0.4, breakdowns={"every": 4, "lasts": 1e4}, otter=otter), runs=200)
        kept.append(plan.tables["Risk"].filter(order="second")["on_time"][0])
    assert kept == [pytest.approx(100 * math.exp(-2 / 4), abs=10), 100]


def test_rates_are_recovered_from_a_history_that_they_made(line, read, write):
    def row(airfield, aircraft, start, end):
        return ",".join(
            [airfield, aircraft, *(f"{datetime(2025, 1, 1) + timedelta(minutes=t):%F %R}" for t in (start, end))]
        )

    true = rates_of(read(line(weather={"every": 50, "lasts": 10})))
    drawn = true.closures(np.random.default_rng(0), 0, 700 * 1440, some_under_way=False).tolist()
    closures = [row("AABC"[unit], "", start, end + 1) for unit, start, end in drawn]
    # One repair of 6 hours is logged as two records.
    faults = [
        row("B", "Otter", 0, 120),
        row("B", "Otter", 120, 360),
        row("", "Otter", 900, 1020),
        row("", "Otter", 5000, 5060),
    ]
    history = str(write("history.csv", "airfield,aircraft,start,end", *closures, *faults))
    fitted = rates_of(read(line(weather={"history": history}, breakdowns={"history": history, "flown": 300})))
    assert (fitted.closes_every, fitted.closure) == pytest.approx((3000, 600), rel=0.1)
    assert fitted.closure_shares == pytest.approx([0.5, 0.25, 0.25, 0], abs=0.04)
    assert (fitted.breaks_every, fitted.repair) == (6000, 180)


def test_runs_need_something_to_go_wrong(line):
    with pytest.raises(InputError, match=r"no \[weather\] or \[breakdowns\]"):
        haulwise.plan(line("1,A,B,100"), runs=10)
