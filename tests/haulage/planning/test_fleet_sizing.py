"""Fleets against the textbook formula, queueing theory and plain runs."""

import math

import pytest
from mines import CLOCKWORK, changed, clockwork, kpis, two_shovels

import haulwise

JANUARY = 744  # hours


def first(result, table):
    return result.tables[table].row(0, named=True)


@pytest.mark.parametrize("trucks", [0.3, 1, 2.5, 3, 4.01])
def test_with_no_randomness_and_no_queues_the_textbook_formula_is_matched(plan, trucks):
    result = plan(CLOCKWORK, ("A", "crusher", trucks * 400 * JANUARY))  # 100 t every 15 minutes
    fleet = first(result, "Fleet")
    assert fleet["trucks"] == math.ceil(trucks)
    assert fleet["truck_hours"] == fleet["textbook_hours"] == pytest.approx(trucks * JANUARY)
    assert first(result, "Periods")["loader_hours"] == pytest.approx(trucks * JANUARY * 3 / 15, rel=0.005)


def test_the_handbook_example_needs_1_275_trucks(plan):
    """5 Mt a year in 150 t trucks on a 10-minute cycle, with factors of 0.90, 0.65 and 0.85."""
    lost = {"kind": "shift_change", "of": "T", "start": 0, "lasts": 720 * (1 - 0.90 * 0.65 * 0.85)}
    routes = {"crusher": {"A": {"empty": 3, "full": 3}}}
    mine = clockwork(shift={"length": 720}, fleets={"T": {"payload": 150}}, routes=routes, stops=[lost])
    result = plan(mine, ("A", "crusher", 5), head="source,destination,2027 (Mt)")
    assert first(result, "Textbook")["textbook_trucks"] == pytest.approx(1.275, abs=0.002)
    assert first(result, "Fleet")["textbook_hours"] == pytest.approx(5e6 / 150 / 6)
    assert first(result, "Fleet")["trucks"] == 2


def test_new_places_are_timed_by_their_distances(plan):
    mine = clockwork(fleets={"T": {"speed": 30}})
    rows = ("Cut", "crusher", 3, 100_000), ("Deep cut", "New tip", 6, 100_000)
    fleet = first(plan(mine, *rows, head="source,destination,distance (km),Jan 2027"), "Fleet")
    assert fleet["textbook_hours"] == pytest.approx(1000 * (16 + 28) / 60)
    assert fleet["truck_hours"] == pytest.approx(fleet["textbook_hours"], rel=0.002)


def test_a_deeper_pit_needs_more_trucks_and_fuel(plan):
    mine = clockwork(fleets={"T": {"model": "90t"}})
    rows = [(f"{year},Cut,crusher,6000000,3000", lift) for year, lift in ((2027, 0), (2029, 250))]
    level, deep = (
        plan(mine, *rows, head="year,source,destination,tonnes,full_distance,lift").tables["Periods"].to_dicts()
    )
    assert deep["trucks"] > level["trucks"]
    # Lifting 6 Mt by 250 m takes 4.1 GWh before the trucks' own weight, and a litre gives under 5 kWh.
    assert deep["fuel_litres"] - level["fuel_litres"] > 6e9 * 9.81 * 250 / 3.6e6 / 5


def finite_source_loads_a_minute(trucks, away, loading):
    weights = [math.perm(trucks, waiting) * (loading / away) ** waiting for waiting in range(trucks + 1)]
    return (1 - 1 / sum(weights)) / loading


def test_queues_add_the_trucks_that_the_finite_source_queue_says(plan):
    shovel = {"spot": 0, "load": {"mean": 3, "shape": "exponential"}}
    mine = clockwork(5, shovels={"A": shovel}, dumps={"crusher": {"bays": 20}})
    most = {trucks: 100 * 60 * JANUARY * finite_source_loads_a_minute(trucks, 12, 3) for trucks in (5, 6, 7)}
    tonnes = (most[6] + most[7]) / 2
    result = plan(mine, ("A", "crusher", tonnes), runs=100)
    assert first(result, "Fleet")["trucks"] == 7
    assert "shovel A is close to its limit" in result.answer
    assert first(result, "Textbook")["textbook_trucks"] == pytest.approx(tonnes / 400 / JANUARY, rel=1e-3)
    assert first(result, "Periods")["unmoved_by_todays_fleet"] == pytest.approx(tonnes - most[5], rel=0.05)


def test_the_far_shovel_gets_its_share(plan):
    """The near one alone could move these tonnes with two trucks."""
    result = plan(two_shovels(), ("A", "crusher", 100 * JANUARY), ("B", "crusher", 600 * JANUARY))
    assert first(result, "Fleet")["trucks"] == 3
    assert first(result, "Fleet")["truck_hours"] == pytest.approx(JANUARY * (15 + 6 * 26) / 60, rel=0.02)


