"""The period's latest shifts, run from their rosters as validation would run them."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from haulwise.contract.policy import Policy
from haulwise.fms.fitting.figures import ScenarioKeys, mean_of
from haulwise.fms.fitting.period import Period
from haulwise.fms.forecasting.forecast import Twin, play, scenario_for
from haulwise.fms.forecasting.rosters import Roster, reduce_to_roster
from haulwise.haulage import slots
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.ledger import Ledger
from haulwise.haulage.scenario.calibration import Habits
from haulwise.kernel.streams import TRAINING_SEEDS

AS_OPERATED = Policy("as-operated", "as-operated")
MOST_SHIFTS = 12
LOADS = 100_000  # simulated in each trial, which measures loads to about 0.1 %


def _without_drift(document: ScenarioKeys) -> Twin:
    """Drift changes no mean to speak of, and only adds noise."""
    return Twin(document | {"drift": {}})


def _mean(by_shift: ArrayLike) -> float:
    return float(np.mean(np.asarray(by_shift)))


class Reruns:
    def __init__(self, period: Period) -> None:
        self.period, self.shifts = period, period.export.shifts.filter("whole").tail(MOST_SHIFTS)
        self.cycles = period.cycles.filter(pl.col("shift").is_in(self.shifts["shift"].implode()))
        self.runs = int(np.clip(LOADS // self.cycles.height, 2, 100))
        recent = replace(period.export, cycles=self.cycles)
        self._rosters = cache(
            lambda blind: [reduce_to_roster(recent, shift, period.truck_gap, blind) for shift in self.shifts["shift"]]
        )
        self.rosters: list[Roster] = []
        self.scenarios: list[PlannedScenario] = []

    def set_up(self, document: ScenarioKeys, blind: bool = False) -> None:
        twin = _without_drift(document)
        self.rosters = self._rosters(blind)
        self.scenarios = [scenario_for(twin, roster, blind) for roster in self.rosters]

    def play(self, document: ScenarioKeys, rough: bool = False) -> list[Ledger]:
        """One ledger for each shift, under the document's present habits."""
        habits = {"as_operated": Habits(**document["as_operated"])}
        runs = self.runs // 4 + 1 if rough else self.runs
        return [
            play(scenario.model_copy(update=habits), AS_OPERATED, TRAINING_SEEDS + k, range(runs))
            for k, scenario in enumerate(self.scenarios)
        ]

    def minutes(self, ledgers: list[Ledger], *chosen: int) -> float:
        return _mean([ledger.minutes(*chosen).mean() for ledger in ledgers])

    def share_of_cycle(self, ledgers: list[Ledger], *chosen: int) -> float:
        return self.minutes(ledgers, *chosen) / max(self.minutes(ledgers, *slots.CYCLE, slots.PROCESS_DELAY), 1)

    def loads(self, ledgers: list[Ledger]) -> float:
        return max(_mean([ledger.loads.mean() for ledger in ledgers]), 1)

    def excess(self, ledgers: list[Ledger]) -> float:
        """The twin's loads over the mine's, less 1."""
        return self.loads(ledgers) / _mean(self.shifts["loads"]) - 1

    def real(self, phase: str) -> float:
        """The mine's minutes a load."""
        return mean_of(self.cycles[phase])
