"""Keeps an advisor in step with the journal, and saves the checkpoints from which it starts again."""

import math
from collections.abc import Iterable
from contextlib import suppress
from zipfile import BadZipFile

from haulwise.api.advisor import Advisor
from haulwise.errors import InputError
from haulwise.fms.journal.playback import Playback
from haulwise.fms.journal.rows import Checkpoint, CheckpointHeader, TrendPoint
from haulwise.haulage import slots
from haulwise.live import checkpoint
from haulwise.live.clock import MOST_AHEAD, Clock, time_text
from haulwise.live.store import Store


class Tracker(Playback):
    advisor: Advisor

    def __init__(self, advisor: Advisor, store: Store, clock: Clock, start: float | None) -> None:
        super().__init__(advisor, store)
        self.store, self.clock = store, clock
        self.fingerprint = checkpoint.fingerprint(advisor)
        header = store.header()
        if header:
            self._resume_clock(header)
        now = clock.now()
        if start is None:
            start = header.start if header else float(math.floor(now))
        self.began = header.began if header else now
        self.saved_trend = header.trend if header else []
        self.rebuilt = False
        if header and header.fingerprint == self.fingerprint and (start - header.start) % self.period == 0:
            self.start = header.start
            with suppress(BadZipFile, KeyError, ValueError):  # a damaged checkpoint is rebuilt like an outdated one
                self.restore()
                return
        periods_past = (now - start) // self.period
        self.start = start + periods_past * self.period
        self.rebuilt = header is not None
        advisor.reset()
        with suppress(Exception):  # a dispatcher that fails is reported at the first request
            advisor.join(self.minutes(max(self.start, self.began)))
        if header:
            self.rebuild(header)
        self.save(self.saved_trend)
        store.commit()

    def _resume_clock(self, header: CheckpointHeader) -> None:
        store, clock = self.store, self.clock
        if header.clock != clock.kind or clock.kind == "demo":
            raise InputError(
                f"{store.path} is the journal of an earlier {header.clock} service. Give another --journal."
            )
        latest = store.latest(header)
        if clock.kind == "live" and latest > clock.now() + MOST_AHEAD:
            raise InputError(
                f"{store.path} runs until {time_text(latest)}, and this computer says that it is "
                f"{time_text(clock.now())}. Put its clock right, or give another --journal."
            )
        clock.reach(latest)

    def save(self, trend: Iterable[TrendPoint]) -> None:
        state, mine = self.advisor.state, self.advisor.mine
        names, marks = [*mine.truck_names, *mine.station_names], state.marks
        stations_down = len(mine.trucks) + (state.reported.phase[len(mine.trucks) :] == slots.DOWN).nonzero()[0]
        marked = marks.down.nonzero()[0]
        header = CheckpointHeader(
            clock=self.clock.kind,
            start=self.start,
            began=self.began,
            saved=self.clock.now(),
            fingerprint=self.fingerprint,
            reported_down={names[k]: self.moment(state.reported[k].since) for k in stations_down},
            noticed_down={names[k]: self.moment(marks[k].since) for k in marked},
            back_at={names[k]: self.moment(marks[k].until) for k in marked if marks[k].until < math.inf},
            trend=list(trend),
        )
        self.store.save(header.model_dump_json(), checkpoint.dump(self.advisor))

    def restore(self) -> None:
        """Go back to exactly what the journal holds."""
        saved = self.store.checkpoint()
        assert isinstance(saved, Checkpoint)
        self.advisor.reset()
        checkpoint.load(self.advisor, saved.arrays)
        self.play(saved.after_report, saved.after_order)
