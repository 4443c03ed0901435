"""A quick look at a mine, on seeds that no report uses, to choose where to pull each lever."""

from dataclasses import dataclass

import numpy as np

from haulwise.contract.world import Batch
from haulwise.haulage import slots
from haulwise.haulage.optimise.rehearsal import runs_for
from haulwise.haulage.world import WORLD
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.lever_study.lever import Lever, Mine, Settings

LOADS = 120_000
ON_TODAYS_MIX = "Each face is held to its share of today's tonnes."


@dataclass(frozen=True)
class Probe:
    mine: Mine
    batch: Batch

    def mean(self, kpi: str) -> float:
        """A figure that the mine lacks, or that a run does not define, counts as 0."""
        return float(np.nan_to_num(self.batch.kpis.get(kpi, 0.0)).mean())

    def minutes_a_load(self, *chosen: int) -> float:
        return sum(self.mean(f"minutes.{slots.SLOTS[slot].name}") for slot in chosen)

    def queuing(self, station: str) -> float:
        """The minutes that trucks queue there, for each load of the whole mine."""
        return self.mean(f"queue.{station}") * self._visits(station) / max(self.mean("loads"), 1e-9)

    def longest_queue(self, stations: list[str]) -> str:
        """Or the busiest, where no truck queues."""
        return max(stations, key=lambda name: (self.queuing(name), self._visits(name)))

    def _visits(self, station: str) -> float:
        return self.mean(f"visits.{station}" if station in self.mine.scenario.depots else f"loads.{station}")

    @property
    def off_plan(self) -> float:
        """Percent."""
        plan = self.mine.scenario.plan
        if plan is None:
            return 0.0
        return float(100 * plan.misplaced(self.batch.profiles["plan_gaps"].mean(axis=0)) / max(self.mean("tonnes"), 1))


def todays_mix(today: Probe) -> Lever | None:
    """For a mine with no plan: the same mine, with what each shovel digs today as its plan."""
    scenario = today.mine.scenario
    if scenario.plan or len(scenario.shovels) < 2:
        return None
    targets = {name: max(round(today.mean(f"tonnes.{name}")), 1) for name in scenario.shovels}
    return Lever("Today's mix of faces", {"targets": targets})


def probe(mine: Mine, runs: int | None = None) -> Probe:
    """Probes that are compared should have the same `runs`."""
    if runs is None:
        runs = min(len(runs_for(mine.scenario, LOADS)), WORLD.default_runs(mine.scenario, [mine.policy]))
    return Probe(mine, WORLD.prepare(mine.scenario, mine.policy)(TRAINING_SEEDS, range(runs)))


def probe_changed(before: Probe, settings: Settings) -> Probe:
    return probe(before.mine.changed(settings), len(before.batch.kpis["tph"]))
