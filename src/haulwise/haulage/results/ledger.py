"""The tallies of some runs, as the figures that KPIs are defined on."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from haulwise.contract.results import Kpi
from haulwise.haulage import slots
from haulwise.haulage.engine.play import Runs
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.slots import CYCLE, DOWNTIME, QUEUES, STANDBY


def ratio(part: Any, whole: Any) -> np.ndarray:
    """NaN, and so left out of means, where there is nothing to divide by."""
    return np.divide(part, whole, out=np.full(np.broadcast(part, whole).shape, np.nan), where=np.asarray(whole) > 0)


class Ledger:
    """The tallies of some runs. Each figure is an array by run."""

    def __init__(self, scenario: PlannedScenario, runs: Runs) -> None:
        self.mine, self.tallies, self.materials = scenario.layout.mine, runs.tallies, runs.material_tonnes
        self.stations = runs.stations.reshape(len(runs.tallies), -1)
        self.by_station = list(np.asarray(self.stations).T)  # plain arrays, which are much quicker to index
        self.shovels = self.stations[:, : self.mine.shovel_count]  # a view, since they come first
        self.loads, self.tonnes = runs.tallies.loads.copy(), runs.tallies.tonnes.copy()
        self.hours = self.mine.counted_minutes / 60
        trucks, rostered = len(self.mine.trucks), scenario.layout.rostered
        self.trucks_a_shovel = ratio(rostered[:trucks].sum(), rostered[trucks:][self.mine.shovels].sum())
        self.fleets = runs.fleets.reshape(len(runs.tallies), -1)
        self.electric = np.array([fleet.battery is not None for fleet in scenario.fleets.values()])
        self._routes = runs.routes.reshape(len(runs.tallies), -1)
        self._draws = np.asarray(scenario.layout.truth.fleets)["store"]["draw"]  # [fleet, slot]
        self._minutes = runs.tallies.minutes.T.copy()

    def minutes(self, *chosen: int) -> np.ndarray:
        return self._minutes[list(chosen)].sum(axis=0)

    def per_load(self, *chosen: int) -> np.ndarray:
        return ratio(self.minutes(*chosen), self.loads)

    @cached_property
    def rostered(self) -> np.ndarray:
        return self.minutes(*slots.ROSTERED)

    @cached_property
    def available(self) -> np.ndarray:
        return self.rostered - self.minutes(*DOWNTIME)

    @cached_property
    def operating(self) -> np.ndarray:
        return self.available - self.minutes(*STANDBY)

    @cached_property
    def productive(self) -> np.ndarray:
        return self.minutes(*CYCLE) - self.minutes(*QUEUES)

    @cached_property
    def by_line(self) -> np.ndarray:
        """[run, line]: tonnes by station and then by material, as a plan numbers its lines."""
        return np.hstack([self.stations.tonnes, self.materials])

    def _drawn(self, fleets: np.ndarray) -> np.ndarray:
        """[run, slot]: litres or kWh, by these fleets together."""
        tallies = self.fleets[:, fleets]
        drawn = (tallies.minutes * self._draws[fleets]).sum(axis=1)
        drawn[:, [slots.TRAVELLING_EMPTY, slots.TRAVELLING_FULL]] += tallies.driving.sum(axis=1)
        return drawn

    @cached_property
    def fuel_by_slot(self) -> np.ndarray:
        return self._drawn(~self.electric)

    @cached_property
    def fuel(self) -> np.ndarray:
        return self.fuel_by_slot.sum(axis=1)

    @cached_property
    def fuel_by_route(self) -> np.ndarray:
        """[route, run]: litres a load."""
        return ratio(self._routes.litres.T, self._routes.loads.T)

    @cached_property
    def electricity(self) -> np.ndarray:
        """From the grid."""
        return (self.fleets.grid_kwh + self.fleets.line_kwh).sum(axis=1)

    @cached_property
    def drawdown(self) -> np.ndarray:
        """How much less the batteries hold at the end than when counting began."""
        tallies = self.fleets[:, self.electric]
        return self._drawn(self.electric).sum(axis=1) - (tallies.slept + tallies.filled).sum(axis=1)

    @cached_property
    def electricity_used(self) -> np.ndarray:
        """So that a run which ends with emptier batteries does not look the cheaper for it."""
        return self.electricity + self.drawdown

    def delivered(self, name: str) -> np.ndarray:
        """Tonnes dumped from a shovel, at a dump, or of a material."""
        if name in self.mine.station_names:
            return self.stations.tonnes[:, self.mine.station_names.index(name)]
        return self.materials[:, self.mine.material_names.index(name)]


Definition = tuple[Kpi, Callable[[Ledger], Any]]
