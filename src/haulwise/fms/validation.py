"""Predicts each shift of an export from its roster, and sets the prediction beside what happened."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri, stdtrit

from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.fms.calibration import fit_scenario
from haulwise.fms.export import Export
from haulwise.fms.forecast import PARTS, Twin, forecast
from haulwise.fms.holds import HOLDS, with_holds
from haulwise.fms.rosters import Roster, reduce_to_roster
from haulwise.fms.shifts import DAY
from haulwise.fms.spells import TRUCK_GAP

MEASURES = {"loads": "Loads", "tonnes": "Tonnes", "cycle_time": "Cycle time", "queue_at_source": "Queue at source"}
BASELINES = {"mean": "Last period's mean", "truck_hours": "Last period's loads per truck-hour"}


class Figure(NamedTuple):
    observed: float | None  # None if the export does not record it
    predicted: float
    low: float  # of a 90 % prediction interval
    high: float


@dataclass(frozen=True)
class ShiftCheck:
    start: datetime
    figures: dict[str, Figure]
    baselines: dict[str, float]  # of loads
    miss: dict[str, float]  # predicted less observed loads, by cause
    fitted_shifts: int
    seen: bool  # by the fit, so that this is no test
    roster: Roster
    observed_by_shovel: dict[str, dict[str, Any]]
    runs_by_shovel: dict[str, dict[str, np.ndarray]]


def interval(runs: np.ndarray, observed: float | None, fitted_shifts: int) -> Figure:
    """The runs' own spread, widened for how few shifts the means and the drift were fitted to."""
    runs = runs[~np.isnan(runs)]
    if not len(runs):
        return Figure(observed, np.nan, np.nan, np.nan)
    widen = stdtrit(fitted_shifts + 2, 0.95) / ndtri(0.95) * np.sqrt(1 + 1 / fitted_shifts) if fitted_shifts else 1
    mean = float(runs.mean())
    low, high = mean + widen * (np.quantile(runs, [0.05, 0.95]) - mean)
    return Figure(observed, mean, float(np.clip(low, 0, mean)), max(float(high), mean))


def check_shift(
    twin: Twin, export: Export, shift: int, blind: bool, policy: Policy, seed: int, runs: int
) -> ShiftCheck:
    fit = twin.scenario.calibration
    truck_gap, fitted = (fit.truck_gap, fit.shifts) if fit else (TRUCK_GAP, 0)
    roster = reduce_to_roster(export, shift, truck_gap, blind)
    start = export.date(export.shifts.filter(shift=shift)["clock"].item())
    # Each shift has its own draws, which depend on its date alone.
    first = (start - datetime.min).total_seconds() // 3600 * 10**6
    whole, by_shovel = forecast(twin, roster, blind, policy, seed, range(int(first), int(first) + runs))
    loads = with_holds(export.cycles.filter(shift=shift), export.measured, truck_gap)
    observed = loads.select(**_measures()).row(0, named=True)
    figures = {name: interval(whole[name], observed[name], fitted) for name in MEASURES}
    baselines = {}
    if fit:
        rate = fit.loads_per_rostered_hour if blind else fit.loads_per_truck_hour
        baselines = {"mean": fit.loads_per_shift, "truck_hours": rate * roster.truck_hours(fit.load_to_load)}
    return ShiftCheck(
        start,
        figures,
        baselines,
        _split_miss(loads, whole),
        fitted,
        bool(fit and fit.first_shift <= start <= fit.last_shift),
        roster,
        loads.group_by("shovel").agg(**_measures()).rows_by_key("shovel", named=True, unique=True),
        by_shovel,
    )


def _measures() -> dict[str, pl.Expr]:
    cycle = pl.col("dumped") - pl.col("assigned")
    return {
        "loads": pl.len(),
        "tonnes": pl.col("payload").sum(),
        "cycle_time": cycle.filter(cycle >= 0).mean(),
        "queue_at_source": pl.col("queue").mean(),
    }


def _split_miss(loads: pl.DataFrame, predicted: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Loads are available truck time over the time that a load takes, so a miss is a miss in one or the other."""
    columns = {
        "travel": ("empty", "full"),
        "queues": ("queue", "dump_queue", "dump_wait"),
        "holds": HOLDS,
        "service": ("service", "dump_spot", "dumping"),
    }
    real = np.array([sum(loads[name].mean() or 0 for name in columns[part]) for part in PARTS])  # type: ignore[misc]
    twin = np.array([np.nan_to_num(predicted[part]).mean() for part in PARTS])
    made = float(predicted["loads"].mean())
    parts = (real - twin) * (made + loads.height) / (real.sum() + twin.sum())
    return {"availability": made - loads.height - parts.sum()} | dict(zip(PARTS, parts.tolist(), strict=True))


def rolling_twins(given: Twin, export: Export, delay_kinds: Mapping[str, str]) -> Iterator[tuple[Twin, list[int]]]:
    """For each day, a twin that knows only earlier days, and the day's shifts.

    It is refitted to the export's earlier days, unless the given twin was fitted to more shifts, all of them earlier.
    """
    fit, tested = given.scenario.calibration, False
    days = export.shifts.filter("whole").group_by(pl.col("clock") // DAY, maintain_order=True).agg("shift")
    for day, shifts in days.rows():
        earlier = export.only(pl.col("shift") < shifts[0])
        known = earlier.shifts["whole"].sum()
        if fit and fit.last_shift < export.date(day * DAY) and fit.shifts > known:
            yield given, shifts
        elif known:
            yield Twin(fit_scenario(earlier, delay_kinds, given.scenario.name)[0]), shifts
        else:
            continue
        tested = True
    if not tested:
        raise InputError("A rolling test needs a day to fit and a later day to test. Give a longer export.")
