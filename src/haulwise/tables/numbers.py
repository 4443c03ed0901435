"""Numbers as people write them: decimal commas, thousands, percentages, units and h:mm:ss."""

from collections.abc import Iterable

import polars as pl

from haulwise.tables.columns import Column

# 1,234 or 1.234: a thousand and more, or one and a bit.
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_WRITTEN = {
    "point": r"^[-+]?(\d*|\d{1,3}(,\d{2,3})*,\d{3})(\.\d*)?(e[-+]?\d+)?$",
    "comma": r"^[-+]?(\d*|\d{1,3}(\.\d{3})+)(,\d*)?(e[-+]?\d+)?$",
}
# A workbook gives a cell formatted as a time with its own day zero in front.
_CLOCK = r"^(?:1899-12-3[01] )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$"


def split_numbers(cells: pl.Series) -> pl.DataFrame:
    """Each distinct cell, with its `digits` and its `unit`."""
    text = pl.col("cell").str.normalize("NFKC").str.to_lowercase().str.replace("−", "-")
    text = text.str.replace(r"^\((.*)\)$", "-$1").str.replace(r"^([\d.,]+)-$", "-$1").str.replace(r"^[$€£]\s*", "")
    text = text.str.replace_all(r"[ '’](\d{3})\b", "$1")
    parts = pl.col("text").str.extract_groups(r"^(?<digits>[-+]?[\d.,]+(?:e[-+]?\d+)?)\s*(?<unit>%|[a-z/]*)$")
    distinct = cells.drop_nulls().unique(maintain_order=True).to_frame("cell")
    return distinct.with_columns(text=text).with_columns(parts.struct.unnest())


def decimal_marks(columns: Iterable[pl.DataFrame]) -> set[str]:
    """The marks for which some cell can be read in no other way."""
    marks = set()
    for column in columns:
        point, comma = (column["digits"].str.contains(pattern) for pattern in _WRITTEN.values())
        marks |= {mark for mark, only in (("point", point & ~comma), ("comma", comma & ~point)) if only.any()}
    return marks


def ambiguous_numbers(column: pl.DataFrame, mark: str) -> pl.Series:
    digits = pl.col("digits")
    return column.filter(digits.str.contains(_EITHER) & digits.str.contains(mark))["cell"]


def parse_numbers(split: pl.DataFrame, column: Column, stated: str, decimal: str) -> pl.Series:
    """The value of each distinct cell, in the column's own unit. Null where it is not a number."""
    digits = pl.col("digits")
    fits = {mark: digits.str.contains(pattern) for mark, pattern in _WRITTEN.items()}
    as_comma = fits["comma"] if decimal == "comma" else fits["comma"] & ~fits["point"]
    plain = (
        pl.when(as_comma)
        .then(digits.str.replace_all(".", "", literal=True).str.replace(",", "."))
        .when(fits["point"])
        .then(digits.str.replace_all(",", ""))
    )
    sizes = {"": column.units.get(stated, 1), "%": 1 if column.kind == "percent" else 0.01, **column.units}
    size = pl.col("unit").replace_strict(list(sizes), list(map(float, sizes.values())), default=None)
    value = plain.cast(pl.Float64, strict=False) * size
    if "h" in column.units:
        hours, minutes, seconds = (pl.col("text").str.extract(_CLOCK, k).cast(pl.Float64) for k in (1, 2, 3))
        value = value.fill_null((hours + minutes / 60 + seconds / 3600) * column.units["h"])
    return split.select(pl.when(value.is_finite()).then(value)).to_series()
