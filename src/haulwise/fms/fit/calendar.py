"""The usual shift: its change-over, its breaks, and for how much of it each shovel works."""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from haulwise.fms.delays import without_explained
from haulwise.fms.fit.figures import mean_of, rounded
from haulwise.fms.holds import PAUSES

STEP = 5  # minutes
LATE_START = 12  # minutes; trucks that are at work sooner than this have had no shift change


def shift_change(spans: pl.DataFrame, cycles: pl.DataFrame, length: float, fleets: list[str]) -> list[dict[str, Any]]:
    """`spans` has each truck's first and last load of each shift, in minutes from its start."""
    usual = cycles.filter("usual")
    cycle = mean_of(usual["interval"], 30)
    approach = _time_to_first_load(usual)
    # Trucks that work straight through make their first load half a cycle in, or one trip in from a standing start.
    late, early = spans["start"] - max(approach, cycle / 2), length - spans["end"] - cycle
    if (late.median() or 0) + max(early.median() or 0, 0) < LATE_START:  # type: ignore[operator]
        return []
    opening, closing = min(max(mean_of(late), 1), length / 3), min(max(mean_of(early), 0), length / 3)
    stagger = min(2 * (late.quantile(0.75) - late.quantile(0.25)), 2 * opening)  # type: ignore[operator]
    each = {"kind": "shift_change", "of": fleets, "every": length}
    stops = [each | {"start": 0, "lasts": round(opening), "stagger": round(stagger)}]
    return stops + [each | {"start": length - round(closing), "lasts": round(closing)}] * (closing >= 1)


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


def standby(shares: dict[str, float], length: float) -> list[dict[str, Any]]:
    """Stands each shovel down for the part of a shift that it usually misses, in turn, so that as many always work."""
    stops, turn = [], 0.0
    for name, share in sorted(shares.items(), key=lambda pair: (-pair[1], pair[0])):
        if share < 0.93:
            idle = round((1 - share) * length)
            for start, end in ((turn, min(turn + idle, length)), (0, turn + idle - length)):
                if end > start:
                    stops.append(
                        {
                            "kind": "off",
                            "of": name,
                            "start": rounded(start),
                            "lasts": rounded(end - start),
                            "every": length,
                        }
                    )
            turn = (turn + idle) % length
    return stops


def fit_breaks(cycles: pl.DataFrame, recorded: pl.DataFrame, length: int) -> tuple[pl.DataFrame, list[dict[str, Any]]]:
    """The breaks, from the delay file or else from lulls, and the cycles with the lulls taken out of their holds."""
    truck_shifts = cycles.n_unique(["truck", "shift"])
    if recorded.height:
        # Crews often have two breaks, so those that start hours apart are told apart.
        sitting = (pl.col("into").diff() > 60).fill_null(True).cum_sum()
        sittings = recorded.sort("into").group_by(sitting=sitting, maintain_order=True)
        found = sittings.agg(pl.col("into").median(), pl.col("lasts").sum() / truck_shifts).drop("sitting").rows()
        return cycles, [_meal(start, lasts, length) for start, lasts in found]
    meals, into = [], pl.col("loaded") - pl.col("begins")
    for start, lasts in _lulls(cycles.select(into).to_series().to_numpy(), length):
        # The cycle that spans a lull holds that truck's break, which is its hold beyond the usual.
        hold, middle = pl.sum_horizontal(PAUSES), start + lasts / 2
        spans = pl.col("usual") & (into >= middle) & (into - pl.col("interval") < middle)
        extra = cycles.select(hold.filter(spans).mean() - hold.filter(pl.col("usual") & ~spans).mean()).item() or 0
        if extra >= STEP:
            taken = cycles.with_row_index().filter(spans).select("index", lasts=pl.lit(extra))
            cycles = without_explained(cycles, taken)
            meals.append(_meal(max(start - _time_to_first_load(cycles), 0), extra, length))
    return cycles, meals


def _meal(start: float, lasts: float, length: int) -> dict[str, Any]:
    return {"kind": "meal", "start": round(start), "lasts": rounded(lasts, 3), "every": length}
