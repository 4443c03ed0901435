"""A schedule as its legs: made from tours, or read back from the file that was posted."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.freight.dated import read_dated
from haulwise.freight.orders import SEPARATOR, OrderBook, airfield_in, minutes_from
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.week import loading_of, order_of, unloading_of, unloads
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import FreightScenario
from haulwise.tables.read import Column, Table

FORMAT = 1
_UNQUOTED = re.compile(r"^'(?=[=+\-@])")  # a CSV file guards such text from being taken for a formula
COLUMNS = (
    *(Column(name) for name in ("aircraft", "from", "to")),
    *(Column(name, "time") for name in ("departs", "arrives")),
    *(Column(name, required=False) for name in ("load", "unload")),
    Column("on_duty", "time", required=False),
    Column("format", "number", required=False),
    # What `plan` wrote for the pilots, and works out afresh.
    *(Column(name, required=False) for name in ("km", "kg", "flown")),
)


@dataclass
class Flight:
    aircraft: int
    origin: int
    destination: int
    departs: float
    arrives: float
    on_duty: float  # when the pilot's day began
    load: list[int] = field(default_factory=list)  # orders, before take-off
    unload: list[int] = field(default_factory=list)  # after landing
    flown: bool = False  # it had left when the schedule was replanned

    @property
    def stops(self) -> list[int]:
        return [loading_of(order) for order in self.load] + [unloading_of(order) for order in self.unload]


def flights_of(problem: Problem, tour: int) -> list[Flight]:
    week, stops = problem.week, problem.stops(tour)
    problem.record(tour, stops)
    aircraft, legs = int(week.tours.aircraft[tour]), np.asarray(week.legs)[: week.leg_count].tolist()
    if not legs:
        return []
    # The pilot need not report until the first loading or turnaround is due to start.
    first = [week.orders[order_of(stop)] for stop in stops if not unloads(stop) and week.leg_of[stop] == 0]
    on_duty = week.legs[0].departs - week.routes.turnaround[week.tours.kind[tour]]
    for order in reversed(first):
        on_duty = min(on_duty - order.loading, order.load_by)
    on_duty = float(max(on_duty, week.began))
    flights = [Flight(aircraft, start, end, departs, arrives, on_duty) for start, end, departs, arrives in legs]
    for stop in stops:
        flight = flights[week.leg_of[stop]]
        cargo = flight.unload if unloads(stop) else flight.load
        cargo.append(order_of(stop))
    return flights


def read_flights(path: Path, scenario: FreightScenario, book: OrderBook) -> tuple[list[Flight], Sequence[str]]:
    """Each aircraft's in turn, and notes on what was not used.

    They must join up, and carry each order from its origin to its destination.
    """
    table = read_dated(path, COLUMNS, scenario)
    if table.rows.height and not {"load", "unload"} <= table.headings.keys():
        raise InputError(f"{table.where} lacks the column load or unload. Give the file that `plan --out` wrote.")
    turnarounds = [list(scenario.aircraft.values())[kind].turnaround for kind in scenario.fleet.values()]
    orders = {name: number for number, name in enumerate(book.names)}
    flights: dict[int, list[Flight]] = defaultdict(list)
    carrier: dict[int, int | None] = {}  # by order: the aircraft that has it, or None once it is delivered
    for row in table.rows.sort("departs", maintain_order=True).iter_rows(named=True):
        if (row["format"] or FORMAT) != FORMAT:
            raise table.error(row["row"], f"the schedule has format {row['format']:g}. This Haulwise reads {FORMAT}.")
        row |= {key: _UNQUOTED.sub("", row[key] or "") for key in ("aircraft", "from", "to", "load", "unload")}
        load, unload = (
            [name.strip() for name in row[key].split(SEPARATOR) if name.strip()] for key in ("load", "unload")
        )
        if unknown := [name for name in load + unload if name not in orders]:
            advice = "Keep every order of the week in the orders or the changes, and cancel one with a change."
            raise table.error(row["row"], f"order {unknown[0]} is unknown. {advice}")
        aircraft = aircraft_in(row, table, scenario)
        departs, arrives = (minutes_from(book.midnight, row[key]) for key in ("departs", "arrives"))
        flight = Flight(
            aircraft,
            airfield_in(row, "from", table, scenario),
            airfield_in(row, "to", table, scenario),
            departs,
            arrives,
            minutes_from(book.midnight, row["on_duty"], departs - turnarounds[aircraft]),
            [orders[name] for name in load],
            [orders[name] for name in unload],
        )
        if problem := _flaw(flight, flights[aircraft], carrier, book):
            raise table.error(row["row"], problem)
        flights[aircraft].append(flight)
    return [flight for aircraft in sorted(flights) for flight in flights[aircraft]], table.notes


def aircraft_in(row: dict[str, Any], table: Table, scenario: FreightScenario) -> int:
    for number, name in enumerate(scenario.fleet):
        if name.casefold() == row["aircraft"].casefold():
            return number
    advice = suggest(row["aircraft"], scenario.fleet)
    raise table.error(row["row"], f"the scenario has no aircraft {row['aircraft']}. {advice}")


def _flaw(flight: Flight, earlier: list[Flight], carrier: dict[int, int | None], book: OrderBook) -> str | None:
    """What is wrong with a leg, if anything. It also brings `carrier` up to date."""
    if flight.arrives < flight.departs:
        return "the leg arrives before it departs. Correct its times."
    if earlier and (earlier[-1].destination != flight.origin or earlier[-1].arrives > flight.departs + GRACE):
        return (
            "the leg does not start where and after the aircraft's last one ends. Correct it, or add the one between."
        )
    for order in flight.load:
        if order in carrier or book.orders.origin[order] != flight.origin:
            return f"order {book.names[order]} is loaded twice, or away from its origin. Correct the leg or the order."
        carrier[order] = flight.aircraft
    for order in flight.unload:
        if carrier.get(order) != flight.aircraft or book.orders.destination[order] != flight.destination:
            return f"order {book.names[order]} is not aboard, or not bound there. Correct the leg or the order."
        carrier[order] = None
    return None