def test_on_roads_one_shovel_digs_each_of_its_sources(plan):
    segments = [
        {"from": face, "to": "crusher", "empty": time, "full": time, "two_way": True}
        for face, time in (("A", 3), ("Far", 13))
    ]
    mine = clockwork(routes=None, roads={"segments": segments}, fleets={"T": {"start": None}})
    result = plan(mine, ("A", "crusher", 300 * JANUARY), ("Far", "crusher", 200 * JANUARY))
    assert first(result, "Fleet")["truck_hours"] == pytest.approx(JANUARY * (3 * 10 + 2 * 30) / 60, rel=0.02)


def test_a_fleet_that_alone_fits_a_shovel_grows_by_itself(plan):
    mine = two_shovels(4, fleets={"Small": {"count": 1, "payload": 50}}, shovels={"B": {"fleets": "Small"}})
    result = plan(mine, ("A", "crusher", 300 * JANUARY), ("B", "crusher", 400 * JANUARY))
    assert dict(result.tables["Fleet"].select("fleet", "trucks").rows()) == {"T": 1, "Small": 4}


def test_a_twin_whose_trucks_are_locked_still_meets_the_mix(plan):
    mine = two_shovels(as_operated={"locked": True})
    result = plan(mine, ("A", "crusher", 550 * JANUARY), ("B", "crusher", 300 * JANUARY), runs=32)
    assert first(result, "Fleet")["trucks"] == 3


LANE = [{"from": "A", "to": "crusher", "empty": 6, "full": 6, "two_way": True, "max_trucks": 1}]
CHARGED = {"battery": 300, "model": "90t", "start": None}
TO_CHARGER = {"crusher": {"A": {"km": 3}, "plug": {"empty": 1}}, "plug": {"A": {"empty": 5}}, "park": None}


@pytest.mark.parametrize(
    ("mine", "tph", "most", "limit"),
    [
        (CLOCKWORK, 2500, 2000, "shovel A"),
        (clockwork(dumps={"crusher": {"rate": 900}}), 1200, 900, "dumping at crusher"),
        (clockwork(routes=None, fleets={"T": {"start": None}}, roads={"segments": LANE}), 1500, 1000, "road"),
        (clockwork(fleets={"T": CHARGED}, chargers={"plug": {"power": 300}}, routes=TO_CHARGER), 1800, None, "plug"),
    ],
)
def test_a_period_that_no_fleet_can_meet_names_its_limit_and_the_others_are_planned(plan, mine, tph, most, limit):
    result = plan(mine, ("A", "crusher", tph * JANUARY, 200 * JANUARY), head="source,destination,Jan 2027,Mar 2027")
    assert result.tables["Fleet"]["trucks"].to_list() == [None, 1]
    assert limit in first(result, "Limits")["limit"]
    assert "No number of trucks can meet Jan 2027" in result.answer
    if most:
        assert first(result, "Limits")["out_of_reach"] == pytest.approx((tph - most) * JANUARY, rel=0.03)


def test_a_single_lane_is_named_by_its_ends(plan):
    lane = {"from": "A", "to": "gate", "empty": 4, "full": 4, "two_way": True, "single_lane": True}
    road = {"from": "gate", "to": "crusher", "empty": 2, "full": 2, "two_way": True}
    mine = clockwork(routes=None, fleets={"T": {"start": None}}, roads={"segments": [lane, road], "headway": 4})
    limit = first(plan(mine, ("A", "crusher", 1400 * JANUARY)), "Limits")["limit"]
    assert "A to gate" in limit or "gate to A" in limit or "A and gate" in limit


def test_a_limit_on_one_source_leaves_the_other_whole(plan):
    result = plan(
        two_shovels(dumps={"crusher": {"bays": 4}}), ("A", "crusher", 2500 * JANUARY), ("B", "crusher", 90_000)
    )
    assert dict(result.tables["Loaders"].select("shovel", "tonnes").rows())["B"] == pytest.approx(90_000, rel=1e-3)


BREAKING = clockwork(2, cv=0.2, shift={"length": 720}, fleets={"T": {"availability": 80}})


