"""Replanning on the day. One aircraft flies along the line from 07:00, with 15 minutes before each take-off."""

from datetime import datetime

import polars as pl
import pytest

import haulwise
from haulwise.errors import InputError

DAY = "2027-06-07"
TWO_DROPS = f"meds,A,B,50,,{DAY} 08:30", f"vaccine,A,C,50,,{DAY} 10:00"  # they land at 08:15 and 09:30


@pytest.fixture
def day(line, write, tmp_path):
    class Day:
        def __init__(self, *orders, otter=(), **keys):
            self.document = line(*orders, **{"duty": {"ends": "19:00"}} | keys, otter={"turnaround": 15, **dict(otter)})
            self.plan = haulwise.plan(self.document)

        def replan(self, now, *changes, edit=lambda legs: legs, **options):
            edit(self.plan.tables["Legs"]).write_csv(tmp_path / "posted.csv")
            options |= {
                "posted": tmp_path / "posted.csv",
                "changes": write("changes.csv", *changes) if changes else None,
            }
            self.plan = haulwise.plan(self.document, now=f"{DAY} {now}", **options)
            return {row["order"]: row for row in self.plan.tables["Orders"].to_dicts()}

        @property
        def legs(self):
            return [
                f"{leg['from']}{leg['to']} {leg['departs']:%d %H:%M}" for leg in self.plan.tables["Legs"].to_dicts()
            ]

    return Day


PARCELS = "change,order,from,to,weight,due", *(f"order,{name},A,B,100,{DAY} 08:30" for name in "pq")


def test_two_new_parcels_do_not_displace_an_accepted_order_unless_that_is_allowed(day):
    flying = day(f"big,A,B,440,,{DAY} 08:30")
    assert [each["status"] for each in flying.replan("06:00", *PARCELS).values()] == ["scheduled", *["unscheduled"] * 2]
    assert flying.replan("06:00", *PARCELS, displace=True)["big"]["reason"] == "displaced to make room for p and q"


def test_a_locked_order_is_not_displaced_even_by_an_urgent_one(day):
    changes = "change,order,from,to,weight,due", "lock,big,,,,", f"urgent,U,A,B,300,{DAY} 08:30"
    found = day(f"big,A,B,440,,{DAY} 08:30").replan("06:00", *changes)
    assert (found["big"]["status"], found["U"]["status"]) == ("scheduled", "unscheduled")


def test_a_pinned_order_moves_to_its_aircraft(day):
    flying = day("box,A,B,100", otter={"count": 2})
    other = ({"Otter-1", "Otter-2"} - set(flying.plan.tables["Legs"]["aircraft"])).pop()
    assert flying.replan("06:00", "change,order,aircraft", f"pin,box,{other}")["box"]["aircraft"] == other


@pytest.mark.parametrize(
    "changes",
    [
        ("change,aircraft,minutes", "delay,Otter,53"),
        ("change,aircraft,end", f"delay,Otter,{DAY} 09:08"),
        ("change,aircraft,airfield,actual", f"departed,Otter,A,{DAY} 08:08"),
    ],
)
def test_a_delay_passes_down_the_day_and_counts_once_however_often_it_is_read(day, changes):
    flying = day(*TWO_DROPS)
    for now in ("08:10", "09:15"):
        found = flying.replan(now, *changes)
        assert flying.legs[1:] == ["BC 07 09:23", "CA 07 10:38"]
        assert [each["reason"][:11] for each in found.values()] == ["38 min late", "23 min late"]


def test_an_arrival_corrected_in_the_posted_file_passes_down_the_day(day):
    flying, landed = day(*TWO_DROPS), pl.when(pl.col("to") == "B").then(datetime(2027, 6, 7, 9, 8)).otherwise("arrives")
    flying.replan("08:10", edit=lambda legs: legs.with_columns(arrives=landed))
    assert flying.legs[1:] == ["BC 07 09:23", "CA 07 10:38"]


def test_a_delay_on_the_ground_goes_on_holding_an_empty_aircraft(day):
    flying = day("box,A,B,100")
    for now in ("08:20", "08:40"):
        flying.replan(now, "change,aircraft,minutes", "delay,Otter,60")
        assert flying.legs == ["AB 07 07:15", "BA 07 09:30"]


