"""When shifts start, and which shift each load belongs to."""

from dataclasses import dataclass
from datetime import time

import numpy as np
import polars as pl

from haulwise.wording import listed

DAY = 24 * 60


@dataclass(frozen=True)
class Rota:
    """Shifts of equal length that fill the day."""

    start: int  # of the day's first shift, in minutes after midnight
    length: int
    basis: str = "as set"

    def __str__(self) -> str:
        starts = (f"{minute // 60:02}:{minute % 60:02}" for minute in range(self.start, DAY, self.length))
        return f"{self.length / 60:g}-hour shifts from {listed(list(starts))}"


def find_rota(cycles: pl.DataFrame, start: time | None, hours: int | None) -> Rota:
    clock = cycles.select("shift_id", clock=pl.col("loaded") + pl.col("ahead")).sort("clock")
    lengths = [hours * 60] if hours else [720, 480]
    found = _from_labels(clock, lengths) or _from_lull(clock["clock"].to_numpy(), lengths)
    if start is not None:
        length = found.length if found else lengths[0]
        return Rota((start.hour * 60 + start.minute) % length, length)
    first_hour = int(clock["clock"][0] // 60 * 60)
    return found or Rota(first_hour % lengths[0], lengths[0], "assumed, since no shift change shows")


def number_shifts(cycles: pl.DataFrame, rota: Rota) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cycles with their `shift`, and each shift's wall `clock`, true `start`, `length` and `loads`."""
    shift = ((pl.col("loaded") + pl.col("ahead") - rota.start) // rota.length).cast(pl.Int64)
    cycles = cycles.with_columns(shift=shift)
    ahead = pl.col("ahead").sort_by("loaded")
    shifts = cycles.group_by("shift").agg(
        clock=(pl.col("shift").first() * rota.length + rota.start).cast(pl.Float64),
        early=ahead.first(),
        late=ahead.last(),
        loads=pl.len().cast(pl.Int64),
        span=pl.col("loaded").max() - pl.col("loaded").min(),
    )
    # An export often starts and ends in the middle of a shift.
    runs_throughout = pl.col("span") >= 0.8 * pl.col("span").quantile(0.75, "higher")
    has_both_neighbours = (pl.col("shift").diff(2).shift(-1) == 2).fill_null(False)
    return cycles, shifts.sort("shift").select(
        "shift",
        "clock",
        "loads",
        start=pl.col("clock") - pl.col("early"),
        length=rota.length + pl.col("early") - pl.col("late"),
        whole=runs_throughout | has_both_neighbours,
    )


def _from_labels(clock: pl.DataFrame, lengths: list[int]) -> Rota | None:
    labelled = clock.drop_nulls()
    spells = labelled.group_by(pl.col("shift_id").rle_id(), maintain_order=True).agg(
        first=pl.col("clock").min(), last=pl.col("clock").max(), loads=pl.len()
    )
    spells = spells.filter(pl.col("loads") >= 0.2 * pl.col("loads").max())
    if spells.height < 2:
        return None
    longest = spells.select((pl.col("last") - pl.col("first")).median()).item()
    # Of only two shifts, both may be cut short.
    length = min(lengths, key=lambda length: abs(length - 40 - longest)) if spells.height > 2 else lengths[0]
    starts = np.arange(0, length, 30)
    # [labelled shift, start to try]. A start fits where each labelled shift falls inside a shift of its own.
    firsts, lasts = (spells[end].to_numpy()[:, None] - starts for end in ("first", "last"))
    apart = np.diff(firsts // length, axis=0, prepend=-np.inf) > 0
    inside = ((firsts // length == lasts // length) & apart).mean(axis=0)
    if inside.max() < 0.7:
        return None
    # Of the starts that cut no labelled shift, the one nearest the middle of the lull, with whole hours first.
    lopsided = np.abs(np.median(firsts % length, axis=0) - np.median(-lasts % length, axis=0))
    best = np.lexsort((lopsided, starts % 60, -inside))[0]
    return Rota(int(starts[best]), length, "from the export's shift column")


def _from_lull(clock: np.ndarray, lengths: list[int]) -> Rota | None:
    depths = {}
    for length in lengths:
        counts = np.bincount((clock % length // 5).astype(int), minlength=length // 5)
        # Loading stops a little before the change, and takes longer than that to pick up after it.
        lull = np.mean([np.roll(counts, -step) for step in range(-3, 6)], axis=0)[::12] / counts.mean()
        depths[length] = (lull.min(), int(lull.argmin()) * 60)
    # The first length is the commonest, so another must show a clearly deeper lull.
    handicaps = dict.fromkeys(lengths, 0.1) | {lengths[0]: 0.0}
    length = min(lengths, key=lambda length: depths[length][0] + handicaps[length])
    depth, start = depths[length]
    # Among few loads, some three-quarters of an hour is quiet by chance.
    beyond_chance = (1 - depth) * np.sqrt(len(clock) * 45 / length) > 2.5
    seen_twice = np.ptp(clock) > 1.5 * length
    return Rota(start, length, "from the lull in loading") if depth < 0.7 and beyond_chance and seen_twice else None
