"""Finds the header among a file's rows, and looks at what the columns below it hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from haulwise.errors import InputError
from haulwise.tables import numbers, times
from haulwise.tables.cells import FLAGS
from haulwise.tables.columns import Kind, Spelling
from haulwise.tables.headings import WHEN, Found, words
from haulwise.tables.sheets import Sheet, open_sheets

SAMPLE_ROWS = 20_000
_GLANCE = 200  # distinct cells, from which a column's kind is judged
_DATE = {"date", "day", "fecha", "data", "dia"}


@dataclass(frozen=True)
class RawTable:
    """A sheet whose header has been found, and whose cells are still text."""

    sheet: Sheet
    header: int  # its index among the sheet's top rows
    where: str  # the file, and the sheet if it has several
    spelling: Spelling
    rivals: Sequence[str] = ()  # the sheets that fit equally well, if there are several
    other_sheets: Sequence[str] = ()  # that hold anything

    @cached_property
    def headings(self) -> list[str]:
        return [heading.strip() for heading in self.sheet.top[self.header]]

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows as text, in columns named by position."""
        return self.sheet.below(self.header, range(len(self.headings)), SAMPLE_ROWS)

    @property
    def is_whole(self) -> bool:
        """Whether the sample is the whole table."""
        return self.sample.height < SAMPLE_ROWS

    def sampling(self, rows: pl.Series) -> "RawTable":
        """A view in which only these rows of the sample are looked at. It is not for reading the table."""
        sample = self.sample.filter(rows)
        return replace(self, sheet=replace(self.sheet, below=lambda header, positions, most: sample))

    def glance(self, position: int) -> pl.Series:
        """A column's first few distinct cells."""
        cells = self.sample[str(position)].drop_nulls()
        return cells.filter(cells != self.headings[position]).unique(maintain_order=True).head(_GLANCE)

    def holds(self, position: int, kind: Kind) -> bool:
        """Whether most of a column's cells are of this kind. A time of day counts as a time."""
        cells = self.glance(position)
        if kind == "time":
            return self.holds_dates(position) or self.holds_clocks(position)
        if kind == "flag":
            return _mostly(cells.str.to_lowercase().is_in(list(FLAGS)))
        if kind == "text":
            return len(cells) > 0 and not _mostly(cells.str.contains(r"\d[-/.]\d+[-/.]\d|\d:\d\d"))
        return _mostly(numbers.is_number(cells))

    def holds_dates(self, position: int) -> bool:
        return _mostly(self._dates(position).is_not_null())

    def holds_clocks(self, position: int) -> bool:
        """Times of day, with no date."""
        cells = self.glance(position)
        marked = cells.str.normalize("NFKC").str.contains("(?i)[:hm]")  # a plain number could be anything
        return _mostly(marked) and _mostly(marked & times.time_of_day(cells).is_not_null())

    def with_date(self, found: Found) -> Found:
        """Pairs a column of dates with its times of day, or the other way round, where the file has them apart."""
        # A stem is a heading without its words for time, so "Start Date" and "Start Time" have the same one.
        stem = set(words(found.heading)) - WHEN
        others = [position for position in range(len(self.headings)) if position != found.position]
        others.sort(key=lambda position: (abs(position - found.position), position < found.position))
        stems = {position: set(words(self.headings[position])) - WHEN for position in others if self.headings[position]}
        own = [position for position, other in stems.items() if other == stem]
        if self._holds_days(found.position):
            beside = [position for position, other in stems.items() if not other and position == found.position + 1]
            for position in [*own, *beside]:
                if _mostly(times.time_of_day(self.glance(position)).is_not_null()):
                    heading = f"{found.heading} + {self.headings[position]}"
                    return Found(position, heading, date=found.position)
        elif not self.holds_dates(found.position):
            dated = [position for position in stems if _DATE & set(words(self.headings[position]))]
            shared = sorted(dated, key=lambda position: len(stems[position]))
            for position in [*own, *shared]:
                if self._holds_days(position):
                    heading = f"{self.headings[position]} + {found.heading}"
                    return Found(found.position, heading, date=position, shares_date=position not in own)
        return found

    def _dates(self, position: int) -> pl.Series:
        return times.dates_in_either_order(self.glance(position))

    def _holds_days(self, position: int) -> bool:
        dates = self._dates(position)
        return _mostly(dates.is_not_null()) and bool((dates == dates.dt.truncate("1d")).all())


def _mostly(flags: pl.Series) -> bool:
    return len(flags) > 0 and 2 * int(flags.sum()) > len(flags)


def open_raw_table(
    path: str | Path, sheet: str | None, spelling: Spelling, fit: Callable[[Sequence[str]], Any]
) -> RawTable:
    """The header is the row, of any sheet, for which `fit` is greatest."""
    sheets = open_sheets(Path(path), sheet, spelling)
    rows = [(fit(row), each, index) for each in sheets for index, row in enumerate(each.top) if "".join(row).strip()]
    if not rows:
        raise InputError(f"{path} is empty.")
    best_fit, chosen, header = max(rows, key=lambda row: row[0])
    where = f"{path}, sheet {chosen.name}" if chosen.name and (sheet or len(sheets) > 1) else str(path)
    rivals = list(dict.fromkeys(each.name for score, each, _ in rows if score == best_fit))
    others = list(dict.fromkeys(each.name for _, each, _ in rows if each.name != chosen.name))
    return RawTable(chosen, header, where, spelling, rivals if len(rivals) > 1 else (), others)
