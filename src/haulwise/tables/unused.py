"""Sets a table's data apart from its comments, totals and unwanted columns, and names what is left out."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.tables.raw_table import RawTable

_TOTAL = r"(?i)^(grand |sub-?)?(totals?|totales|totais|sum)( general| geral)?:?$"
_MOST_ROWS = 10  # that a note lists


def unused_columns(raw: RawTable, used: Collection[int]) -> list[str]:
    names = [
        heading[:60] or f"column {position + 1} (no heading)"
        for position, heading in enumerate(raw.headings)
        if position not in used and (heading or len(raw.glance(position)))
    ]
    if not names:
        return []
    subject = "this column was" if len(names) == 1 else "these columns were"
    return [f"{Path(raw.where).name}: {subject} not used: {', '.join(names)}."]


def data_rows(
    raw: RawTable, sources: Mapping[str, int], lenient: bool, keep_total: bool
) -> tuple[pl.DataFrame, list[str]]:
    """`row` and the cells at each of these positions, under its name; and a note on each kind of row left out."""
    cells = raw.sample if raw.is_whole else raw.sheet.below(raw.header, sorted({0, *sources.values()}), None)
    wanted = [pl.col(str(position)) for position in set(sources.values())]
    filled = pl.sum_horizontal(cell.is_not_null() for cell in wanted)
    first = pl.col("0").fill_null("")
    # A name may begin with #, so a row that has anything beside it is data.
    alone = filled == (1 if 0 in sources.values() else 0)
    comment = alone & (first.str.starts_with("# ") | (first.str.starts_with("#") & (len(wanted) > 1)))
    last = pl.col("row") == pl.col("row").filter(filled > 0).max()
    repeated = pl.all_horizontal(pl.col(str(k)).eq_missing(raw.headings[k] or None) for k in sources.values())
    why = (
        pl.when(comment)
        .then(pl.lit("a comment"))
        .when(filled == 0)
        .then(pl.lit("empty in every column that is read"))
        .when(pl.coalesce("0", *wanted).str.contains(_TOTAL) & last & (not keep_total))
        .then(pl.lit("a total"))
        .when(repeated)
        .then(pl.lit("the headings again"))
    )
    cells = cells.with_columns(why=why)
    # Rules and rows of dashes hold nothing to lose.
    written = pl.any_horizontal(pl.col(pl.String).exclude("why").is_not_null()) | (not raw.is_whole)
    left_out = cells.filter(pl.col("why").is_not_null() & written).group_by("why", maintain_order=True).agg("row")
    notes = [
        rows_note(Path(raw.where).name, rows, reason) for reason, rows in [*_rows_above_header(raw), *left_out.rows()]
    ]
    cells = cells.filter(pl.col("why").is_null())
    # A stray separator moves every later cell into the wrong column.
    if not lenient and cells["more"].any():
        row = cells.filter("more")["row"][0]
        problem = f"there are more cells than headings. Put quotes round any that holds {raw.sheet.separator!r}."
        raise InputError(f"{raw.where}, row {row}: {problem}")
    named = (pl.when(~pl.col("more")).then(pl.col(str(position))).alias(name) for name, position in sources.items())
    return cells.select("row", *named), notes


def _rows_above_header(raw: RawTable) -> list[tuple[str, list[int]]]:
    """A title is no data, but a row that is as full as the header may be."""
    width = sum(map(bool, raw.headings))
    counts = [sum(bool(cell.strip()) for cell in row) for row in raw.sheet.top[: raw.header]]
    rows = [number for number, count in enumerate(counts, start=1) if count > max(width / 2, 1)]
    return [("above the headings", rows)] if rows else []


def rows_note(file: str, rows: Sequence[int], reason: str) -> str:
    listed = ", ".join(map(str, rows[:_MOST_ROWS]))
    if len(rows) > _MOST_ROWS:
        listed += f" and {len(rows) - _MOST_ROWS:,} more"
    subject = f"row {listed} was" if len(rows) == 1 else f"rows {listed} were"
    return f"{file}: {subject} not used ({reason})."
