"""How much whole shifts differ, beyond what their number of loads would explain."""

import polars as pl

from haulwise.fms.fitting.figures import mean_of
from haulwise.fms.reading.holds import HOLDS, TIPPING


def fit_drift(cycles: pl.DataFrame, stops: pl.DataFrame) -> dict[str, float]:
    """`stops` has the `unit`, `shift` and `minutes` of each long stop of a truck."""
    times = cycles.select(
        "shift",
        travel=pl.col("empty") + pl.col("full"),
        loading="service",
        dumping=pl.sum_horizontal(TIPPING),
        delays=pl.when("usual").then(pl.sum_horizontal(HOLDS)),
    )
    # Which routes and shovels a shift had is the roster's business, so their means are taken out.
    usual = cycles.select(
        travel=pl.col("empty").mean().over("shovel", "previous_dump") + pl.col("full").mean().over("shovel", "dump"),
        loading=pl.col("service").mean().over("shovel"),
        dumping=pl.sum_horizontal(TIPPING).mean().over("dump"),
        delays=mean_of(times["delays"]),
    )
    drift = {kind: _spread(times["shift"], times[kind], usual[kind]) for kind in usual.columns}
    # The engine's drift only stretches stops, so it stands for their coming more often too.
    down = cycles.select("shift", unit="truck").unique().join(stops, on=["shift", "unit"], how="left")
    down = down.group_by("shift", "unit").agg(pl.col("minutes").sum()).with_columns(usual=pl.col("minutes").mean())
    drift["repairs"] = _spread(down["shift"], down["minutes"], down["usual"])
    return {kind: round(min(spread, 1.0), 3) for kind, spread in drift.items() if spread >= 0.001}


def _spread(shift: pl.Series, minutes: pl.Series, usual: pl.Series) -> float:
    sample = pl.DataFrame({"shift": shift, "miss": minutes - usual}).drop_nulls()
    shifts = sample.group_by("shift").agg(miss=pl.col("miss").mean(), count=pl.len()).filter(pl.col("count") >= 3)
    if shifts.height < 2 or mean_of(minutes) < 0.01:
        return 0.0
    by_chance = sample["miss"].var() * mean_of(1 / shifts["count"])  # type: ignore[operator]
    return max(shifts["miss"].var() - by_chance, 0) ** 0.5 / mean_of(minutes)  # type: ignore[operator]
