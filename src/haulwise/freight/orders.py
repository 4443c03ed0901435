"""Orders, and the files that they come in."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.freight.dated import read_dated
from haulwise.freight.scenario import HIGH, LOW, MAX_ORDERS, NORMAL, PRIORITIES, URGENT, FreightScenario
from haulwise.kernel import Record
from haulwise.tables.columns import KILOGRAMS, MINUTES, Column

if TYPE_CHECKING:
    from haulwise.tables.read import Table

SEPARATOR = ";"  # between the orders in one cell of a schedule
# An order's times, each with what stands for it when it is not given.
WINDOWS = {"ready": 0.0, "load_by": np.inf, "unload_from": -np.inf, "due": np.inf}
COLUMNS = (
    Column("order", "text", ["order id", "order no", "order number", "id", "shipment", "waybill", "awb", "ref"], False),
    Column("from", "text", ["origin", "pickup", "pickup airfield", "from airfield", "orig", "source"]),
    Column("to", "text", ["destination", "dropoff", "delivery", "delivery airfield", "to airfield", "dest"]),
    Column("weight", "number", ["mass", "payload", "gross weight", "wt"], units=KILOGRAMS),
    Column(
        "ready",
        "time",
        ["ready at", "ready time", "earliest", "earliest pickup", "available", "pickup after", "pickup time"],
        False,
        hints=["pickup", "collect", "collection", "release", "start", "ship", "date"],
    ),
    Column("load_by", "time", ["pickup by", "latest pickup"], False, end_of_day=True),
    Column("unload_from", "time", ["deliver after", "earliest delivery"], False),
    Column(
        "due",
        "time",
        ["due by", "due date", "due time", "deadline", "deliver by", "latest", "latest delivery", "required by"],
        False,
        hints=["deliver", "delivery", "required", "need", "needed", "arrive", "by", "eta"],
        end_of_day=True,
    ),
    Column("priority", "text", ["urgency", "prio"], False, hints=["importance", "service"]),
    Column("urgent", "flag", ["rush", "express"], False),
    Column("loading", "number", ["loading time"], False, MINUTES),
    Column("unloading", "number", ["unloading time"], False, MINUTES),
)
_LEVELS = {name: level for level, name in enumerate(PRIORITIES)} | {"standard": NORMAL, "routine": NORMAL}
_LEVELS |= {"medium": NORMAL, "critical": URGENT, "emergency": URGENT, "1": URGENT, "2": HIGH, "3": NORMAL, "4": LOW}


class Order(Record):
    """Times are minutes from the book's midnight. A window bounds when the loading or unloading starts."""

    origin: int
    destination: int
    weight: float
    priority: int
    ready: float
    load_by: float
    unload_from: float
    due: float
    loading: float  # minutes, besides the aircraft's turnaround
    unloading: float


@dataclass(frozen=True)
class OrderBook:
    names: list[str]
    orders: Any  # Table[Order]
    midnight: datetime
    notes: tuple[str, ...] = ()

    def clock(self, minutes: float | None) -> datetime | None:
        if minutes is None or not np.isfinite(minutes):
            return None
        try:
            return self.midnight + timedelta(minutes=float(minutes))
        except OverflowError:
            advice = "Check the orders' dates, and the scenario's start and shipments.window."
            raise InputError(f"A time in the plan falls outside the years 1 to 9999. {advice}") from None


def minutes_from(midnight: datetime, moment: datetime | None, otherwise: float = 0.0) -> float:
    return otherwise if moment is None else (moment - midnight) / timedelta(minutes=1)


def order_table(rows: Iterable[tuple[Any, ...]]) -> Any:
    return np.array(list(rows), Order.dtype).view(np.recarray)


def read_orders(path: Path, scenario: FreightScenario) -> OrderBook:
    table = read_dated(path, COLUMNS, scenario, scenario.shipments.sheet)
    if not 0 < table.rows.height <= MAX_ORDERS:
        raise InputError(f"{table.where} has {table.rows.height:,} orders. Give from 1 to {MAX_ORDERS:,}.")
    first: Any = scenario.start or table.rows["ready"].min()
    if first is None:
        raise InputError(f"{table.where} does not say when orders are ready. Add a column ready, or set start.")
    midnight = datetime.combine(first.date(), time())
    found: dict[str, tuple[Any, ...]] = {}
    for row in table.rows.iter_rows(named=True):
        name = row["order"] or f"row {row['row']}"
        if name in found:
            raise table.error(row["row"], f"order {name} is there twice. Give each its own name.")
        found[name] = order_in(row, table, scenario, midnight)
    notes = [*table.notes] + [
        f"{table.where} has no column {name}, so {meaning}."
        for name, meaning in (("ready", "every order is ready at the start"), ("due", "no order has a deadline"))
        if name not in table.headings
    ]
    if table.rows["priority"].str.contains(r"\d").any():
        notes.append("Priorities in figures are read as 1 urgent, 2 high, 3 normal and 4 low.")
    return OrderBook(list(found), order_table(found.values()), midnight, tuple(notes))


def order_in(row: dict[str, Any], table: "Table", scenario: FreightScenario, midnight: datetime) -> tuple[Any, ...]:
    """One row as the fields of an `Order`."""

    def refusal(problem: str) -> InputError:
        return table.error(row["row"], problem)

    if SEPARATOR in (row["order"] or ""):
        raise refusal(f"an order's name cannot hold {SEPARATOR!r}. Rename {row['order']}.")
    origin, destination = (airfield_in(row, end, table, scenario) for end in ("from", "to"))
    if origin == destination:
        raise refusal(f"the order is from {row['from']} to the same airfield. Correct one of them.")
    for key in ("weight", "loading", "unloading"):
        if not 0 <= (row[key] or 0) <= 1e9:
            raise refusal(f"{key} is {row[key]:g}. Give a number from 0 to a billion.")
    for opens, closes in (("ready", "load_by"), ("ready", "due"), ("unload_from", "due")):
        if row[opens] and row[closes] and row[closes] < row[opens]:
            first, second = (f"{table.headings.get(key, key)} {row[key]:%Y-%m-%d %H:%M}" for key in (opens, closes))
            raise refusal(f"the window is impossible: {second} is before {first}. Correct one of them.")
    times = [minutes_from(midnight, row[key], otherwise) for key, otherwise in WINDOWS.items()]
    return (
        origin,
        destination,
        row["weight"],
        priority_in(row, table),
        *times,
        row["loading"] or 0,
        row["unloading"] or 0,
    )


def priority_in(row: dict[str, Any], table: "Table") -> int:
    if row["urgent"]:
        return URGENT
    word = (row["priority"] or "normal").casefold().removeprefix("p")
    if word not in _LEVELS:
        raise table.error(row["row"], f"the priority {row['priority']} is unknown. {suggest(word, PRIORITIES)}")
    return _LEVELS[word]


def airfield_in(row: dict[str, Any], key: str, table: "Table", scenario: FreightScenario) -> int:
    places = scenario.places
    if (found := places.find(row[key])) is None:
        advice = f"{suggest(row[key], places.names)} Or add it under [airfields]."
        raise table.error(row["row"], f"the airfield {row[key]} is not in the scenario. {advice}")
    return found
