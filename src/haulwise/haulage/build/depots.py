"""Chargers, swap stations and fuel stations: whom they serve, and how fast."""

import math
from typing import Any

import numpy as np

from haulwise.haulage.build.distributions import Distributions
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.paper_mine import PaperDepot
from haulwise.haulage.model.true_mine import TrueDepot
from haulwise.haulage.physics.charging import stored_kw
from haulwise.haulage.physics.truck import Truck
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.energy import Charger, Depot, FuelStation
from haulwise.haulage.scenario.quantities import Duration

LEVELS = np.arange(101)  # percent
SPARES_A_BAY = 2


def swap_time(depot: Depot) -> Duration | None:
    return depot.swap if isinstance(depot, Charger) else None


def _spares(depot: Depot) -> int:
    return depot.spares or SPARES_A_BAY * depot.bays if isinstance(depot, Charger) and depot.swap else 0


def _grid_rating(charger: Charger) -> float:
    return charger.power * (1 if charger.swap else charger.bays) / charger.efficiency


def _share_of_rating(scenario: HaulageScenario) -> float:
    """What the site's limit leaves of each charger's power, when all are busy."""
    rating = sum(map(_grid_rating, scenario.chargers.values()))
    return min(1.0, (scenario.electricity.charging_limit or math.inf) / rating) if rating else 1.0


def plug_in_limit(scenario: HaulageScenario) -> float:
    """kW from the grid. Swap stations keep their part of the site's limit, and chargers share the rest as they need."""
    swapping = sum(_grid_rating(each) for each in scenario.chargers.values() if each.swap)
    return (scenario.electricity.charging_limit or math.inf) - _share_of_rating(scenario) * swapping


def _curve(depot: Depot) -> np.ndarray:
    """[level]: the share of its rate."""
    if isinstance(depot, Charger) and not depot.swap:
        return np.interp(LEVELS, *np.transpose(depot.curve))
    return np.ones(len(LEVELS))


def _minutes_to_fill(scenario: HaulageScenario, truck: Truck, depot: Depot) -> np.ndarray:
    """[level]: from empty."""
    if isinstance(depot, FuelStation):
        return LEVELS / 100 * truck.capacity / depot.rate
    assert isinstance(depot, Charger) and truck.battery is not None
    curve = _curve(depot)
    offered = depot.power * np.minimum((curve[1:] + curve[:-1]) / 2, _share_of_rating(scenario))
    taken = offered if depot.swap else offered.clip(max=truck.battery.max_charging)
    stored = np.array([stored_kw(kw, truck.battery.loss / truck.capacity / max(_spares(depot), 1)) for kw in taken])
    return np.append(0, np.cumsum(60 * truck.capacity / 100 / stored))


def paper_depots(units: Units) -> tuple[dict[str, Any], np.ndarray]:
    """The fields of the mine on paper, and the minutes of a usual visit by [fleet, depot]."""
    scenario, depots = units.scenario, units.scenario.depots.values()
    filling = np.zeros((len(units.trucks), len(depots), len(LEVELS)))
    visits = np.full(filling.shape[:2], math.inf)
    swaps = [swap_time(depot) for depot in depots]
    fixed = [depot.spot.mean + (swap.mean if swap else 0.0) for depot, swap in zip(depots, swaps, strict=True)]
    for k, depot in enumerate(depots):
        for fleet in np.flatnonzero(units.serves[:, k]).tolist():
            filling[fleet, k] = _minutes_to_fill(scenario, units.trucks[fleet], depot)
            flat, full = units.window(fleet)
            usual = np.diff(np.interp([(2 * flat + full) / 3, full], LEVELS, filling[fleet, k])).item()
            visits[fleet, k] = max(fixed[k], usual * depot.bays) if swaps[k] else fixed[k] + usual
    table = PaperDepot.table(len(depots), fixed=fixed, swaps=list(map(bool, swaps)), spares=list(map(_spares, depots)))
    return {"depot_figures": table, "filling": filling}, visits


def true_depots(units: Units, distributions: Distributions, first_hold: int) -> Any:
    """Each spare battery has a row of the simulation's holds, from `first_hold` on."""
    scenario = units.scenario
    table = TrueDepot.table(len(scenario.depots), efficiency=1.0)
    for row, depot in zip(table, scenario.depots.values(), strict=True):
        row["curve"], row["swap"] = _curve(depot), distributions.of(swap_time(depot))
        if isinstance(depot, FuelStation):
            row["rate"] = depot.rate
        elif isinstance(depot, Charger):
            row["rate"], row["efficiency"] = depot.power, depot.efficiency
            if depot.swap:
                row["rate"] *= _share_of_rating(scenario)
                row["first_spare"], row["spares"] = first_hold, _spares(depot)
                first_hold += row["spares"]
    return table
