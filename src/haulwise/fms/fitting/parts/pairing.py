"""Checks from the export alone, with no simulation, how much empty travel better dispatching could have saved."""

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import rounded

PERIOD = 15  # minutes, within which two trucks could have swapped faces
MOST_TRIPS = 20_000  # the latest; more would add time and no accuracy
FEWEST_TRIPS = 100
MOST_AT_ONCE = 1000  # trucks in one period


def empty_travel(cycles: pl.DataFrame) -> dict[str, float] | None:
    """Pairs each quarter-hour's trucks and faces afresh, on routes that were driven and at their mean times.

    Every face gets as many trucks of each fleet as it did, so the plan is unchanged.
    """
    from scipy.optimize import linear_sum_assignment

    sent = pl.coalesce("assigned", pl.col("arrived") - pl.col("empty"))
    trips = cycles.select("fleet", "previous_dump", "face", "empty", sent=sent).drop_nulls()
    trips = trips.sort("sent").tail(MOST_TRIPS)
    trips = trips.with_columns(
        pl.col("previous_dump", "face").rank("dense") - 1, mean=pl.col("empty").mean().over("previous_dump", "face")
    )
    periods = trips.group_by("fleet", period=pl.col("sent") // PERIOD).agg("previous_dump", "face")
    if trips.height < FEWEST_TRIPS or periods["face"].list.len().max() > MOST_AT_ONCE:  # type: ignore[operator]
        return None
    dumps, faces = trips["previous_dump"].to_numpy(), trips["face"].to_numpy()
    minutes = np.full((dumps.max() + 1, faces.max() + 1), np.inf, np.float32)
    minutes[dumps, faces] = trips["mean"].to_numpy()
    afresh = 0.0
    for starts, ends in periods.select("previous_dump", "face").iter_rows():
        choices = minutes[np.ix_(starts, ends)]
        afresh += float(choices[linear_sum_assignment(choices)].sum())
    recorded = float(minutes[dumps, faces].sum(dtype=float))
    return {"recorded": rounded(recorded / trips.height, 3), "paired_afresh": rounded(afresh / trips.height, 3)}
