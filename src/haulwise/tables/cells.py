"""Turns a table's text into values. What one column shows about the file's habits settles the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import polars as pl

from haulwise.errors import InputError
from haulwise.tables import numbers, times
from haulwise.tables.columns import Column, Spelling

FLAGS = dict.fromkeys(["1", "1.0", "-1", "true", "t", "yes", "y", "x", "si", "sí", "sim", "verdadero"], True)
FLAGS |= dict.fromkeys(["0", "0.0", "false", "f", "no", "n", "não", "nao", "falso"], False)
FAILED_FORMULA = r"(?i)^#(n/a|n/d|[a-z/0¡¿]+[!?])$"  # as a spreadsheet shows it


def date_of(name: str) -> str:
    """The name under which a column's dates are kept, where the file has them apart from its times of day."""
    return f"date of {name}"


@dataclass
class Cells:
    text: pl.DataFrame  # `row`, then each column's cells, trimmed, and null where empty
    where: str
    spelling: Spelling
    separator: str
    units: dict[str, str]  # of each column, as its heading states; reading adds those that the cells state
    lenient: bool = False
    sharing_date: Collection[str] = ()  # the columns that hold times of day, and take the date of their row
    utc_offset: int | None = None
    values: dict[str, pl.Series] = field(default_factory=dict)

    def read(self, columns: Sequence[Column]) -> pl.DataFrame:
        for key, answers in (("dates", ("day-first", "month-first")), ("decimal", ("point", "comma"))):
            if getattr(self.spelling, key) not in (None, *answers):
                raise InputError(f"{self.where}: {self.spelling.how(key, *answers)}.")
        for column in columns:
            cells = self.text[column.name]
            if column.kind == "text":
                distinct = cells.drop_nulls().unique()
                distinct = distinct.filter(~distinct.str.contains(FAILED_FORMULA))
                names = distinct.str.normalize("NFC").str.replace_all("\xa0", " ").str.replace(r"^(\d+)\.0$", "$1")
                self.values[column.name] = cells.replace_strict(distinct, names, default=None, return_dtype=pl.String)
            elif column.kind == "flag":
                flags = cells.str.to_lowercase().replace_strict(FLAGS, default=None, return_dtype=pl.Boolean)
                self.values[column.name] = flags
        self._read_numbers([column for column in columns if column.kind in ("number", "percent")])
        if timed := [column for column in columns if column.kind == "time"]:
            self._read_times(timed)
        return pl.DataFrame({"row": self.text["row"], **dict.fromkeys(each.name for each in columns), **self.values})

    def _read_numbers(self, columns: Sequence[Column]) -> None:
        split = {column.name: numbers.split_numbers(self.text[column.name]) for column in columns}
        everywhere = numbers.decimal_marks(split.values())
        for column in columns:
            distinct = split[column.name]
            decimal = self._decimal_mark(column.name, distinct, everywhere)
            unit = self.units.get(column.name, "")
            parsed = numbers.parse_numbers(distinct, column, unit, decimal, self.lenient)
            cells = self.text[column.name]
            self.values[column.name] = cells.replace_strict(distinct["cell"], parsed, default=None).cast(pl.Float64)
            clock = pl.when(pl.col("text").str.count_matches(":") > 1).then(pl.lit("h:mm:ss"))
            stated = distinct.select(pl.coalesce("unit", clock, pl.lit(""))).to_series().filter(parsed.is_not_null())
            if column.units and len(stated) and (stated != "").all():
                self.units[column.name] = stated[0]

    def _decimal_mark(self, name: str, distinct: pl.DataFrame, everywhere: set[str]) -> str:
        """As the user set it, or else as the column shows, or else as the file's other columns do."""
        if self.spelling.decimal:
            return self.spelling.decimal
        marks = numbers.decimal_marks([distinct]) or everywhere
        if len(marks) == 1:
            return next(iter(marks))
        # A lone point is a decimal point, unless semicolons, or 980 beside 1.020, hint otherwise.
        hinted = self.separator == ";" or distinct["digits"].str.contains(r"^[1-9]\d\d$").any()
        doubtful = numbers.ambiguous_numbers(distinct, "[.,]" if hinted else ",")
        if len(doubtful):
            problem = "may hold a decimal mark or a thousands mark"
            raise self._ambiguous(name, doubtful[0], problem, "decimal", "point", "comma")
        return "point"

    def _read_times(self, columns: Sequence[Column]) -> None:
        if self._read_times_of_day(columns):
            return
        dates = {each.name: date_of(each.name) if date_of(each.name) in self.text else each.name for each in columns}
        order = self.spelling.dates or self._date_order(list(dates.values()))
        last = None  # the times of the last column that took its row's date
        for column in columns:
            clock, offset = times.parse_times(self.text[dates[column.name]], order)
            if dates[column.name] == column.name:
                alone = self._date_alone(column, clock)
            else:
                cells = self.text[column.name]
                alone = cells.is_null()
                if not self.lenient and column.name not in self.sharing_date:
                    cells = cells.fill_null("0")  # a date of its own with no time of day is midnight
                clock += times.time_of_day(cells)
            if column.name in self.sharing_date:
                if last is not None:
                    overnight = (last - clock).dt.total_minutes() >= column.overnight
                    clock += _minutes(overnight.fill_null(False), 24 * 60)
                last = clock if last is None else clock.fill_null(last)
            self.values[column.name] = clock + _minutes(alone, 24 * 60 - 1) if column.end_of_day else clock
            self._put_on_one_offset(column.name, offset)

    def _put_on_one_offset(self, name: str, offset: pl.Series) -> None:
        """Times that state their offsets from UTC are all moved to the first offset that the table states."""
        stated = offset.drop_nulls()
        if stated.is_empty():
            return
        if self.utc_offset is None:
            self.utc_offset = stated[0]
        if (stated != self.utc_offset).any():
            self.values[f"{name}_as_written"] = self.values[name]
            self.values[name] -= _minutes((offset - self.utc_offset).fill_null(0), 1)

    def _read_times_of_day(self, columns: Sequence[Column]) -> bool:
        """Reads columns that need no dates and have none. Says whether they were such."""
        if not all(column.undated and date_of(column.name) not in self.text for column in columns):
            return False
        clocks = {column.name: times.time_of_day(self.text[column.name]) for column in columns}
        if any(times.parse_times(self.text[name], "day-first")["clock"].dt.year().gt(1900).any() for name in clocks):
            return False
        if all(clock.is_null().all() for clock in clocks.values()):
            return False
        self.values |= {name: pl.select(times.DAY_ZERO + pl.lit(clock)).to_series() for name, clock in clocks.items()}
        return True

    def _date_alone(self, column: Column, clock: pl.Series) -> pl.Series:
        if not column.end_of_day:
            return pl.Series([False])
        at_midnight = (clock == clock.dt.truncate("1d")).fill_null(False)
        # A workbook keeps a date alone as midnight, so there only a whole column of them shows it.
        whole_column = not self.separator and bool((at_midnight | clock.is_null()).all())
        return at_midnight & (~self.text[column.name].str.contains(r"(?i):|\dT\d|[ap]m") | whole_column)

    def _date_order(self, names: Sequence[str]) -> str:
        # The dates alone settle the order, and there are few distinct ones.
        dates = {name: self.text[name].filter(self.text[name].str.head(10).is_first_distinct()) for name in names}
        unstated = {name: times.either_order(times.split_times(cells)) for name, cells in dates.items()}
        order = times.date_order(pl.concat(unstated.values()))
        for name, cells in unstated.items():
            doubtful = cells.filter(pl.col("first") != pl.col("second"))["cell"]
            if order is None and len(doubtful):
                problem = "may have the day first or the month first"
                raise self._ambiguous(name, doubtful[0], problem, "dates", "day-first", "month-first")
        return order or "day-first"

    def _ambiguous(self, name: str, cell: str, problem: str, key: str, *answers: str) -> InputError:
        row = self.text.filter(pl.col(name) == cell)["row"][0]
        remedy = self.spelling.how(key, *answers)
        return InputError(f"{self.where}, row {row}: {cell} {problem}. {remedy[0].upper()}{remedy[1:]}.")


def _minutes(counts: pl.Series, each: int) -> pl.Series:
    """A duration of `each` minutes for each count, or wherever a flag is set."""
    return (counts.cast(pl.Int64) * each * 60_000_000).cast(pl.Duration("us"))
