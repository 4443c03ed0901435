"""What a dispatcher must know besides the schedule: legs that left against a limit, and input with no effect."""

from collections.abc import Iterator

from haulwise.freight.order_files import goods_in
from haulwise.freight.planning.flights import by_aircraft, km_before_fuel
from haulwise.freight.planning.scheduling import Schedule
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import DANGEROUS, goods_kind
from haulwise.wording import some_of


def overloads(schedule: Schedule) -> dict[int, str]:
    """By order aboard: the leg that left with more than it may carry, as when cargo is reweighed after loading."""
    scenario, book, routes = schedule.problem.scenario, schedule.problem.book, schedule.problem.week.routes
    found: dict[int, str] = {}
    for (name, kind), own in zip(
        scenario.fleet.items(), by_aircraft(schedule.flights, len(scenario.fleet)), strict=True
    ):
        aboard: list[int] = []
        for flight, km in zip(own, km_before_fuel(own, routes), strict=True):
            if not flight.flown:
                break
            aboard += flight.load
            weight, payload = book.orders.weight[aboard].sum(), routes.payload[kind]
            # A diversion's legs say nothing of the fuel that it left with.
            most = payload if flight.reported else min(payload, routes.lift[kind] - routes.burn[kind] * km)
            if weight > most + GRACE:
                left = f"{scenario.places.names[flight.origin]} at {book.clock(flight.departs):%a %H:%M}"
                limit = f"its payload{'' if most == payload else ' with that fuel'} of {most:,.0f} kg"
                found = (
                    dict.fromkeys(aboard, f"overweight: {name} left {left} with {weight:,g} kg, over {limit}") | found
                )
            aboard = [order for order in aboard if order not in flight.unload]
    return found


def landings_while_closed(schedule: Schedule) -> list[str]:
    scenario, week = schedule.problem.scenario, schedule.problem.week
    fleet, names = list(scenario.fleet), scenario.places.names
    return [
        f"{fleet[flight.aircraft]} is in the air for {names[unit]}, which is closed when it arrives. "
        "The plan takes it to have landed. If it goes elsewhere, list a divert among the changes and replan."
        for flight in schedule.flights
        if flight.flown and flight.arrives > week.now
        for unit, start, end in week.stoppages.tolist()
        if unit == flight.destination and start <= flight.arrives < end
    ]


def without_effect(schedule: Schedule) -> Iterator[str]:
    """Columns and keys that need a counterpart which the scenario lacks."""
    scenario, book = schedule.problem.scenario, schedule.problem.book

    def lacking(key: str) -> str:
        return some_of([name for name, each in scenario.aircraft.items() if key not in each.model_fields_set])

    if book.orders.volume.any() and lacking("volume"):
        yield f"The scenario gives no volume for {lacking('volume')}, so an order of any volume fits there."
    goods = {name for marks in book.marks.values() for name in goods_in(marks.goods)}
    if free := sorted(
        name.replace(DANGEROUS, "dangerous goods") for name in goods if goods_kind(name) not in scenario.barred_goods
    ):
        yield f"The scenario bars no aircraft from these goods, so any may carry them: {some_of(free)}."
    if book.orders.revenue.any() and lacking("hourly_cost"):
        yield f"The scenario gives no hourly cost for {lacking('hourly_cost')}, so the profit counts 1 an hour."
    if book.orders.revenue.any() and (unpriced := int((book.orders.revenue == 0).sum())):
        yield f"Orders with no revenue ({unpriced:,}) are flown whatever they cost."
    unmeasured = [name for name, each in scenario.airfields.items() if each.runway is None]
    if unmeasured and any(each.runway for each in scenario.types):
        yield f"The scenario gives no runway for {some_of(unmeasured)}, so any aircraft may land there."
    if len(unmeasured) < len(scenario.airfields) and lacking("runway"):
        yield f"The scenario does not say what runway {lacking('runway')} needs, so it may land anywhere."
