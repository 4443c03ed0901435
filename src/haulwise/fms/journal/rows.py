"""A journal's rows, and reading them back."""

import sqlite3
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel

ClockKind = Literal["live", "replay", "demo"]
TrendPoint = tuple[float, float | None, float | None]  # a time, with the median delay and the 95th percentile then


class ReportRow(NamedTuple):
    unit: str
    state: str
    event_time: float
    station: str | None
    at: str | None
    serial: int
    received_time: float
    notice: bool  # a controller gave it, and not the feed
    charge: float | None = None
    until: float | None = None

    @classmethod
    def up_or_down(cls, unit: str, state: str, moment: float, notice: bool, until: float | None = None) -> "ReportRow":
        return cls(unit, state, moment, None, None, serial=0, received_time=moment, notice=notice, until=until)


class OrderRow(NamedTuple):
    after_report: int
    id: str
    time: float
    truck: str
    destination: str
    basis: str
    question: str
    answer: str


class Checkpoint(NamedTuple):
    after_report: int
    after_order: int
    about: str
    arrays: bytes


class CheckpointHeader(BaseModel):
    """The part of a checkpoint that goes by names, and so still holds after the scenario or dispatcher has changed."""

    clock: ClockKind
    start: float  # when the scenario's minute 0 fell
    began: float  # when the journal was started
    saved: float
    fingerprint: str = ""
    reported_down: dict[str, float] = {}  # stations, and since when
    noticed_down: dict[str, float] = {}
    back_at: dict[str, float] = {}  # of those that were marked down with a time
    trend: list[TrendPoint] = []


ORDER_COLUMNS = ", ".join(OrderRow._fields)
TIME_COLUMN = {"reports": "received_time", "orders": "time"}
LAST_ROW = 2**62


class Reader:
    """Reads a journal of any format, without changing it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        columns = {name for _, name, *_ in database.execute("PRAGMA table_info(reports)")}
        self._report_columns = ", ".join(name if name in columns else "NULL" for name in ReportRow._fields)

    def last(self, table: str) -> int:
        return self.database.execute(f"SELECT ifnull(max(number), 0) FROM {table}").fetchone()[0]

    def last_before(self, table: str, moment: float) -> int:
        query = f"SELECT number FROM {table} WHERE {TIME_COLUMN[table]} < ? ORDER BY number DESC LIMIT 1"
        row = self.database.execute(query, (moment,)).fetchone()
        return row[0] if row else 0

    def latest(self, header: CheckpointHeader) -> float:
        """The last moment of which it knows."""
        last_report = [row.received_time for row in self.reports(after=self.last("reports") - 1)]
        last_order = [row.time for row in self.orders(after=self.last("orders") - 1)]
        return max([header.saved, *last_report, *last_order])

    def reports(self, after: int, until: int = LAST_ROW) -> Iterator[ReportRow]:
        query = f"SELECT {self._report_columns} FROM reports WHERE number > ? AND number <= ? ORDER BY number"
        return map(ReportRow._make, self.database.execute(query, (after, until)))

    def went_down(self, after: int, notice: bool) -> set[str]:
        """The units that later reports, or later notices, say are down."""
        query = "SELECT DISTINCT unit FROM reports WHERE number > ? AND state = 'down' AND notice = ?"
        return {unit for (unit,) in self.database.execute(query, (after, notice))}

    def orders(self, after: int, until: int = LAST_ROW) -> Iterator[OrderRow]:
        query = f"SELECT {ORDER_COLUMNS} FROM orders WHERE number > ? AND number <= ? ORDER BY number"
        return map(OrderRow._make, self.database.execute(query, (after, until)))

    def orders_to(self, truck: str, most: int) -> list[OrderRow]:
        """The newest first."""
        query = f"SELECT {ORDER_COLUMNS} FROM orders WHERE truck = ? ORDER BY number DESC LIMIT ?"
        return [OrderRow(*row) for row in self.database.execute(query, (truck, most))]

    def order(self, id: str) -> OrderRow | None:
        row = self.database.execute(f"SELECT {ORDER_COLUMNS} FROM orders WHERE id = ?", (id,)).fetchone()
        return OrderRow(*row) if row else None

    def checkpoint(self) -> Checkpoint | None:
        row = self.database.execute("SELECT after_report, after_order, about, arrays FROM checkpoint").fetchone()
        return Checkpoint(*row) if row else None

    def header(self) -> CheckpointHeader | None:
        row = self.database.execute("SELECT about FROM checkpoint").fetchone()
        return CheckpointHeader.model_validate_json(row[0]) if row else None
