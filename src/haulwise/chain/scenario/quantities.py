"""The kinds of value that a chain scenario holds, and how many of each thing it may have."""

from datetime import date, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

MAX_NODES = 60  # of each kind
MAX_SHIPS = 200
MAX_ROUTES = 8000
MAX_LAYERS = 30  # in one mine
MAX_ELEMENTS = 20
MAX_DAYS = 3660
MAX_TRANSIT = 60  # days
NO_CEILING = 1e9  # as a grade_max


def _day(given: Any) -> int | date:
    if isinstance(given, datetime):
        return given.date()
    if isinstance(given, date) or (type(given) is int and 0 <= given <= 10 * MAX_DAYS):
        return given
    try:
        return date.fromisoformat(given)
    except (TypeError, ValueError):
        raise ValueError(f"write a date like 2027-03-14, or a day's number from 0, not {given!r:.60}.") from None


Tonnes = Annotated[float, Field(ge=0, le=1e11)]
Dollars = Annotated[float, Field(ge=0, le=1e8)]
Grades = list[Annotated[float, Field(ge=0, le=NO_CEILING)]]  # one for each element
Day = Annotated[int | date, BeforeValidator(_day)]
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]

# Each table of things that ore passes through, in the order in which they are numbered, and what one is called.
NODES = {"mines": "mine", "piles": "pile", "processes": "process", "clients": "client", "ships": "ship"}
CAPPED = (*NODES, "links", "berths")  # all that has a daily cap, which a shutdown can lower
SOURCES = ("mines", "piles", "processes")
TARGETS = ("piles", "processes", "clients", "ships")
