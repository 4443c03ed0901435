"""The file of what has changed since a schedule was posted: one row for each piece of news."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from haulwise.errors import suggest
from haulwise.freight import order_files
from haulwise.freight.dated import read_dated
from haulwise.freight.order_files import aircraft_in, airfield_in, marks_in, order_in
from haulwise.freight.orders import WINDOWS, Marks, Order, OrderBook, minutes_from, order_table
from haulwise.freight.planning.replanning.reports import REPORTS, Report, report_in
from haulwise.freight.scenario import PRIORITIES, FreightScenario
from haulwise.tables.columns import MINUTES
from haulwise.tables.headings import fold
from haulwise.tables.read import Column, Table

COLUMNS = (
    Column("change", "text", ["type", "kind", "event", "what"]),
    Column("airfield", "text", ["airport"], False),
    Column("start", "time", ["starts", "since"], False, hints=["begin", "begins", "began", "from"]),
    Column("end", "time", ["ends", "until"], False, hints=["finish", "till", "reopens", "back", "to"], overnight=0),
    Column("minutes", "number", ["delay"], False, MINUTES),
    Column("actual", "time", ["time", "at"], False),
    *(
        replace(column, required=False, hints=[word for word in column.hints if word != "date"])
        for column in order_files.COLUMNS
    ),
)
_SPELLINGS = {
    "closure": ("closure", "closed", "close", "weather"),
    "breakdown": ("breakdown", "broken", "grounded", "aog", "maintenance"),
    "delay": ("delay", "delayed"),
    "divert": ("divert", "diverted", "diversion"),
    "departed": ("departed", "departure", "took off", "atd"),
    "arrived": ("arrived", "arrival", "landed", "ata"),
    "urgent": ("urgent", "urgent order"),
    "order": ("order", "new", "new order", "amend", "reweigh", "reweighed", "redirect"),
    "cancel": ("cancel", "cancelled", "canceled", "cancellation", "cancelled order"),
    "lock": ("lock", "locked"),
    "pin": ("pin", "pinned"),
    "release": ("release", "unlock", "unpin"),
}
_KINDS = {fold(spelling): kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
_SETS: dict[str, dict[str, Any]] = {
    "urgent": {"priority": "urgent"},
    "lock": {"locked": True},
    "release": {"locked": False, "aircraft": None},
}


@dataclass
class Changes:
    book: OrderBook  # with the new and amended orders
    stoppages: list[tuple[int, float, float]] = field(default_factory=list)  # aircraft follow the airfields
    reports: list[Report] = field(default_factory=list)
    cancelled: set[int] = field(default_factory=set)
    pressing: set[int] = field(default_factory=set)  # new or amended


def read_changes(path: Path, scenario: FreightScenario, book: OrderBook, now: float) -> Changes:
    table = read_dated(path, COLUMNS, scenario)
    changes, terms, marks = Changes(book), dict(zip(book.names, book.orders.tolist(), strict=True)), dict(book.marks)
    cancelled, pressing = set(), set()
    for row in table.rows.iter_rows(named=True):
        kind = _KINDS.get(fold(row["change"]))
        if kind is None:
            raise table.error(row["row"], f"{row['change']} is no kind of change. {suggest(row['change'], _SPELLINGS)}")
        if kind in ("closure", "breakdown"):
            changes.stoppages.append(_stoppage(kind, row, table, scenario, book, now))
            continue
        if kind in REPORTS:
            _require(row, table, f"change of the kind {kind}", "aircraft")
            changes.reports.append(report_in(kind, row, table, scenario, book))
            continue
        _require(row, table, kind, "order", *(["aircraft"] if kind == "pin" else []))
        name = row["order"]
        if name not in terms and kind not in ("order", "urgent"):
            raise table.error(row["row"], f"there is no order {name} to {kind}. {suggest(name, terms)}")
        if kind == "cancel":
            cancelled.add(name)
            continue
        if row["aircraft"]:
            aircraft_in(row, table, scenario)
        given = {key: value for key, value in row.items() if value is not None}
        if name in terms:
            row |= _as_row(terms[name], marks.get(name, Marks()), scenario, book) | given
        _require(row, table, f"new order ({name} is not among the orders)", "from", "to", "weight")
        row |= _SETS.get(kind, {})
        terms[name], marks[name] = order_in(row, table, scenario, book.midnight), marks_in(row)
        if kind not in ("lock", "release"):
            pressing.add(name)
            cancelled.discard(name)
    numbers = {name: number for number, name in enumerate(terms)}
    orders, notes = order_table(terms.values()), (*book.notes, *table.notes)
    changes.book = replace(book, names=list(terms), orders=orders, notes=notes, marks=marks)
    changes.cancelled, changes.pressing = {numbers[name] for name in cancelled}, {numbers[name] for name in pressing}
    return changes


def _require(row: dict[str, Any], table: Table, kind: str, *keys: str) -> None:
    if missing := [key for key in keys if row[key] is None]:
        raise table.error(row["row"], f"a {kind} needs {' and '.join(missing)}. Fill that in.")


def _stoppage(
    kind: str, row: dict[str, Any], table: Table, scenario: FreightScenario, book: OrderBook, now: float
) -> tuple[int, float, float]:
    _require(row, table, kind, "airfield" if kind == "closure" else "aircraft")
    if kind == "closure":
        unit = airfield_in(row, "airfield", table, scenario)
    else:
        unit = len(scenario.airfields) + aircraft_in(row, table, scenario)
    if misplaced := [table.headings[key] for key in ("from", "to", "minutes", "actual") if row[key]]:
        advice = f"the times of a {kind} go under start and end, not {' and '.join(misplaced)}. Move them."
        raise table.error(row["row"], advice)
    start, end = minutes_from(book.midnight, row["start"], now), minutes_from(book.midnight, row["end"], math.inf)
    if row["start"] and end <= start:
        raise table.error(row["row"], f"the {kind} must end after it starts. Correct its times.")
    return unit, min(start, end), end


def _as_row(terms: tuple[Any, ...], marks: Marks, scenario: FreightScenario, book: OrderBook) -> dict[str, Any]:
    """The way back from `order_in`, so that a change need give only what differs."""
    row = dict(zip(Order.columns(), terms, strict=True))
    row |= {key: book.clock(row[key]) for key in WINDOWS}
    ends = {"from": scenario.places.names[row["origin"]], "to": scenario.places.names[row["destination"]]}
    return row | ends | marks._asdict() | {"priority": PRIORITIES[row["priority"]]}
