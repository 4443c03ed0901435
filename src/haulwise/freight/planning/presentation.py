"""A plan's answer, figures and page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl

from haulwise.contract.figures import Grid, Section
from haulwise.contract.plan import Plan
from haulwise.freight.planning.charts import route_map, timeline
from haulwise.freight.planning.flights import Flight
from haulwise.freight.planning.problem import Problem
from haulwise.freight.scenario import HOUR


def present(problem: Problem, flights: Sequence[Flight], tables: dict[str, pl.DataFrame], notes: list[str]) -> Plan:
    legs, orders, week = tables["Legs"], tables["Orders"], problem.week
    status = Counter(orders["status"])
    wanted, scheduled = orders.height - status["cancelled"], orders["arrives"].count()
    figures: dict[str, Any] = {
        "orders": wanted,
        "scheduled": scheduled,
        "unscheduled": wanted - scheduled,
        "late": status["late"],
        "aircraft": legs["aircraft"].n_unique(),
        "legs": legs.height,
        "km": sum(float(week.routes.km[flight.origin, flight.destination]) for flight in flights),
        "flying_hours": sum(flight.arrives - flight.departs for flight in flights) / HOUR,
    }
    km_decimals = 0 if problem.scenario.places.on_globe else 2
    answer = (
        f"{scheduled:,} of {wanted:,} orders are scheduled, on {figures['aircraft']} aircraft: "
        f"{legs.height:,} legs, {figures['km']:,.{km_decimals}f} km "
        f"and {figures['flying_hours']:,.1f} flying hours."
    )
    if "Changes" in tables:
        figures["changes"] = counts = dict(Counter(tables["Changes"]["change"]))
        listed = ", ".join(f"{count} {change}" for change, count in counts.items())
        answer = f"Orders changed: {listed or 'none'}. {answer}"
    troubled = orders.filter(pl.col("reason").is_not_null() & (pl.col("reason") != "cancelled"))
    tables["Exceptions"] = troubled.select("order", "from", "to", "weight", "priority", "status", "reason")
    if troubled.height:
        notes = [f"Not going as ordered: {troubled.height:,}, each listed under Exceptions with its reason.", *notes]
    notes += _landings_while_closed(problem, flights)
    attention = [_grid(name, tables[name]) for name in ("Changes", "Changed legs", "Exceptions") if name in tables]
    sections = [
        Section("Schedule", items=[timeline(problem, legs), route_map(problem, flights)]),
        Section("Needs attention", items=[grid for grid in attention if grid.rows]),
        Section("Legs", items=[_grid("By aircraft", legs.drop("format", "flown"))]),
        Section("Orders", items=[_grid("In the order given", orders.drop("reason"))]),
    ]
    return Plan(answer, tables, [section for section in sections if section.items], figures, notes)


def _landings_while_closed(problem: Problem, flights: Sequence[Flight]) -> list[str]:
    fleet, names, week = list(problem.scenario.fleet), problem.scenario.places.names, problem.week
    return [
        f"{fleet[flight.aircraft]} is in the air for {names[unit]}, which is closed when it arrives. "
        "The plan takes it to have landed. If it diverts, correct that leg in the posted schedule and replan."
        for flight in flights
        if flight.flown and flight.arrives > week.now
        for unit, start, end in week.stoppages.tolist()
        if unit == flight.destination and start <= flight.arrives < end
    ]


def _grid(title: str, table: pl.DataFrame) -> Grid:
    def text(cell: Any) -> str:
        if isinstance(cell, datetime):
            return f"{cell:%a %d %b %H:%M}"
        return f"{cell:,.6g}" if isinstance(cell, float) else str(cell or "")

    used: Mapping[str, pl.Series] = {name: table[name] for name in table.columns if any(table[name])}
    rows = [[text(cell) for cell in row] for row in zip(*used.values(), strict=True)]
    return Grid(
        title,
        [name.replace("_", " ").capitalize() for name in used],
        rows,
        labels=len(used) if title == "Exceptions" else 0,
    )
