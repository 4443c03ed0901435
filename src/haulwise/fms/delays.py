"""Reads a delay file, which says what some of the unaccounted time was."""

import re
from collections.abc import Mapping

import polars as pl

from haulwise.fms.export import Export
from haulwise.fms.holds import PAUSES
from haulwise.fms.timeline import minutes_since
from haulwise.tables.headings import fold

# Only words are trusted. A number or an abbreviation means something else at every site.
_WORDS = {
    "refuel": r"fuel|combustible|petr[oó]leo",
    "break": r"meal|crib|lunch|dinner|smoko|colaci[oó]n|almuerzo|\bbreak\b(?! ?down)",
    "breakdown": r"down|fail|fault|repair|maint|unsched|panne|falla|manten|mantenc",
}


def read_delays(export: Export, kinds: Mapping[str, str]) -> tuple[pl.DataFrame, list[str]]:
    """Each delay's `unit`, `kind`, `start` and `end` within the export's period, and notes on how it was read."""
    schema = {"unit": pl.String, "kind": pl.String, "start": pl.Float64, "end": pl.Float64}
    tables = export.delays
    if not tables:
        return pl.DataFrame(schema=schema), []
    rows = pl.concat(table.rows.select("machine", "code", "category", "began", "ended") for table in tables)
    names = {name.lower(): name for kind in ("dump", "shovel", "truck") for name in export.cycles[kind].unique()}
    codes = rows.select("code", "category").unique()
    stated = {fold(code): kind for code, kind in kinds.items()}
    codes = codes.with_columns(
        kind=pl.Series([_kind(code, group, stated) for code, group in codes.rows()], dtype=pl.String)
    )
    first, last = export.shifts["start"][0], export.shifts["start"][-1] + export.shifts["length"][-1]
    rows = rows.join(codes, on=["code", "category"], nulls_equal=True).select(
        unit=pl.col("machine").str.to_lowercase().replace_strict(names, default=None, return_dtype=pl.String),
        kind="kind",
        start=minutes_since(export.origin, "began", export.timezone),
        end=minutes_since(export.origin, "ended", export.timezone),
    )
    use = (
        pl.when(pl.col("unit").is_null())
        .then(pl.lit("of machines with no loads"))
        .when(~(pl.col("end") > pl.col("start")).fill_null(False))
        .then(pl.lit("with no length"))
        .when((pl.col("end") <= first) | (pl.col("start") >= last))
        .then(pl.lit("outside the period"))
        .when(~pl.struct("unit", "start").is_first_distinct())
        .then(pl.lit("repeated"))
    )
    rows = rows.sort(*schema).with_columns(unused=use)
    counts = rows.select(label=pl.coalesce("unused", "as " + pl.col("kind")))["label"].value_counts().sort("label")
    note = f"Delays read: {', '.join(f'{count:,} {label}' for label, count in counts.rows())}."
    note += " Codes are read by their words; [delays] in a mapping file says what each means at your site."
    return rows.filter(pl.col("unused").is_null()).drop("unused"), [note]


def _kind(code: str | None, category: str | None, stated: Mapping[str, str]) -> str:
    labels = [label for label in (code, category) if label]
    mapped = (stated[fold(label)] for label in labels if fold(label) in stated)
    worded = (kind for label in labels for kind, words in _WORDS.items() if re.search(words, label, re.IGNORECASE))
    return next(mapped, None) or next(worded, "hold")


def within_cycles(delays: pl.DataFrame, cycles: pl.DataFrame) -> pl.DataFrame:
    """The trucks' delays that lie between two loads of a usual cycle, each with that cycle's `index` and `shift`."""
    loads = cycles.with_row_index().select("index", "shift", "usual", "interval", "loaded", unit="truck").sort("loaded")
    middles = delays.with_columns(middle=(pl.col("start") + pl.col("end")) / 2, lasts=pl.col("end") - pl.col("start"))
    matched = middles.sort("middle").join_asof(
        loads, left_on="middle", right_on="loaded", by="unit", strategy="forward", check_sortedness=False
    )
    return matched.filter(pl.col("usual"), pl.col("lasts") < pl.col("interval"))


def without_explained(cycles: pl.DataFrame, explained: pl.DataFrame) -> pl.DataFrame:
    """Take minutes that the scenario models in their own right (`index`, `lasts`) out of each cycle's holds."""
    minutes = explained.group_by("index").agg(left=pl.col("lasts").sum())
    cycles = cycles.with_row_index().join(minutes, on="index", how="left", maintain_order="left")
    for hold in PAUSES:
        taken = pl.min_horizontal(pl.col("left").fill_null(0), pl.col(hold).fill_null(0).clip(0))
        cycles = cycles.with_columns(pl.col(hold) - taken, left=pl.col("left") - taken)
    return cycles.drop("index", "left")
