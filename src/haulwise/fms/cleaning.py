"""Decides which rows are loads. Each of the others is set aside with its reason."""

from datetime import timedelta

import polars as pl

from haulwise.fms.layouts import DISTANCES, MIDDLE_FIRST, NAMES, PHASES, STAMPS

STRAY = timedelta(days=60)  # a date this far from the rest is a placeholder, such as 1970-01-01


def give_reasons(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with one spelling for each name, and a `reason` on those that are not loads."""
    rows = _trucks_first(rows)
    for group in (["truck"], ["shovel"], ["face", "dump", "previous_dump"], ["material"], ["fleet"]):
        rows = _one_spelling(rows, group)
    when = pl.coalesce(MIDDLE_FIRST)
    rows = rows.with_columns(when=when)
    first, last = (pl.col("when").quantile(share, "nearest") for share in (0.02, 0.98))
    usual = {name: pl.col(name).is_between(first - STRAY, last + STRAY) for name in STAMPS}
    rows = rows.with_columns(pl.when(usual[name]).then(name) for name in STAMPS)
    reason = (
        pl.when("by_loader")
        .then(pl.lit("loader's record of a truck's cycle"))
        .when(pl.col("when").is_null())
        .then(pl.lit("no readable time"))
        .when(when.is_null())
        .then(pl.lit("date far from the rest"))
        .when(pl.col("truck").is_null())
        .then(pl.lit("no truck"))
        .when(pl.col("shovel").is_null())
        .then(pl.lit("no shovel"))
    )
    rows = rows.with_columns(reason=reason, when=when).sort("truck", "when", maintain_order=True)
    return _mark_repeats(rows).drop("by_loader")


def without_impossible_values(rows: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Blank the figures that cannot be true, and count the loads that had one. They are still loads."""
    possible = {name: pl.col(name).is_between(0, 24 * 60) for name in PHASES}
    count = rows.select(pl.any_horizontal(~test for test in possible.values()).sum()).item()
    possible |= {name: pl.col(name).is_between(1, 300_000) for name in DISTANCES}
    return rows.with_columns(pl.when(test).then(name) for name, test in possible.items()), count


def _trucks_first(rows: pl.DataFrame) -> pl.DataFrame:
    """In a loader's own record the loader is the primary machine. Such records count only if there are no others."""
    by_loader = pl.col("cycle_type").str.contains("(?i)loader|shovel|excav|pala|cargu").fill_null(False)
    rows = rows.with_columns(by_loader=by_loader)
    if rows["by_loader"].all():
        return rows.with_columns(truck="shovel", shovel="truck", fleet=pl.lit(None, pl.String), by_loader=False)
    return rows


def _one_spelling(rows: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    counts = pl.concat(rows[column].drop_nulls().alias("name").value_counts() for column in columns)
    counts = counts.group_by("name").sum().sort("count", "name", descending=[True, False])
    tidy = pl.col("name").str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
    usual = counts.select(tidy.first().over(tidy.str.to_lowercase())).to_series()
    return rows.with_columns(pl.col(columns).replace(counts["name"], usual))


def _mark_repeats(rows: pl.DataFrame) -> pl.DataFrame:
    """Exports join loads to dumps loosely. Of a load's rows, keep one that dumps between it and the next load."""
    load = pl.struct("truck", "when", pl.col("reason").is_null())
    loads = rows.filter(pl.col("reason").is_null()).select("truck", "when").unique(maintain_order=True)
    following = loads.with_columns(next_load=pl.col("when").shift(-1).over("truck"))
    in_order = (pl.col("dumped") >= pl.col("when")) & (pl.col("dumped") <= pl.col("next_load")).fill_null(True)
    rows = rows.join(following, on=["truck", "when"], how="left")
    # The last keys only make the choice independent of the order of the rows.
    keys = ["truck", "when", ~in_order.fill_null(False), "dumped", *(name for name in NAMES if name != "truck"), "row"]
    rows = rows.sort(keys, nulls_last=True)
    repeat = pl.when(~load.is_first_distinct()).then(pl.lit("repeated load"))
    return rows.with_columns(pl.col("reason").fill_null(repeat)).drop("next_load")
