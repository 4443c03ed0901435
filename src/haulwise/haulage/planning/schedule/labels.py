"""Periods as planners head them: Jan-27, Q1 2027, FY28, Year 3, or a date."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import polars as pl

from haulwise.errors import InputError
from haulwise.tables import times
from haulwise.tables.columns import Spelling
from haulwise.tables.headings import fold

_YEAR = r"(?:fy|cy)? ?(?P<year>(?:19|20|21)\d\d|\d\d)"
_FULL_YEAR = r"(?:fy|cy)? ?(?P<year>(?:19|20|21)\d\d)"
_MONTH_NAME = r"(?P<name>[^\W\d]{3,10})"
# Each spelling, with the months in one such period. `part` counts them within the year.
_SPELLINGS = [
    (rf"{_MONTH_NAME}(?: ?{_YEAR})?", 1),
    (rf"{_YEAR} {_MONTH_NAME}", 1),
    (rf"{_FULL_YEAR} ?m?(?P<part>0?[1-9]|1[0-2])", 1),
    (rf"(?P<part>0?[1-9]|1[0-2]) {_FULL_YEAR}", 1),
    (rf"(?:m|month) ?(?P<part>\d{{1,3}})(?: {_FULL_YEAR})?", 1),
    (rf"(?:q|qtr|quarter) ?(?P<part>[1-4]) ?{_YEAR}", 3),
    (rf"(?P<part>[1-4])q ?{_YEAR}", 3),
    (rf"{_YEAR} ?(?:q|qtr) ?(?P<part>[1-4])", 3),
    (r"(?:q|qtr|quarter) ?(?P<part>\d{1,2})", 3),
    (rf"h(?P<part>[12]) ?{_YEAR}", 6),
    (rf"{_YEAR} ?h(?P<part>[12])", 6),
    (rf"(?:year )?{_FULL_YEAR}", 12),
    (r"(?:fy|cy) ?(?P<year>\d\d)", 12),
    (r"(?:y|yr|year) ?(?P<part>\d{1,2})", 12),
]
# What follows the first three letters of a month, so that "Marker" is none.
_MONTH_ENDING = (
    r"|t|uary|ruary|ch|il|e|y|ust|tember|ober|ember|ero|rero|zo|ço|o|[ih]o|osto|[eo]iro|ereiro|\w*mbro|\w*bre|ubro"
)


class Span(NamedTuple):
    start: datetime
    end: datetime | None  # a date does not say


class _Named(NamedTuple):
    year: int | None
    month: int  # from 0, and past 11 where periods are only numbered
    months: int


def months_after(moment: datetime, months: int) -> datetime:
    return pl.Series([moment]).dt.offset_by(f"{months}mo").item()


def _named(label: str) -> _Named | None:
    text = re.sub(r"[\s\-_/.,'’]+", " ", label.casefold().removesuffix(".0")).strip()
    for spelling, months in _SPELLINGS:
        if not (match := re.fullmatch(spelling, text)):
            continue
        found = match.groupdict()
        part = int(found.get("part") or 1)
        if name := found.get("name"):
            if fold(name)[:3] not in times.MONTHS or not re.fullmatch(_MONTH_ENDING, name[3:]):
                continue
            part = times.MONTHS[fold(name)[:3]]
        year = int(found["year"]) if found.get("year") else None
        return _Named(year if year is None or year > 99 else 2000 + year, (part - 1) * months, months)
    return None


def lacks_a_year(label: str) -> bool:
    named = _named(label)
    return named is not None and named.year is None


def are_periods(labels: Sequence[str]) -> list[bool]:
    dated = pl.Series(labels, dtype=pl.String)
    either = [times.parse_times(dated, order)["clock"].is_not_null() for order in ("day-first", "month-first")]
    return [is_date or _named(label) is not None for label, is_date in zip(labels, either[0] | either[1], strict=True)]


def read_labels(
    labels: Sequence[str], where: str, spelling: Spelling, in_order: bool = False
) -> tuple[list[Span | None], list[str]]:
    """What each label means, or None; and notes on what had to be assumed."""
    cells = pl.Series(labels, dtype=pl.String)
    order = spelling.dates or times.date_order(times.either_order(times.split_times(cells)))
    if order is None:
        remedy = spelling.how("dates", "day-first", "month-first")
        raise InputError(f"{where}: dates such as {labels[-1]} may have the day or the month first, so {remedy}.")
    _refuse_days_as_years(labels, where)
    first_year, last = datetime.now().year + 1, -1  # the last month that had no year, counted from the first year
    spans: list[Span | None] = []
    for label, date in zip(labels, times.parse_times(cells, order)["clock"], strict=True):
        if named := _named(label):
            month = named.month
            if named.year is None and in_order:  # July to June runs into the next year
                last = month = month + 12 * max((last - month) // 12 + 1, 0)
            start = months_after(datetime(named.year or first_year, 1, 1), month)
            spans.append(Span(start, months_after(start, named.months)))
        else:
            spans.append(Span(date, None) if date else None)
    notes = []
    if any(map(lacks_a_year, labels)):
        notes.append(f"The schedule's periods name no year, so they are dated from {first_year}.")
    if any("fy" in label.casefold() for label in labels):
        notes.append("Financial years are dated from January. Only their length matters to the fleet.")
    return spans, notes


def _refuse_days_as_years(labels: Sequence[str], where: str) -> None:
    """07-Jan and 14-Jan are more likely two days than the Januaries of 2007 and 2014."""
    short = {label: named for label in labels if (named := _named(label)) and not re.search(r"\d{4}", label)}
    dated = {label: (named.year, named.month) for label, named in short.items() if named.year and named.months == 1}
    months = [12 * year + month for year, month in dated.values()]
    if months and max(months) - min(months) >= max(12, 2 * len(months)):
        raise InputError(f"{where}: {list(dated)[-1]} may be a day or a month. Write each period's year in full.")
