"""Reads back the schedule that was posted."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from haulwise.errors import InputError
from haulwise.freight.dated import read_dated
from haulwise.freight.order_files import aircraft_in, airfield_in
from haulwise.freight.orders import SEPARATOR, OrderBook, minutes_from
from haulwise.freight.planning.flights import Flight
from haulwise.freight.scenario import FreightScenario
from haulwise.tables.read import Column, Table

FORMAT = 2  # since 1, an order may be set down on its way, and the columns fuel and reported are new
PART = "/"  # between a split order's name and the number of its part
_UNQUOTED = re.compile(r"^'(?=[=+\-@])")  # a CSV file guards such text from being taken for a formula
COLUMNS = (
    *(Column(name) for name in ("aircraft", "from", "to")),
    *(Column(name, "time") for name in ("departs", "arrives")),
    *(Column(name, required=False) for name in ("load", "unload", "reported")),
    Column("on_duty", "time", required=False),
    Column("format", "number", required=False),
    # What `plan` wrote for the pilots, and works out afresh.
    *(Column(name, required=False) for name in ("km", "kg", "fuel", "flown")),
)


def read_posted(path: Path, scenario: FreightScenario) -> Table:
    table = read_dated(path, COLUMNS, scenario)
    if table.rows.height and not {"load", "unload"} <= table.headings.keys():
        raise InputError(f"{table.where} lacks the column load or unload. Give the file that `plan --out` wrote.")
    for row, version in table.rows.select("row", "format").drop_nulls().rows():
        if version not in range(1, FORMAT + 1):
            raise table.error(row, f"the schedule has format {version:g}. This Haulwise reads up to {FORMAT}.")
    return table


def names_in(cell: str | None) -> list[str]:
    return [name.strip() for name in _UNQUOTED.sub("", cell or "").split(SEPARATOR) if name.strip()]


def posted_flights(table: Table, scenario: FreightScenario, book: OrderBook) -> list[Flight]:
    """Each aircraft's in turn. They must join up, and unload only what is aboard."""
    numbers = {name: number for number, name in enumerate(book.names)}
    # An order that was posted whole may since have been split.
    numbers = {name.removesuffix(f"{PART}1"): number for name, number in numbers.items()} | numbers
    legs: list[list[tuple[int, Flight]]] = [[] for _ in scenario.fleet]
    for row in table.rows.iter_rows(named=True):
        flight = _flight_in(row, table, scenario, book, numbers)
        legs[flight.aircraft].append((row["row"], flight))
    for own in legs:
        # A leg that was corrected for a long delay may now leave after the next, so the file's order may be right.
        by_time = sorted(own, key=lambda leg: leg[1].departs)
        if _first_gap(by_time) is None or _first_gap(own) is not None:
            own[:] = by_time
        if (row_number := _first_gap(own)) is not None:
            advice = (
                "Correct it, or add the one between. For a diversion, leave it and list a divert among the changes."
            )
            raise table.error(row_number, f"the leg does not start where the aircraft's last one ends. {advice}")
        _check_cargo(own, table, book)
    _check_loaded_once([leg for own in legs for leg in own], table, book)
    return [flight for own in legs for _, flight in own]


def _flight_in(
    row: dict[str, Any], table: Table, scenario: FreightScenario, book: OrderBook, numbers: dict[str, int]
) -> Flight:
    row |= {key: _UNQUOTED.sub("", row[key]) for key in ("aircraft", "from", "to")}
    load, unload = names_in(row["load"]), names_in(row["unload"])
    if unknown := [name for name in load + unload if name not in numbers]:
        advice = "Keep every order of the week in the orders or the changes, and cancel one with a change."
        raise table.error(row["row"], f"order {unknown[0]} is unknown. {advice}")
    aircraft = aircraft_in(row, table, scenario)
    departs, arrives = (minutes_from(book.midnight, row[key]) for key in ("departs", "arrives"))
    if arrives < departs:
        raise table.error(row["row"], "the leg arrives before it departs. Correct its times.")
    return Flight(
        aircraft,
        airfield_in(row, "from", table, scenario),
        airfield_in(row, "to", table, scenario),
        departs,
        arrives,
        minutes_from(book.midnight, row["on_duty"], departs - scenario.types[aircraft].turnaround),
        [numbers[name] for name in load],
        [numbers[name] for name in unload],
        reported=names_in(row["reported"]),
    )


def _first_gap(legs: Sequence[tuple[int, Flight]]) -> int | None:
    return next((row for (_, last), (row, flight) in pairwise(legs) if last.destination != flight.origin), None)


def _check_cargo(legs: Sequence[tuple[int, Flight]], table: Table, book: OrderBook) -> None:
    aboard: set[int] = set()
    for row, flight in legs:
        aboard.update(flight.load)
        for order in flight.unload:
            if order not in aboard:
                raise table.error(row, f"order {book.names[order]} is not aboard. Correct the leg.")
            aboard.remove(order)


def _check_loaded_once(legs: Sequence[tuple[int, Flight]], table: Table, book: OrderBook) -> None:
    """An order may be loaded again only where it was set down."""
    set_down: dict[int, int | None] = {}
    for row, flight in sorted(legs, key=lambda leg: leg[1].departs):
        for order in flight.load:
            if set_down.get(order, flight.origin) != flight.origin:
                raise table.error(row, f"order {book.names[order]} is loaded twice. Correct the leg.")
            set_down[order] = None
        set_down |= dict.fromkeys(flight.unload, flight.destination)