def test_a_delay_that_puts_a_leg_off_until_tomorrow_still_holds_the_aircraft_today(day):
    flying = day("box,A,B,100")
    for now in ("08:20", "09:00"):
        flying.replan(now, "change,aircraft,minutes", "delay,Otter,600")
        assert flying.legs == ["AB 07 07:15", "BA 08 07:15"]


def test_a_diverted_aircraft_keeps_its_cargo_and_goes_on(day):
    """It turns after 30 minutes, and so is back after 60."""
    flying = day(*TWO_DROPS)
    for now in ("07:45", "08:20"):
        flying.replan(now, "change,aircraft,airfield", "divert,Otter,A")
        assert flying.legs == ["AA 07 07:15", "AB 07 08:30", "BC 07 09:45", "CA 07 11:00"]


@pytest.mark.parametrize(("now", "legs"), [("06:00", "AC CA"), ("08:00", "AB BC CA"), ("08:20", "AB BC CA")])
def test_a_redirected_order_goes_on_from_wherever_it_is(day, now, legs):
    flying = day("box,A,B,100")
    assert flying.replan(now, "change,order,to", "order,box,C")["box"]["status"] == "scheduled"
    assert [leg[:2] for leg in flying.legs] == legs.split()


def test_with_its_base_shut_an_aircraft_delivers_and_stays_the_night(day):
    flying = day(*TWO_DROPS)
    for now in ("08:00", "12:00"):
        flying.replan(now, "change,airfield,start,end", f"closure,A,{DAY} 08:00,2027-06-08 06:00")
        assert flying.legs == ["AB 07 07:15", "BC 07 08:30", "CA 08 07:15"]
        assert flying.plan.tables["Nights away"]["airfield"].to_list() == ["C"]


def test_cancelling_the_order_that_took_an_aircraft_away_keeps_it_there_for_tomorrows(day):
    """D is too far for a day trip."""
    flying = day("out,A,D,100", "back,D,A,100,2027-06-08 07:00,2027-06-08 11:00", duty={"max_flying": 5})
    assert flying.replan("06:00", "change,order", "cancel,out")["back"]["status"] == "scheduled"
    assert flying.legs == ["AD 07 07:15", "DA 08 07:15"]


def test_cargo_aboard_for_a_closed_strip_waits_at_base_while_the_day_goes_on(day):
    flying = day(*TWO_DROPS, f"later,A,B,100,{DAY} 13:00,{DAY} 15:00")
    for now in ("08:00", "09:00", "14:00"):
        found = flying.replan(now, "change,airfield,start,end", f"closure,C,{DAY} 08:00,2027-06-08 09:00")
        assert flying.plan.tables["Legs"]["kg"].to_list() == [100, 50, 100, 0, 50, 0]
        assert "C is closed" in found["vaccine"]["reason"]


def test_cargo_reweighed_above_the_payload_is_flagged_and_does_not_take_off_again(day):
    flying = day(*TWO_DROPS)
    vaccine = flying.replan("08:00", "change,order,weight", "reweigh,vaccine,600")["vaccine"]
    assert vaccine["status"] == "set down" and "waits at B; too heavy" in vaccine["reason"]
    assert flying.plan.notes[0] == "Overweight: Otter left A at Mon 07:15 with 650 kg, over its payload of 500 kg."


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("delay,Otter,,,", "a change of the kind delay needs either minutes or end"),
        ("divert,Otter,,,", "a change of the kind divert needs the airfield"),
        (f"arrived,Otter,D,,{DAY} 07:50", "Otter has no such leg"),
        (f"arrived,Otter,B,,{DAY} 09:00", "an actual time cannot be after now"),
    ],
)
def test_a_faulty_report_is_named_with_its_row(day, row, message):
    with pytest.raises(InputError, match=f"changes.csv, row 2: {message}"):
        day(*TWO_DROPS).replan("08:00", "change,aircraft,airfield,minutes,actual", row)
