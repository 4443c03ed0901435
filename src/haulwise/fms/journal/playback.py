"""Gives a journal's rows to an advisor: as they are written, after a restart, or for a run from mid-shift."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from haulwise.errors import InputError
from haulwise.fms.journal import reading
from haulwise.fms.journal.rows import LAST_ROW, CheckpointHeader, OrderRow, Reader, ReportRow
from haulwise.haulage.advice.advisor import Advice, MineAdvisor
from haulwise.haulage.advice.directory import Row
from haulwise.haulage.forecast.present import Present
from haulwise.wording import some_of

ROWS_AT_ONCE = 5000
_OF_ADVICE = ("at", "loaded", "face", "redirect", "break_minutes")
_OF_AN_OVERRIDE = ("at", "face", "redirect", "charge_to")


class Playback:
    """A `moment` is in seconds since 1970, and `minutes` are on the scenario's clock."""

    start: float  # the moment of the scenario's minute 0

    def __init__(self, advisor: MineAdvisor, journal: Reader) -> None:
        self.advisor, self.journal = advisor, journal
        self.period = 60 * advisor.mine.horizon  # seconds, after which the scenario repeats
        self.passed_over: dict[str, str] = {}  # the units with rows that the scenario refuses, and why

    def minutes(self, moment: float) -> float:
        return (moment - self.start) / 60

    def moment(self, minute_of_run: float) -> float:
        """The real time of a minute in the picture, which counts from the start of the present run."""
        return self.start + 60 * (self.advisor.state.run_start + minute_of_run)

    def encode(self, row: ReportRow) -> Row:
        sent, received = self.minutes(row.event_time), self.minutes(row.received_time)
        return self.advisor.names.report(
            row.unit, row.state, sent, row.station, row.at, row.serial, received, row.charge
        )

    def notice(self, row: ReportRow) -> None:
        until = None if row.until is None else self.minutes(row.until)
        self.advisor.notice(row.unit, row.state == "down", self.minutes(row.event_time), until)

    def advise(self, asked: Mapping[str, Any], now: float, basis: str) -> Advice:
        """It becomes an order with `advisor.follow`."""
        keys = {key: asked[key] for key in _OF_ADVICE if key in asked}
        by_plan, avoid_down = basis != "dispatcher", basis == "fallback"
        return self.advisor.advise(
            asked["truck"], self.minutes(now), by_plan=by_plan, order=False, avoid_down=avoid_down, **keys
        )

    def override(self, told: Mapping[str, Any], now: float) -> None:
        keys = {key: told[key] for key in _OF_AN_OVERRIDE if key in told}
        self.advisor.order(told["truck"], told["destination"], self.minutes(now), **keys)

    def rebuild(self, header: CheckpointHeader, until: float = math.inf) -> None:
        """Play the rows of the run that begins at `start` by their names, up to a moment."""
        journal = self.journal
        shift_before = min(self.start - 60 * self.advisor.scenario.shift.length, header.saved)
        after_report = journal.last_before("reports", shift_before)
        for notice, down in ((False, header.reported_down), (True, header.noticed_down)):
            # What goes down in the rows must not be down before them, or earlier orders to it would be refused.
            in_rows = journal.went_down(after_report, notice)
            self._take(
                ReportRow.up_or_down(name, "down", since, notice, header.back_at.get(name))
                for name, since in down.items()
                if name not in in_rows
            )
        last_rows = (journal.last_before(table, math.nextafter(until, math.inf)) for table in ("reports", "orders"))
        self.play(after_report, journal.last_before("orders", self.start), *last_rows)

    def play(
        self, after_report: int, after_order: int, last_report: int = LAST_ROW, last_order: int = LAST_ROW
    ) -> None:
        for order in self.journal.orders(after_order, last_order):
            self._take(self.journal.reports(after_report, order.after_report))
            after_report = max(after_report, order.after_report)
            try:
                self._repeat(order)
            except InputError as error:
                self.passed_over.setdefault(order.truck, str(error))
        self._take(self.journal.reports(after_report, last_report))

    def _repeat(self, order: OrderRow) -> None:
        asked = json.loads(order.question)
        if order.basis == "override":
            self.override(asked, order.time)
            return
        try:
            self.advise(asked, order.time, order.basis)  # for the sake of the dispatcher's memory
        except Exception:  # the order was given, even if another dispatcher now fails on it
            self.advise(asked, order.time, "plan")
        self.advisor.follow(order.destination, json.loads(order.answer).get("charge_to"))

    def _take(self, rows: Iterable[ReportRow]) -> None:
        for are_notices, alike in groupby(rows, lambda row: row.notice):
            while part := list(islice(alike, ROWS_AT_ONCE)):
                encoded = []
                for row in part:
                    try:
                        if are_notices:
                            self.notice(row)
                        else:
                            encoded.append(self.encode(row))
                    except InputError as error:
                        self.passed_over.setdefault(row.unit, str(error))
                self.advisor.take(encoded)


def present_in(path: Path, advisor: MineAdvisor, minute: float | None) -> Present:
    """As the journal ends, or at this minute of its last run. The service may be running."""
    with reading(path) as database:
        database.execute("BEGIN")  # so that every query sees the same rows
        journal = Reader(database)
        if (header := journal.header()) is None:
            raise InputError(f"{path} is an empty journal.")
        playback, latest = Playback(advisor, journal), journal.latest(header)
        playback.start = latest - (latest - header.start) % playback.period
        now = latest if minute is None else playback.start + 60 * minute
        if now > latest:
            raise InputError(f"{path} ends at minute {playback.minutes(latest):.0f}. Give an earlier --start-minute.")
        playback.rebuild(header, now)
    notes = [f"{path.name} is read up to {datetime.fromtimestamp(now).astimezone():%Y-%m-%d %H:%M %Z}."]
    if unknown := playback.passed_over:
        problem = f"rows of {some_of(list(unknown))} do not suit the scenario. {next(iter(unknown.values()))}"
        if advisor.state.production.shift_start == -math.inf:
            raise InputError(f"{path}: {problem} Give the scenario that was served.")
        notes.append(f"{path.name}: {problem} They are left out.")
    present = advisor.present(playback.minutes(now))
    return replace(present, notes=[*notes, *present.notes])
