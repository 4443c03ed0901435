"""What the present delay costs, from pairs of simulated runs with and without it."""

from typing import NamedTuple

import numpy as np

from haulwise.api.advisor import STAND_IN, Advisor
from haulwise.experiment.policies import read_policy
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results import delay_cost
from haulwise.haulage.world import truck_hours
from haulwise.live.monitor import Spell

FEWEST_REPORTS = 10
QUANTILES = (np.arange(100) + 0.5) / 100
FEWEST_RUNS, MOST_RUNS = 10, 200
WORK = 1_500_000  # trucks x stations x hours in one pricing, which is a second or so


class Cost(NamedTuple):
    tonnes: float  # lost in a shift
    ci95: float
    of_tonnes: float  # moved in a shift with no delay
    mean_delay: float  # minutes
    runs: int
    policy: str


class Pricer:
    """It shares no state with the advisor, and its work is compiled, so it can run in a thread beside it."""

    def __init__(self, advisor: Advisor) -> None:
        self.advisor = advisor
        priced_twice = delay_cost.already_includes_delay(advisor.policy)
        self.policy = read_policy(STAND_IN, "haulage") if priced_twice else advisor.quick_policy
        mine = advisor.mine
        affordable = int(WORK / (truck_hours(advisor.scenario) * len(mine.stations)))
        self.runs = max(FEWEST_RUNS, min(MOST_RUNS, affordable))
        self.cost: Cost | None = None
        self._priced_sample = np.zeros(0)
        self._prompt_mine = self._mine_with(delay_cost.NO_DELAY)
        self._rule = rule_for(advisor.scenario, self.policy)
        self._prompt_tph: np.ndarray | None = None
        # Compiling and importing hold the interpreter lock, so they are done now rather than while serving.
        rehearsal = _throughputs(self._prompt_mine, self._rule, runs=2)
        delay_cost.tonnes_lost(rehearsal, rehearsal, hours=1)

    def cost_at(self, spell: Spell) -> Cost | None:
        """None unless the last pricing was of about this delay."""
        cost = self.cost
        if cost is None or not spell.settled or len(spell.delays) < FEWEST_REPORTS:
            return None
        return cost if abs(spell.delays.mean() - cost.mean_delay) <= 0.3 * cost.mean_delay + 0.5 else None

    def update(self, delays: np.ndarray) -> None:
        """`delays` are those of the present spell, in minutes."""
        if len(delays) < FEWEST_REPORTS:
            self.cost = None
            return
        sample = np.quantile(delays, QUANTILES)
        if self.cost and self._is_much_as_priced(sample):
            return
        if self._prompt_tph is None:
            self._prompt_tph = _throughputs(self._prompt_mine, rule_for(self._prompt_mine, self.policy), self.runs)
        late_tph = _throughputs(self._mine_with({"delays": sample.tolist()}), self._rule, self.runs)
        hours = delay_cost.hours_counted(self._prompt_mine, per="shift")
        lost = delay_cost.tonnes_lost(self._prompt_tph, late_tph, hours)
        self.cost = Cost(
            tonnes=lost.mean,
            ci95=lost.ci95,
            of_tonnes=hours * float(self._prompt_tph.mean()),
            mean_delay=float(sample.mean()),
            runs=self.runs,
            policy=self.policy.label,
        )
        self._priced_sample = sample

    def _is_much_as_priced(self, sample: np.ndarray) -> bool:
        return np.abs(sample - self._priced_sample).mean() <= 0.1 * self._priced_sample.mean() + 0.05

    def _mine_with(self, telemetry: dict[str, list[float]]) -> PlannedScenario:
        return self.advisor.document.read(PlannedScenario, delay_cost.with_telemetry(self.advisor.settings, telemetry))


def _throughputs(scenario: PlannedScenario, rule: Rule, runs: int) -> np.ndarray:
    tonnes = Simulator(scenario.layout, rule).play(0, range(runs)).tallies.tonnes
    return tonnes / delay_cost.hours_counted(scenario, per="run")
