"""How late reports arrive, kept in a fixed amount of memory."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from haulwise.live.store import ReportRow

WINDOW = 15  # minutes that the percentiles look back
MOST_REPORTS = 20_000  # in the window
PERCENTILES = (50, 90, 95, 99)
BUCKETS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600)  # seconds
TREND_STEP = 30  # seconds
TREND_SPAN = 2 * 3600


class Monitor:
    def __init__(self) -> None:
        # The latest reports, in a ring: when each was received, and how late it was.
        self.received = np.full(MOST_REPORTS, -np.inf)
        self.seconds = np.zeros(MOST_REPORTS)
        # Of all reports.
        self.count = 0
        self.total_seconds = 0.0
        self.buckets = np.zeros(len(BUCKETS) + 1, np.int64)
        # A time, with the median and the 95th percentile then.
        self.trend: deque[tuple[float, float | None, float | None]] = deque(maxlen=TREND_SPAN // TREND_STEP)

    def observe(self, rows: Sequence[ReportRow]) -> None:
        received = np.array([row.received_time for row in rows])
        seconds = (received - [row.event_time for row in rows]).clip(0)
        places = np.arange(self.count, self.count + len(rows)) % MOST_REPORTS
        self.received[places] = received
        self.seconds[places] = seconds
        self.count += len(rows)
        self.total_seconds += float(seconds.sum())
        self.buckets += np.bincount(np.searchsorted(BUCKETS, seconds), minlength=len(self.buckets))

    def delays(self, now: float) -> np.ndarray:
        """In minutes, of the reports received within the window."""
        return self.seconds[self.received >= now - 60 * WINDOW] / 60

    def percentiles(self, now: float) -> dict[str, float | None]:
        delays = np.sort(self.delays(now))
        figures: dict[str, float | None] = {}
        for percentile in PERCENTILES:
            rank = math.ceil(percentile * len(delays) / 100)
            figures[f"p{percentile}"] = float(delays[rank - 1]) if len(delays) else None
        return figures

    def note_trend(self, now: float) -> None:
        if not self.trend or now >= self.trend[-1][0] + TREND_STEP:
            figures = self.percentiles(now)
            self.trend.append((now, figures["p50"], figures["p95"]))
        while self.trend[0][0] < now - TREND_SPAN:
            self.trend.popleft()
