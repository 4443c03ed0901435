"""Decides which rows are loads. Each of the others is set aside with its reason."""

from datetime import timedelta

import polars as pl

from haulwise.fms.reading.layouts.cycles import LOADER_CYCLE, OTHER_CYCLE
from haulwise.fms.reading.loads import unnamed
from haulwise.fms.reading.roles import DATED_BY, DISTANCES, NAMES, PHASES, STAMPS

STRAY = timedelta(days=60)  # a date this far from the rest is a placeholder, such as 1970-01-01
_UNFINISHED = (
    r"(?i)^(no?|n[aã]o|f|fals[eo]|0)$|^(not|no|n[aã]o|in|un)[ _]?(compl|finish|valid|concl)|abort|cancel|partial"
)


def give_reasons(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The rows with one spelling for each name, and a `reason` on those that are not loads; and what was assumed."""
    rows = _trucks_first(rows)
    for group in (["truck"], ["shovel"], ["face", "dump", "previous_dump"], ["material"], ["fleet"]):
        rows = unnamed.without_placeholders(_one_spelling(rows, group), group)
    when = pl.coalesce(DATED_BY)
    rows = rows.with_columns(when=when)
    first, last = (pl.col("when").quantile(share, "nearest") for share in (0.02, 0.98))
    usual = {name: pl.col(name).is_between(first - STRAY, last + STRAY) for name in STAMPS}
    rows = rows.with_columns(pl.when(usual[name]).then(name) for name in STAMPS)
    # The column `when` is from before the stray dates were blanked, and the expression `when` from after.
    reason = (
        pl.when("by_loader")
        .then(pl.lit("loader's record of a truck's cycle"))
        .when(pl.col("cycle_type").str.contains(OTHER_CYCLE))
        .then(pl.lit("cycle of a machine that does not haul"))
        .when(pl.col("when").is_null())
        .then(pl.lit("no readable time"))
        .when(when.is_null())
        .then(pl.lit("date far from the rest"))
        .when(_unfinished())
        .then(pl.lit("cycle not completed"))
    )
    rows, assumed = _name_machines(rows.with_columns(reason=reason, when=when).drop("by_loader"))
    return _mark_repeats(rows), assumed


def _unfinished() -> pl.Expr:
    """Said to be so, or else carrying nothing and over in a fraction of the usual time."""
    lasted = pl.max_horizontal(*STAMPS) - pl.min_horizontal(*STAMPS)
    empty = pl.col("payload") == 0
    brief = lasted < lasted.median() / 3
    # A payload of 0 shows an unfinished cycle only where ordinary cycles are nearly always weighed.
    scales_work = empty.filter(~brief).mean() < 0.01
    cut_short = empty & brief & scales_work
    return pl.col("completed").str.contains(_UNFINISHED).fill_null(cut_short)


def _name_machines(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    def loads() -> pl.DataFrame:
        return rows.select("truck", "shovel", "face", "when").filter(rows["reason"].is_null())

    def filled_in(names: pl.Series, column: str) -> pl.Series:
        return rows[column].clone().scatter(rows["reason"].is_null().arg_true(), names)

    def set_aside(chosen: pl.Expr, reason: str) -> pl.DataFrame:
        return rows.with_columns(pl.col("reason").fill_null(pl.when(chosen).then(pl.lit(reason))))

    assumed = []
    if blanks := loads()["truck"].null_count():
        rows = rows.with_columns(filled_in(unnamed.name_trucks(loads()), "truck"))
        if found := blanks - loads()["truck"].null_count():
            assumed.append(f"{found:,} loads name no truck. Each is given to one that has a cycle missing there.")
        rows = set_aside(pl.col("truck").is_null(), "no truck")
    if loads()["shovel"].is_null().all():
        rows = set_aside(pl.col("truck").is_in(_loaders_among_trucks(loads())), "loader's record of a truck's cycle")
    if loads()["shovel"].has_nulls():
        shovels, notes = unnamed.name_shovels(loads())
        rows = rows.with_columns(filled_in(shovels, "shovel"))
        assumed += notes
    return rows, assumed


def _loaders_among_trucks(loads: pl.DataFrame) -> list[str]:
    """A list of all machines' movements has loaders too, which finish one every few minutes."""
    step = pl.col("when").sort().diff().dt.total_seconds().median() / 60
    units = loads.group_by("truck").agg(step=step, loads=pl.len())
    quick = (pl.col("step") < 7) & (pl.col("step") < pl.col("step").median() / 3) & (pl.col("loads") >= 10)
    return units.filter(quick)["truck"].to_list()


def without_impossible_values(rows: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Blank the figures that cannot be true, and count the loads that had one. They are still loads."""
    possible = {name: pl.col(name).is_between(0, 24 * 60) for name in PHASES}
    count = rows.select(pl.any_horizontal(~test for test in possible.values()).sum()).item()
    possible |= {name: pl.col(name).is_between(1, 300_000) for name in DISTANCES}
    return rows.with_columns(pl.when(test).then(name) for name, test in possible.items()), count


def _trucks_first(rows: pl.DataFrame) -> pl.DataFrame:
    """In a loader's own record the loader is the primary machine. Such records count only if there are no others."""
    by_loader = pl.col("cycle_type").str.contains(LOADER_CYCLE).fill_null(False)
    rows = rows.with_columns(by_loader=by_loader)
    if rows["by_loader"].all():
        return rows.with_columns(truck="shovel", shovel="truck", fleet=pl.lit(None, pl.String), by_loader=False)
    return rows


def _one_spelling(rows: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    counts = pl.concat(rows[column].drop_nulls().alias("name").value_counts() for column in columns)
    counts = counts.group_by("name").sum().sort("count", "name", descending=[True, False])
    tidy = pl.col("name").str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
    same_name = tidy.str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    usual = counts.select(tidy.first().over(same_name)).to_series()  # its commonest spelling
    return rows.with_columns(pl.col(columns).replace(counts["name"], usual))


def _mark_repeats(rows: pl.DataFrame) -> pl.DataFrame:
    """Exports join loads to dumps loosely. Of a load's rows, keep one that dumps between it and the next load."""
    rows = rows.sort("truck", "when", maintain_order=True)
    loads = rows.select("truck", "when", "dumped", *NAMES.keys() - {"truck"}, "row").with_row_index()
    loads = loads.filter(rows["reason"].is_null())
    same_truck = pl.col("truck") == pl.col("truck").shift()
    again = (same_truck & (pl.col("when") == pl.col("when").shift())).fill_null(False)
    following = pl.when(same_truck.shift(-1) & ~again.shift(-1)).then(pl.col("when").shift(-1))
    loads = loads.with_columns(load=(~again).cum_sum(), next_load=following).filter(again | again.shift(-1))
    next_load = pl.col("next_load").max().over("load")
    in_order = (pl.col("dumped") >= pl.col("when")) & (pl.col("dumped") <= next_load).fill_null(True)
    # The last keys only make the choice independent of the order of the rows.
    keys = ["load", ~in_order.fill_null(False), "dumped", *NAMES, "row"]
    repeats = loads.sort(keys, nulls_last=True).filter(~pl.col("load").is_first_distinct())["index"]
    return rows.with_columns(rows["reason"].clone().scatter(repeats.sort(), "repeated load"))
