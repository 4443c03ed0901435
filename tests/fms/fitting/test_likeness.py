"""A twin's usual shift beside its own export."""

from datetime import datetime, timedelta

import polars as pl
import pytest

import haulwise
from haulwise.fms.reading.delays import read_delays
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.mapping import read_mapping


def usual_shift(fit):
    return haulwise.run(fit.scenario, ["as-operated"], runs=200, jobs=1).summary.row(0, named=True)


@pytest.fixture(scope="module")
def days(cycles):
    return cycles.filter(pl.col("Time Full") < datetime(2025, 3, 12, 7))


def test_the_usual_shift_is_the_exports(fitted, cycles):
    twin = usual_shift(fitted)
    phases = cycles.select(pl.sum_horizontal(pl.selectors.ends_with("(s)")).mean() / 60).item()
    assert twin["loads"] == pytest.approx(cycles.height / 16, rel=0.02)
    assert twin["cycle_time"] == pytest.approx(phases, rel=0.04)
    assert twin["queue_at_source"] == pytest.approx(cycles["Queuing at Source Duration (s)"].mean() / 60, rel=0.2)
    assert "agrees with its export" in fitted.answer
    assert {each["of"] for each in fitted.to_dict()["likeness"]} == {"mine", "shovel", "material"}


def test_a_twin_with_no_warnings_has_none_as_a_workbook_either(fitted, tmp_path):
    fitted.write(tmp_path / "twin.xlsx")
    findings = haulwise.run(tmp_path / "twin.xlsx", ["as-operated"], runs=2, jobs=1).findings
    assert not any("earlier release" in finding for finding in findings)


def test_a_twin_that_misses_says_so_first_and_in_every_later_answer(days, save):
    """Its queues are said to be ten times what three shovels could cause, with no time for them."""
    fit = haulwise.calibrate(save(days.with_columns(pl.col("Queuing at Source Duration (s)") * 10)))
    assert fit.answer.startswith("This twin misses its own export")
    assert "likely cause" in fit.answer
    later = haulwise.run(fit.scenario, ["as-operated"], runs=2, jobs=1)
    assert "misses its own export" in " ".join([later.answer, *later.findings])


def test_cycles_lost_at_the_shift_change_are_not_booked_to_it(days, save):
    shift = (pl.col("Time Full") - datetime(2025, 3, 10, 7)).dt.total_minutes() // 720
    chained = days.with_columns(PrevDumpLoc=pl.col("Dump").shift().over("Truck"))
    recorded = chained.filter(~pl.struct("Truck", shift).is_first_distinct())
    fit = haulwise.calibrate(save(recorded))
    twin = usual_shift(fit)
    (fleet,) = fit.scenario["fleets"].values()
    assert (
        1 < fleet["fuel_factor"] <= days.height / recorded.height
    )  # a load lost between the same dumps leaves no trace
    assert twin["share.shift_change"] * 7.2 == pytest.approx(40, abs=20)  # as the pit's is; the gap is twice that
    assert twin["share.unrecorded"] * 7.2 > 30


def test_a_few_hours_give_whole_shifts_at_their_pace(days, save):
    hours = days.filter(pl.col("Time Full").is_between(datetime(2025, 3, 10, 10), datetime(2025, 3, 10, 14)))
    assert usual_shift(haulwise.calibrate(save(hours)))["tph"] == pytest.approx(
        hours["Payload (t)"].sum() / 4, rel=0.03
    )


def test_a_repair_logged_in_pieces_is_one_breakdown(days, save):
    starts = [(f"T-{k + 1:02}", datetime(2025, 3, 10, 9) + timedelta(hours=3 * k)) for k in range(12)]
    pieces = [
        f"{truck},Breakdown,{start + timedelta(minutes=at)},{start + timedelta(minutes=at + 10)}"
        for truck, start in starts
        for at in range(0, 40, 10)
    ]
    twin = usual_shift(
        haulwise.calibrate(save(days), delays=save("\n".join(["Unit,Reason,Start,End", *pieces]), "d.csv"))
    )
    assert twin["breakdowns"] == pytest.approx(12 / 4, rel=0.12)
    assert twin["mttr"] == pytest.approx(40 / 60, rel=0.15)


def test_a_process_that_is_down_is_no_breakdown(days, save):
    kinds = {
        "2010_Meal_Break,Scheduled Process Down": "break",
        "Shift Change,Scheduled Process Down": "break",
        "Object On Road,Unscheduled Process Down": "hold",
        "Crusher Fault,Unscheduled Process Down": "hold",
        "Shovel down,": "hold",
        "Refuel,Scheduled Equipment Down": "refuel",
        "Fuel System,Unscheduled Equipment Down": "breakdown",
        "Waiting for parts,Down": "breakdown",
        "Falha mecânica,": "breakdown",
    }
    rows = [f"T-01,{labels},2025-03-10 {9 + k}:00,2025-03-10 {9 + k}:10" for k, labels in enumerate(kinds)]
    delays = save("\n".join(["Machine,Delay Class Name,Delay Class Category Name,Start,End", *rows]), "delays.csv")
    read, _ = read_delays(read_export([save(days), delays], read_mapping(None)), {})
    assert read.sort("start")["kind"].to_list() == list(kinds.values())


def test_queues_at_a_shovel_that_keeps_pausing_come_back(pit, save):
    """Trucks keep to their shovels, so nothing but the pauses can make their queues."""
    pausing = pit | {"shovel_defaults": {"spot": 1, "breakdown": {"every": 40, "lasts": {"mean": 6, "cv": 0.3}}}}
    loads = haulwise.cycles(pausing, "static", runs=4, start="2025-03-10 07:00")
    queue = loads["Queuing at Source Duration (s)"].mean() / 60
    assert usual_shift(haulwise.calibrate(save(loads)))["queue_at_source"] == pytest.approx(queue, rel=0.2)
