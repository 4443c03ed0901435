"""Predicts each shift of an export from its roster, and sets the prediction beside what happened."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri

from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.fms.fitting.calibration import fit_scenario
from haulwise.fms.forecasting.forecast import (
    TIME_USES,
    FiguresByRun,
    Part,
    Twin,
    as_exported,
    observed,
    play,
    scenario_for,
)
from haulwise.fms.forecasting.rosters import Roster, reduce_to_roster
from haulwise.fms.reading.export import Export
from haulwise.fms.reading.holds import HOLDS, with_holds
from haulwise.fms.reading.loads.shifts import DAY
from haulwise.fms.reading.spells import TRUCK_GAP
from haulwise.haulage.results.misfit import POWERS, variance_of_shift, widening
from haulwise.haulage.scenario.calibration import Misfit

MEASURES = {"loads": "Loads", "tonnes": "Tonnes", "cycle_time": "Cycle time", "queue_at_source": "Queue at source"}
BASELINES = {"mean": "Last period's mean", "truck_hours": "Last period's loads per truck-hour"}


class Figure(NamedTuple):
    observed: float | None  # None if the export does not record it
    predicted: float
    low: float  # of a 90 % prediction interval
    high: float

    @property
    def missed(self) -> bool:
        return self.observed is not None and not self.low <= self.observed <= self.high


@dataclass(frozen=True)
class ShiftCheck:
    start: datetime
    figures: dict[str, Figure]
    baselines: dict[str, float]  # of loads
    miss: dict[str, float]  # predicted less observed loads, by cause
    fitted_shifts: int
    seen: bool  # by the fit, so that this is no test
    roster: Roster
    observed_parts: dict[Part, dict[str, Any]]
    predicted_parts: dict[Part, FiguresByRun]
    misfit: Misfit  # of a shovel


def interval(runs: np.ndarray, seen: float | None, fitted_shifts: int, shifts: int = 1, variance: float = 0) -> Figure:
    """The runs' own spread, widened.

    The runs may be sums over several `shifts`, and `variance` is that of any error which they do not show.
    """
    runs = runs[~np.isnan(runs)]
    if not len(runs):
        return Figure(seen, np.nan, np.nan, np.nan)
    mean = float(runs.mean())
    reach = widening(fitted_shifts, shifts) * (np.quantile(runs, [0.05, 0.95]) - mean) * [-1, 1]
    below, above = np.sqrt(reach.clip(0) ** 2 + ndtri(0.95) ** 2 * variance).tolist()
    return Figure(seen, mean, max(mean - below, 0.0), mean + above)


def check_shift(
    twin: Twin, export: Export, shift: int, blind: bool, policy: Policy, seed: int, runs: int
) -> ShiftCheck:
    fit = twin.scenario.calibration
    truck_gap, fitted = (fit.truck_gap, fit.shifts) if fit else (TRUCK_GAP, 0)
    roster = reduce_to_roster(export, shift, truck_gap, blind)
    start = export.date(export.shifts.filter(shift=shift)["clock"].item())
    # Each shift has its own draws, which depend on its date alone.
    first_run = int((start - datetime.min).total_seconds() // 3600 * 10**6)
    ledger = play(scenario_for(twin, roster, blind), policy, seed, range(first_run, first_run + runs))
    whole, parts = as_exported(ledger, fit.stops_in_cycle if fit else 0)
    loads = with_holds(export.cycles.filter(shift=shift), export.measured, truck_gap)
    real, real_parts = observed(loads, loads.filter(dump_kind="crusher")["dump"].unique().to_list())
    of_mine, of_shovels = fit.misfit.of(blind) if fit else (Misfit(), Misfit())
    variances = {name: variance_of_shift(of_mine, name, whole[name]) for name in POWERS}
    variances["tonnes"] = variances["loads"] * (whole["tonnes"].mean() / max(whole["loads"].mean(), 1)) ** 2
    figures = {name: interval(whole[name], real[name], fitted, variance=variances[name]) for name in MEASURES}
    # Every dump is simulated, and only crushers are scored; and materials only if the export has them.
    kinds = {kind for kind, _ in real_parts} - {"crushers"}
    parts = {part: each for part, each in parts.items() if part in real_parts or part[0] in kinds}
    baselines = {}
    if fit:
        rate = fit.loads_per_rostered_hour if blind else fit.loads_per_truck_hour
        baselines = {"mean": fit.loads_per_shift, "truck_hours": rate * roster.truck_hours(fit.load_to_load)}
    return ShiftCheck(
        start=start,
        figures=figures,
        baselines=baselines,
        miss=_split_miss(loads, whole),
        fitted_shifts=fitted,
        seen=fit is not None and fit.first_shift <= start <= fit.last_shift,
        roster=roster,
        observed_parts=real_parts,
        predicted_parts=parts,
        misfit=of_shovels,
    )


def _split_miss(loads: pl.DataFrame, predicted: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Loads are available truck time over the time that a load takes, so a miss is a miss in one or the other."""
    columns = {
        "travel": ("empty", "full"),
        "queues": ("queue", "dump_queue", "dump_wait"),
        "holds": HOLDS,
        "service": ("service", "dump_spot", "dumping"),
    }
    real = np.array([sum(loads[name].mean() or 0 for name in columns[part]) for part in TIME_USES])  # type: ignore[misc]
    twin = np.array([np.nan_to_num(predicted[part]).mean() for part in TIME_USES])
    made = float(predicted["loads"].mean())
    parts = (real - twin) * (made + loads.height) / (real.sum() + twin.sum())
    return {"availability": made - loads.height - parts.sum()} | dict(zip(TIME_USES, parts.tolist(), strict=True))


def split_twin(export: Export, when: datetime, delay_kinds: Mapping[str, str], name: str) -> tuple[Twin, list[int]]:
    """A twin of the shifts that begin before `when`, and the shifts from then on."""
    later = pl.col("clock") >= (when - export.origin) / timedelta(minutes=1)
    whole = export.shifts.filter("whole")
    shifts = whole.filter(later)["shift"].to_list()
    if not 0 < len(shifts) < whole.height:
        first, last = (f"{export.date(whole['clock'][end]):%Y-%m-%d %H:%M}" for end in (0, -1))
        raise InputError(
            f"Splitting at {when:%Y-%m-%d %H:%M} leaves no shift to {'fit' if shifts else 'test'}. "
            f"The export's shifts begin from {first} to {last}."
        )
    return Twin(fit_scenario(export.only(~later), delay_kinds, name).document), shifts


def rolling_twins(given: Twin, export: Export, delay_kinds: Mapping[str, str]) -> Iterator[tuple[Twin, list[int]]]:
    """For each day, a twin that knows only earlier days, and the day's shifts.

    It is refitted to the export's earlier days, unless the given twin was fitted to more shifts, all of them earlier.
    """
    fit = given.scenario.calibration
    tested = False
    days = export.shifts.filter("whole").group_by(pl.col("clock") // DAY, maintain_order=True).agg("shift")
    for day, shifts in days.rows():
        earlier = export.only(pl.col("shift") < shifts[0])
        known = earlier.shifts["whole"].sum()
        if fit and fit.last_shift < export.date(day * DAY) and fit.shifts > known:
            yield given, shifts
        elif known:
            yield Twin(fit_scenario(earlier, delay_kinds, given.scenario.name).document), shifts
        else:
            continue
        tested = True
    if not tested:
        raise InputError("A rolling test needs a day to fit and a later day to test. Give a longer export.")
