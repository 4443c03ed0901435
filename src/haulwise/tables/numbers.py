"""Numbers as people write them: decimal commas, thousands, percentages, units and h:mm:ss."""

from collections.abc import Iterable

import polars as pl

from haulwise.tables.columns import Column
from haulwise.tables.ratios import percent_of_ratio
from haulwise.tables.times import elapsed_hours

# 1,234 or 1.234: a thousand and more, or one and a bit.
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_WRITTEN = {
    "point": r"^[-+]?(\d*|\d{1,3}(,\d{2,3})*,\d{3})(\.\d*)?(e[-+]?\d+)?$",
    "comma": r"^[-+]?(\d*|\d{1,3}(\.\d{3})+)(,\d*)?(e[-+]?\d+)?$",
}
_DIGITS_AND_UNIT = r"^(?<digits>[-+]?[0-9.,]+(?:e[-+]?[0-9]+)?)\s*(?<unit>%|[a-z/]*)$"
_SIXTIETHS = r"^(\d+):([0-5]\d(?:\.\d+)?)$"  # minutes and seconds, or hours and minutes


def split_numbers(cells: pl.Series) -> pl.DataFrame:
    """Each distinct cell, with its `digits` and its `unit`."""
    text = pl.col("cell").str.normalize("NFKC").str.to_lowercase().str.replace("−", "-")
    text = text.str.replace(r"^\((.*)\)$", "-$1").str.replace(r"^([\d.,]+)-$", "-$1").str.replace(r"^[$€£]\s*", "")
    text = text.str.replace_all(r"[ '’](\d{3})\b", "$1")
    text = text.str.replace(r"(short|long|metric|us)[ -](ton)", "$1$2")
    distinct = cells.drop_nulls().unique(maintain_order=True).to_frame("cell").with_columns(text=text)
    return distinct.hstack(distinct["text"].str.extract_groups(_DIGITS_AND_UNIT).struct.unnest())


def is_number(cells: pl.Series) -> pl.Series:
    """Of each distinct cell. A length of time such as 0:02:30 is one too."""
    distinct = cells.drop_nulls().unique()
    if distinct.str.contains(r"^-?[0-9]+(\.[0-9]+)?$").all():  # as most are, and far quicker to see
        return distinct.is_not_null()
    plain = pl.col("digits").str.contains("|".join(_WRITTEN.values())) & pl.col("digits").str.contains(r"\d")
    split = split_numbers(cells)
    timed = elapsed_hours(split["text"]).is_not_null() | split["text"].str.contains(_SIXTIETHS)
    return split.select(plain.fill_null(False) | timed).to_series()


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


def parse_numbers(split: pl.DataFrame, column: Column, stated: str, decimal: str, lenient: bool) -> pl.Series:
    """The value of each distinct cell, in the column's own unit. Null where it is not a number.

    3:30 is three and a half of the stated unit. A lenient reader, which works units out, needs none to be stated.
    """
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
    if "ratio" in column.units:
        value = value.fill_null(pl.Series([percent_of_ratio(cell) for cell in split["cell"]], dtype=pl.Float64))
    if "h" in column.units:
        value = value.fill_null(elapsed_hours(split["text"]) * column.units["h"])
        if lenient or column.units.get(stated, 0) >= column.units["min"]:
            whole, sixtieths = (pl.col("text").str.extract(_SIXTIETHS, k).cast(pl.Float64) for k in (1, 2))
            value = value.fill_null((whole + sixtieths / 60) * column.units.get(stated, 1))
    return split.select(pl.when(value.is_finite()).then(value)).to_series()
