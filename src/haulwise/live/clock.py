"""Real times, in seconds since 1970, and how they line up with the scenario's minutes."""

import math
import time
from datetime import UTC, date, datetime
from datetime import time as time_of_day

from haulwise.errors import InputError
from haulwise.fms.journal.rows import ClockKind

DAY = 86_400
MOST_AHEAD = 60  # seconds that a unit's clock may run fast
MOST_BEHIND = 7 * DAY


class Clock:
    """It never goes back. A live one follows the computer's, and the others move only when they are set."""

    def __init__(self, kind: ClockKind = "live", latest: float = -math.inf) -> None:
        self.kind, self.latest = kind, latest

    def now(self) -> float:
        if self.kind == "live":
            self.reach(time.time())
        return self.latest

    def reach(self, moment: float) -> None:
        self.latest = max(self.latest, moment)

    def at(self, told: datetime | None) -> float:
        """The time of a message that may say what time it is."""
        if told is None:
            return self.now()
        if self.kind != "replay":
            raise InputError("now: only a service started with --replay takes the time from messages. Leave it out.")
        if told.timestamp() > self.latest + MOST_BEHIND:
            raise InputError(
                f"now: {told.isoformat()} is over a week after the service's clock, {time_text(self.latest)}."
            )
        return max(self.latest, told.timestamp())


def time_text(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def check_event_time(moment: datetime, now: float) -> float:
    seconds = moment.timestamp()
    if not now - MOST_BEHIND <= seconds <= now + MOST_AHEAD:
        problem = "in the future" if seconds > now else "over a week ago"
        raise InputError(
            f"its time, {moment.isoformat()}, is {problem}: it is now {time_text(now)}. Check clock and zone."
        )
    return seconds


def read_start(given: str | datetime, horizon: float) -> float:
    """A time of day, or a date and time. Without a zone it is the computer's local time."""
    start = _parse_start(given, horizon) if isinstance(given, str) else given
    return float(round(start.timestamp()))


def _parse_start(given: str, horizon: float) -> datetime:
    has_date = len(given.partition(":")[0]) > 2
    if not has_date and (24 * 60) % horizon != 0:
        raise InputError(
            f"The scenario's {horizon:g} minutes do not divide a day, so give --shift-start a date too, "
            f"such as {date.today()}T06:00."
        )
    try:
        if has_date:
            return datetime.fromisoformat(given)
        return datetime.combine(date.today(), time_of_day.fromisoformat(given.zfill(5)))
    except ValueError:
        raise InputError(f"--shift-start {given} is not a time such as 06:00 or {date.today()}T06:00.") from None
