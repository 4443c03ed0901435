from datetime import datetime, timedelta

import polars as pl
import pytest

import haulwise
from haulwise import InputError
from haulwise.fms.forecasting.rosters import reduce_to_roster

pytestmark = pytest.mark.slow

FAST = {"runs": 100, "jobs": 1}


def predictions(result):
    return result.shifts.select(pl.selectors.ends_with("_predicted", "_low", "_high"), "^baselines.*$")


@pytest.fixture(scope="module")
def first_shift(later):
    return later.filter(pl.col("Time Full") < datetime(2025, 3, 20, 19))


@pytest.mark.parametrize("blind", [False, True])
def test_a_twin_predicts_shifts_that_it_has_not_seen(fitted, later, save, blind):
    result = haulwise.validate(fitted.scenario, save(later), blind=blind, **FAST)
    assert result.shifts["loads_observed"].sum() == later.height
    assert abs(result.summary["loads"]["total_error"]) < 2
    assert result.summary["loads"]["coverage"] >= 0.8
    assert abs(result.summary["cycle_time"]["total_error"]) < 5
    assert abs(result.summary["queue_at_source"]["total_error"]) < 25
    for shift in result.to_dict()["shifts"]:
        assert sum(shift["miss"].values()) == pytest.approx(shift["loads"]["predicted"] - shift["loads"]["observed"])


def test_nothing_but_the_roster_gets_through(fitted, first_shift, save):
    """Add and move loads inside each unit's spells, and change every duration, weight and other timestamp."""
    stamps = pl.selectors.datetime()

    def inside(unit, stamp):
        steps = [pl.col(stamp).diff(lag).abs().over(unit, order_by=stamp) for lag in (1, -1)]
        return pl.all_horizontal(step.is_between(timedelta(seconds=10), timedelta(minutes=55)) for step in steps)

    middle = inside("Truck", "Time Full") & inside("Shovel", "Time Full") & inside("Dump", "Time Empty")
    base = first_shift.with_columns(middle=middle.fill_null(False))
    # EX2 feeds one dump, so more loads leave its shares as they were.
    extra = base.filter("middle", Shovel="EX2").with_columns(stamps + timedelta(seconds=2))
    changed = pl.concat(
        [base.with_columns(stamps + pl.col("middle").cast(int) * timedelta(seconds=5)), extra]
    ).with_columns(
        pl.selectors.ends_with("(s)", "(t)") * 0.7,
        pl.col("Assign Time", "Time Arrive", "At Dump") - timedelta(minutes=4),
        ExpectedFullTravelDuration=999,
    )
    assert extra.height > 30
    true, altered = (haulwise.validate(fitted.scenario, save(each), **FAST) for each in (first_shift, changed))
    assert altered.shifts["loads_observed"][0] == first_shift.height + extra.height
    assert predictions(altered).equals(predictions(true))
    # And the roster does get through.
    fewer = haulwise.validate(fitted.scenario, save(first_shift.filter(pl.col("Truck") > "T-04")), **FAST)
    assert fewer.shifts["loads_predicted"][0] < 0.9 * true.shifts["loads_predicted"][0]


def test_blind_withholds_the_downtime(fitted, first_shift, save):
    morning = pl.col("Time Full").is_between(datetime(2025, 3, 20, 10), datetime(2025, 3, 20, 14))
    stopped = first_shift.filter(~(morning & (pl.col("Truck") < "T-06")))
    for blind in (True, False):
        results = [
            haulwise.validate(fitted.scenario, save(each), blind=blind, **FAST) for each in (first_shift, stopped)
        ]
        before, after = (result.shifts["loads_predicted"][0] for result in results)
        assert after == pytest.approx(before, rel=0.01) if blind else after < 0.95 * before


def test_downtime_is_a_gap_of_two_hours_for_a_truck_and_one_for_a_shovel(read):
    times = ["08:00", "09:00", "10:01", "12:01", "14:02"]
    export = read("Truck,Shovel,Time Full\n" + "".join(f"T,S,2025-03-20 {time}\n" for time in times), shift_start="7")
    spells = reduce_to_roster(export, export.shifts["shift"][0], 120, blind=False).spells
    assert spells.filter(kind="truck").select("start", "end").rows() == [(60, 301), (422, 422)]
    assert spells.filter(kind="shovel").select("start", "end").rows() == [(60, 120), (181, 181), (301, 301), (422, 422)]


