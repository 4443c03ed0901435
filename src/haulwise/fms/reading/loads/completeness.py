"""Signs that an export leaves loads out."""

from typing import NamedTuple

import polars as pl

_ROW_LIMITS = (65_535, 65_536, 100_000, 1_048_575, 1_048_576)
FEWEST_CHANGES = 20  # of one truck from a shift to the next


class Loss(NamedTuple):
    """Of cycles at changes of shift. The sign is how seldom a truck then starts from its last recorded dump."""

    follows_within: float  # the share of loads that do so within a shift
    follows_across: float  # and across a change
    at_each_change: float  # the share of trucks that lose a cycle


def doubts(cycles: pl.DataFrame, shifts: pl.DataFrame, rows_by_file: list[int], loss: Loss | None) -> list[str]:
    found = [
        f"A file has exactly {rows:,} rows, which is where some programs stop. The export may be cut short."
        for rows in rows_by_file
        if rows in _ROW_LIMITS
    ]
    if empty := shifts["shift"][-1] - shifts["shift"][0] + 1 - shifts.height:
        found.append(f"Shifts with no loads at all: {empty:,}. They are left out of the averages.")
    if partial := (~shifts["whole"]).sum():
        found.append(f"Shifts that the export covers only in part: {partial:,}. They are left out of the averages.")
    return [*found, *_missing_cycles(cycles, loss), *_backward_cycles(cycles)]


def loss_at_shift_change(cycles: pl.DataFrame) -> Loss | None:
    """None unless a load follows on from the last much less often across a change than within a shift."""
    # A truck that starts from a park-up, or any other place where nothing is tipped, shows no load.
    from_a_dump = pl.col("previous_dump").is_in(pl.col("dump").implode())
    follows = pl.when(from_a_dump).then(pl.col("previous_dump") == pl.col("dump").shift()).over("truck")
    step = pl.col("shift").diff().over("truck")
    within, across, changes = cycles.select(
        within=follows.filter(step == 0).mean(),
        across=follows.filter(step == 1).mean(),
        changes=follows.filter(step == 1).count(),
    ).row(0)
    if within is None or across is None or changes < FEWEST_CHANGES or across > within - 0.3:
        return None
    # A lost load leaves no trace if it went to the same dump as the load before it.
    same_dump = cycles.select((pl.col("dump") == pl.col("dump").shift()).over("truck", "shift").mean()).item()
    return Loss(within, across, min((within - across) / max(within - same_dump, 0.1), 1))


def lost_share(cycles: pl.DataFrame, lost_at_each_change: float) -> float:
    """The loads lost at changes of shift, over those recorded."""
    return lost_at_each_change * cycles.n_unique(["truck", "shift"]) / cycles.height


def _missing_cycles(cycles: pl.DataFrame, loss: Loss | None) -> list[str]:
    if loss is None:
        return []
    within, across, lost = loss.follows_within, loss.follows_across, lost_share(cycles, loss.at_each_change)
    return [
        f"The export looks incomplete: it has lost the cycles that cross a shift change, about {100 * lost:.0f} for "
        f"every 100 that it records. Only {100 * across:.0f} % of first loads in a shift follow on from the truck's "
        f"last recorded dump, against {100 * within:.0f} % of other loads."
    ]


def _backward_cycles(cycles: pl.DataFrame) -> list[str]:
    hour = (pl.col("loaded") // 60).filter((pl.col("assigned") - pl.col("dumped")).is_between(1, 60))
    counts = cycles.select(hour=hour)["hour"].value_counts()["count"]
    if counts.is_empty() or counts.max() < 3:  # type: ignore[operator]
        return []
    return [
        f"{counts.sum():,} cycles end before they start, as when clocks go back. They count as loads, "
        "without their times. To use those too, set the timezone (--timezone)."
    ]
