"""How late reports arrive, lately and at present, kept in a fixed amount of memory."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from haulwise.fms.journal.rows import ReportRow, TrendPoint

WINDOW = 15  # minutes that the percentiles look back
MOST_REPORTS = 20_000  # in the window
PERCENTILES = (50, 90, 95, 99)
BUCKETS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600)  # seconds
TREND_STEP = 30  # seconds
TREND_WINDOW = 2  # minutes that each of its points looks back
TREND_SPAN = 2 * 3600

# What counts as a change in the delay.
FEWEST_SINCE = 3  # reports
LEAST_CHANGE = 0.5  # minutes
BEYOND_CHANCE = 30  # times the variance of one report: over five standard errors
SETTLING = 60  # seconds after a change in which it may still be a backlog that is coming through

FEWEST_NEWEST = 50  # reports, so that one straggler raises no alert
FIRST_PATIENCE = 2.0  # minutes of silence that mean nothing, until the feed's own rhythm is known


class Spell(NamedTuple):
    """The reports since the delay last changed, within the window."""

    delays: np.ndarray  # minutes
    settled: bool
    percentiles: dict[str, float | None]  # of its last few minutes, which say how late reports are now


class Monitor:
    def __init__(self, trend: Iterable[TrendPoint] = ()) -> None:
        # The latest reports, in a ring: when each was received, and how late it was.
        self.received = np.full(MOST_REPORTS, -np.inf)
        self.seconds = np.zeros(MOST_REPORTS)
        # Of all reports.
        self.count = 0
        self.total_seconds = 0.0
        self.buckets = np.zeros(len(BUCKETS) + 1, np.int64)
        self.trend = deque(trend, maxlen=TREND_SPAN // TREND_STEP)
        self.arrivals = deque[float](maxlen=200)  # when the latest batches came

    def observe(self, rows: Sequence[ReportRow]) -> None:
        received = np.array([row.received_time for row in rows])
        seconds = (received - [row.event_time for row in rows]).clip(0)
        places = np.arange(self.count, self.count + len(rows)) % MOST_REPORTS
        self.received[places] = received
        self.seconds[places] = seconds
        self.count += len(rows)
        self.total_seconds += float(seconds.sum())
        self.buckets += np.bincount(np.searchsorted(BUCKETS, seconds), minlength=len(self.buckets))
        self.arrivals += np.unique(received).tolist()

    def delays(self, now: float, window: float = WINDOW) -> np.ndarray:
        """In minutes, of the reports received within the window."""
        return self.seconds[(self.received >= now - 60 * window) & (self.received <= now)] / 60

    def present(self, now: float) -> Spell:
        """An old delay and a new one are two delays, and not one that varies."""
        received, seconds = (np.roll(ring, -self.count) for ring in (self.received, self.seconds))
        first = int(np.searchsorted(received, now - 60 * WINDOW))
        while change := _change_in(received[first:], seconds[first:] / 60):
            first += change
        delays = seconds[first:] / 60
        follows_others = 0 < len(delays) < min(self.count, MOST_REPORTS)
        settled = not follows_others or received[-1] - received[first] >= SETTLING
        newest = max(FEWEST_NEWEST, int(np.count_nonzero(received >= now - 60 * TREND_WINDOW)))
        return Spell(delays, bool(settled), percentiles(delays[-newest:]))

    def patience(self) -> float:
        """The minutes of silence that this feed seldom passes while it is healthy."""
        gaps = np.diff(self.arrivals) / 60
        return max(1.0, 0.5 + 2.5 * float(np.quantile(gaps, 0.9))) if len(gaps) >= 10 else FIRST_PATIENCE

    def note_trend(self, now: float) -> None:
        """Adds every point that is due, which after a restart are those since the last checkpoint."""
        known_from = self.trend[-1][0] + TREND_STEP if self.trend else self.arrivals[0] if self.arrivals else now
        moment = max(known_from, now - TREND_SPAN)
        while moment <= now:
            figures = percentiles(self.delays(moment, TREND_WINDOW))
            self.trend.append((moment, figures["p50"], figures["p95"]))
            moment += TREND_STEP


def percentiles(delays: np.ndarray) -> dict[str, float | None]:
    ordered = np.sort(delays)
    ranks = {f"p{percentile}": math.ceil(percentile * len(ordered) / 100) for percentile in PERCENTILES}
    return {name: float(ordered[rank - 1]) if len(ordered) else None for name, rank in ranks.items()}


def _change_in(received: np.ndarray, delays: np.ndarray) -> int:
    """The split between batches that best parts the delays into two levels, or 0 if none is beyond chance."""
    count = len(delays)
    splits = np.flatnonzero(np.diff(received) > 0) + 1
    splits = splits[count - splits >= FEWEST_SINCE]
    if not len(splits):
        return 0
    levels = np.log1p(delays)  # so that a few very late reports do not pass for a change
    levels -= levels.mean()
    explained = np.cumsum(levels)[splits - 1] ** 2 * count / (splits * (count - splits))
    split, most = int(splits[explained.argmax()]), explained.max()
    variance = ((levels**2).sum() - most) / count
    is_large = abs(delays[split:].mean() - delays[:split].mean()) > LEAST_CHANGE
    return split if is_large and most > BEYOND_CHANCE * variance else 0
