"""Keeps an advisor in step with the journal: as rows are written, and again after a restart."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby, islice
from zipfile import BadZipFile

from pydantic import BaseModel

from haulwise.api.advisor import Advisor
from haulwise.errors import InputError
from haulwise.haulage.advice.advisor import Advice
from haulwise.haulage.advice.directory import Row
from haulwise.live import checkpoint
from haulwise.live.clock import MOST_AHEAD, Clock, ClockKind, time_text
from haulwise.live.messages import MAX_BATCH, Override, Question
from haulwise.live.store import Checkpoint, OrderRow, ReportRow, Store


class CheckpointHeader(BaseModel):
    """The part of a checkpoint that goes by names, and so still holds after the scenario or dispatcher has changed."""

    clock: ClockKind
    start: float  # when the scenario's minute 0 fell
    began: float  # when the journal was started
    saved: float
    fingerprint: str = ""
    reported_down: dict[str, float] = {}  # stations, and since when
    noticed_down: dict[str, float] = {}


class Tracker:
    """A `moment` is in seconds since 1970, and `minutes` are on the scenario's clock."""

    def __init__(self, advisor: Advisor, store: Store, clock: Clock, start: float | None) -> None:
        self.advisor, self.store, self.clock = advisor, store, clock
        self.fingerprint = checkpoint.fingerprint(advisor)
        self.period = 60 * advisor.mine.horizon  # seconds, after which the scenario repeats
        saved = store.checkpoint()
        header = CheckpointHeader.model_validate_json(saved.about) if saved else None
        if header:
            self._resume_clock(header)
        now = clock.now()
        if start is None:
            start = header.start if header else float(math.floor(now))
        self.began = header.began if header else now
        self.rebuilt = False
        if header and header.fingerprint == self.fingerprint and (start - header.start) % self.period == 0:
            self.start = header.start
            with suppress(BadZipFile, KeyError, ValueError):  # a damaged checkpoint is rebuilt like an outdated one
                self.restore()
                return
        periods_past = (now - start) // self.period
        self.start = start + periods_past * self.period
        self.rebuilt = header is not None
        self._rebuild(header)
        self.save()
        store.commit()

    def _resume_clock(self, header: CheckpointHeader) -> None:
        store, clock = self.store, self.clock
        if header.clock != clock.kind or clock.kind == "demo":
            raise InputError(
                f"{store.path} is the journal of an earlier {header.clock} service. Give another --journal."
            )
        last_report = [row.received_time for row in store.reports(after=store.last("reports") - 1)]
        last_order = [row.time for row in store.orders(after=store.last("orders") - 1)]
        latest = max([header.saved, *last_report, *last_order])
        if clock.kind == "live" and latest > clock.now() + MOST_AHEAD:
            raise InputError(
                f"{store.path} runs until {time_text(latest)}, and this computer says that it is "
                f"{time_text(clock.now())}. Put its clock right, or give another --journal."
            )
        clock.reach(latest)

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
        self.advisor.notice(row.unit, row.state == "down", self.minutes(row.event_time))

    def advise(self, asked: Question, now: float, basis: str) -> Advice:
        """It becomes an order with `advisor.follow`."""
        return self.advisor.advise(
            asked.truck,
            self.minutes(now),
            at=asked.at,
            loaded=asked.loaded,
            face=asked.face,
            redirect=asked.redirect,
            by_plan=basis != "dispatcher",
            order=False,
            avoid_down=basis == "fallback",
            break_minutes=asked.break_minutes,
        )

    def override(self, told: Override, now: float) -> None:
        self.advisor.order(
            told.truck, told.destination, self.minutes(now), told.at, told.face, told.redirect, told.charge_to
        )

    def save(self) -> None:
        state, names = self.advisor.state, self.advisor.mine.station_names
        since = [self.moment(minute) for minute in state.picture.stations.since.tolist()]
        header = CheckpointHeader(
            clock=self.clock.kind,
            start=self.start,
            began=self.began,
            saved=self.clock.now(),
            fingerprint=self.fingerprint,
            reported_down={names[k]: since[k] for k in state.reported_down.nonzero()[0]},
            noticed_down={names[k]: since[k] for k in state.noticed_down.nonzero()[0]},
        )
        self.store.save(header.model_dump_json(), checkpoint.dump(self.advisor))

    def restore(self) -> None:
        """Go back to exactly what the journal holds."""
        saved = self.store.checkpoint()
        assert isinstance(saved, Checkpoint)
        self.advisor.reset()
        checkpoint.load(self.advisor, saved.arrays)
        self._play(saved.after_report, saved.after_order)

    def _rebuild(self, header: CheckpointHeader | None) -> None:
        """Play the present run's rows by their names, passing over those that the scenario no longer knows."""
        self.advisor.reset()
        with suppress(Exception):  # a dispatcher that fails is reported at the first request
            self.advisor.join(self.minutes(max(self.start, self.began)))
        if header:
            shift_before = min(self.start - 60 * self.advisor.scenario.shift.length, header.saved)
            after_report = self.store.last_before("reports", shift_before)
            for notice, down in ((False, header.reported_down), (True, header.noticed_down)):
                # What goes down in the rows must not be down before them, or earlier orders to it would be refused.
                in_rows = self.store.went_down(after_report, notice)
                earlier = {name: since for name, since in down.items() if name not in in_rows}
                self._take(ReportRow.up_or_down(name, "down", since, notice) for name, since in earlier.items())
            self._play(after_report, self.store.last_before("orders", self.start))

    def _play(self, after_report: int, after_order: int) -> None:
        for order in self.store.orders(after_order):
            self._take(self.store.reports(after_report, order.after_report))
            after_report = max(after_report, order.after_report)
            with suppress(InputError):
                self._repeat(order)
        self._take(self.store.reports(after_report))

    def _repeat(self, order: OrderRow) -> None:
        asked = json.loads(order.question)
        if order.basis == "override":
            self.override(Override(**asked), order.time)
            return
        try:
            self.advise(Question(**asked), order.time, order.basis)  # for the sake of the dispatcher's memory
        except Exception:  # the order was given, even if another dispatcher now fails on it
            self.advise(Question(**asked), order.time, "plan")
        self.advisor.follow(order.destination, json.loads(order.answer).get("charge_to"))

    def _take(self, rows: Iterable[ReportRow]) -> None:
        for are_notices, alike in groupby(rows, lambda row: row.notice):
            while part := list(islice(alike, MAX_BATCH)):
                encoded = []
                for row in part:
                    with suppress(InputError):
                        if are_notices:
                            self.notice(row)
                        else:
                            encoded.append(self.encode(row))
                self.advisor.take(encoded)
