"""The usual shift's stops for trucks: its change-over, its breaks, and the time of which the export says nothing."""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import mean_of, rounded
from haulwise.fms.reading.delays import without_explained
from haulwise.fms.reading.holds import PAUSES

STEP = 5  # minutes
LATE_START = 12  # minutes; trucks that are at work sooner than this have had no shift change


def shift_change(
    spans: pl.DataFrame, cycles: pl.DataFrame, length: float, fleets: list[str], missing: float, added: bool
) -> list[dict[str, Any]]:
    """`spans` has each truck's first and last load of each shift, in minutes from its start.

    `missing` is how many cycles of a truck the export loses at each change, which are no part of it. If they are
    `added`, trucks haul in that time. If not, half of it is left for `lost_time` to book as unrecorded.
    """
    usual = cycles.filter("usual")
    cycle = mean_of(usual["interval"], 30)
    # Trucks that work straight through make their first load half a cycle in, or one trip in from a standing start.
    late = spans["start"] - max(_time_to_first_load(usual), cycle / 2)
    early = length - spans["end"] - cycle
    # Medians, since a truck that starts hours late was down and not waiting for its crew.
    stopped = float(late.median() or 0) + max(float(early.median() or 0), 0)  # type: ignore[arg-type]
    lasts = stopped - missing * cycle if added else max(stopped - missing * cycle / 2, stopped / 4)
    if (lasts if added else stopped) < LATE_START:
        return []
    lasts = min(lasts, length / 3)
    stagger = min(2 * (late.quantile(0.75) - late.quantile(0.25)), 2 * lasts)  # type: ignore[operator]
    keys = {"start": 0, "lasts": round(lasts), "stagger": round(stagger), "every": length}
    return [{"kind": "shift_change", "of": fleets} | keys]


def lost_time(
    minutes: float, change: dict[str, Any] | None, missing: float, cycle: float, length: float
) -> list[dict[str, Any]]:
    """Stops that cost each truck so many minutes a shift. What is not the shift change is unrecorded."""
    stops = []
    opens, closes = 0.0, length
    if change:
        opens = round(max(min(change["lasts"], minutes), 1), 1)
        hidden = float(np.clip(minutes - opens, 0, missing * cycle / 2))
        # A cycle that the end of the shift cuts short is in no record, so trucks start none in the last cycle's time.
        closes = round(max(length - hidden - 0.9 * cycle, length / 2), 1)
        stops.append(change | {"lasts": opens, "stagger": min(change["stagger"], int(2 * opens))})
        stops.append({"kind": "unrecorded", "start": closes, "lasts": round(length - closes, 1), "every": length})
        minutes -= opens + hidden
    if minutes >= 1:  # the rest is of trucks that come late or leave early, and so is spread over the shift
        turns = max(round(closes - opens - minutes - cycle), 0)
        stops.append(
            {"kind": "unrecorded", "start": opens, "lasts": round(minutes, 1), "stagger": turns, "every": length}
        )
    return stops


def _time_to_first_load(cycles: pl.DataFrame) -> float:
    return mean_of(cycles["empty"]) + mean_of(cycles["service"])


def _lulls(into: np.ndarray, length: int) -> list[tuple[float, float]]:
    """The start and length of each lull in the middle of the shift. `into` is how far into it each load came."""
    counts = np.bincount((into.clip(0, length - 1) // STEP).astype(int), minlength=length // STEP)
    usual = np.median(counts)
    busy = np.flatnonzero(counts >= 0.7 * usual)
    breaks = []
    for before, after in pairwise(busy):
        lull = counts[before + 1 : after]
        lost = len(lull) * usual - lull.sum()
        if len(lull) >= 2 and lull.min() < 0.4 * usual and lost > 5 * np.sqrt(len(lull) * usual):
            breaks.append((float((before + 1) * STEP), float((after - before - 1) * STEP)))
    return breaks


def fit_breaks(cycles: pl.DataFrame, recorded: pl.DataFrame, length: int) -> tuple[pl.DataFrame, list[dict[str, Any]]]:
    """The breaks, from the delay file or else from lulls, and the cycles with the lulls taken out of their holds."""
    truck_shifts = cycles.n_unique(["truck", "shift"])
    if recorded.height:
        # Crews often have two breaks, so those that start hours apart are told apart.
        sitting = (pl.col("into").diff() > 60).fill_null(True).cum_sum()
        sittings = recorded.sort("into").group_by(sitting=sitting, maintain_order=True)
        found = sittings.agg(pl.col("into").median(), pl.col("lasts").sum() / truck_shifts).drop("sitting").rows()
        return cycles, [_meal(start, lasts, length) for start, lasts in found]
    meals = []
    into = pl.col("loaded") - pl.col("begins")
    for start, lasts in _lulls(cycles.select(into).to_series().to_numpy(), length):
        # The cycle that spans a lull holds that truck's break, which is its hold beyond the usual.
        hold = pl.sum_horizontal(PAUSES)
        middle = start + lasts / 2
        spans = pl.col("usual") & (into >= middle) & (into - pl.col("interval") < middle)
        extra = cycles.select(hold.filter(spans).mean() - hold.filter(pl.col("usual") & ~spans).mean()).item() or 0
        if extra >= STEP:
            taken = cycles.with_row_index().filter(spans).select("index", lasts=pl.lit(extra))
            cycles = without_explained(cycles, taken)
            meals.append(_meal(max(start - _time_to_first_load(cycles), 0), extra, length))
    return cycles, meals


def _meal(start: float, lasts: float, length: int) -> dict[str, Any]:
    return {"kind": "meal", "start": round(start), "lasts": rounded(lasts, 3), "every": length}
