"""What the present delay costs, from pairs of simulated runs with and without it."""

from typing import NamedTuple

import numpy as np

from haulwise.api.advisor import Advisor
from haulwise.contract.results import estimate
from haulwise.experiment.policies import read_policy
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.world import WORLD

FEWEST_REPORTS = 10
QUANTILES = (np.arange(100) + 0.5) / 100
FEWEST_RUNS, MOST_RUNS = 10, 200
WORK = 1_500_000  # trucks x stations x hours in one pricing, which is a second or so
STAND_IN = "predictive"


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
        self.advisor, self.policy = advisor, advisor.policy
        # Python would hold up the advice, and may keep state of its own that simulated trucks must not touch.
        unfit = advisor.rule.in_python or WORLD.default_runs(advisor.scenario, [self.policy]) < 20
        if unfit or self.policy.source == "as-operated":  # which already includes the delay
            self.policy = read_policy(STAND_IN, "haulage")
        mine = advisor.mine
        affordable = int(WORK / (len(mine.trucks) * len(mine.stations) * mine.horizon / 60))
        self.runs = max(FEWEST_RUNS, min(MOST_RUNS, affordable))
        self.cost: Cost | None = None
        self._priced = np.zeros(0)
        self._prompt = self._with_delays([])
        self._rule = rule_for(advisor.scenario, self.policy)
        self._without_delay: np.ndarray | None = None
        # Compiling and importing hold the interpreter lock, so they are done now rather than while serving.
        estimate(Simulator(self._prompt.layout, self._rule).play(0, range(2)).tallies.tonnes)

    def update(self, delays: np.ndarray) -> None:
        if len(delays) < FEWEST_REPORTS:
            self.cost = None
            return
        sample = np.quantile(delays, QUANTILES)
        if self.cost and np.abs(sample - self._priced).mean() <= 0.1 * self._priced.mean() + 0.05:
            return
        if self._without_delay is None:
            self._without_delay = self._tonnes(self._prompt, rule_for(self._prompt, self.policy))
        lost = estimate(self._without_delay - self._tonnes(self._with_delays(sample.tolist()), self._rule))
        figures = map(float, (*lost, self._without_delay.mean(), sample.mean()))
        self.cost, self._priced = Cost(*figures, self.runs, self.policy.label), sample  # type: ignore[call-arg,arg-type]

    def _with_delays(self, delays: list[float]) -> PlannedScenario:
        kept = {path: value for path, value in self.advisor.settings.items() if not path.startswith("telemetry")}
        return self.advisor.document.read(PlannedScenario, kept | {"telemetry": {"delays": delays}})

    def _tonnes(self, scenario: PlannedScenario, rule: Rule) -> np.ndarray:
        return Simulator(scenario.layout, rule).play(0, range(self.runs)).tallies.tonnes / scenario.shift.count
