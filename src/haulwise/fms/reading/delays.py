"""Reads a delay file, which says what some of the unaccounted time was."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from haulwise.fms.reading.columns.delay_file import LABELS
from haulwise.fms.reading.export import Export
from haulwise.fms.reading.holds import PAUSES
from haulwise.fms.reading.loads.timeline import minutes_since
from haulwise.spans import spell_numbers
from haulwise.tables.headings import fold

# Only words are trusted. A number or an abbreviation means something else at every site.
_FAULT = (
    r"fail|fault|repair|break ?down|broken|leak|maint|mechanic|electric"
    r"|panne|falla|falha|aver[ií]a|quebra|manten|manut|corretiva|correctiv"
)
_PROCESS = (
    r"process|operat|operac|stand ?by|reserva|weather|wait|espera|aguard|\b(no|sin|sem) |(shovel|loader|crusher) down"
)
_REFUEL = r"fuel|combust|petr[oó]leo|abastec"
_BREAK = (
    r"meal|crib|lunch|dinner|smoko|\btea\b|canteen|\bbreak\b|colaci[oó]n|almuerzo|refrigerio|refei[cç]|almo[cç]o|janta|lanche"
    r"|shift ?change|change of shift|(cambio|troca) (de )?turno"
)
_DOWN = r"down|unsched"
_WORKING = r"^(ready|operating|operativo|operando|efectivo|production|productive|hauling|loading|dumping|travel\w*)$"
PIECES_APART = 2  # minutes; records of a machine's repair that are no further apart are of one repair


def read_delays(export: Export, kinds: Mapping[str, str]) -> tuple[pl.DataFrame, list[str]]:
    """Each delay's `unit`, `kind`, `start` and `end` within the export's period, and notes on how it was read."""
    schema = {"unit": pl.String, "kind": pl.String, "start": pl.Float64, "end": pl.Float64}
    if not export.delays:
        return pl.DataFrame(schema=schema), []
    names = {name.lower(): name for kind in ("dump", "shovel", "truck") for name in export.cycles[kind].unique()}
    first = export.shifts["start"][0]
    last = export.shifts["start"][-1] + export.shifts["length"][-1]
    rows = _with_kinds(export, kinds).select(
        unit=pl.col("machine").str.to_lowercase().replace_strict(names, default=None, return_dtype=pl.String),
        kind="kind",
        start=minutes_since(export.origin, "began", export.timezone),
        end=minutes_since(export.origin, "ended", export.timezone),
    )
    why_unused = (
        pl.when(pl.col("unit").is_null())
        .then(pl.lit("of machines with no loads"))
        .when(~(pl.col("end") > pl.col("start")).fill_null(False))
        .then(pl.lit("with no length"))
        .when((pl.col("end") <= first) | (pl.col("start") >= last))
        .then(pl.lit("outside the period"))
        .when(~pl.struct("unit", "start").is_first_distinct())
        .then(pl.lit("repeated"))
    )
    rows = rows.sort(*schema).with_columns(unused=why_unused)
    repairs = pl.col("unused").is_null() & (pl.col("kind") == "breakdown")
    rows = pl.concat([rows.filter(~repairs), _whole_repairs(rows.filter(repairs))]).sort(*schema)
    counts = rows.select(label=pl.coalesce("unused", "as " + pl.col("kind")))["label"].value_counts().sort("label")
    note = f"Delays read: {', '.join(f'{count:,} {label}' for label, count in counts.rows())}."
    note += " Codes are read by their words. A mapping file can say what each means at your site."
    return rows.filter(pl.col("unused").is_null()).drop("unused"), [note]


def delay_codes(export: Export, kinds: Mapping[str, str]) -> pl.DataFrame:
    """Each `code` that a mapping could name, with what it is `about`, its `count`, its `hours` and its `kinds`.

    The longest in all come first. A code has several kinds only if its rows' other labels differ.
    """
    rows = _with_kinds(export, kinds).with_columns(name=pl.coalesce(LABELS)).drop_nulls("name")
    others = (pl.when(pl.col(label) != pl.col("name")).then(label) for label in LABELS)
    codes = rows.group_by("name").agg(
        about=pl.concat_str(others, separator=", ", ignore_nulls=True).first(),
        count=pl.len(),
        hours=(pl.col("ended") - pl.col("began")).dt.total_seconds().clip(0).sum() / 3600,
        kinds=pl.col("kind").unique().sort(),
    )
    return codes.rename({"name": "code"}).sort("hours", "code", descending=[True, False])


def _with_kinds(export: Export, kinds: Mapping[str, str]) -> pl.DataFrame:
    rows = pl.concat(export.delays)
    codes = rows.select(LABELS).unique()
    stated = {fold(code): kind for code, kind in kinds.items()}
    codes = codes.with_columns(kind=pl.Series([_kind(labels, stated) for labels in codes.rows()], dtype=pl.String))
    return rows.join(codes, on=LABELS, nulls_equal=True, maintain_order="left")


def _whole_repairs(pieces: pl.DataFrame) -> pl.DataFrame:
    """Systems begin a new record at each change of code, hour or shift. The first is stretched over the others.

    The pieces are in order of unit and start.
    """
    if pieces.is_empty():
        return pieces
    firsts = []
    for own in pieces.select("unit", "start", "end").partition_by("unit"):
        repairs = spell_numbers(own["start"].to_numpy(), own["end"].to_numpy(), PIECES_APART)
        firsts.append(np.diff(repairs, prepend=-1) > 0)
    pieces = pieces.with_columns(first=np.concatenate(firsts))
    return pieces.with_columns(
        end=pl.col("end").max().over(pl.col("first").cum_sum()),
        unused=pl.when(~pl.col("first")).then(pl.lit("that carry on a repair")),
    ).drop("first")


def _kind(labels: Sequence[str | None], stated: Mapping[str, str]) -> str:
    """`labels` are a delay's code, description and category. `stated` has the kinds that the mapping file gives."""
    for label in labels:
        if label and fold(label) in stated:
            return stated[fold(label)]
    code, description, category = ((label or "").replace("_", " ").lower() for label in labels)
    reason = f"{code} {description}".strip()
    # The category says whose fault it was: "Process Down" is no breakdown, whatever it was that stopped the process.
    of_process = re.search(_PROCESS, category) and not re.search(_FAULT, category)
    if not of_process and (re.search(f"{_FAULT}|unsched.*down", category) or re.search(_FAULT, reason)):
        return "breakdown"
    for kind, words in (("refuel", _REFUEL), ("break", _BREAK)):
        if re.search(words, reason) or re.search(words, category):
            return kind
    if re.search(_WORKING, reason):
        return "ignore"
    waiting = re.search(_PROCESS, reason) and not re.search(f"{_FAULT}|parts|repuesto|pe[cç]a", reason)
    if re.search(_DOWN, f"{reason} {category}") and not of_process and not waiting:
        return "breakdown"
    return "hold"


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
