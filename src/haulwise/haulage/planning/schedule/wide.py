"""A schedule with a column of tonnes for each period."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.haulage.planning.schedule.columns import AMOUNT, MASSES, ROUTE
from haulwise.haulage.planning.schedule.labels import Span, are_periods, lacks_a_year, months_after, read_labels
from haulwise.haulage.planning.schedule.periods import DAY
from haulwise.haulage.planning.schedule.totals import TOTAL, without_totals
from haulwise.tables.headings import Found, fold, split_heading
from haulwise.tables.raw_table import RawTable
from haulwise.tables.read import Table, find_columns, read_columns

ROUNDING = 0.02  # by which a total may differ from the sum of its parts


def label_and_unit(heading: str) -> tuple[str, str]:
    """Of "Jan-27 (kt)" or "2027 Mt"."""
    label, unit = split_heading(heading)
    first, _, last = label.strip().rpartition(" ")
    return (first, fold(last)) if first and fold(last) in MASSES and not last.isdigit() else (label.strip(), unit)


def period_columns(headings: Sequence[str]) -> list[int]:
    return [k for k, is_one in enumerate(are_periods([label_and_unit(each)[0] for each in headings])) if is_one]


def read_wide(raw: RawTable) -> tuple[Table, list[Span]]:
    """As a table with a row for each cell, and each row's period."""
    positions = period_columns(raw.headings)
    found = find_columns(raw, ROUTE)
    _refuse_misspelt_periods(raw, positions, {each.position for each in found.values()})
    labels = _with_years(raw, positions)
    read, notes = read_labels(labels, raw.where, raw.spelling, in_order=True)
    if None in read:
        raise InputError(f"{raw.where}: {labels[read.index(None)]} is no date, if read as the others are. Correct it.")
    spans = {f"column {k}": span for k, span in zip(positions, _months_of_month_ends(read), strict=True) if span}
    if len(set(spans.values())) < len(spans):
        repeated = next(label for k, label in enumerate(labels) if read[k] in read[:k])
        raise InputError(f"{raw.where} has two columns for {repeated}. Give each its year, or remove one.")
    for name, position in zip(spans, positions, strict=True):
        found[name] = Found(position, raw.headings[position], label_and_unit(raw.headings[position])[1])
    columns = [*ROUTE, *(replace(AMOUNT, name=name) for name in spans)]
    table = without_totals(read_columns(raw, columns, found, lenient=False))

    totals = _total_columns(table, spans)
    if totals:
        headings = ", ".join(table.headings[name] for name in totals)
        notes.append(f"{Path(table.where).name}: these columns add up others, and were not used: {headings}.")
    kept = [name for name in spans if name not in totals]
    if 0 < len(table.units.keys() & kept) < len(kept):
        bare = next(table.headings[name] for name in kept if name not in table.units)
        raise InputError(f"{raw.where}: {bare} states no unit, and other periods do. Give each period its unit.")
    # A merged cell holds its text in the first row alone.
    rows = table.rows.with_columns(pl.col("source").forward_fill())
    cells = rows.unpivot(kept, index=["row", *(column.name for column in ROUTE)], value_name=AMOUNT.name)
    units = {AMOUNT.name: table.units[kept[0]]} if kept[0] in table.units else {}
    table = replace(table, rows=cells, units=units, notes=[*table.notes, *notes])
    return table, [spans[name] for name in cells["variable"]]


def _refuse_misspelt_periods(raw: RawTable, periods: Sequence[int], used: set[int]) -> None:
    """A column of numbers among the periods, or after them with a figure in its heading, was meant as one."""
    for position in sorted(set(range(periods[0], len(raw.headings))) - {*periods, *used}):
        heading = raw.headings[position]
        suspect = position < periods[-1] or re.search(r"\d", heading)
        if suspect and not re.search(TOTAL, heading) and raw.holds(position, "number"):
            column = heading or f"column {position + 1}"
            raise InputError(f"{raw.where}: {column} is headed as no period. Head it such as Jan 2027, or remove it.")


def _with_years(raw: RawTable, positions: Sequence[int]) -> list[str]:
    """Months and quarters may have their year in the row above, over the first of them."""
    above = raw.sheet.top[raw.header - 1] if raw.header else []
    labels, year = [], ""
    for position in positions:
        if position < len(above) and (stated := re.search(r"\b(19|20|21)\d\d\b", above[position])):
            year = stated[0]
        label = label_and_unit(raw.headings[position])[0]
        labels.append(f"{label} {year}" if year and lacks_a_year(label) else label)
    return labels


def _months_of_month_ends(spans: Sequence[Span | None]) -> Sequence[Span | None]:
    """Dates are starts, unless each is the last day of a month. Then they are ends."""
    ends = [span.start + DAY for span in spans if span and not span.end and (span.start + DAY).day == 1]
    if len(ends) < max(len(spans), 2):
        return spans
    months = 12 * (ends[1].year - ends[0].year) + ends[1].month - ends[0].month
    return [Span(start, end) for start, end in zip([months_after(ends[0], -months), *ends], ends, strict=False)]


def _total_columns(table: Table, spans: dict[str, Span]) -> list[str]:
    """Such as 2027 beside its months."""

    def within(outer: Span) -> list[str]:
        if outer.end is None:
            return []
        return [
            name
            for name, span in spans.items()
            if span != outer and outer.start <= span.start and (span.end or span.start + DAY) <= outer.end
        ]

    totals = [name for name, span in spans.items() if within(span)]
    for name in totals:
        whole = float(table.rows[name].sum())
        parts = sum(float(table.rows[part].sum()) for part in within(spans[name]) if part not in totals)
        if whole and abs(whole - parts) > ROUNDING * whole:
            raise InputError(
                f"{table.where}: {table.headings[name]} overlaps other columns, and is not their total. "
                "Remove it, or head it with the time that it covers."
            )
    return totals
