from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import haulwise
from haulwise.errors import InputError

HEADER = "change,airfield,aircraft,start,end,order,from,to,weight,due"
TWO = {"Otter": {"count": 2, "base": "A", "speed": 100, "payload": 500, "turnaround": 10}}


@pytest.fixture
def replan(write, tmp_path):
    def replan(source, posted, now, *changes, suffix=".csv", **options):
        posted.write(tmp_path / f"posted{suffix}")
        news = write("changes.csv", HEADER, *(row + "," * (9 - row.count(",")) for row in changes))
        return haulwise.plan(source, posted=tmp_path / f"posted{suffix}", now=now, changes=news, **options)

    return replan


def by_order(plan, table="Orders"):
    return {row["order"]: row for row in plan.tables[table].to_dicts()}


def test_a_breakdown_keeps_loaded_cargo_aboard_and_hands_the_rest_over(line, replan):
    orders = "aboard,A,C,200,,2027-06-07 10:00", "next,C,A,200,,2027-06-07 16:00"
    document = line(*orders, aircraft=TWO, duty={}, otter={"range": 120})
    posted = haulwise.plan(document)
    broken = posted.tables["Legs"]["aircraft"][0]
    plan = replan(document, posted, "2027-06-07 08:15", f"breakdown,,{broken},,2027-06-08 09:00")
    found = by_order(plan)
    assert (found["aboard"]["aircraft"], found["aboard"]["status"]) == (broken, "late")
    assert found["aboard"]["arrives"] == datetime(2027, 6, 8, 10)
    assert found["next"]["aircraft"] not in (broken, None)
    assert dict(plan.tables["Changes"].select("order", "change").rows()) == {"aboard": "retimed", "next": "moved"}


def test_cargo_on_a_plane_that_is_never_repaired_is_listed(line, replan):
    document = line("1,A,C,200", otter={"range": 120})
    plan = replan(document, haulwise.plan(document), "2027-06-07 00:30", "breakdown,,Otter")
    assert by_order(plan, "Changes")["1"]["change"] == "stranded"
    assert plan.tables["Legs"].height == 1


def test_a_leg_that_a_closure_held_back_has_not_flown(line, replan):
    document = line("1,A,B,200", duty={})
    closure = "closure,B,,2027-06-07 06:00,2027-06-07 12:00"
    plan = replan(document, haulwise.plan(document), "2027-06-07 09:30", closure)
    assert by_order(plan)["1"]["arrives"] == datetime(2027, 6, 7, 12)


def test_an_urgent_order_displaces_a_normal_one_only_if_it_must(line, replan):
    document = line("1,A,B,400,2027-06-07 09:00,2027-06-07 10:30", duty={})
    posted = haulwise.plan(document)
    light = replan(document, posted, "2027-06-07 08:55", "urgent,,,,,U,A,B,100,2027-06-07 10:30")
    assert light.tables["Changes"].select("order", "change").rows() == [("U", "added")]
    heavy = replan(document, posted, "2027-06-07 08:55", "urgent,,,,,U,A,B,300,2027-06-07 10:30")
    assert heavy.tables["Changes"].select("order", "change").rows() == [("1", "dropped"), ("U", "added")]


def test_an_order_made_urgent_goes_sooner(line, replan):
    document = line("1,A,B,100", "2,A,B,100,2027-06-08 09:00", duty={})
    posted = haulwise.plan(document)
    assert by_order(posted)["1"]["departs"] == datetime(2027, 6, 8, 9)
    plan = replan(document, posted, "2027-06-07 10:00", "urgent,,,,,1")
    assert plan.tables["Changes"].select("order", "departs").rows() == [("1", datetime(2027, 6, 7, 10))]


def test_a_cancellation_leaves_other_orders_at_their_posted_times(line, replan):
    document = line("=1,A,B,400,,2027-06-07 08:30", "2,A,C,400,,2027-06-07 14:00", duty={})
    plan = replan(document, haulwise.plan(document), "2027-06-07 06:00", "cancel,,,,,=1")
    assert plan.tables["Changes"].select("order", "change").rows() == [("=1", "cancelled")]
    assert plan.tables["Changed legs"]["change"].to_list() == ["withdrawn", "withdrawn"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("closure,Z", "the airfield Z is not in the scenario"),
        ("breakdown,,Oter", "the scenario has no aircraft Oter"),
        ("breakdown", "a breakdown needs aircraft"),
        ("cancel,,,,,9", "there is no order 9"),
        ("urgent,,,,,9", "a new order .* needs from and to and weight"),
        ("strike", "strike is no kind of change"),
    ],
)
def test_a_faulty_change_is_named_with_its_row(line, replan, change, message):
    document = line("1,A,B,1")
    with pytest.raises(InputError, match=f"changes.csv, row 2: {message}"):
        replan(document, haulwise.plan(document), "2027-06-07 06:00", change)


def random_news(random, now, scenario, orders, tag):
    start, end = (f"{now + timedelta(minutes=int(m)):%F %R}" for m in np.sort(random.choice(1500, 2, replace=False)))
    airfields = random.choice(list(scenario.airfields), 2, replace=False)
    return [
        f"closure,{random.choice([*airfields, 'PABE'])},,{start},{end}",
        f"breakdown,,{random.choice(list(scenario.fleet))},{now:%F %R},{end}",
        f"urgent,,,,,U{tag},{airfields[0]},{airfields[1]},200",
        f"cancel,,,,,{random.choice(orders)}",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_replanning_again_and_again_keeps_the_past_and_the_cargo(read, replan, seed, monkeypatch):
    """Every plan has also been through the checker."""
    monkeypatch.setattr("haulwise.freight.planning.planner.SEARCH_STEPS", 40)
    random, settings = np.random.default_rng(seed), {"days": 2, "shipments.per_day": 16}
    plan = haulwise.plan("alaska", settings, seed=seed)
    now, news, suffix = datetime(2027, 6, 7, 8), [], (".csv", ".xlsx", ".parquet")[seed % 3]
    for step in range(3):
        now += timedelta(minutes=int(random.integers(60, 700)))
        same = replan("alaska", plan, now, *news, settings=settings, seed=seed, suffix=suffix)
        assert same.tables["Changes"].height == same.tables["Changed legs"].height == 0
        news += random_news(random, now, read("alaska"), plan.tables["Orders"]["order"], step)
        before, plan = plan, replan("alaska", plan, now, *news, settings=settings, seed=seed, suffix=suffix)
        past, kept = (each.tables["Legs"].filter(pl.col("departs") < now).drop("flown") for each in (before, plan))
        assert kept.equals(past)
        loaded = before.tables["Orders"].filter(pl.col("departs") < now)
        assert all(by_order(plan)[name]["aircraft"] == on for name, on in loaded.select("order", "aircraft").rows())


def test_the_time_now_may_have_an_hour_of_one_digit(line, replan):
    document = line("box,A,C,200", duty={}, otter={"range": 120})
    plan = replan(document, haulwise.plan(document), "2027-06-07 7:30")
    assert plan.tables["Legs"]["flown"].to_list() == [True, False, False, False]
