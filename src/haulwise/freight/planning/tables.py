"""A schedule as the tables that users read: its legs, its orders, and what changed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from haulwise.freight.orders import SEPARATOR, WINDOWS
from haulwise.freight.planning.flights import FORMAT, Flight
from haulwise.freight.planning.problem import Problem
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import PRIORITIES

TEXT, TIME, NUMBER = pl.String(), pl.Datetime("us"), pl.Float64()
CHANGE_BY_STATUS = {"cancelled": "cancelled", "unscheduled": "dropped", "aboard": "stranded"}


class Carriage(NamedTuple):
    """How one order travels."""

    aircraft: int
    departs: float
    arrives: float | None
    flown: bool  # its last leg has left


def carriages(flights: Sequence[Flight]) -> dict[int, Carriage]:
    found: dict[int, Carriage] = {}
    for flight in flights:
        found |= {order: Carriage(flight.aircraft, flight.departs, None, False) for order in flight.load}
        found |= {order: found[order]._replace(arrives=flight.arrives, flown=flight.flown) for order in flight.unload}
    return found


def _frame(rows: Sequence[tuple[Any, ...]], **schema: Any) -> pl.DataFrame:
    return pl.DataFrame(rows, schema, orient="row")


def legs_table(problem: Problem, flights: Sequence[Flight]) -> pl.DataFrame:
    fleet, airfields, book = list(problem.scenario.fleet), problem.scenario.places.names, problem.book
    aboard, rows = [0.0] * len(fleet), []
    for flight in flights:
        aboard[flight.aircraft] += book.orders.weight[flight.load].sum()
        cargo = [f"{SEPARATOR} ".join(book.names[order] for order in each) for each in (flight.load, flight.unload)]
        rows.append(
            (
                fleet[flight.aircraft],
                airfields[flight.origin],
                airfields[flight.destination],
                book.clock(flight.departs),
                book.clock(flight.arrives),
                round(problem.week.routes.km[flight.origin, flight.destination], 1),
                round(aboard[flight.aircraft], 3) + 0.0,  # adding 0 turns -0.0 into 0.0
                *(names or None for names in cargo),
                book.clock(flight.on_duty),
                flight.flown,
                FORMAT,
            )
        )
        aboard[flight.aircraft] -= book.orders.weight[flight.unload].sum()
    route = {"aircraft": TEXT, "from": TEXT, "to": TEXT, "departs": TIME, "arrives": TIME, "km": NUMBER}
    return _frame(rows, **route, kg=NUMBER, load=TEXT, unload=TEXT, on_duty=TIME, flown=pl.Boolean, format=pl.Int64)


def orders_table(
    problem: Problem, carried: Mapping[int, Carriage], reasons: Mapping[int, str], cancelled: set[int]
) -> pl.DataFrame:
    fleet, airfields, book = list(problem.scenario.fleet), problem.scenario.places.names, problem.book
    rows = []
    for number, order in enumerate(book.orders):
        carriage, reason = carried.get(number), None
        if carriage is None:
            status, reason = ("cancelled", "cancelled") if number in cancelled else ("unscheduled", reasons[number])
        elif carriage.arrives is None:
            status, reason = "aboard", "it stays aboard, as its aircraft cannot deliver it before the plan ends"
        elif carriage.arrives > order.due + GRACE:
            status, reason = "late", "it was already aboard, and cannot arrive in time"
        else:
            status = "delivered" if carriage.flown and carriage.arrives <= problem.week.now else "scheduled"
        if carriage and number in cancelled:
            reason = "cancelled after it was loaded, so it goes on to its destination"
        travel: tuple[Any, ...] = (None, None, None)
        if carriage:
            travel = fleet[carriage.aircraft], book.clock(carriage.departs), book.clock(carriage.arrives)
        ends = airfields[order.origin], airfields[order.destination]
        terms = book.names[number], *ends, order.weight, PRIORITIES[order.priority]
        windows = [book.clock(order[key]) for key in WINDOWS]
        rows.append((*terms, status, *travel, *windows, order.loading or None, order.unloading or None, reason))
    what = {"order": TEXT, "from": TEXT, "to": TEXT, "weight": NUMBER, "priority": TEXT, "status": TEXT}
    how = {"aircraft": TEXT, "departs": TIME, "arrives": TIME}
    return _frame(rows, **what, **how, **dict.fromkeys(WINDOWS, TIME), loading=NUMBER, unloading=NUMBER, reason=TEXT)


def changes_table(problem: Problem, before: Mapping[int, Carriage], orders: pl.DataFrame) -> pl.DataFrame:
    fleet, book, rows = list(problem.scenario.fleet), problem.book, []
    for number, order in enumerate(orders.iter_rows(named=True)):
        old, now = before.get(number), (order["aircraft"], order["departs"], order["arrives"])
        was = (fleet[old.aircraft], book.clock(old.departs), book.clock(old.arrives)) if old else (None, None, None)
        if _to_the_second(was) == _to_the_second(now):
            continue
        if old is None:
            change = "added"
        elif order["status"] in CHANGE_BY_STATUS:
            change = CHANGE_BY_STATUS[order["status"]]
        else:
            change = "retimed" if was[0] == now[0] else "moved"
        rows.append((order["order"], change, *was, *now, order["reason"] if change != "cancelled" else None))
    old_columns = {"was_on": TEXT, "was_departing": TIME, "was_arriving": TIME}
    return _frame(rows, order=TEXT, change=TEXT, **old_columns, aircraft=TEXT, departs=TIME, arrives=TIME, reason=TEXT)


def _to_the_second(travel: tuple[Any, ...]) -> list[Any]:
    """That is all that a workbook keeps of a time for certain."""
    return [round((each - datetime.min).total_seconds()) if isinstance(each, datetime) else each for each in travel]


def changed_legs(problem: Problem, before: Sequence[Flight], after: Sequence[Flight]) -> pl.DataFrame:
    """For the pilots: the legs that are no longer flown as posted, and those that take their place."""

    def key(flight: Flight) -> tuple[Any, ...]:
        cargo = frozenset(flight.load), frozenset(flight.unload)
        return flight.aircraft, flight.origin, flight.destination, round(flight.departs), cargo

    parts = []
    for change, flights, others in (("withdrawn", before, after), ("new", after, before)):
        known = set(map(key, others))
        differs = pl.Series([key(flight) not in known for flight in flights], dtype=pl.Boolean)
        parts.append(legs_table(problem, flights).filter(differs).select(pl.lit(change).alias("change"), pl.all()))
    return pl.concat(parts).drop("on_duty", "flown", "format").sort("aircraft", "departs", maintain_order=True)
