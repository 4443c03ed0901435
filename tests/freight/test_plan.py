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
        "far,A,D,1": "too far for one duty day",
        "brief,A,C,1,2027-06-07 09:00,2027-06-07 10:00": "its window is too short",
        "night,A,B,1,2027-06-07 01:00,2027-06-07 04:00": "pilots' hours",
        "later,A,B,1,2027-06-20 09:00": "after the plan ends",
        "past,A,B,1,2027-06-01 09:00,2027-06-02 09:00": "has passed",
        "fog,A,C,1,2027-06-08 07:00,2027-06-08 12:00": "closures",
        "second,A,B,400,2027-06-07 07:00,2027-06-07 08:30": "no room",
    }
    document = line(*reasons, "first,A,B,400,2027-06-07 07:00,2027-06-07 08:30,high", otter={"range": 300})
    document["airfields"]["E"] = {"x": 900, "y": 0}
    document["duty"] = {"max_flying": 5}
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


def test_a_search_that_is_cut_short_still_gives_a_schedule_and_says_so(line):
    plan = haulwise.plan(line("1,A,B,100", "2,B,C,100"), seconds=1e-9)
    assert plan.figures["scheduled"] == 2
    assert any("cut short" in note for note in plan.notes)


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
