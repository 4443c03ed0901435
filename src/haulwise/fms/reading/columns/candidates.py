"""Each column of an export, with what its heading suggests and a sample of what it holds."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from haulwise.errors import InputError
from haulwise.fms.reading.layouts.cycles import CYCLES
from haulwise.fms.reading.layouts.vocabulary import ideas_in
from haulwise.tables.cells import Cells, date_of
from haulwise.tables.columns import METRES, MINUTES, TONNES, Column, Kind, Spelling
from haulwise.tables.headings import Found, fold, match_headings, split_heading, stated_unit
from haulwise.tables.raw_table import RawTable

_UNITS = {**TONNES, **METRES, **MINUTES}


def header_fit(row: Sequence[str]) -> tuple[int, int]:
    """How like a header a row is: first by its listed headings of a cycle, and then by words against figures."""
    cells = [cell.strip() for cell in row if cell.strip() and len(cell) < 100]
    figures = [cell for cell in cells if re.match(r"[-+]?\d", cell)]
    listed = match_headings(cells, CYCLES, loosely=False).keys()
    of_cycles = len(listed) if {"truck", "shovel"} < listed and not figures else 0
    return of_cycles, len(cells) - 3 * len(figures) + sum(bool(ideas_in(cell)[0]) for cell in cells)


@dataclass(eq=False)
class Candidate:
    raw: RawTable
    position: int
    label: str  # its heading, with " #2" on the second that has it

    @property
    def heading(self) -> str:
        return self.raw.headings[self.position]

    @property
    def ideas(self) -> frozenset[str]:
        return ideas_in(self.heading)[0]

    @property
    def unknown_words(self) -> int:
        return ideas_in(self.heading)[1]

    @property
    def barred(self) -> bool:
        """Its heading says that it is something else."""
        return bool(self.ideas & {"person", "other"})

    @property
    def unheard_of(self) -> bool:
        """Its heading says nothing of what it is."""
        return self.ideas <= {"id", "time"}

    @cached_property
    def text(self) -> pl.Series:
        return self.raw.sample[str(self.position)]

    @cached_property
    def filled(self) -> float:
        return self.text.count() / max(len(self.text), 1)

    @cached_property
    def distinct(self) -> int:
        return self.text.drop_nulls().n_unique()

    @cached_property
    def kind(self) -> Kind:
        cells = self.raw.glance(self.position)
        if 2 * cells.str.contains(r"^[^\d]*$|^[A-Za-z]+[-_ ]?\d+$").sum() >= len(cells):
            return "text"
        numeric = self.raw.holds(self.position, "number")
        # Spreadsheets and programs also write times as plain numbers, which only a heading tells from other numbers.
        headed_as_time = bool(self.ideas & {"time", "start", "end", "arrive", "assign", "leave"})
        if (headed_as_time or not numeric) and self.raw.holds_dates(self.position):
            return "time"
        if self.raw.holds_clocks(self.position) and self.dated.date is not None and self._runs_through_the_day:
            return "time"
        return "number" if numeric else "text"

    @property
    def _runs_through_the_day(self) -> bool:
        """Times of day do, and durations written as h:mm:ss stay short."""
        hours = self.text.str.extract(r"(\d+):\d\d").cast(pl.Int64, strict=False)
        return "duration" not in self.heading.lower() and 2 * (hours > 0).sum() > hours.count()

    @cached_property
    def dated(self) -> Found:
        return self.raw.with_date(Found(self.position, self.label))

    @property
    def holds_names(self) -> bool:
        """Words or whole numbers, which recur."""
        whole = self.kind == "number" and not self.text.str.contains(r"[.,:]\d*[1-9]").any()
        recurs = 2 * self.distinct <= max(len(self.text), 40)
        return self.distinct > 0 and (self.kind == "text" or whole) and recurs

    def found(self, column: Column) -> Found:
        if column.kind == "time":
            return self.dated
        unit = stated_unit(self.heading, column.units)
        # Brackets may hold a remark, such as a vendor's name, as well as a unit.
        remark = unit not in _UNITS and unit.isalpha() and len(unit) > 2 and unit not in ("bcm", "lcm")
        return Found(self.position, self.label, "" if remark else unit)

    @cached_property
    def numbers(self) -> np.ndarray:
        """As written, with NaN for a cell that is none."""
        units = dict.fromkeys(_UNITS, 1.0) | {"h": 60.0}
        return self._read(Column("it", "number", units=units), {"it": self.position}).to_numpy()

    @cached_property
    def minutes_each(self) -> float | None:
        """The size of the unit of time that it states, if it states one."""
        if self.text.head(1000).str.count_matches(":").max() == 2:
            return 1.0
        in_cells = self.text.drop_nulls().head(1).str.extract(r"([a-z]+)$").to_list()
        return MINUTES.get(stated_unit(self.heading, MINUTES)) or MINUTES.get("".join(filter(None, in_cells)))

    @cached_property
    def clock(self) -> np.ndarray:
        """Its times, in minutes since 1970."""
        found = self.dated
        parts = {"it": found.position}
        if found.date is not None:
            parts[date_of("it")] = found.date
        return (self._read(Column("it", "time"), parts).dt.epoch("ms") / 60_000).to_numpy()

    def _read(self, column: Column, parts: dict[str, int]) -> pl.Series:
        text = self.raw.sample.select("row", **{name: str(k) for name, k in parts.items()})
        given, separator = self.raw.spelling, self.raw.sheet.separator
        with suppress(InputError):
            return Cells(text, "", given, separator, {}, lenient=True).read([column])["it"]
        # The user is asked about what is ambiguous only if the column turns out to be used.
        either = Spelling(given.dates or "day-first", given.decimal or "point")
        return Cells(text, "", either, separator, {}, lenient=True).read([column])["it"]


def candidates_in(raw: RawTable) -> list[Candidate]:
    seen: Counter[str] = Counter()
    found = []
    for position, heading in enumerate(raw.headings):
        seen[fold(heading)] += 1
        repeat = seen[fold(heading)]
        found.append(Candidate(raw, position, heading if repeat == 1 else f"{heading} #{repeat}"))
    return [each for each in found if each.heading]


def headed(candidates: Sequence[Candidate], heading: str) -> list[Candidate]:
    """Those that a mapping file means by a heading: one, unless the export repeats it."""
    # From the most exact way to spell a heading to the least: in full, without its brackets, and without its unit.
    for spellings in (
        lambda each: [each.heading, each.label],
        lambda each: [split_heading(each.heading)[0], each.dated.heading if " + " in heading else ""],
        lambda each: [fold(each.heading).removesuffix(stated_unit(each.heading, _UNITS))],
    ):
        if meant := [each for each in candidates if fold(heading) in map(fold, spellings(each))]:
            return meant
    return []
