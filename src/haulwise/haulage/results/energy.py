"""The KPIs of fuel, electricity, CO2 and tyres."""

from collections.abc import Callable, Iterator

import numpy as np

from haulwise.contract.results import Kpi
from haulwise.haulage import slots
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.ledger import Definition, Ledger, ratio

DIESEL_CO2 = 2.70  # kg a litre

# Where a truck's fuel goes. Whatever is in none of the first three is burnt in holds, delays and stops.
FUEL_PHASES = {
    "travelling_full": ("travelling full", (slots.TRAVELLING_FULL,)),
    "travelling_empty": ("travelling empty", (slots.TRAVELLING_EMPTY,)),
    "in_bays": ("idling at shovels and dumps", (*slots.SERVICE_AT_SOURCE, *slots.SERVICE_AT_SINK)),
    "queuing": ("idling in queues", slots.QUEUES),
    "delays": ("idling in delays", tuple(slot for slot in range(slots.COUNT) if slot not in slots.CYCLE)),
}


def has_batteries(scenario: PlannedScenario) -> bool:
    return any(fleet.battery for fleet in scenario.fleets.values())


def uses_electricity(scenario: PlannedScenario) -> bool:
    return has_batteries(scenario) or bool(scenario.layout.truth.passages.line_minutes.any())


def burns_fuel(scenario: PlannedScenario) -> bool:
    return any(not fleet.battery for fleet in scenario.fleets.values())


def co2_kg(scenario: PlannedScenario, ledger: Ledger) -> np.ndarray:
    return DIESEL_CO2 * ledger.fuel + scenario.electricity.co2 * ledger.electricity_used


def energy_definitions(scenario: PlannedScenario) -> Iterator[Definition]:
    # Fuel is only a rough guess unless the trucks have physics, so it then stays out of the main table.
    shown = scenario.has_physics
    electric = uses_electricity(scenario)
    yield Kpi("fuel", "Fuel", "L", 0), lambda x: x.fuel
    if burns_fuel(scenario):
        yield Kpi("fuel_per_tonne", "Fuel", "L/t", 3, main=shown), lambda x: ratio(x.fuel, x.tonnes)
        yield Kpi("fuel_per_load", "Fuel a load", "L", 1), lambda x: ratio(x.fuel, x.loads)
        yield from _fuel_by_phase()
        yield from _fuel_by_route(scenario)
    yield Kpi("electricity", "Electricity", "kWh", 0), lambda x: x.electricity
    yield Kpi("co2", "CO2", "t", 1), lambda x: co2_kg(scenario, x) / 1000
    yield Kpi("co2_per_tonne", "CO2", "kg/t", 3, main=shown or electric), lambda x: ratio(co2_kg(scenario, x), x.tonnes)
    stranded = Kpi("stranded", "Trucks stranded", "", 3, main=has_batteries(scenario))
    yield stranded, lambda x: x.fleets.stranded.sum(axis=1)
    if electric:
        yield Kpi("electricity_per_tonne", "Electricity", "kWh/t", 3), lambda x: ratio(x.electricity_used, x.tonnes)
        yield Kpi("peak_power", "Peak power", "kW", 0), lambda x: x.tallies.peak_kw
    if has_batteries(scenario):
        yield Kpi("battery_drawdown", "Taken from batteries and not put back", "kWh", 0), lambda x: x.drawdown
        yield Kpi("charging_time", "Charging", "min a load", 2), lambda x: x.per_load(slots.CHARGING)
        waiting = Kpi("charging_wait", "Waiting to charge", "min a load", 2, main=True)
        yield waiting, lambda x: _waiting_at_depots(x, x.electric)
        yield Kpi("lowest_charge", "Lowest charge of any battery", "%"), _lowest_charge
    if scenario.fuel_stations:
        waiting = Kpi("refuelling_wait", "Waiting to refuel", "min a load", 2)
        yield waiting, lambda x: _waiting_at_depots(x, ~x.electric)
    yield from _tyres(scenario)


def _waiting_at_depots(ledger: Ledger, fleets: np.ndarray) -> np.ndarray:
    return ratio(ledger.fleets.minutes[:, fleets, slots.QUEUING_AT_DEPOT].sum(axis=1), ledger.loads)


def _lowest_charge(ledger: Ledger) -> np.ndarray:
    return np.where(ledger.mine.fleets.count[ledger.electric].any(), ledger.tallies.lowest_charge, np.nan)


def _fuel_by_phase() -> Iterator[Definition]:
    def litres(chosen: tuple[int, ...]) -> Callable[[Ledger], np.ndarray]:
        return lambda x: x.fuel_by_slot[:, list(chosen)].sum(axis=1)

    for name, (label, chosen) in FUEL_PHASES.items():
        yield Kpi(f"fuel.{name}", f"Fuel, {label}", "L", 0, detail=True), litres(chosen)


def route_names(scenario: PlannedScenario) -> list[tuple[str, str]]:
    """The shovel and dump of each route that has a tally of its own."""
    rows, names = scenario.layout.truth.routes, scenario.layout.mine.station_names
    return [(names[shovel], names[dump]) for shovel, dump in np.argwhere(rows < rows.max()).tolist()]


def _fuel_by_route(scenario: PlannedScenario) -> Iterator[Definition]:
    def litres_a_load(route: int) -> Callable[[Ledger], np.ndarray]:
        return lambda x: x.fuel_by_route[route]

    for route, (shovel, dump) in enumerate(route_names(scenario)):
        kpi = Kpi(f"fuel_per_load.{shovel}.{dump}", f"Fuel a load, {shovel} to {dump}", "L", 1, detail=True)
        yield kpi, litres_a_load(route)


def _tyres(scenario: PlannedScenario) -> Iterator[Definition]:
    """A truck's tonne-kilometres over the whole of the counted time, as tyre makers rate them."""

    def hardest(fleet: int) -> Callable[[Ledger], np.ndarray]:
        return lambda x: x.fleets.most_tyre_tkm[:, fleet] / x.hours

    for fleet, (name, keys) in enumerate(scenario.fleets.items()):
        if keys.tyre_tkph:
            label = f"Tyre TKPH of the hardest-worked {name}"
            kpi = Kpi(f"tkph.{name}", label, "t km/h", 0, main=True, below=keys.tyre_tkph)
            yield kpi, hardest(fleet)
