"""A schedule with a row for each period, source and destination."""

from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl

from haulwise.errors import InputError
from haulwise.haulage.planning.schedule.columns import AMOUNT, END, LONG, START
from haulwise.haulage.planning.schedule.labels import Span, read_labels
from haulwise.haulage.planning.schedule.periods import DAY, includes_last_day
from haulwise.haulage.planning.schedule.totals import without_totals
from haulwise.tables.headings import Found, fold, words
from haulwise.tables.raw_table import RawTable
from haulwise.tables.read import Table, find_columns, read_columns


def read_long(raw: RawTable) -> tuple[Table, list[Span]]:
    """The table, and each row's period."""
    found = find_columns(raw, LONG)
    if AMOUNT.name not in found or not found.keys() & {"start", "period"}:
        raise InputError(
            f"{raw.where} needs either columns headed start, end and tonnes, or a column of tonnes for each period, "
            f"headed such as Jan 2027. Its headings are {', '.join(each[:40] for each in raw.headings[:40] if each)}."
        )
    if (heading := fold(found[AMOUNT.name].heading)) in ("kt", "mt"):
        found[AMOUNT.name] = found[AMOUNT.name]._replace(unit=heading)
    # A start or an end may be a label, such as Jan 2027.
    columns = [
        replace(column, kind="text") if column in (START, END) and _has_labels(raw, found.get(column.name)) else column
        for column in LONG
    ]
    table = without_totals(read_columns(raw, columns, found, lenient=False))
    if "start" not in found:
        table = replace(table, rows=table.rows.with_columns(start=_label(found["period"].heading)))
    starts, table = _spans(table, "start", raw)
    ends, table = _spans(table, "end", raw)
    spans = []
    for row, start, end in zip(table.rows["row"], starts, ends, strict=True):
        if start is None:
            raise table.error(row, "it has no period. Fill in its start.")
        spans.append(Span(start.start, start.end if end is None else end.end or _to_the_minute(end.start)))
    by_date = [span for span, end in zip(spans, ends, strict=True) if end and not end.end]
    if includes_last_day(by_date):
        inclusive = set(by_date)
        spans = [Span(span.start, span.end + DAY) if span.end and span in inclusive else span for span in spans]
    return table, spans


def _label(heading: str) -> pl.Expr:
    """A bare 3 under Quarter is "quarter 3". A year in a column of its own is added."""
    period = pl.col("period")
    label = pl.when(period.str.contains(r"^\d{1,3}$")).then(f"{words(heading)[0]} " + period).otherwise(period)
    with_year = label + pl.concat_str(pl.lit(""), "year", separator=" ", ignore_nulls=True)
    return pl.when(period.str.contains(r"\d{4}")).then(period).otherwise(with_year)


def _has_labels(raw: RawTable, found: Found | None) -> bool:
    return found is not None and found.date is None and not raw.holds_dates(found.position)


def _spans(table: Table, name: str, raw: RawTable) -> tuple[list[Span | None], Table]:
    cells = table.rows[name]
    if cells.dtype != pl.String:
        return [Span(cell, None) if cell else None for cell in cells], table
    labels = cells.drop_nulls().unique(maintain_order=True).to_list()
    spans, notes = read_labels(labels, table.where, raw.spelling)
    meaning = dict(zip(labels, spans, strict=True))
    for row, label in zip(table.rows["row"], cells, strict=True):
        if label and not meaning[label]:
            raise table.error(row, f"{label!r:.60} is no period. Write a date, or such as Jan 2027, Q1 2027 or 2027.")
    return [meaning.get(label) for label in cells], replace(table, notes=[*table.notes, *notes])


def _to_the_minute(end: datetime) -> datetime:
    """A period that ends at 23:59 or 19:59:59 ends on the hour."""
    return end.replace(second=0, microsecond=0) + timedelta(minutes=1) if end.minute == 59 else end
