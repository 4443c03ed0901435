"""Reads a plan's files into the situation that a schedule is made for."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from haulwise.errors import InputError
from haulwise.freight.demand import demand_of
from haulwise.freight.order_files import read_orders
from haulwise.freight.orders import OrderBook, minutes_from
from haulwise.freight.planning.flights import Flight
from haulwise.freight.planning.replanning.changes import Changes, read_changes
from haulwise.freight.planning.replanning.movements import movements
from haulwise.freight.planning.replanning.posted import PART, names_in, posted_flights, read_posted
from haulwise.freight.routes import Routes, routes_of
from haulwise.freight.scenario import DAY, FreightScenario
from haulwise.freight.splitting import MOST_PARTS, count_parts, in_parts
from haulwise.freight.stoppages import Stoppage, known_closures
from haulwise.wording import some_of

File = str | Path | None


@dataclass(frozen=True)
class Situation:
    """All that is known when a schedule is made."""

    scenario: FreightScenario
    routes: Routes
    book: OrderBook
    span: tuple[float, float]
    stoppages: Any  # Table[Stoppage]
    now: float | None = None
    flights: Sequence[Flight] = ()  # as posted, with what has been reported of them since
    accepted: Collection[int] = ()  # orders
    pressing: Collection[int] = ()  # new or amended
    cancelled: Collection[int] = ()
    displace: bool = False  # any new order may take an accepted one's place
    only_accepted: bool = False  # no other order is tried


class Reading(NamedTuple):
    situation: Situation
    posted: list[Flight] | None  # as the file has them
    notes: list[str]


def read_situation(
    scenario: FreightScenario,
    orders: File = None,
    posted: File = None,
    now: str | datetime | None = None,
    changes: File = None,
    seed: int = 0,
) -> Reading:
    """A posted schedule with no time `now` is taken from its start."""
    routes, (book, from_file) = routes_of(scenario), _order_book(scenario, orders, seed)
    moment = None if now is None else float(math.ceil(minutes_from(book.midnight, _read_time(now))))
    if posted is not None and moment is None:
        moment = minutes_from(book.midnight, scenario.start)
    news = Changes(book) if changes is None else read_changes(Path(changes), scenario, book, max(moment or 0, 0))
    table = None if posted is None else read_posted(Path(posted), scenario)
    _split(
        news,
        scenario,
        routes,
        [] if table is None else [name for cell in table.rows["load"] for name in names_in(cell)],
    )
    book, before, notes = news.book, None, [*news.book.notes]
    flights: list[Flight] = []
    if table is not None and moment is not None:
        before = posted_flights(table, scenario, book)
        flights, holds, said = movements(before, news.reports, scenario, routes, book, moment)
        news.stoppages += holds
        notes += [*table.notes, *said]
    elif news.reports:
        raise news.reports[0].error(
            f"a change of the kind {news.reports[0].kind} needs the schedule. Give the one that was posted (--posted)."
        )
    stoppages = np.concatenate([known_closures(scenario, book.midnight), np.array(news.stoppages, Stoppage.dtype)])
    accepted = {order for flight in flights for order in flight.load}
    span = _span(scenario, book, from_file)
    situation = Situation(
        scenario, routes, book, span, stoppages, moment, flights, accepted, news.pressing, news.cancelled
    )
    return Reading(situation, before, notes)


def _order_book(scenario: FreightScenario, path: File, seed: int) -> tuple[OrderBook, bool]:
    """The orders, and whether they are real ones from a file."""
    keys = scenario.shipments
    if not path and keys.history == "replay":
        path = keys.orders
    if path:
        return read_orders(Path(path), scenario), True
    if keys.per_day is None and keys.orders is None:
        raise InputError(f"{scenario.name} has no orders to plan. Give a file of them (--orders).")
    demand = demand_of(scenario)
    drawn = demand.orders(seed, 0).view(np.recarray)
    note = "These orders are invented, by drawing from the scenario's demand. Give a file of your own (--orders)."
    return OrderBook([f"X{k + 1:03}" for k in range(len(drawn))], drawn, demand.midnight, (note,)), False


def _read_time(now: str | datetime) -> datetime:
    try:
        moment = datetime.fromisoformat(re.sub(r"(?<=[ T])(?=\d:)", "0", str(now).strip()))  # 9:30 is 09:30
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo:
        raise InputError(f'The time now should be on the local clock, like "2027-06-08 10:30", not {str(now)!r:.60}.')
    return moment


def _split(news: Changes, scenario: FreightScenario, routes: Routes, posted: Iterable[str]) -> None:
    """Replace each order that must be split by its parts, of which there are never fewer than were posted."""
    book = news.book
    parts, numbers = (
        count_parts(book.orders, routes, list(scenario.fleet.values())),
        {name: k for k, name in enumerate(book.names)},
    )
    for name in posted:
        whole, _, part = name.rpartition(PART)
        if name not in numbers and whole in numbers and part.isdecimal() and int(part) <= MOST_PARTS:
            parts[numbers[whole]] = max(parts[numbers[whole]], int(part), 2)
    if (parts == 1).all():
        return
    wholes = np.repeat(np.arange(len(parts)), parts).tolist()
    names = [
        name if count == 1 else f"{name}{PART}{part + 1}"
        for name, count in zip(book.names, parts.tolist(), strict=True)
        for part in range(count)
    ]
    if twice := [name for name, whole in zip(names, wholes, strict=True) if parts[whole] > 1 and name in numbers]:
        raise InputError(f"Order {twice[0]} has the name of a part of an order that is split. Rename it.")
    marks = {name: book.marks_of(whole) for name, whole in zip(names, wholes, strict=True)}
    split = some_of([f"{name} into {count}" for name, count in zip(book.names, parts, strict=True) if count > 1])
    note = f"Split into equal parts, each of which counts as an order: {split}."
    news.book = OrderBook(names, in_parts(book.orders, parts), book.midnight, (*book.notes, note), marks)
    news.cancelled = {part for part, whole in enumerate(wholes) if whole in news.cancelled}
    news.pressing = {part for part, whole in enumerate(wholes) if whole in news.pressing}


def _span(scenario: FreightScenario, book: OrderBook, cover_orders: bool) -> tuple[float, float]:
    """With `cover_orders`, and no start in the scenario, the plan runs on for as long as the orders do."""
    orders, start = book.orders, minutes_from(book.midnight, scenario.start)
    end = start + round(scenario.days * DAY, 6)
    if cover_orders and scenario.start is None:
        # A far-off deadline stands for none, so it adds no more than the plan's usual length.
        last = np.where(np.isfinite(orders.due), np.minimum(orders.due, orders.ready + end), orders.ready + DAY)
        end = max(end, DAY * math.ceil(last.max(initial=0) / DAY))
    return start, end
