import itertools
import math
from datetime import datetime, timedelta

import numpy as np
import pytest

import haulwise
from haulwise.errors import InputError
from haulwise.freight.check import violations
from haulwise.freight.li_lim import convert


def legs_of(plan):
    return [(leg["from"], leg["to"], f"{leg['departs']:%d %H:%M}") for leg in plan.tables["Legs"].to_dicts()]


def test_orders_share_legs_within_range_and_the_plane_comes_home(line):
    plan = haulwise.plan(line("1,A,C,200", "2,B,C,200,2027-06-07 02:00", otter={"range": 120, "turnaround": 15}))
    assert legs_of(plan) == [
        *[("A", "B", "07 00:15"), ("B", "C", "07 02:15")],
        *[("C", "B", "07 03:30"), ("B", "A", "07 04:45")],
    ]
    assert plan.tables["Legs"]["kg"].to_list() == [200, 400, 0, 0]


def test_a_flight_waits_so_as_to_land_when_the_airfield_opens(line):
    closure = {"airfield": "C", "start": "2027-06-07 00:00", "end": "2027-06-07 06:00"}
    assert legs_of(haulwise.plan(line("1,A,C,200", closures=[closure])))[0] == ("A", "C", "07 04:00")


def test_the_route_crosses_the_180th_meridian_the_short_way(line):
    plan = haulwise.plan(line("1,PADK,PASY,10", airfields=["PADK", "PASY"], otter={"base": "PADK", "range": 700}))
    assert plan.tables["Legs"]["km"].to_list() == pytest.approx([635, 635], abs=2)


def test_every_order_left_out_has_its_reason(line):
    reasons = {
        "heavy,A,B,900": "too heavy",
        "island,A,E,1": "out of range",
        "far,A,D,1": "needs a night away",
        "brief,A,C,1,2027-06-07 09:00,2027-06-07 10:00": "its window is too short",
        "night,A,B,1,2027-06-07 01:00,2027-06-07 04:00": "pilots' hours",
        "later,A,B,1,2027-06-20 09:00": "after the plan ends",
        "past,A,B,1,2027-06-01 09:00,2027-06-02 09:00": "has passed",
        "fog,A,C,1,2027-06-08 07:00,2027-06-08 12:00": "C is closed from Tue 00:00 until Tue 13:00",
        "second,A,B,400,2027-06-07 07:00,2027-06-07 08:30": "no room",
    }
    document = line(*reasons, "first,A,B,400,2027-06-07 07:00,2027-06-07 08:30,high", otter={"range": 300})
    document["airfields"]["E"] = {"x": 900, "y": 0}
    document["duty"] = {"max_flying": 5, "nights_away": False}
    document["closures"] = [{"airfield": "C", "start": "2027-06-08 00:00", "end": "2027-06-08 13:00"}]
    *left_out, first = haulwise.plan(document).tables["Orders"].to_dicts()
    assert first["status"] == "scheduled"
    for order, reason in zip(left_out, reasons.values(), strict=True):
        assert order["status"] == "unscheduled" and reason in order["reason"]


