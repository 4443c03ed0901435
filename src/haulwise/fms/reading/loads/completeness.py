"""Signs that an export leaves loads out."""

import polars as pl

_ROW_LIMITS = (65_535, 65_536, 100_000, 1_048_575, 1_048_576)


def doubts(cycles: pl.DataFrame, shifts: pl.DataFrame, rows_by_file: list[int]) -> list[str]:
    found = [
        f"A file has exactly {rows:,} rows, which is where some programs stop. The export may be cut short."
        for rows in rows_by_file
        if rows in _ROW_LIMITS
    ]
    if empty := shifts["shift"][-1] - shifts["shift"][0] + 1 - shifts.height:
        found.append(f"Shifts with no loads at all: {empty:,}. They are left out of the averages.")
    if partial := (~shifts["whole"]).sum():
        found.append(f"Shifts that the export covers only in part: {partial:,}. They are left out of the averages.")
    return [*found, *_missing_cycles(cycles), *_backward_cycles(cycles)]


def _continuity(cycles: pl.DataFrame) -> tuple[float, float] | None:
    """How often a truck starts from its last recorded dump: within a shift, and across a shift change.

    None unless the second is much rarer, which is the sign that cycles are missing at the change.
    """
    follows = (pl.col("previous_dump") == pl.col("dump").shift()).over("truck")
    step = pl.col("shift").diff().over("truck")
    within, across, changes = cycles.select(
        within=follows.filter(step == 0).mean(), across=follows.filter(step == 1).mean(), changes=(step == 1).sum()
    ).row(0)
    if within is None or across is None or changes < 20:
        return None
    return (within, across) if across <= within - 0.3 else None


def lost_at_shift_change(cycles: pl.DataFrame) -> float:
    """The share of trucks that lose a cycle at each change of shift."""
    within, across = _continuity(cycles) or (0, 0)
    # A truck that lost a cycle may still come from the same dump by chance.
    chance = float((cycles["dump"].value_counts(normalize=True)["proportion"] ** 2).sum())
    return min((within - across) / max(within - chance, 0.1), 1)


def lost_share(cycles: pl.DataFrame) -> float:
    """The loads lost at changes of shift, over those recorded. A truck loses one whenever its continuity breaks."""
    within, across = _continuity(cycles) or (0, 0)
    return (within - across) * cycles.n_unique(["truck", "shift"]) / cycles.height


def _missing_cycles(cycles: pl.DataFrame) -> list[str]:
    if (continuity := _continuity(cycles)) is None:
        return []
    within, across = continuity
    lost = lost_share(cycles)
    return [
        f"The export looks incomplete: cycles that cross a shift change seem to be missing, about {lost:.0%} of loads. "
        f"A truck starts from its last recorded dump {within:.0%} of the time within a shift, and {across:.0%} across "
        "one. The twin counts loads as the export does, so the mine moves more than both."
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
