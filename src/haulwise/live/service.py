"""Takes reports and gives orders. An answer may be sent only after `commit`."""

import logging
import math
import sqlite3
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from haulwise.api.advisor import Advisor
from haulwise.errors import InputError
from haulwise.fms.journal.rows import OrderRow, ReportRow
from haulwise.haulage.advice.advisor import Advice
from haulwise.haulage.advice.overrides import doubts
from haulwise.haulage.advice.reasons import Minutes, in_words
from haulwise.live.clock import DAY, Clock, check_event_time
from haulwise.live.messages import Alternative, Answer, Basis, Batch, Notice, Override, Question, Receipt
from haulwise.live.monitor import MOST_REPORTS, Monitor
from haulwise.live.store import Store
from haulwise.live.tracker import Tracker

CHECKPOINT_EVERY = 5.0  # seconds
PROBE_EVERY = 1.0  # seconds, while the journal cannot be written
MOST_PROBLEMS = 20  # named in one refusal
RECENT = 15  # orders

log = logging.getLogger("haulwise.live")


class JournalError(Exception):
    """The journal could not be written, so nothing was acknowledged."""


class Conflict(InputError):
    """An id that was used before, for a different order."""


class Doubtful(InputError):
    """An override that the picture speaks against, and that has not been confirmed."""


@dataclass(frozen=True)
class Limits:
    keep_days: float = 30
    alert: float = 5  # minutes of delay at the 95th percentile
    silent_after: float = 30  # minutes

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise InputError(f"--{name.replace('_', '-')} must be a number above 0, not {value}.")


