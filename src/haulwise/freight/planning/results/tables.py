"""A schedule as the tables that users read: its legs, its orders, its nights away, and what changed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl

from haulwise.freight.orders import SEPARATOR, WINDOWS
from haulwise.freight.planning.flights import Carriage, Flight, by_aircraft, carriages, km_before_fuel
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.replanning.posted import FORMAT
from haulwise.freight.planning.results.outcomes import Outcome
from haulwise.freight.scenario import HOUR, PRIORITIES

TEXT, TIME, NUMBER = pl.String(), pl.Datetime("us"), pl.Float64()
CHANGE_BY_STATUS = {"cancelled": "cancelled", "unscheduled": "dropped", "aboard": "stranded", "set down": "stranded"}
# The columns of Orders that are there only if some order has them.
_STATED = {
    "volume": NUMBER,
    "goods": TEXT,
    "pinned_to": TEXT,
    "locked": pl.Boolean,
    "revenue": NUMBER,
    "penalty": NUMBER,
}


def _frame(rows: Sequence[tuple[Any, ...]], **schema: Any) -> pl.DataFrame:
    return pl.DataFrame(rows, schema, orient="row")


def legs_table(problem: Problem, flights: Sequence[Flight]) -> pl.DataFrame:
    """`fuel` is the least kg to take off with, for an aircraft whose burn is known."""
    scenario, book, routes, rows = problem.scenario, problem.book, problem.week.routes, []
    airfields, weights = scenario.places.names, book.orders.weight.tolist()
    for name, aircraft, own in zip(
        scenario.fleet, scenario.types, by_aircraft(flights, problem.week.fleet), strict=True
    ):
        aboard = 0.0
        for flight, km in zip(own, km_before_fuel(own, routes), strict=True):
            aboard += sum(weights[order] for order in flight.load)
            cargo = [[book.names[order] for order in each] for each in (flight.load, flight.unload)]
            load, unload, reported = (f"{SEPARATOR} ".join(each) or None for each in (*cargo, flight.reported))
            fuel = aircraft.burn and round(aircraft.burn * (km / aircraft.speed + aircraft.reserve / HOUR), 1)
            route = name, airfields[flight.origin], airfields[flight.destination]
            times = book.clock(flight.departs), book.clock(flight.arrives)
            amounts = round(routes.km[flight.origin, flight.destination], 1), round(aboard, 3) + 0.0  # not -0.0
            state = book.clock(flight.on_duty), bool(flight.flown), FORMAT
            rows.append((*route, *times, *amounts, load, unload, *state, fuel, reported))
            aboard -= sum(weights[order] for order in flight.unload)
    where = {"aircraft": TEXT, "from": TEXT, "to": TEXT, "departs": TIME, "arrives": TIME, "km": NUMBER}
    what = {"kg": NUMBER, "load": TEXT, "unload": TEXT}
    return _frame(rows, **where, **what, on_duty=TIME, flown=pl.Boolean, format=pl.Int64, fuel=NUMBER, reported=TEXT)


def orders_table(problem: Problem, carried: Mapping[int, Carriage], outcomes: Sequence[Outcome]) -> pl.DataFrame:
    fleet, airfields, book = list(problem.scenario.fleet), problem.scenario.places.names, problem.book
    rows = []
    for number, (fields, (status, reason)) in enumerate(zip(book.orders.tolist(), outcomes, strict=True)):
        order = dict(zip(book.orders.dtype.names, fields, strict=True))
        travel: tuple[Any, ...] = (None, None, None)
        if carriage := carried.get(number):
            travel = fleet[carriage.aircraft], book.clock(carriage.departs), book.clock(carriage.arrives)
        ends = airfields[order["origin"]], airfields[order["destination"]]
        terms = book.names[number], *ends, order["weight"], PRIORITIES[order["priority"]]
        windows = [book.clock(order[key]) for key in WINDOWS]
        stated = [order["loading"], order["unloading"], order["volume"], *book.marks_of(number)]
        stated += [order["locked"], order["revenue"], order["penalty"]]
        rows.append((*terms, status, *travel, *windows, *(each or None for each in stated), reason))
    what = {"order": TEXT, "from": TEXT, "to": TEXT, "weight": NUMBER, "priority": TEXT, "status": TEXT}
    how = {"aircraft": TEXT, "departs": TIME, "arrives": TIME, **dict.fromkeys(WINDOWS, TIME)}
    table = _frame(rows, **what, **how, loading=NUMBER, unloading=NUMBER, **_STATED, reason=TEXT)
    return table.drop(name for name in _STATED if not table[name].count())


def nights_table(problem: Problem, flights: Sequence[Flight]) -> pl.DataFrame:
    """Each time that an aircraft ends its day away from its base."""
    scenario, clock, rows = problem.scenario, problem.book.clock, []
    for name, aircraft, own in zip(
        scenario.fleet, scenario.types, by_aircraft(flights, problem.week.fleet), strict=True
    ):
        for flight, following in zip(own, [*own[1:], None], strict=False):
            ends_day = following is None or following.on_duty > flight.arrives
            if ends_day and flight.destination != scenario.base_of(aircraft) and (scenario.duty or not following):
                leaves = following and clock(following.departs)
                rows.append((name, scenario.places.names[flight.destination], clock(flight.arrives), leaves))
    return _frame(rows, aircraft=TEXT, airfield=TEXT, arrives=TIME, leaves=TIME)


def changes_table(problem: Problem, posted: Sequence[Flight], orders: pl.DataFrame) -> pl.DataFrame:
    fleet, book, rows = list(problem.scenario.fleet), problem.book, []
    before = carriages(posted, book.orders)
    for number, order in enumerate(orders.iter_rows(named=True)):
        old, now = before.get(number), (order["aircraft"], order["departs"], order["arrives"])
        was = (fleet[old.aircraft], book.clock(old.departs), book.clock(old.arrives)) if old else (None, None, None)
        if _to_the_second(was) == _to_the_second(now):
            continue
        if old is None:
            change = "added"
        elif order["status"] in CHANGE_BY_STATUS:
            change = CHANGE_BY_STATUS[order["status"]]
        elif old.left_at is not None:
            change = "redirected"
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
        return flight.aircraft, flight.origin, flight.destination, round(flight.departs), round(flight.arrives), cargo

    parts = []
    for change, flights, others in (("withdrawn", before, after), ("new", after, before)):
        known = set(map(key, others))
        differs = pl.Series([key(flight) not in known for flight in flights], dtype=pl.Boolean)
        parts.append(legs_table(problem, flights).filter(differs).select(pl.lit(change).alias("change"), pl.all()))
    changed = pl.concat(parts).drop("on_duty", "flown", "format", "reported")
    return changed.sort("aircraft", "departs", maintain_order=True)
