"""Sorts trucks into fleets, and gives each failed weighing its fleet's payload."""

import polars as pl

NEXT_SIZE = 1.15  # trucks whose payloads differ by more than this are of different sizes
UNKNOWN_PAYLOAD = 100.0


def weigh(cycles: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Fills `fleet` and `payload`. `weighed` says whether the payload is the load's own."""
    assumed = []
    positive = pl.when(pl.col("payload") > 0).then("payload")
    usual = positive.median().over("truck")
    # If a truck's scale fails on most loads, its few figures are not trusted either.
    working = positive.is_not_null().mean().over("truck") >= 0.25 * positive.is_not_null().mean()
    weighed = working & (positive / usual).is_between(0.4, 1.6) & (usual / positive.median()).is_between(0.1, 10)
    cycles = cycles.with_columns(weighed=weighed.fill_null(False))
    cycles = cycles.with_columns(payload=pl.when("weighed").then("payload"))
    cycles = cycles.drop("fleet").join(_fleets(cycles), on="truck", how="left", maintain_order="left")
    payload = pl.col("payload")
    filled = pl.coalesce(payload, payload.mean().over("fleet"), "truck_factor", payload.mean(), UNKNOWN_PAYLOAD)
    if not cycles["weighed"].any():
        basis = "the truck factor" if cycles["truck_factor"].is_not_null().any() else f"{UNKNOWN_PAYLOAD:g} t"
        assumed.append(f"No load was weighed. Payloads are taken as {basis}: correct them in the twin's fleets.")
    return cycles.with_columns(payload=filled), assumed


def _fleets(cycles: pl.DataFrame) -> pl.DataFrame:
    trucks = cycles.group_by("truck").agg(
        model=pl.col("fleet").drop_nulls().mode().min(),
        nominal=pl.col("truck_factor").median(),
        size=pl.when(pl.col("payload").count() >= (pl.len() / 4).clip(upper_bound=5)).then(pl.col("payload").median()),
    )
    size = pl.coalesce("nominal", "size", pl.col("size").quantile(0.5, "nearest"), UNKNOWN_PAYLOAD)
    trucks = trucks.with_columns(size=size).sort("size", "truck")
    group = (pl.col("size") > NEXT_SIZE * pl.col("size").shift()).fill_null(False).cum_sum()
    trucks = trucks.with_columns(group=group)
    by_size = pl.format("{}t", pl.col("size").median().over("group").round().cast(pl.Int64))
    name = by_size if trucks["group"].n_unique() > 1 else pl.lit("trucks")
    # A model column may only say "Truck", or give one class to trucks of several sizes.
    mixed = pl.col("size").quantile(0.9).over("model") > 1.5 * pl.col("size").quantile(0.1).over("model")
    model = pl.when(mixed).then(pl.format("{} {}", "model", by_size)).otherwise("model")
    return trucks.select("truck", fleet=model.fill_null(name))
