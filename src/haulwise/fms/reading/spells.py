"""When each unit worked, as far as its loads show."""

import polars as pl

TRUCK_GAP = 120  # a truck that goes longer than this between loads is down
STATION_GAP = 60  # and so is a shovel or a crusher


def _load_times(cycles: pl.DataFrame) -> pl.DataFrame:
    """Each `unit` of each `kind` at the `time` of each of its loads."""
    crushed = cycles.filter(dump_kind="crusher").with_columns(loaded=pl.col("dumped").fill_null(pl.col("loaded")))
    return pl.concat(
        loads.select("shift", kind=pl.lit(kind), unit=kind, time="loaded")
        for kind, loads in (("truck", cycles), ("shovel", cycles), ("dump", crushed))
    )


def working_spells(cycles: pl.DataFrame, truck_gap: float = TRUCK_GAP) -> pl.DataFrame:
    """The `start` and `end` of each run of a unit's loads in a shift, and how long it was `down` before it."""
    keys = ["shift", "kind", "unit"]
    # Numbers sort far faster than names, and these keep their order.
    times = _load_times(cycles).with_columns(pl.col("kind").cast(pl.Enum(["dump", "shovel", "truck"])))
    times = times.with_columns(pl.col("unit").cast(pl.Enum(times["unit"].unique().sort()))).sort(*keys, "time")
    same = pl.all_horizontal(pl.col(key) == pl.col(key).shift() for key in keys).fill_null(False)
    gap = pl.when(same).then(pl.col("time").diff())
    longest = pl.when(pl.col("kind") == "truck").then(truck_gap).otherwise(STATION_GAP)
    times = times.with_columns(down=gap, spell=(gap > longest).fill_null(True).cum_sum())
    return (
        times.group_by("spell", maintain_order=True)
        .agg(pl.col(*keys, "down").first(), start=pl.col("time").first(), end=pl.col("time").last(), loads=pl.len())
        .drop("spell")
        .cast({"kind": pl.String, "unit": pl.String})
    )


def truck_gap_for(cycles: pl.DataFrame) -> float:
    """Two hours, unless hauls are so long that ordinary cycles would count as downtime."""
    usual = cycles.select(pl.col("loaded").diff().over("truck").median()).item() or 0
    return max(TRUCK_GAP, round(2 * usual))
