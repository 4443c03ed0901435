"""Makes each shovel load one truck at a time, as the engine's do."""

from collections.abc import Collection

import numpy as np
import polars as pl

OVERLAPPING = 0.03  # of a shovel's loads; more than its clocks' errors explain
MOST_LOADERS = 30  # behind one name


def one_truck_at_a_time(
    cycles: pl.DataFrame, measured: set[str], single: Collection[str]
) -> tuple[pl.DataFrame, list[str]]:
    """Also gives notes on what was assumed. The `single` shovels are known to be one loader each."""
    timed = bool({"loaded", "load_start"} & measured) and "loading" in measured
    notes = []
    for name in sorted(_pooled_names(cycles, timed) - set(single)):
        own = cycles.with_row_index().filter(shovel=name).sort("loaded")
        numbers = _loader_numbers(own)
        if numbers.max() > 0:
            names = pl.Series([f"{name} {number + 1}" for number in range(numbers.max() + 1)]).gather(numbers)
            cycles = cycles.with_columns(cycles["shovel"].clone().scatter(own["index"], names))
            notes.append(
                f"Loads at {name} overlap, so it stands for several loaders. "
                f"It is taken as {numbers.max() + 1}, the most that worked at once."
            )
    if timed:
        cycles = _without_shared_spotting(cycles, notes)
    return cycles, notes


def _pooled_names(cycles: pl.DataFrame, timed: bool) -> set[str]:
    """The shovels that do more than one loader could."""
    loads = cycles.select("shovel", "truck", "loaded", "loading").drop_nulls().sort("loaded")
    if timed:
        usual = pl.min_horizontal("loading", pl.col("loading").median())
        rounding = 1.0 if (loads["loaded"] % 1 == 0).all() else 0.0  # of times that are in whole minutes
        close = (pl.col("loaded").diff() + rounding < 0.5 * usual) & (pl.col("truck") != pl.col("truck").shift())
        shovels = loads.group_by("shovel").agg(pool=(close.mean() > OVERLAPPING) & (close.sum() >= 4))
    else:  # times that were worked out from others are too rough to show single overlaps
        hours = loads.group_by("shovel", pl.col("loaded") // 60).agg(busy=pl.col("loading").sum())
        shovels = hours.group_by("shovel").agg(pool=pl.col("busy").quantile(0.75) > 66)
    return set(shovels.filter("pool")["shovel"])


def _loader_numbers(loads: pl.DataFrame) -> np.ndarray:
    """Deals the loads, which are in order, among as few loaders as each half-day needs."""
    service = pl.sum_horizontal("spot", "wait", pl.col("loading").fill_null(pl.col("loading").median()))
    loads = loads.select(
        "truck",
        "face",
        end="loaded",
        start=pl.col("loaded") - service.clip(upper_bound=3 * service.median()),
        queued=(pl.col("queue") > 0.1).fill_null(False),
    )
    start, end = loads["start"].to_numpy(), loads["end"].to_numpy()
    late = start + 0.75 * (end - start)  # by when any truck ahead has surely gone
    together = np.searchsorted(np.sort(start), late, "right") - np.searchsorted(end, late, "right")
    needed = pl.Series("needed", together).to_frame().with_columns(period=(end - end[0]) // 720)
    needed = needed.select(
        pl.col("needed").quantile(0.99, "higher").over("period").clip(1, MOST_LOADERS).cast(pl.Int64)
    )
    free_at = [-np.inf] * MOST_LOADERS
    last_face = [None] * MOST_LOADERS
    last_loader: dict[str, int] = {}  # of each truck
    numbers = np.zeros(loads.height, int)
    for row, (truck, face, ends, starts, queued, count) in enumerate(loads.hstack(needed).iter_rows()):
        idle = [k for k in range(count) if free_at[k] <= starts + 0.25]
        if not idle:
            number = min(range(count), key=free_at.__getitem__)
        elif queued:  # it began as its loader finished the truck ahead
            number = max(idle, key=free_at.__getitem__)
        else:  # one at the same face, or else the truck's last, or else the one that has stood longest
            number = min(idle, key=lambda k: (last_face[k] != face, k != last_loader.get(truck), free_at[k]))
        numbers[row] = last_loader[truck] = number
        free_at[number], last_face[number] = ends, face
    return numbers


def _without_shared_spotting(cycles: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """At a shovel that loads on both sides, a truck spots and waits while another is loaded."""
    ahead = pl.col("loaded").diff().over("shovel", order_by="loaded")
    before = pl.sum_horizontal("spot", "wait")
    shared = (before + pl.col("loading") - ahead).clip(0, before).fill_null(0)
    times = cycles.select("shovel", "loading", before=before, shared=shared)
    significant = pl.col("shared").mean() > 0.1 * (pl.col("before") + pl.col("loading")).mean()
    times = times.with_columns(shared=pl.when(significant.over("shovel")).then("shared").otherwise(0))
    if not (times["shared"] > 0).any():
        return cycles
    shovels = ", ".join(sorted(times.filter(pl.col("shared") > 0)["shovel"].unique()))
    notes.append(f"At {shovels}, trucks spot while another is loaded. That time is counted in their trip there.")
    kept = (1 - times["shared"] / times["before"]).fill_nan(1)
    return cycles.with_columns(pl.col("spot", "wait") * kept, pl.col("empty", "arrived") + times["shared"])
