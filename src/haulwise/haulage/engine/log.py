"""The record of one run's events, reports and decisions."""

from haulwise.haulage.dispatch.picture import Report
from haulwise.haulage.model.paper_mine import NOWHERE
from haulwise.kernel import Bundle, Record, Table


class LogEntry(Record):
    """A line of the event log."""

    unit: int
    slot: int  # or a station's state
    start: float
    end: float
    station: int
    place: int
    to: int  # the far end of the segment that it is on, or NOWHERE
    face: int
    tonnes: float
    charge: float  # percent at its end, or NaN


class Decision(Record):
    time: float
    truck: int
    place: int
    face: int
    redirect: bool
    asked: bool  # or it followed the static plan without asking
    station: int
    reports: int  # how many had been sent before it


class Log(Bundle):
    """Counts go on past the end of a table, which tells Python how much room a second try needs."""

    on: bool
    to: int  # the far end of the segment that is being booked, or NOWHERE
    entry_count: int
    report_count: int
    decision_count: int
    entries: Table[LogEntry]
    reports: Table[Report]
    decisions: Table[Decision]


def blank_log(entries: int = 0, reports: int = 0, decisions: int = 0) -> Log:
    return Log(
        on=entries > 0,
        to=NOWHERE,
        entries=LogEntry.table(entries),
        reports=Report.table(reports),
        decisions=Decision.table(decisions),
    )
