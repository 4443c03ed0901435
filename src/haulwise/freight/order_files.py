"""Reads files of orders."""

import re
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise.errors import InputError, suggest
from haulwise.freight.dated import read_dated
from haulwise.freight.orders import (
    NOT_IN_FLEET,
    SEPARATOR,
    UNPINNED,
    WINDOWS,
    Marks,
    OrderBook,
    minutes_from,
    order_table,
)
from haulwise.freight.scenario import (
    DANGEROUS,
    HIGH,
    HOUR,
    LOW,
    MAX_ORDERS,
    NORMAL,
    PRIORITIES,
    URGENT,
    FreightScenario,
    goods_kind,
)
from haulwise.tables.columns import KILOGRAMS, MINUTES, Column
from haulwise.tables.headings import fold

if TYPE_CHECKING:
    from haulwise.tables.read import Table

_CUBIC_METRES = {"m3": 1, "cbm": 1, "l": 0.001, "litres": 0.001, "ft3": 0.0283168466, "cuft": 0.0283168466}
_PER_HOUR = {"perhour": 1, "perh": 1, "h": 1, "hour": 1, "perday": 1 / 24, "day": 1 / 24, "perminute": 60, "min": 60}
_NOT_DANGEROUS = ("", "no", "n", "none", "nil", "na", "false", "0")  # anything else, such as a class, means yes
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
    Column("volume", "number", ["cube", "cbm"], False, _CUBIC_METRES),
    Column("dangerous", "text", ["dangerous goods", "dg", "hazmat", "hazardous"], False),
    Column("goods", "text", ["commodity", "nature of goods", "goods description", "description of goods"], False),
    Column("aircraft", "text", ["plane", "tail", "registration", "pinned to"], False),
    Column("locked", "flag", ["lock"], False),
    Column("split", "flag", ["may split", "splittable"], False),
    Column("revenue", "number", ["income"], False),
    Column("penalty", "number", ["late penalty", "lateness penalty"], False, _PER_HOUR),
    Column("booked", "time", ["booked at", "booking time"], False),
)
_LEVELS = {name: level for level, name in enumerate(PRIORITIES)} | {"standard": NORMAL, "routine": NORMAL}
_LEVELS |= {"medium": NORMAL, "critical": URGENT, "emergency": URGENT, "1": URGENT, "2": HIGH, "3": NORMAL, "4": LOW}


def read_orders(path: Path, scenario: FreightScenario) -> OrderBook:
    table = read_dated(path, COLUMNS, scenario, scenario.shipments.sheet)
    if not 0 < table.rows.height <= MAX_ORDERS:
        raise InputError(f"{table.where} has {table.rows.height:,} orders. Give from 1 to {MAX_ORDERS:,}.")
    first: Any = scenario.start or table.rows["ready"].min()
    if first is None:
        raise InputError(f"{table.where} does not say when orders are ready. Add a column ready, or set start.")
    midnight = datetime.combine(first.date(), time())
    found: dict[str, tuple[Any, ...]] = {}
    marks = {}
    for row in table.rows.iter_rows(named=True):
        name = row["order"] or f"row {row['row']}"
        if name in found:
            raise table.error(row["row"], f"order {name} is there twice. Give each its own name.")
        found[name], marks[name] = order_in(row, table, scenario, midnight), marks_in(row)
    notes = [*table.notes] + [
        f"{table.where} has no column {name}, so {meaning}."
        for name, meaning in (("ready", "every order is ready at the start"), ("due", "no order has a deadline"))
        if name not in table.headings
    ]
    if table.rows["priority"].str.contains(r"\d").any():
        notes.append("Priorities in figures are read as 1 urgent, 2 high, 3 normal and 4 low.")
    return OrderBook(list(found), order_table(found.values()), midnight, tuple(notes), marks)


def order_in(row: dict[str, Any], table: "Table", scenario: FreightScenario, midnight: datetime) -> tuple[Any, ...]:
    """One row as the fields of an `Order`."""

    def refusal(problem: str) -> InputError:
        return table.error(row["row"], problem)

    if SEPARATOR in (row["order"] or ""):
        raise refusal(f"an order's name cannot hold {SEPARATOR!r}. Rename {row['order']}.")
    origin, destination = (airfield_in(row, end, table, scenario) for end in ("from", "to"))
    if origin == destination:
        raise refusal(f"the order is from {row['from']} to the same airfield. Correct one of them.")
    for key in ("weight", "loading", "unloading", "volume", "revenue", "penalty"):
        if not 0 <= (row[key] or 0) <= 1e9:
            raise refusal(f"{key} is {row[key]:g}. Give a number from 0 to a billion.")
    for opens, closes in (("ready", "load_by"), ("ready", "due"), ("unload_from", "due")):
        if row[opens] and row[closes] and row[closes] < row[opens]:
            first, second = (f"{table.headings.get(key, key)} {row[key]:%Y-%m-%d %H:%M}" for key in (opens, closes))
            raise refusal(f"the window is impossible: {second} is before {first}. Correct one of them.")
    times = [minutes_from(midnight, row[key], otherwise) for key, otherwise in WINDOWS.items()]
    goods, aircraft = marks_in(row)
    pinned = scenario.find_aircraft(aircraft) if aircraft else UNPINNED
    notice = times[0] - minutes_from(midnight, row["booked"], times[0] - HOUR * scenario.shipments.notice)
    return (
        origin,
        destination,
        row["weight"],
        priority_in(row, table),
        *times,
        row["loading"] or 0,
        row["unloading"] or 0,
        row["volume"] or 0,
        scenario.goods_bits(goods_in(goods)),
        NOT_IN_FLEET if pinned is None else pinned,
        bool(row["locked"]),
        scenario.shipments.split if row["split"] is None else row["split"],
        row["revenue"] or 0,
        row["penalty"] or 0,
        max(notice, 0),
    )


def marks_in(row: dict[str, Any]) -> Marks:
    goods = [name for name in goods_in(row["goods"]) if goods_kind(name) != DANGEROUS]
    if len(goods) < len(goods_in(row["goods"])) or fold(row["dangerous"] or "") not in _NOT_DANGEROUS:
        goods.append(DANGEROUS)
    return Marks(f"{SEPARATOR} ".join(goods) or None, row["aircraft"])


def goods_in(cell: str | None) -> list[str]:
    return [name.strip() for name in re.split("[;,]", cell or "") if name.strip()]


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


def aircraft_in(row: dict[str, Any], table: "Table", scenario: FreightScenario) -> int:
    if (found := scenario.find_aircraft(row["aircraft"])) is None:
        advice = suggest(row["aircraft"], scenario.fleet)
        raise table.error(row["row"], f"the scenario has no aircraft {row['aircraft']}. {advice}")
    return found
