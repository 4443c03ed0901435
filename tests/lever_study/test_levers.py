"""Levers on mines whose gains can be worked out by hand."""

import polars as pl
import pytest
from mines import changed, clockwork, two_shovels

import haulwise
from haulwise.lever_study.own import parse_levers

LONG = {"length": 6100, "warm_up": 100}
COSTS = {"fleets": {"T": {"cost_per_hour": 100}}, "shovels": {"A": {"cost_per_hour": 600}}}


def by_name(mine, add=None, **options):
    found = haulwise.levers(mine, add, **{"runs": 2, "policy": "static"} | options).to_dict()
    return {each["lever"]: each for each in (*found["levers"], *found["left_out"])}


def test_gains_match_the_textbook_cycle():
    # Two trucks make 100 t each in 15 minutes: 11 on the road, 2 loading and 2 at the spot and the tip.
    found = by_name(clockwork(2, shift=LONG))
    expected = {
        "One more truck": 400,
        "Payload 5 % heavier": 2 * 105 * 60 / 15.1 - 800,
        "Road speed 5 % higher": 2 * 100 * 60 / (4 + 11 / 1.05) - 800,
        "One more shovel, beside A": 0,
        "One more dump bay, at crusher": 0,
    }
    assert {name: found[name]["gain"]["mean"] for name in expected} == pytest.approx(expected, abs=2)
    assert [found[name]["rank"] for name in expected] == [1, 2, 3, None, None]
    assert found["Truck availability 2 points higher"]["reason"] == "no truck breaks down"


def test_availability_and_shift_change_give_back_their_share_of_the_time():
    stops = [{"kind": "shift_change", "start": 300, "lasts": 30, "every": 600}]
    fleets = {"T": {"availability": 80, "breakdown": {"lasts": 60}}}
    with_stops = by_name(clockwork(shift=LONG, stops=stops))
    assert with_stops["Shift change 10 minutes shorter"]["gain_percent"] == pytest.approx(100 * 10 / 570, abs=0.3)
    failing = by_name(clockwork(shift=LONG, fleets=fleets), runs=300)
    assert failing["Truck availability 2 points higher"]["gain_percent"] == pytest.approx(100 * 2 / 80, abs=0.3)


def test_with_physics_a_climb_at_full_power_follows_its_load_and_resistance():
    # Speed is power over mass times total resistance, which here are 200 t and 10 %.
    fleets = {"T": {"empty_mass": 100, "wheel_power": 500, "start": None}}
    climb = {"empty": 0, "profile": [{"metres": 5000, "gradient": 7, "rolling_resistance": 3}]}
    mine = clockwork(shift={"length": 60_000}, fleets=fleets, shovels={"A": {"spot": 0, "load": 0.01}})
    found = by_name(mine | {"routes": {"crusher": {"A": climb}}, "dumps": {"crusher": {"dump": 0.01}}})
    assert found["Rolling resistance 0.5 points lower"]["gain_percent"] == pytest.approx(100 * 0.5 / 9.5, abs=0.2)
    assert found["Payload 5 % heavier"]["gain_percent"] == pytest.approx(100 * (1.05 * 200 / 205 - 1), abs=0.2)


def test_a_new_truck_works_the_hours_of_those_that_work():
    hours = {"red": [[0, 3100]], "blue": [[0, 3100]], "spare": []}
    mine = clockwork(2, shift=LONG, fleets={"T": {"names": list(hours)}}, hours=hours)
    assert by_name(mine)["One more truck"]["gain"]["mean"] == pytest.approx(200, abs=2)


def test_a_second_shovel_draws_no_extra_trucks_under_the_mines_own_habits():
    mine = two_shovels(6, cv=0.2, shift=LONG, as_operated={"travel": 0.1, "backlog": 0.1})
    shovel = by_name(mine, policy=None, runs=20)["One more shovel, beside A"]
    assert shovel["policy"] == "as-operated"
    assert shovel["off_plan"] < 1
    assert shovel["gain"]["mean"] > 0