class Service:
    """For one thread at a time."""

    def __init__(
        self, advisor: Advisor, journal: Path | None, clock: Clock, start: float | None, limits: Limits
    ) -> None:
        self.advisor, self.clock, self.limits = advisor, clock, limits
        self.store = Store(journal)
        self.started = time.time()  # by the computer's clock, which tells the page of a restart
        self.counts = Counter[str]()
        self.fault: str | None = None  # why the journal could not be written; None once a write succeeds
        self.write_failures = 0  # each throws away all that was waiting for a commit
        self.last_refusal: tuple[float, str] | None = None  # when, and why
        self._uncommitted_reports: list[ReportRow] = []
        self._uncommitted_answers: list[Answer] = []
        self._needs_restoring = False  # the picture holds something that the journal failed to keep
        self._changed_since_checkpoint = False
        self._checkpoint_at = self._failed_at = time.monotonic()
        self.on_override: Callable[[Answer], None] = lambda answer: None  # is told of each, once it is on disk
        try:
            self.tracker = Tracker(advisor, self.store, clock, start)
            self.heartbeat, self.monitor = self.tracker.began, Monitor(self.tracker.saved_trend)
            reports = self.store.reports(after=self.store.last("reports") - MOST_REPORTS)
            self.monitor.observe([row for row in reports if not row.notice])
            orders = self.store.orders(after=self.store.last("orders") - RECENT)
            self.recent = deque((Answer.model_validate_json(row.answer) for row in orders), RECENT)
        except BaseException as error:
            self.store.close()
            if isinstance(error, sqlite3.Error):
                raise InputError(f"{journal} cannot be used as a journal: {error}.") from None
            raise

    def take(self, batch: Batch) -> Receipt:
        now = self.clock.at(batch.now)
        encoded, problems = {}, []
        for k, report in enumerate(batch.reports):
            try:
                sent = check_event_time(report.time, now)
                row = ReportRow(
                    report.unit, report.state, sent, report.station, report.at, report.serial, now, False, report.charge
                )
                encoded[row] = self.tracker.encode(row)
            except InputError as error:
                problems.append(f"reports[{k}] ({report.unit}): {error}")
                if len(problems) == MOST_PROBLEMS:
                    break
        if problems:
            raise InputError("\n".join([*problems, "No report of this batch was taken."]))
        with self._writing(now):
            new = self.store.add_reports(list(encoded))
            self.advisor.take([encoded[row] for row in new])
        self._uncommitted_reports += new
        if batch.heartbeat:
            self.heartbeat = now
        repeated = len(batch.reports) - len(new)
        self.counts["repeated"] += repeated
        return Receipt(accepted=len(new), repeated=repeated)

    def notice(self, notice: Notice) -> Receipt:
        now = self.clock.at(notice.now)
        until = notice.until.timestamp() if notice.until else None
        row = ReportRow.up_or_down(notice.unit, "down" if notice.down else "up", now, True, until)
        with self._writing(now):
            self.tracker.notice(row)  # which refuses what makes no sense, before anything has changed
            self.store.add_reports([row])
        return Receipt(accepted=1, repeated=0)

    def order(self, asked: Question | Override) -> Answer:
        now = self.clock.at(asked.now)
        question = asked.model_dump_json(exclude={"now"}, exclude_defaults=True)
        with self._writing(now):
            if earlier := self.store.order(asked.id):
                if earlier.question != question:
                    raise Conflict(f"id {asked.id} was used for another order, {earlier.question}. Give a new id.")
                return Answer.model_validate_json(earlier.answer)
            answer = self._decide(asked, now)
            row = OrderRow(
                after_report=self.store.last("reports"),
                id=asked.id,
                time=now,
                truck=asked.truck,
                destination=answer.destination,
                basis=answer.basis,
                question=question,
                answer=answer.model_dump_json(),
            )
            self.store.add_order(row)
        self._uncommitted_answers.append(answer)
        return answer

    def _decide(self, asked: Question | Override, now: float) -> Answer:
        advisor = self.advisor
        basis: Basis
        minutes: dict[str, Minutes] = {}
        if isinstance(asked, Override):
            advice, basis, reason = self._override(asked, now), "override", "A controller chose it."
        else:
            advice, basis, why_by_plan = self._advise(asked, now)
            if advice.charge_to is None:
                minutes = advisor.minutes()
                reason = why_by_plan or in_words(advice.scores, minutes)
            else:
                reason = f"It has about {advice.charge:.0f} % left, and should be filled to {advice.charge_to:.0f} %."
            advisor.follow(advice.destination, advice.charge_to)
        down, stations = advisor.picture.stations.down.tolist(), advisor.names.stations
        alternatives = [
            Alternative(
                destination=name,
                score=finite(score),
                down=down[stations[name]],
                **(minutes[name]._asdict() if minutes else {}),
            )
            for name, score in sorted(advice.scores.items(), key=lambda pair: pair[1])
        ]
        if is_down := down[stations[advice.destination]]:
            reason = f"{advice.destination} is down. {reason}"
        return Answer(
            id=asked.id,
            time=datetime.fromtimestamp(now, UTC),
            truck=asked.truck,
            destination=advice.destination,
            basis=basis,
            reason=reason,
            picture_age=finite(advice.picture_age),
            alternatives=alternatives,
            charge=advice.charge,
            charge_to=advice.charge_to,
            dispatcher=advisor.rule.label if basis == "dispatcher" else None,
            down=is_down,
        )

    def _override(self, told: Override, now: float) -> Advice:
        advisor, names = self.advisor, self.advisor.names
        found = doubts(advisor.state, names.truck(told.truck), names.station(told.destination))
        if found and not told.confirm:
            raise Doubtful(f"{' '.join(found)} Nothing was recorded. If it is right, send it again with confirm.")
        self.tracker.override(vars(told), now)
        return Advice(told.destination, {}, advisor.picture_age(self.tracker.minutes(now)), charge_to=told.charge_to)

    def _advise(self, asked: Question, now: float) -> tuple[Advice, Basis, str | None]:
        """With the reason, if it follows the static plan."""
        label, keys = self.advisor.rule.label, vars(asked)
        failure = None
        if asked.by_plan or (asked.loaded and self.advisor.mine.keep_dump_shares):
            cause = "by_plan" if asked.by_plan else "the scenario's keep_dump_shares"
            return self.tracker.advise(keys, now, "plan"), "plan", f"This follows the static plan, as {cause} asks."
        if self.is_quiet(now):
            reason = f"The feed has been quiet for {self.quiet_for(now):,.1f} minutes"
        else:
            try:
                return self.tracker.advise(keys, now, "dispatcher"), "dispatcher", None
            except Exception as error:  # if the question is at fault, the plan refuses it too
                reason = f"{label} failed ({type(error).__name__}: {error})"
                failure = error
        advice = self.tracker.advise(keys, now, "fallback")
        if failure:
            log.error("%s failed for %r", label, asked.truck, exc_info=failure)
        return advice, "fallback", f"{reason}, so this follows the static plan."

    def quiet_for(self, now: float) -> float:
        """Minutes since news or a heartbeat. A feed that only repeats itself is quiet."""
        last_heard = max(self.heartbeat, self.tracker.moment(self.advisor.state.fed_at))
        return max(0.0, now - last_heard) / 60

    def is_quiet(self, now: float) -> bool:
        return self.quiet_for(now) > self.advisor.scenario.dispatch.fallback_after

    def commit(self) -> None:
        """Put all that has been taken on disk, with one wait for the lot."""
        if self.store.database.in_transaction or self._needs_restoring:
            with self._guarded():
                self.store.commit()
        reports, answers = self._uncommitted_reports, self._uncommitted_answers
        if not (reports or answers):
            return
        self._uncommitted_reports, self._uncommitted_answers = [], []
        self.fault = None
        if reports:
            self.monitor.observe(reports)
        self.recent += answers
        self.counts.update(answer.basis for answer in answers)
        self.counts["reports"] += len(reports)
        for answer in answers:
            if answer.basis == "override":
                self.on_override(answer)

    def tend(self, save: bool = False) -> None:
        """Notes the trend, prunes the journal, and saves a checkpoint when one is due. Call it many times a second."""
        now = self.clock.now()
        self.monitor.note_trend(now)
        due = save or time.monotonic() - self._checkpoint_at > CHECKPOINT_EVERY
        saving = due and self._changed_since_checkpoint
        with self._guarded():
            if saving:
                self._changed_since_checkpoint = False
                self._checkpoint_at = time.monotonic()
                self.tracker.save(self.monitor.trend)
            self.store.prune(now - DAY * self.limits.keep_days)
        self.commit()
        if saving:
            self.store.settle()
        if self.fault and (save or time.monotonic() - self._failed_at > PROBE_EVERY):
            with self._guarded():
                self.store.probe()
            self.fault = None

    @contextmanager
    def _writing(self, now: float) -> Iterator[None]:
        with self._guarded():
            yield
        self.clock.reach(now)
        self._changed_since_checkpoint = True

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """After a failure, the picture goes back to what the journal holds before it is next used."""
        try:
            if self._needs_restoring:
                self.store.database.rollback()
                self.tracker.restore()
                self._needs_restoring = False
            yield
        except sqlite3.Error as error:
            problem = (
                f"The journal cannot be written ({error}), so nothing was taken. Check the disk, and send it again."
            )
            if self.fault != problem:
                log.error("%s: %s", self.store.path, problem)
            self._needs_restoring = True
            self._uncommitted_reports, self._uncommitted_answers = [], []
            self.fault, self._failed_at = problem, time.monotonic()
            self.write_failures += 1
            raise JournalError(problem) from error


def finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
