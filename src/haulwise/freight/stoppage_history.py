"""Fits the rates of weather and breakdowns to a log of past closures and faults."""

import math
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from haulwise.errors import InputError
from haulwise.freight.dated import read_dated
from haulwise.freight.order_files import aircraft_in, airfield_in
from haulwise.freight.scenario import Breakdowns, FreightScenario, Weather
from haulwise.kernel import Floats
from haulwise.tables.columns import Column
from haulwise.wording import counted

COLUMNS = (
    Column("airfield", "text", ["airport"], False),
    Column("aircraft", "text", ["plane", "tail", "registration"], False),
    Column("start", "time", ["starts", "since", "from", "closed"]),
    Column("end", "time", ["ends", "until", "to", "reopened", "repaired"], overnight=0),
)
FEWEST = 3  # closures or faults to fit from
_HOUR = timedelta(hours=1)

Span = tuple[datetime, datetime]


class Fit(NamedTuple):
    every: float  # hours
    lasts: float
    shares: Floats | None
    notes: list[str]


class Log(NamedTuple):
    hours: dict[int, list[float]]  # of each stoppage, by airfield or aircraft
    covers: float  # hours from the first start to the last end
    notes: list[str]


def fit_weather(scenario: FreightScenario, keys: Weather) -> Fit:
    assert keys.history
    log, airfields = _read(keys.history, scenario, "airfield"), len(scenario.airfields)
    counts = np.array([len(log.hours.get(airfield, ())) for airfield in range(airfields)])
    closed = np.array([sum(log.hours.get(airfield, ())) for airfield in range(airfields)])
    covers = max(24 * (keys.days or 0), log.covers)
    # A closure that starts while its airfield is already closed goes unseen, and only makes that one longer.
    starts = counts * covers / np.maximum(covers - closed, np.maximum(counts, 1))
    every, seen = max(airfields * covers / starts.sum(), 1), closed.sum() / counts.sum()
    lasts = covers * np.log(np.maximum(starts, 1) / np.maximum(counts, 1)).sum() / starts.sum()
    shares = _shares(starts)
    said = (
        f"Weather is fitted to {counted(counts.sum(), 'closure')} in {covers / 24:,.0f} days: the average airfield "
        f"closes every {every:,.0f} h (± {196 / math.sqrt(counts.sum()):.0f} %), for {seen:.1f} h."
    )
    if shares.max() > 1.5 / airfields:
        worst = int(shares.argmax())
        said += f" {scenario.places.labels[worst]} closes most, every {every / airfields / shares[worst]:,.0f} h."
    return Fit(every, lasts, shares, [said, *log.notes])


def _shares(counts: np.ndarray) -> Floats:
    """Each airfield's count is drawn toward the mean, by as much of their spread as chance alone would give."""
    spread = counts.var(ddof=1)
    trust = max(1 - counts.mean() / spread, 0) if spread else 0
    expected = counts.mean() + trust * (counts - counts.mean())
    return expected / expected.sum()


def fit_breakdowns(scenario: FreightScenario, keys: Breakdowns) -> Fit:
    assert keys.history
    log = _read(keys.history, scenario, "aircraft")
    repairs = [hours for each in log.hours.values() for hours in each]
    every, lasts = keys.every or max((keys.flown or 0) / len(repairs), 1), sum(repairs) / len(repairs)
    said = (
        f"Breakdowns are fitted to {counted(len(repairs), 'fault')}: one every {every:,.0f} flying hours "
        f"(± {196 / math.sqrt(len(repairs)):.0f} %), and {lasts:.1f} h to repair."
    )
    return Fit(every, lasts, None, [said, *log.notes])


def _read(path: Path, scenario: FreightScenario, unit: str) -> Log:
    """A row that names an aircraft is a fault, wherever it happened. Any other is a closure."""
    table = read_dated(path, COLUMNS, scenario)
    spans: dict[int, list[Span]] = defaultdict(list)
    for row in table.rows.sort("start").iter_rows(named=True):
        if not (row["airfield"] or row["aircraft"]):
            raise table.error(row["row"], "a closure needs its airfield, and a fault its aircraft. Fill one in.")
        if row["end"] <= row["start"]:
            raise table.error(row["row"], "it must end after it starts. Correct its times.")
        if unit == "aircraft" and row["aircraft"]:
            _add(spans[aircraft_in(row, table, scenario)], row["start"], row["end"])
        elif unit == "airfield" and not row["aircraft"]:
            _add(spans[airfield_in(row, "airfield", table, scenario)], row["start"], row["end"])
    every = [span for each in spans.values() for span in each]
    if len(every) < FEWEST:
        what = counted(len(every), "fault" if unit == "aircraft" else "closure")
        raise InputError(
            f"{table.where} has {what}, and a fit needs {FEWEST}. Give a longer history, or every and lasts."
        )
    hours = {number: [(end - start) / _HOUR for start, end in each] for number, each in spans.items()}
    return Log(hours, (max(end for _, end in every) - min(every)[0]) / _HOUR, list(table.notes))


def _add(spans: list[Span], start: datetime, end: datetime) -> None:
    """Records that overlap or follow on are one stoppage."""
    if spans and start <= spans[-1][1]:
        spans[-1] = spans[-1][0], max(spans[-1][1], end)
    else:
        spans.append((start, end))
