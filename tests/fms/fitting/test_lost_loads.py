"""A mine that works on through its shift changes, and an export that drops every cycle which crosses one."""

from datetime import datetime

import polars as pl
import pytest

import haulwise

SHIFTS = 16
START = datetime(2025, 3, 10, 7)


def shift_of(stamp):
    return (pl.col(stamp) - START).dt.total_seconds() // (720 * 60)


@pytest.fixture(scope="module")
def whole(pit):
    cycles = haulwise.cycles(pit | {"shift": {"length": 720, "count": SHIFTS}}, "stale", runs=1, start=START)
    return cycles.with_columns(PrevDumpLoc=pl.col("Dump").shift().over("Truck"))


@pytest.fixture(scope="module")
def recorded(whole):
    return whole.filter(shift_of("Assign Time") == shift_of("Time Empty"))


@pytest.fixture(scope="module")
def file(recorded, tmp_path_factory):
    path = tmp_path_factory.mktemp("lost") / "cycles.csv"
    recorded.write_csv(path)
    return path


@pytest.fixture(scope="module")
def twins(file):
    return {added: haulwise.calibrate(file, add_lost_loads=added) for added in (False, True)}


def test_a_truck_that_starts_from_a_park_up_has_lost_no_load(whole, read):
    first = pl.struct("Truck", shift_of("Time Full")).is_first_distinct()
    export = read(whole.with_columns(PrevDumpLoc=pl.when(first).then(pl.lit("Go line")).otherwise("PrevDumpLoc")))
    assert not export.doubts
    assert not export.lost_at_shift_change


@pytest.mark.slow
def test_the_share_that_was_lost_is_found(twins, whole, recorded):
    assert twins[False].to_dict()["lost_loads"] == pytest.approx(whole.height / recorded.height - 1, abs=0.012)


@pytest.mark.slow
@pytest.mark.parametrize("added", [False, True])
def test_the_twin_moves_what_the_export_records_or_what_the_mine_moved(twins, whole, recorded, file, added):
    twin = twins[added].scenario
    tonnes = haulwise.run(twin, ["as-operated"], runs=200, jobs=1).summary["tph"].item() * 12
    assert tonnes == pytest.approx((whole if added else recorded)["Payload (t)"].sum() / SHIFTS, rel=0.015)
    assert abs(haulwise.validate(twin, file, runs=20, jobs=1).summary["loads"]["total_error"]) < 1.5


@pytest.mark.slow
def test_either_twin_finds_the_fleet_for_true_tonnes(twins, whole, tmp_path):
    """The 16 trucks that moved them do so only just, so the schedule has 2 % less."""
    hauls = whole.group_by(source="Shovel", destination="Dump").agg(tonnes=0.98 * pl.col("Payload (t)").sum())
    hauls = hauls.with_columns(start=pl.lit("2025-03-10 07:00"), end=pl.lit("2025-03-18 07:00"))
    hauls.write_csv(tmp_path / "schedule.csv")
    as_recorded, added = (
        haulwise.plan(twins[added].scenario, schedule=tmp_path / "schedule.csv", jobs=1) for added in (False, True)
    )
    assert added.figures["peak_trucks"] == as_recorded.figures["peak_trucks_for_true_tonnes"] == 16
    assert as_recorded.figures["peak_trucks"] > 16
    assert "the peak needs 16 trucks" in as_recorded.answer
    assert "lost loads added" in as_recorded.brief.advice[0]


@pytest.mark.slow
def test_a_run_of_many_shifts_moves_as_much_in_each_as_the_export(twins, recorded):
    week = haulwise.run(twins[False].scenario, ["as-operated"], {"shift.count": 14}, runs=60, jobs=1)
    assert week.summary["tph"].item() * 12 == pytest.approx(recorded["Payload (t)"].sum() / SHIFTS, rel=0.01)


@pytest.mark.slow
def test_a_sweep_names_the_fleet_for_a_goal_in_true_tonnes(twins, whole):
    goal = f"{0.98 * whole['Payload (t)'].sum() / SHIFTS / 12:.0f}t/h"
    twin = twins[False].scenario
    sizes = {f"fleets.{next(iter(twin['fleets']))}.count": list(range(14, 22))}
    answer = haulwise.run(twin, ["as-operated"], sizes, runs=50, reach=goal, jobs=1).answer
    assert "If the goal is in true tonnes, 16 T trucks will do." in answer
    assert "The best fleet is 17 T trucks" in answer
