"""Turns a table's text into values. What one column shows about the file's habits settles the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from haulwise.errors import InputError
from haulwise.tables import numbers, times
from haulwise.tables.columns import Column, Spelling

_FLAGS = dict.fromkeys(["1", "1.0", "-1", "true", "t", "yes", "y", "x", "si", "sí", "verdadero"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "false", "f", "no", "n", "falso"], False)


@dataclass
class Cells:
    text: pl.DataFrame  # `row`, then each column's cells, trimmed, and null where empty
    where: str
    spelling: Spelling
    separator: str
    units: dict[str, str]  # of each column, as its heading states; reading adds those that the cells state
    utc_offset: int | None = None
    values: dict[str, pl.Series] = field(default_factory=dict)

    def read(self, columns: Sequence[Column]) -> pl.DataFrame:
        for key, answers in (("dates", ("day-first", "month-first")), ("decimal", ("point", "comma"))):
            if getattr(self.spelling, key) not in (None, *answers):
                raise InputError(f"{self.where}: set {self.spelling.how(key, *answers)}.")
        for column in columns:
            cells = self.text[column.name]
            if column.kind == "text":
                self.values[column.name] = cells.str.normalize("NFC").str.replace(r"^(\d+)\.0$", "$1")
            elif column.kind == "flag":
                flags = cells.str.to_lowercase().replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
                self.values[column.name] = flags
        self._numbers([column for column in columns if column.kind in ("number", "percent")])
        self._times([column for column in columns if column.kind == "time"])
        return pl.DataFrame({"row": self.text["row"], **dict.fromkeys(each.name for each in columns), **self.values})

    def _numbers(self, columns: Sequence[Column]) -> None:
        split = {column.name: numbers.split_numbers(self.text[column.name]) for column in columns}
        everywhere = numbers.decimal_marks(split.values())
        for column in columns:
            distinct = split[column.name]
            marks = numbers.decimal_marks([distinct]) or everywhere
            decimal = self.spelling.decimal or (next(iter(marks)) if len(marks) == 1 else None)
            if decimal is None:
                # A lone point is a decimal point, unless semicolons, or 980 beside 1.020, hint otherwise.
                hinted = self.separator == ";" or distinct["digits"].str.contains(r"^[1-9]\d\d$").any()
                doubtful = numbers.ambiguous_numbers(distinct, "[.,]" if hinted else ",")
                if len(doubtful):
                    problem = "may hold a decimal mark or a thousands mark"
                    raise self._ambiguous(column.name, doubtful[0], problem, "decimal", "point", "comma")
            parsed = numbers.parse_numbers(distinct, column, self.units.get(column.name, ""), decimal or "point")
            cells = self.text[column.name]
            self.values[column.name] = cells.replace_strict(distinct["cell"], parsed, default=None).cast(pl.Float64)
            stated = distinct["unit"].fill_null("h:mm:ss").filter(parsed.is_not_null())
            if column.units and len(stated) and (stated != "").all():
                self.units[column.name] = stated[0]

    def _times(self, columns: Sequence[Column]) -> None:
        order = self.spelling.dates
        unstated = {}
        if order is None and columns:
            # The dates alone settle the order, and there are few distinct ones.
            dates = {column.name: self.text[column.name] for column in columns}
            dates = {name: cells.filter(cells.str.head(10).is_first_distinct()) for name, cells in dates.items()}
            unstated = {name: times.either_order(times.split_times(cells)) for name, cells in dates.items()}
            order = times.date_order(pl.concat(unstated.values()))
        for name, cells in unstated.items():
            if order is None and len(doubtful := cells.filter(pl.col("first") != pl.col("second"))["cell"]):
                problem = "may have the day first or the month first"
                raise self._ambiguous(name, doubtful[0], problem, "dates", "day-first", "month-first")
        for column in columns:
            clock, offset = times.parse_times(self.text[column.name], order or "day-first")
            self.values[column.name] = clock
            if len(stated := offset.drop_nulls()):
                self.utc_offset = stated[0] if self.utc_offset is None else self.utc_offset
                if (stated != self.utc_offset).any():
                    ahead = (offset - self.utc_offset).fill_null(0) * 60_000_000
                    self.values[column.name] = clock - ahead.cast(pl.Duration("us"))
                    self.values[f"{column.name}_as_written"] = clock

    def _ambiguous(self, name: str, cell: str, problem: str, key: str, *answers: str) -> InputError:
        row = self.text.filter(pl.col(name) == cell)["row"][0]
        return InputError(f"{self.where}, row {row}: {cell} {problem}. Set {self.spelling.how(key, *answers)}.")
