"""A delay, a diversion or an actual time, as a row of the changes gives it."""

from typing import Any, NamedTuple

from haulwise.errors import InputError
from haulwise.freight.order_files import aircraft_in, airfield_in
from haulwise.freight.orders import OrderBook, minutes_from
from haulwise.freight.scenario import DAY, FreightScenario
from haulwise.tables.read import Table

REPORTS = ("delay", "divert", "departed", "arrived")
DIVERTED = "diverted to"
LONGEST_DELAY = 7 * DAY


class Report(NamedTuple):
    kind: str
    aircraft: int
    origin: int | None  # of the leg meant
    destination: int | None  # of the leg meant or, for a diversion, the new one
    when: float | None  # a delay or diversion arose; now, if that is not given
    time: float | None  # of the take-off or landing
    minutes: float | None  # of a delay
    words: str  # what the schedule keeps of a delay or diversion, so that it is not applied twice
    where: str  # the file and row

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")


def report_in(kind: str, row: dict[str, Any], table: Table, scenario: FreightScenario, book: OrderBook) -> Report:
    def airfield(*keys: str) -> int | None:
        return next((airfield_in(row, key, table, scenario) for key in keys if row[key]), None)

    def time(*keys: str) -> float | None:
        return next((minutes_from(book.midnight, row[key]) for key in keys if row[key]), None)

    def lacking(what: str) -> InputError:
        return table.error(row["row"], f"a change of the kind {kind} needs {what}. Fill that in.")

    at_take_off = kind in ("delay", "departed")  # the end of the leg that `airfield` names
    origin = airfield("from", "airfield") if at_take_off else airfield("from")
    destination = airfield("to") if at_take_off else airfield("to", "airfield")
    when, moment, minutes, words = time("start"), time("actual", "end"), row["minutes"], ""
    if kind == "delay":
        if (minutes is None) == (moment is None):
            raise lacking("either minutes or end")
        if minutes is not None and not 0 < minutes <= LONGEST_DELAY:
            raise table.error(row["row"], f"a delay is above 0 and up to {LONGEST_DELAY:,g} minutes, not {minutes:g}.")
        words = f"delay of {minutes:g} min" if minutes else f"delay until {book.clock(moment):%Y-%m-%d %H:%M}"
    elif kind == "divert":
        if destination is None:
            raise lacking("the airfield where it lands")
        words = f"{DIVERTED} {scenario.places.names[destination]}"
    else:
        moment = time("actual", "start", "end")
        if moment is None or (origin is None and destination is None):
            raise lacking("the airfield, and the time under actual")
    if words and when is not None:
        words += f" at {book.clock(when):%Y-%m-%d %H:%M}"
    where = f"{table.where}, row {row['row']}"
    return Report(kind, aircraft_in(row, table, scenario), origin, destination, when, moment, minutes, words, where)
