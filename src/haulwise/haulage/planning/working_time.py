"""Says what working time a plan rests on, since a schedule does not give it."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from haulwise.haulage import slots
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.trial import Trial
from haulwise.wording import some_of

DAY = 1440  # minutes
ALWAYS = 0.998  # as a share of the time


def _figure(hours: float) -> str:
    return f"{round(hours, 1):g}"


def time_assumed(hours_a_day: pl.Series) -> Iterator[str]:
    """For the answer itself. Periods differ only where some trucks have hours of their own."""
    if not (hours := hours_a_day.drop_nulls().to_list()):
        return
    mean = sum(hours) / len(hours)
    if mean >= 24 * ALWAYS:
        yield "This assumes work round the clock, every day."
    else:
        weekly, daily = _figure(7 * mean), _figure(mean)
        yield f"This assumes that trucks are rostered {weekly} hours a week, or {daily} a day on average."


def working_time_notes(scenario: PlannedScenario, trials: Sequence[Trial]) -> Iterator[str]:
    if not trials:
        return
    run = "the twin's usual shift" if scenario.calibration and scenario.shift.count == 1 else "the scenario's run"
    words = [f"Working time: {run} of {_figure(scenario.shift.horizon / 60)} hours repeats with no gap."]
    hours = np.vstack([trial.truck_hours for trial in trials]).sum(axis=0)
    of_a_day = 24 * hours / hours.sum()
    if breaks := of_a_day[list(slots.STANDBY)].sum():
        words.append(f"Shift changes and meals take {breaks:.1f} hours of a truck's day.")
    if unrecorded := of_a_day[slots.UNRECORDED]:
        words.append(f"Trucks move nothing in the {unrecorded:.1f} hours a day of which the export says nothing.")
    # A twin's shovels stand by only as far as their tonnes allow, so that is no limit on their hours.
    part_time = {
        name: f"{name} for {_figure(24 * share)}"
        for trial in trials
        for name, share in trial.stations_rostered.items()
        if share < ALWAYS and (name in scenario.hours or not scenario.calibration)
    }
    if part_time:
        words.append(f"Some places work only part of the time: {some_of(list(part_time.values()))} hours a day.")
    if all(trial.trucks_rostered >= ALWAYS for trial in trials):
        words.append(_for_one_shift_a_day(scenario.shift.length))
    else:
        words.append("To change it, edit the scenario's hours and stops, which are in minutes into that run.")
    yield " ".join(words)


def _for_one_shift_a_day(length: float) -> str:
    worked = length if length < DAY else DAY / 2
    run = f"count = {DAY / length:g}" if DAY % length == 0 else f"length = {DAY} and count = 1"
    return (
        f"For one {_figure(worked / 60)}-hour shift a day, put {run} under [shift] in the scenario, and "
        f"trucks = [[0, {worked:g}]] under [hours]. For days off, make the run a week and list each day."
    )