def test_new_units_and_places_just_run(fitted, first_shift, save):
    names = {"T-01": "New truck", "EX1": "New shovel", "Waste": "New dump", "Crusher": "New crusher"}
    result = haulwise.validate(
        fitted.scenario, save(first_shift.with_columns(pl.col(pl.String).replace(names))), **FAST
    )
    assert result.shifts["loads_predicted"][0] == pytest.approx(first_shift.height, rel=0.15)


def test_a_rolling_test_never_sees_the_day_that_it_predicts(fitted, cycles, save, tmp_path):
    days = cycles.filter(pl.col("Time Full") < datetime(2025, 3, 12, 7))
    result = haulwise.validate(fitted.scenario, save(days), rolling=True, **FAST)
    assert result.shifts["start"][0] == datetime(2025, 3, 11, 7)
    assert result.shifts["fitted_shifts"].to_list() == [2, 2]
    first_day = days.filter(pl.col("Time Full") < datetime(2025, 3, 11, 7))
    assert result.shifts["baselines_mean"][0] == first_day.height / 2
    with pytest.raises(InputError, match="a later day to test"):
        haulwise.validate(fitted.scenario, save(first_day), rolling=True, **FAST)
    assert "no test" in haulwise.validate(fitted.scenario, save(first_day), **FAST).findings[0]
    result.report(tmp_path / "check.html")
    assert "Miss in loads, by cause" in (tmp_path / "check.html").read_text(encoding="utf-8")


def test_times_inferred_for_earlier_days_owe_nothing_to_later_ones(cycles, read):
    bare = cycles.select("Truck", "Shovel", "Dump", "Time Full")
    first_day = bare.filter(pl.col("Time Full") < datetime(2025, 3, 11, 7))
    whole, alone = (read(each, shift_start="7", shift_hours=12) for each in (bare, first_day))
    earlier = whole.only(pl.col("shift") <= alone.shifts["shift"][-1])
    times = ["truck", "loaded", "spot", "loading", "full", "dumped"]
    assert earlier.cycles.select(times).equals(alone.cycles.select(times))
    assert set(whole.cycles["loading"]) != set(alone.cycles["loading"])


def test_a_simulated_cycle_begins_after_the_shift_change(first_shift):
    assert first_shift["Assign Time"].min() >= datetime(2025, 3, 20, 7, 30)


def test_one_export_is_split_at_a_date(cycles, save):
    days = cycles.filter(pl.col("Time Full") < datetime(2025, 3, 13, 7))
    earlier = days.filter(pl.col("Time Full") < datetime(2025, 3, 12, 7))
    result = haulwise.validate(save(days), split="2025-03-12", **FAST)
    assert result.shifts["start"].to_list() == [datetime(2025, 3, 12, 7), datetime(2025, 3, 12, 19)]
    assert result.shifts["baselines_mean"][0] == pytest.approx(earlier.height / 4, abs=0.1)
    with pytest.raises(InputError, match="leaves no shift to test"):
        haulwise.validate(save(days), split="2025-04-01")


def test_a_shovel_that_strays_is_counted_though_the_total_holds(fitted, later, save):
    """The twin is made to shun a shovel that the mine does not."""
    days = later.filter(pl.col("Time Full") < datetime(2025, 3, 22, 7))
    shunning = fitted.scenario | {"as_operated": fitted.scenario["as_operated"] | {"liking": {"EX1": -20}}}
    result = haulwise.validate(shunning, save(days), **FAST)
    assert [result.summary[kind]["scored"] for kind in ("shovels", "materials", "crushers")] == [3, 1, 1]
    assert result.summary["shovels"]["missed"] >= 1
    assert "of 3 shovels" in result.answer
    assert "It missed EX1" in " ".join(result.findings)


def test_a_blind_forecast_has_the_queues_that_the_shovels_long_stops_cause(pit, save):
    """Each shovel is serviced at a different time in every shift. Without those stops, the queue is half as long."""
    services = [
        {"kind": "maintenance", "of": name, "start": 100 + 170 * k, "lasts": 130, "every": 610 + 70 * k}
        for k, name in enumerate(pit["shovels"])
    ]
    mine = pit | {"shift": {"length": 720, "count": 28}, "stops": [*pit["stops"], *services]}
    export = save(haulwise.cycles(mine, "corrected", runs=1, start="2025-03-10 07:00"))
    summary = haulwise.validate(export, split="2025-03-17", blind=True, runs=30, jobs=1).summary
    assert abs(summary["queue_at_source"]["total_error"]) < 20
    assert abs(summary["loads"]["total_error"]) < 2
