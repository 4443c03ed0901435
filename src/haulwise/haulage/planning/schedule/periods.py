"""Groups a schedule's rows into periods that do not overlap."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from haulwise.errors import InputError
from haulwise.haulage.planning.schedule.labels import Span, months_after

DAY = timedelta(days=1)
MAX_YEARS = 30
MAX_PERIODS = 2000
SHORTEST = timedelta(hours=1)


class Movement(NamedTuple):
    """One row of a schedule, or one cell where it has a column for each period."""

    row: int
    source: str
    destination: str
    tonnes: float
    shovel: str | None = None
    material: str | None = None
    full_distance: float | None = None  # metres
    lift: float | None = None
    source_place: str | None = None  # on the roads
    destination_place: str | None = None


def tonnes_of(movements: Sequence[Movement]) -> float:
    return sum(movement.tonnes for movement in movements)


class Period(NamedTuple):
    start: datetime
    end: datetime
    movements: Sequence[Movement]

    @property
    def hours(self) -> float:
        return (self.end - self.start) / timedelta(hours=1)

    @property
    def tonnes(self) -> float:
        return tonnes_of(self.movements)

    @property
    def name(self) -> str:
        start = self.start
        if start.time() != time() or self.end.time() != time():
            return f"{start.day} {start:%b %Y %H:%M}"
        if start.day == 1 and self.end == months_after(start, 1):
            return f"{start:%b %Y}"
        if start.day == 1 and start.month % 3 == 1 and self.end == months_after(start, 3):
            return f"Q{start.month // 3 + 1} {start.year}"
        if (start.day, start.month) == (1, 1) and self.end == months_after(start, 12):
            return str(start.year)
        last = self.end - DAY
        return f"{start.day} {start:%b %Y}" + (f" to {last.day} {last:%b %Y}" if last > start else "")


def ends_of(spans: Sequence[Span], where: str) -> dict[datetime, datetime]:
    """For each start that has no end: the next start. The last period is as long as the one before it."""
    starts = sorted({span.start for span in spans})
    ends = dict(pairwise(starts))
    if any(span.end is None and span.start == starts[-1] for span in spans):
        if len(starts) == 1:
            raise InputError(f"{where} does not say how long its one period is. Give it a start and an end.")
        before, last = starts[-2:]
        months = 12 * (last.year - before.year) + last.month - before.month
        ends[last] = months_after(last, months) if months_after(before, months) == last else last + (last - before)
    return ends


def includes_last_day(spans: Sequence[Span]) -> bool:
    """Whether an end of 31 January means the end of that day. The way that the periods meet shows it."""
    starts = {span.start for span in spans}
    dated = [(start, end) for start, end in spans if end]
    if not dated or any(end.time() != time() for _, end in dated):
        return False
    if any(start == end for start, end in dated):
        return True
    if any(end in starts for _, end in dated):
        return False
    return any(end + DAY in starts or _whole_months_or_weeks(start, end + DAY) for start, end in dated)


def _whole_months_or_weeks(start: datetime, end: datetime) -> bool:
    return start.day == end.day or (start.weekday() == end.weekday() and start.day != (end - DAY).day)


def grouped(dated: Sequence[tuple[datetime, datetime, Movement]], where: str) -> tuple[list[Period], list[str]]:
    """A row that spans several periods is spread evenly over its own time."""
    edges = sorted({edge for start, end, _ in dated for edge in (start, end)})
    if edges[-1] > months_after(edges[0], 12 * MAX_YEARS) + DAY:
        raise InputError(
            f"{where} runs from {edges[0]:%Y-%m-%d} to {edges[-1]:%Y-%m-%d}, and the most is {MAX_YEARS} years. "
            "Check its dates, or split it."
        )
    slices: dict[int, list[Movement]] = {}
    spread = []
    for start, end, movement in dated:
        covered = range(bisect_left(edges, start), bisect_left(edges, end))
        if len(covered) > 1:
            spread.append(movement.row)
        for k in covered:
            length = edges[k + 1] - edges[k]
            if length < SHORTEST:
                raise InputError(
                    f"{where}, row {movement.row}: the period from {edges[k]:%Y-%m-%d %H:%M} is under an hour long. "
                    "Check the starts and ends around it."
                )
            movements = slices.setdefault(k, [])
            if movement.tonnes:
                movements.append(movement._replace(tonnes=movement.tonnes * (length / (end - start))))
        if len(slices) > MAX_PERIODS:
            raise InputError(f"{where} has over {MAX_PERIODS:,} periods. Use longer ones, or split it.")
    notes = [f"Rows that span several periods, such as row {spread[0]}, are spread evenly over them."] if spread else []
    return [Period(edges[k], edges[k + 1], slices[k]) for k in sorted(slices)], notes
