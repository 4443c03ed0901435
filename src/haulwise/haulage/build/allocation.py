"""Scales the static plan to the fleet that there is."""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from haulwise.haulage.build.units import Units
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.scenario.equipment import EVERY_FLEET


def allocate(units: Units, service: np.ndarray, cycle: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Each truck's home shovel, and each shovel's share of the loads. Both arrays are minutes by [fleet, shovel]."""
    shovels = units.scenario.shovels
    by_share = [name for name, shovel in shovels.items() if shovel.planned_share is not None]
    by_trucks = [name for name, shovel in shovels.items() if shovel.planned_trucks]
    if by_share and by_trucks:
        raise ValueError(f"{by_share[0]} has a planned_share and {by_trucks[0]} has planned_trucks. Use one kind.")
    shares = np.array([shovel.planned_share or 0.0 for shovel in shovels.values()])
    if shares.any():
        return [NOBODY] * len(units.truck_fleets), shares / shares.sum()

    usable = np.isfinite(cycle)
    # Where a shovel's planned trucks are not split by fleet, those of earlier fleets count towards them.
    shared = np.array([set(shovel.planned_trucks) <= {EVERY_FLEET} for shovel in shovels.values()])
    counts = [fleet.count for fleet in units.scenario.fleets.values()]
    homes: dict[int, list[int]] = {}
    taken, loads = np.zeros(len(shovels)), np.zeros(len(shovels))
    # Fleets with fewer shovels to choose from go first.
    for name, fleet in sorted(units.fleets.items(), key=lambda item: usable[item[1]].sum()):
        planned = [units.for_fleet(each.planned_trucks, name, f"shovels.{key}") or 0 for key, each in shovels.items()]
        weights = np.where(usable[fleet], planned, 0.0)
        if not weights.any():  # with no plan, keep the shovels equally busy
            weights = np.divide(cycle[fleet], service[fleet], out=np.zeros(len(shovels)), where=usable[fleet])
        homes[fleet] = list(apportion(counts[fleet], weights, np.where(shared, taken, 0)))
        np.add.at(taken, homes[fleet], 1)
        np.add.at(loads, homes[fleet], 1 / cycle[fleet, homes[fleet]])
    return [home for fleet in sorted(homes) for home in homes[fleet]], loads / loads.sum()


def apportion(trucks: int, weights: np.ndarray, taken: np.ndarray) -> Iterator[int]:
    """Sainte-Laguë's method: it gives whole-number plans exactly, and one more truck moves no other."""
    due = [((taken[k] + 0.5) / weight if weight else math.inf, k, taken[k]) for k, weight in enumerate(weights)]
    heapq.heapify(due)
    for _ in range(trucks):
        _, shovel, count = due[0]
        heapq.heapreplace(due, ((count + 1.5) / weights[shovel], shovel, count + 1))
        yield shovel
