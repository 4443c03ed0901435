"""What a run costs, part by part."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from haulwise.contract.results import Kpi
from haulwise.haulage import slots
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.ledger import Definition, Ledger, ratio
from haulwise.haulage.scenario.energy import Depot
from haulwise.haulage.scenario.machines import Machine

Cost = Callable[[Ledger], Any]


def cost_definitions(scenario: PlannedScenario) -> Iterator[Definition]:
    parts = cost_parts(scenario)
    if not parts:
        return

    def total(ledger: Ledger) -> Any:
        return sum((part(ledger) for part in parts.values()), np.zeros(len(ledger.tonnes)))

    def per_tonne(cost: Cost) -> Cost:
        return lambda x: ratio(cost(x), x.tonnes)

    yield Kpi("cost_per_tonne", "Cost per tonne", "", 3, main=True), per_tonne(total)
    yield Kpi("cost", "Cost", "", 0), total
    for name, part in parts.items():
        yield Kpi(f"cost_per_tonne.{name}", f"Cost per tonne, {name}", "", 3, detail=True), per_tonne(part)


def hourly_rates(scenario: PlannedScenario, key: str) -> list[float]:
    """[unit]: its cost under this key, such as `ownership_per_hour`."""
    trucks = [fleet for fleet in scenario.fleets.values() for _ in range(fleet.count)]
    units: Sequence[Machine | None] = [
        *trucks,
        *scenario.shovels.values(),
        *[None] * len(scenario.dumps),
        *scenario.depots.values(),
    ]
    # A depot's rates are for each of its bays, so that a sweep of bays has a cost.
    counts = [unit.bays if isinstance(unit, Depot) else 1 for unit in units]
    return [count * (getattr(unit, key, None) or 0.0) for unit, count in zip(units, counts, strict=True)]


def cost_parts(scenario: PlannedScenario) -> dict[str, Cost]:
    """Those that the scenario gives a rate for."""
    rostered = scenario.layout.rostered
    whole_run = [scenario.shift.counted_minutes] * len(rostered)

    def by_the_hour(key: str, minutes: Any) -> Cost | None:
        rates = hourly_rates(scenario, key)
        cost = sum(rate * each / 60 for rate, each in zip(rates, minutes, strict=True))
        return (lambda _: cost) if any(rates) else None

    def tyres(ledger: Ledger) -> Any:
        return ledger.fleets.minutes[:, :, [slots.TRAVELLING_EMPTY, slots.TRAVELLING_FULL]].sum(axis=2) @ wear / 60

    prices, wear = scenario.costs, [fleet.tyres_per_hour or 0.0 for fleet in scenario.fleets.values()]
    parts: dict[str, Cost | None] = {
        "running": by_the_hour("cost_per_hour", rostered),
        "labour": by_the_hour("labour_per_hour", rostered),
        "ownership": by_the_hour("ownership_per_hour", whole_run),
        "tyres": tyres if any(wear) else None,
        "fuel": _priced(prices.fuel, lambda x: x.fuel),
        "electricity": _priced(prices.electricity, lambda x: x.electricity_used),
        "strandings": _priced(prices.stranding, lambda x: x.fleets.stranded.sum(axis=1)),
    }
    return {name: part for name, part in parts.items() if part}


def _priced(price: float | None, amount: Cost) -> Cost | None:
    return (lambda x: price * amount(x)) if price else None
