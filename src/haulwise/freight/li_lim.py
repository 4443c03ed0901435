"""Converts one of Li and Lim's pickup-and-delivery instances to a scenario and its orders.

A unit of distance becomes a kilometre and a unit of time a minute, so aircraft fly at 60 km/h.
"""

import math
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import polars as pl
import tomli_w

from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.freight.demand import INVENTED_START
from haulwise.freight.scenario import DAY, MAX_DAYS, FreightScenario
from haulwise.tables.files import check_apart, check_input, replacing
from haulwise.tables.write import write_table

MAX_BYTES = 1_000_000
# The benchmark ranks by vehicles, then distance. A vehicle costs this many times the depot's opening hours of flying.
VEHICLE_COST = 10


class Task(NamedTuple):
    number: float
    x: float
    y: float
    demand: float
    opens: float
    closes: float
    service: float
    pickup: float
    delivery: float


def convert(source: Path, target: Path) -> str:
    vehicles, capacity, tasks = _read(source)
    depot, orders_file = tasks[0], target.with_name(f"{target.stem}-orders.csv")
    orders = pl.DataFrame(_order(task, tasks[task.delivery]) for task in tasks.values() if task.delivery)
    fleet = {"count": int(vehicles), "base": "depot", "speed": 60, "payload": capacity, "hourly_cost": 60}
    document = {
        "kind": "freight",
        "name": f"Li and Lim {source.stem}",
        "start": INVENTED_START + timedelta(minutes=depot.opens),
        "days": (depot.closes - depot.opens) / DAY,
        "shipments": {"orders": orders_file.name},
        "aircraft": {"Vehicle": fleet | {"daily_cost": VEHICLE_COST * depot.closes}},
        "airfields": {_name(task): {"x": task.x, "y": task.y} for task in tasks.values()},
    }
    validated(FreightScenario, document, str(source))
    check_apart(orders_file, [source])
    if orders_file.exists() and not target.exists():
        raise InputError(f"{orders_file} would be overwritten. Move it, or choose another name for the scenario.")
    with replacing(target) as draft:
        draft.write_text(tomli_w.dumps(document), encoding="utf-8")
        write_table(orders, orders_file)
    return f"Its {orders.height} orders are in {orders_file}. Schedule them with: haulwise plan {target}"


def _name(task: Task) -> str:
    return f"N{task.number:g}" if task.number else "depot"


def _order(pickup: Task, delivery: Task) -> dict[str, object]:
    times = {"ready": pickup.opens, "load_by": pickup.closes, "unload_from": delivery.opens, "due": delivery.closes}
    return {
        "order": f"R{pickup.number:g}",
        "from": _name(pickup),
        "to": _name(delivery),
        "weight": pickup.demand,
        **{key: INVENTED_START + timedelta(minutes=minutes) for key, minutes in times.items()},
        "loading": pickup.service,
        "unloading": delivery.service,
    }


def _read(source: Path) -> tuple[float, float, dict[float, Task]]:
    def refusal(line: int, problem: str) -> InputError:
        return InputError(f"{source}, line {line}: {problem}. Is this a Li and Lim instance?")

    check_input(source, "a Li and Lim instance", MAX_BYTES)
    rows: dict[int, list[float]] = {}
    for line, text in enumerate(source.read_text(encoding="utf-8-sig", errors="replace").splitlines(), start=1):
        wanted = len(Task._fields) if rows else 3
        try:
            numbers = [float(word) for word in text.split()]
        except ValueError:
            numbers = [math.nan]
        if numbers and (len(numbers) != wanted or not all(abs(number) <= MAX_DAYS * DAY for number in numbers)):
            raise refusal(line, f"it should hold {wanted} numbers")
        if numbers:
            rows[line] = numbers
    lines = {line: Task(*numbers) for line, numbers in list(rows.items())[1:]}
    tasks = {task.number: task for task in lines.values()}
    if len(tasks) < max(len(lines), 3) or 0 not in tasks:
        raise refusal(max(rows, default=1), "it needs a depot numbered 0 and some tasks, each with its own number")
    for line, task in lines.items():
        partner = tasks.get(task.pickup or task.delivery)
        paired = partner and (partner.delivery if task.pickup else partner.pickup) == task.number
        partners = [number for number in (task.pickup, task.delivery) if number]
        is_depot = task.number == 0
        if not paired or len(partners) != (0 if is_depot else 1):
            raise refusal(line, f"task {task.number:g} and its partner do not name each other")
    vehicles, capacity, _ = next(iter(rows.values()))
    return vehicles, capacity, tasks