def test_favouring_near_faces_is_not_ranked():
    found = by_name(two_shovels(3, shift=LONG), {"Nearest": {"policy": "nearest"}})["Nearest"]
    assert found["gain"]["mean"] > 100
    assert (found["rank"], found["like_for_like"]) == (None, False)


def test_as_operated_is_not_charged_todays_delay_twice():
    mine = two_shovels(6, cv=0.2, as_operated={"travel": 0.1})
    prompt, late = (haulwise.levers(mine, settings={"telemetry.lag": lag}, runs=5).to_dict() for lag in (0, 20))
    assert late["today"] == prompt["today"]
    assert "No telemetry lag, under predictive" in [each["lever"] for each in late["levers"]]


def test_payback_is_the_price_over_a_years_benefit():
    # Today a tonne costs 800 / 800. A third truck adds 400 t/h and 100 an hour.
    mine, third = changed(clockwork(2, shift=LONG), **COSTS), {"Third": {"fleets.T.count": 3, "price": 5e6}}
    found = by_name(mine, third)["Third"]
    assert found["cost_per_tonne"]["mean"] == pytest.approx(900 / 1200 - 1, abs=0.005)
    assert found["payback_years"] == pytest.approx(5e6 / (8760 * 300), rel=0.01)
    assert by_name(mine, third, value=2)["Third"]["payback_years"] == pytest.approx(5e6 / (8760 * 700), rel=0.01)
    owned = changed(mine, fleets={"T": {"ownership_per_hour": 200, "price": 5e6}})
    assert by_name(owned, value=2)["One more truck"]["payback_years"] == pytest.approx(5e6 / (8760 * 700), rel=0.01)


def test_only_a_twins_weak_parts_are_marked():
    figures = ["loads_per_shift", "loads_per_truck_hour", "loads_per_rostered_hour", "load_to_load", "approach"]
    record = {"first_shift": "2024-01-01T08:00", "last_shift": "2024-01-02T08:00", "shifts": 3, "warnings": []}
    record |= dict.fromkeys(figures, 1)

    def weak(**keys):
        return {name for name, each in by_name(clockwork(2, **keys)).items() if each.get("weak")}

    assert weak() == set()
    assert weak(calibration=record) == {"One more shovel, beside A", "One more dump bay, at crusher"}
    assert "One more truck" in weak(calibration=record | {"warnings": ["This twin misses its own export."]})


def test_the_workbook_and_the_page_show_a_levers_name_as_text(page, tmp_path):
    name = "=<b>Two</b>"
    result = haulwise.levers(clockwork(cv=0.2), {name: {"fleets.T.count": 3}}, runs=5, policy="static")
    result.write(tmp_path / "levers.xlsx")
    result.report(tmp_path / "levers.html")
    assert pl.read_excel(tmp_path / "levers.xlsx").select("Rank", "Lever").row(0) == (1, name)
    page.goto((tmp_path / "levers.html").as_uri())
    assert name in [text.strip() for text in page.locator(".ytick").all_text_contents()]


def test_levers_as_typed():
    typed = ["Plan B: a.b=1, hours.T=[[0, 5]], price=2e6", "policy=predictive:wait=1"]
    assert parse_levers(typed) == {
        "Plan B": {"a.b": 1, "hours.T": [[0, 5]], "price": 2e6},
        "policy=predictive:wait=1": {"policy": "predictive:wait=1"},
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"add": {"X": {"fleets.U.count": 3}}}, "The lever X: "),
        ({"add": {"X": {"price": 5}}}, "changes nothing"),
        ({"add": {"X": {"cv": 0, "price": "a lot"}}}, "its price should be a number"),
        ({"add": {"X": {"targets.A": 5}}}, "share one plan"),
        ({"add": {"One more truck": {"cv": 0}}}, "already a lever"),
        ({"settings": {"cv": [0, 1]}}, "one value"),
        ({"settings": {"shift.length": 13}}, "no load is dumped"),
        ({"runs": 1}, "runs must be"),
        ({"value": -1}, "above zero"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(haulwise.InputError, match=message):
        haulwise.levers(clockwork(), policy="static", **options)