def shortest_tour(points, pairs, weights, capacity):
    def length(stops):
        load = np.cumsum([weights[stop // 2] * (-1) ** stop for stop in stops])
        if load.max() > capacity or any(stops.index(2 * k) > stops.index(2 * k + 1) for k in range(len(pairs))):
            return math.inf
        path = [0, *(pairs[stop // 2][stop % 2] for stop in stops), 0]
        return sum(math.dist(points[a], points[b]) for a, b in itertools.pairwise(path))

    return min(map(length, itertools.permutations(range(2 * len(pairs)))))


@pytest.mark.parametrize("seed", range(3))
def test_an_imported_instance_is_solved_as_well_as_by_trying_every_tour(write, tmp_path, seed):
    random = np.random.default_rng(seed)
    points, weights = random.integers(0, 100, (9, 2)).tolist(), random.integers(3, 9, 4).tolist()
    pairs, rows = [(k, k + 4) for k in range(1, 5)], ["3\t10\t1", f"0 {points[0][0]} {points[0][1]} 0 0 2000 0 0 0"]
    for (pickup, drop), weight in zip(pairs, weights, strict=True):
        rows.append(f"{pickup} {points[pickup][0]} {points[pickup][1]} {weight} 0 2000 10 0 {drop}")
        rows.append(f"{drop} {points[drop][0]} {points[drop][1]} {-weight} 0 2000 10 {pickup} 0")
    convert(write("tiny.txt", *rows), tmp_path / "tiny.toml")
    figures = haulwise.plan(tmp_path / "tiny.toml").figures
    assert (figures["scheduled"], figures["aircraft"]) == (4, 1)
    assert figures["km"] == pytest.approx(shortest_tour(points, pairs, weights, 10))


def test_a_file_that_is_no_instance_is_refused(write, tmp_path):
    with pytest.raises(InputError, match="line 2: it should hold 9 numbers"):
        convert(write("notes.txt", "3 10 1", "dear all"), tmp_path / "notes.toml")
    assert not (tmp_path / "notes.toml").exists()


@pytest.mark.parametrize(
    ("settings", "order", "stoppage", "complaint"),
    [
        ({"aircraft.Otter.payload": 300}, {}, None, "over its payload"),
        ({"aircraft.Otter.range": 150}, {}, None, "beyond its range"),
        ({"aircraft.Otter.speed": 90}, {}, None, "faster than it can fly"),
        ({"aircraft.Otter.turnaround": 5}, {}, None, "turned round"),
        ({"duty.max_duty": 3}, {}, None, "too long"),
        ({"duty.max_flying": 3}, {}, None, "too much flying"),
        ({"duty.min_rest": 21}, {}, None, "rest"),
        ({"duty.starts": "08:00"}, {}, None, "outside the flying day"),
        ({}, {"due": datetime(2027, 6, 7, 8)}, None, "unloaded outside its window"),
        ({}, {"load_by": datetime(2027, 6, 7, 6)}, None, "loaded outside its window"),
        ({}, {"ready": datetime(2027, 6, 9)}, None, "leaves before"),
        ({"aircraft.Otter.volume": 1}, {"volume": 2}, None, "volume"),
        ({"aircraft.Otter.runway": 600, "airfields.C.runway": 500}, {}, None, "runway"),
        ({"aircraft.Otter.range": 300, "airfields.C.fuel": False}, {}, None, "beyond its range"),
        ({"aircraft.Otter.useful_load": 600, "aircraft.Otter.burn": 100}, {}, None, "with its fuel"),
        ({"aircraft.Otter.barred_goods": ["fish"]}, {"goods": "Fish"}, None, "may not go"),
        ({}, {"pinned_to": "Beaver"}, None, "may not go"),
        ({}, {"from": "B"}, None, "loaded where it is not"),
        ({}, {"to": "B"}, None, "neither delivered"),
        ({}, {"due": datetime(2027, 6, 7, 8), "status": "late"}, None, "unloaded outside its window"),
        ({}, {}, ("closure", "C"), "closed"),
        ({}, {}, ("breakdown", "Otter"), "grounded"),
    ],
)
def test_the_checker_finds_each_kind_of_violation(line, read, settings, order, stoppage, complaint):
    document = line("1,A,C,400", "2,A,C,400", duty={"max_flying": 5})
    legs, orders = (haulwise.plan(document).tables[name].to_dicts() for name in ("Legs", "Orders"))
    assert violations(read(document), legs, orders) == []
    start = datetime(2027, 6, 7, 8)
    stoppages = [(*stoppage, start, start + timedelta(hours=2))] if stoppage else []
    found = violations(read(document, settings), legs, [each | order for each in orders], stoppages)
    assert any(complaint in each for each in found)


def test_a_search_with_no_time_still_gives_a_schedule(line):
    assert haulwise.plan(line("1,A,B,100", "2,B,C,100"), seconds=1e-9).figures["scheduled"] == 2


def test_a_search_goes_on_for_the_seconds_given(line, monkeypatch):
    """By a clock that moves a second whenever it is read."""
    clock = itertools.count()
    monkeypatch.setattr("time.thread_time", lambda: next(clock))
    haulwise.plan(line("1,A,B,100"), seconds=600)
    assert next(clock) == pytest.approx(600, abs=3)


def test_a_seed_repeats(monkeypatch):
    monkeypatch.setattr("haulwise.freight.planning.planner.SEARCH_STEPS", 20)
    one, other = (haulwise.plan("alaska", {"days": 2, "aircraft.C207.daily_cost": 500}, seed=4) for _ in range(2))
    assert one.tables["Legs"].equals(other.tables["Legs"])


def test_orders_that_fill_two_aircraft_exactly_take_no_third(line):
    """Packing the heaviest first would take three."""
    orders = [f"{name},A,B,{weight},,2027-06-07 01:00" for name, weight in enumerate([250, 200, 150, 150, 150, 100])]
    figures = haulwise.plan(line(*orders, otter={"count": 3, "daily_cost": 1000})).figures
    assert (figures["scheduled"], figures["aircraft"]) == (6, 2)


def test_an_order_too_far_for_a_day_trip_goes_with_a_night_away(line):
    plan = haulwise.plan(line("far,A,D,1", duty={"max_flying": 5}, otter={"night_cost": 200}))
    assert legs_of(plan) == [("A", "D", "07 07:00"), ("D", "A", "08 07:00")]
    assert (plan.figures["nights_away"], plan.figures["cost"]) == (1, 206)


def test_cargo_for_a_closed_strip_is_not_loaded_until_it_can_land(line):
    """Taking both at once, and waiting at B, would halve the flying."""
    closure = {"airfield": "C", "start": "2027-06-07 00:00", "end": "2027-06-07 18:00"}
    plan = haulwise.plan(line("1,A,B,100,,2027-06-07 02:00", "2,A,C,100", closures=[closure]))
    assert plan.tables["Orders"]["departs"][1] == datetime(2027, 6, 7, 16)


def test_cargo_is_not_carried_round_by_way_of_its_own_origin(line):
    """The aircraft must be back at A for the third order, so the second can wait there."""
    orders = "1,A,B,100,,2027-06-07 01:00", "2,A,C,100", "3,A,C,100,2027-06-07 02:00"
    for seed in range(4):
        assert haulwise.plan(line(*orders), seed=seed).tables["Legs"]["kg"].to_list() == [100, 0, 200, 0]


def test_the_page_has_each_aircrafts_days_in_turn(line):
    plan = haulwise.plan(line("1,A,B,100,,2027-06-07", "2,A,C,100,2027-06-08", "3,A,B,900", duty={}))
    sections = {section.title: section for section in plan.sections}
    assert list(sections)[:2] == ["How sure", "What to do"]
    monday, tuesday = sections["Legs of Otter"].items
    assert monday.title == "Otter, Monday 07 June: 2 legs, 2.0 flying hours, on duty at 07:00"
    assert tuesday.rows[0][:6] == ["07:00", "09:00", "A", "C", "2", "2"]


def test_a_negative_seed_is_refused():
    with pytest.raises(InputError, match="The seed must be"):
        haulwise.plan("alaska", seed=-1)


@pytest.mark.parametrize("key", ["starts", "ends"])
@pytest.mark.parametrize("given", [7, 7.5, "07:00Z"])
def test_a_duty_time_must_be_on_the_local_clock(line, key, given):
    with pytest.raises(InputError, match=f"duty.{key}: write a time of day"):
        haulwise.plan(line("box,A,B,100", duty={key: given}))


def test_a_plan_that_runs_off_the_calendar_is_refused(line):
    with pytest.raises(InputError, match="years 1 to 9999"):
        haulwise.plan(line("box,A,B,100,9999-12-31 23:30", start="9999-12-31"))