def test_the_chance_is_how_often_plain_runs_of_that_length_meet_the_tonnes(plan):
    days = haulwise.run(changed(BREAKING, shift={"count": 5, "warm_up": 720}), ["static"], runs=400, seed=5)
    tonnes = days.runs["tonnes"].quantile(0.2)
    rows = (f"2027-01-01,2027-01-03,A,crusher,{tonnes}",), (f"2027-01-03,2027-03-04,A,crusher,{30 * tonnes}",)
    result = plan(BREAKING, *rows, head="start,end,source,destination,tonnes", runs=400)
    assert result.tables["Periods"]["trucks"].to_list() == [2, 2]
    two_days, sixty = result.tables["Periods"]["chance_percent"]
    assert two_days == pytest.approx(80, abs=6)
    assert sixty > 99
    safer = plan(BREAKING, *rows, head="start,end,source,destination,tonnes", runs=100, chance=95)
    assert safer.tables["Periods"]["trucks"].to_list() == [3, 2]


def test_a_twin_needs_its_own_trucks_for_its_own_tonnes_and_is_less_sure(plan, tmp_path):
    mine = two_shovels(6, cv=0.2, shift={"length": 720}, fleets={"T": {"availability": 85}})
    haulwise.cycles(mine, "corrected", runs=6).write_csv(tmp_path / "cycles.csv")
    twin = haulwise.calibrate(tmp_path / "cycles.csv").scenario
    usual = kpis(twin, "as-operated", 200)
    rows = [
        (shovel, "crusher", 0.995 * JANUARY * usual["tph"] * usual[f"tonnes.{shovel}"] / usual["tonnes"])
        for shovel in "AB"
    ]
    result = plan(twin, *rows, runs=200)
    assert first(result, "Fleet")["trucks"] == 6
    longer_fit = plan(changed(twin, calibration={"shifts": 600}), *rows, runs=200)
    assert 50 < first(result, "Periods")["chance_percent"] < first(longer_fit, "Periods")["chance_percent"] - 5


def test_rostered_trucks_are_paid_for_and_only_the_scheduled_tonnes_burn_fuel(plan):
    mine = clockwork(fleets={"T": {"cost_per_hour": 100}}, costs={"fuel": 2})
    period = first(plan(mine, ("A", "crusher", 600 * JANUARY)), "Periods")
    litres = kpis(changed(mine, shift={"length": 1500}), "static")["fuel_per_tonne"] * 600 * JANUARY
    assert period["fuel_litres"] == pytest.approx(litres, rel=0.02)
    assert period["cost"] == pytest.approx(2 * JANUARY * 100 + 2 * period["fuel_litres"])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("C", "crusher", "", 5), "row 3: the mine has no source called C"),
        (("A", "crushr", "", 5), r"row 3: the mine has no destination called crushr. Did you mean crusher\?"),
        (("A", "crusher", "Z", 5), "row 3: the mine has no shovel called Z"),
    ],
)
def test_an_unknown_name_is_refused_with_its_row(plan, row, message):
    with pytest.raises(haulwise.InputError, match=message):
        plan(CLOCKWORK, ("a", "CRUSHER", "", 5), row, head="source,destination,shovel,2027")


def test_a_period_with_no_tonnes_needs_no_trucks_and_threads_change_nothing(plan):
    rows, head = [("A", "crusher", 400_000, "", 500_000)], "source,destination,Jan 2027,Feb 2027,Mar 2027"
    result = plan(BREAKING, *rows, head=head)
    february = result.to_dict()["tables"]["Fleet"][1]
    assert (february["start"], february["trucks"], february["truck_hours"]) == ("2027-02-01T00:00:00", 0, 0)
    assert result.to_dict() == plan(BREAKING, *rows, head=head, jobs=3).to_dict()


@pytest.mark.slow
def test_a_dispatcher_that_is_asked_for_keeps_to_the_schedule(plan):
    """A's round takes 15 minutes and B's 26, so these tonnes take 2 and 2.6 trucks. A alone would take under 4."""
    rows = ("A", "crusher", 800 * JANUARY), ("B", "crusher", 600 * JANUARY)
    result = plan(two_shovels(), *rows, policy="predictive")
    assert first(result, "Fleet")["trucks"] == 5
    assert any("dispatched by predictive" in note for note in result.notes)


def test_a_dispatcher_that_keeps_to_no_plan_is_refused(plan):
    with pytest.raises(haulwise.InputError, match="nearest does not keep to a schedule"):
        plan(CLOCKWORK, ("A", "crusher", 1000), policy="nearest")


@pytest.mark.parametrize(
    ("end", "days"), [("2027-03-07", 7), ("2027-03-08", 7), ("2027-03-31", 31), ("2027-04-01", 31)]
)
def test_a_lone_week_or_month_is_whole_however_its_end_is_written(plan, end, days):
    result = plan(CLOCKWORK, ("2027-03-01", end, "A", "crusher", 1000), head="start,end,source,destination,tonnes")
    period = first(result, "Periods")
    assert (period["end"] - period["start"]).days == days
