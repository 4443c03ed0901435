"""A plan's tables, figures and answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from haulwise.freight.planning.flights import Carriage, Flight, carriages
from haulwise.freight.planning.results.outcomes import outcomes_of
from haulwise.freight.planning.results.tables import changed_legs, changes_table, legs_table, nights_table, orders_table
from haulwise.freight.planning.results.warnings import overloads
from haulwise.freight.planning.scheduling import Schedule
from haulwise.freight.scenario import HOUR
from haulwise.wording import counted, listed

Tables = dict[str, pl.DataFrame]


def tables_of(schedule: Schedule, posted: Sequence[Flight] | None) -> Tables:
    problem, flights = schedule.problem, schedule.flights
    carried = carriages(flights, problem.book.orders)
    orders = orders_table(problem, carried, outcomes_of(schedule, carried, overloads(schedule)))
    tables = {"Legs": legs_table(problem, flights), "Orders": orders}
    if posted is not None:
        tables["Changes"] = changes_table(problem, posted, orders)
        tables["Changed legs"] = changed_legs(problem, posted, flights)
    troubled = orders.filter(pl.col("reason").is_not_null() & (pl.col("reason") != "cancelled"))
    tables["Exceptions"] = troubled.select("order", "from", "to", "weight", "priority", "status", "reason")
    if (nights := nights_table(problem, flights)).height:
        tables["Nights away"] = nights
    return tables


def figures_of(schedule: Schedule, tables: Tables) -> dict[str, Any]:
    legs, orders, km = tables["Legs"], tables["Orders"], schedule.problem.week.routes.km
    status = Counter(orders["status"])
    wanted, scheduled = orders.height - status["cancelled"], orders["arrives"].count()
    figures: dict[str, Any] = {
        "orders": wanted,
        "scheduled": scheduled,
        "unscheduled": wanted - scheduled,
        "late": status["late"],
        "aircraft": legs["aircraft"].n_unique(),
        "legs": legs.height,
        "km": sum(float(km[flight.origin, flight.destination]) for flight in schedule.flights),
        "flying_hours": sum(flight.arrives - flight.departs for flight in schedule.flights) / HOUR,
        "nights_away": len(tables.get("Nights away", ())),
        "cost": _cost(schedule, tables),
    }
    if schedule.problem.book.orders.revenue.any():
        figures |= _earnings(schedule, carriages(schedule.flights, schedule.problem.book.orders))
        figures["profit"] = figures["revenue"] - figures["penalties"] - figures["cost"]
    if "Changes" in tables:
        figures["changes"] = dict(Counter(tables["Changes"]["change"]))
    return figures


def _cost(schedule: Schedule, tables: Tables) -> float:
    """Of flying, of each aircraft's day flown, and of nights away."""
    problem, types = schedule.problem, schedule.problem.scenario.types
    cost = sum(
        types[flight.aircraft].hourly_cost * (flight.arrives - flight.departs) / HOUR for flight in schedule.flights
    )
    days = {(flight.aircraft, problem.tour_of(flight.aircraft, flight.departs)) for flight in schedule.flights}
    cost += sum(types[aircraft].daily_cost for aircraft, _ in days)
    by_name = dict(zip(problem.scenario.fleet, types, strict=True))
    for name, _, arrives, leaves in tables.get("Nights away", pl.DataFrame()).rows():
        cost += by_name[name].night_cost * max(((leaves or arrives).date() - arrives.date()).days, 1)
    return cost


def _earnings(schedule: Schedule, carried: Mapping[int, Carriage]) -> dict[str, float]:
    orders = schedule.problem.book.orders
    delivered = {order: each.delivered for order, each in carried.items() if each.delivered is not None}
    penalties = sum(
        orders.penalty[order] * max(time - orders.due[order], 0) / HOUR for order, time in delivered.items()
    )
    return {"revenue": float(orders.revenue[list(delivered)].sum()), "penalties": float(penalties)}


def answer_of(schedule: Schedule, figures: Mapping[str, Any]) -> str:
    km_decimals = 0 if schedule.problem.scenario.places.on_globe else 2
    late = f" ({figures['late']:,} of them late)" if figures["late"] else ""
    answer = (
        f"{figures['scheduled']:,} of {figures['orders']:,} orders are scheduled{late}, on {figures['aircraft']} "
        f"aircraft: {counted(figures['legs'], 'leg')}, {figures['km']:,.{km_decimals}f} km "
        f"and {figures['flying_hours']:,.1f} flying hours."
    )
    if "profit" in figures:
        answer += (
            f" The profit is {figures['profit']:z,.0f}: revenue of {figures['revenue']:,.0f}, "
            f"less {figures['cost']:,.0f} for the aircraft and {figures['penalties']:,.0f} in penalties."
        )
    if "changes" in figures:
        changed = listed([f"{count:,} {change}" for change, count in figures["changes"].items()])
        answer = f"Orders changed: {changed or 'none'}. {answer}"
    return answer
