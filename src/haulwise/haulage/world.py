"""Haulage, as experiments and reports know it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from haulwise.contract.figures import Brief, Replay, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison, Group, Kpi, Recommendation
from haulwise.contract.world import AnimatedWorld, Batch, Simulate
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import DISPATCHERS, rule_for
from haulwise.haulage.engine.log import Log
from haulwise.haulage.engine.simulator import Simulator, logged_run
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.kpis import definitions, measure, with_pooled_mtbf
from haulwise.haulage.scenario import LAG

if TYPE_CHECKING:
    import polars as pl

BATCH_WORK = 600_000  # truck hours in one task
DEFAULT_WORK = 700_000  # truck hours in one cell

# Roughly how many times slower they are than a simple compiled rule.
SLOWER = {"predictive": 2.5, "lp": 5, "linear-q": 5, "neural": 10, "rollout": 8000}
PYTHON_SLOWER = 200
ROADS_SLOWER = 3  # than a route table, whose trips are one event each


@dataclass(frozen=True)
class Shifts:
    """Plays a scenario's shifts under one dispatcher."""

    scenario: PlannedScenario
    policy: Policy
    rule: Rule

    def __call__(self, seed: int, runs: range) -> Batch:
        return measure(self.scenario, Simulator(self.scenario.layout, self.rule).play(seed, runs))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.rule.own:  # a user's machine code cannot travel, so a cluster's worker compiles the function itself
            return WORLD.prepare, (self.scenario, self.policy)
        return Shifts, (self.scenario, self.policy, self.rule)


class HaulageWorld(AnimatedWorld):
    """What only results need is imported when it is used, which keeps the start of other commands quick."""

    SCENARIO = PlannedScenario
    HEADLINE = "tph"
    PAIRED: Sequence[str] = ("cost", "cost_per_tonne", "plan_compliance")
    EXPLAINED: Sequence[str] = (LAG,)
    POLICY_NOUN = "dispatcher"
    POLICIES = DISPATCHERS.summaries

    def default_policies(self, scenario: PlannedScenario) -> Sequence[str]:
        usual = ["static", "stale", "corrected", "predictive"]
        # Gains are quoted against the first, which should be today's practice where that is known.
        return ["as-operated", *usual] if scenario.as_operated else usual

    def default_runs(self, scenario: PlannedScenario, policies: Sequence[Policy]) -> int:
        affordable = DEFAULT_WORK / max(_work(scenario, policy) for policy in policies)
        return next((runs for runs in (1000, 500, 200, 100, 50, 20) if runs <= affordable), 10)

    def batch_size(self, scenario: PlannedScenario, policy: Policy) -> int:
        return max(1, min(1000, int(BATCH_WORK / _work(scenario, policy))))

    def kpis(self, scenario: PlannedScenario) -> Sequence[Kpi]:
        return [kpi for kpi, _ in definitions(scenario)]

    def prepare(self, scenario: PlannedScenario, policy: Policy) -> Shifts:
        return Shifts(scenario, policy, rule_for(scenario, policy))

    def period(self, scenario: PlannedScenario) -> str:
        return scenario.shift.period

    def run_noun(self, scenarios: Sequence[PlannedScenario]) -> str:
        return "shift" if all(scenario.shift.noun == "shift" for scenario in scenarios) else self.RUN_NOUN

    def ceiling(self, scenario: PlannedScenario) -> Simulate | None:
        return partial(_ceiling, scenario)

    def conclude(self, cell: Cell) -> Cell:
        from haulwise.haulage.results.judging import judged

        return judged(with_pooled_mtbf(cell))

    def recommend(self, comparison: Comparison) -> Recommendation | None:
        from haulwise.haulage.results.answer.best_fleet import best_fleet

        return best_fleet(comparison)

    def answer(self, comparison: Comparison, verdict: str) -> str:
        from haulwise.haulage.results.answer.findings import answer

        return answer(comparison, verdict)

    def contest(self, comparison: Comparison) -> tuple[Group, Cell]:
        from haulwise.haulage.results.answer.gain import baseline, headline_group

        group = headline_group(comparison)
        return group, baseline(group)

    def brief(self, comparison: Comparison, usual: Brief) -> Brief:
        from haulwise.haulage.results.answer.brief import haulage_brief

        return haulage_brief(comparison, usual)

    def findings(self, comparison: Comparison) -> Sequence[str]:
        from haulwise.haulage.results.answer.findings import findings

        return findings(comparison)

    def sections(self, comparison: Comparison) -> Sequence[Section]:
        from haulwise.haulage.results.charts import sections

        return sections(comparison)

    def first_run(self, scenario: PlannedScenario, policy: Policy, seed: int) -> Log:
        return logged_run(scenario.layout, rule_for(scenario, policy), seed)

    def events(self, scenario: PlannedScenario, policy: Policy, seed: int) -> "pl.DataFrame":
        from haulwise.haulage.results.events import event_table

        return event_table(scenario.layout.mine, self.first_run(scenario, policy, seed))

    def replay(self, scenario: PlannedScenario, policy: Policy, seed: int) -> Replay:
        from haulwise.haulage.results.replay import animation

        return animation(scenario, policy.label, self.first_run(scenario, policy, seed))


WORLD = HaulageWorld()


def truck_hours(scenario: PlannedScenario) -> float:
    return len(scenario.layout.mine.trucks) * scenario.shift.horizon / 60


def _work(scenario: PlannedScenario, policy: Policy) -> float:
    """What a run costs, as truck hours under a simple compiled rule."""
    if callable(policy.source) and not getattr(policy.source, "compiled", False):
        return PYTHON_SLOWER * truck_hours(scenario)
    slower = SLOWER.get(policy.source, 1) if isinstance(policy.source, str) else 1
    return slower * (ROADS_SLOWER if scenario.roads.is_network else 1) * truck_hours(scenario)


def _ceiling(scenario: PlannedScenario, seed: int, runs: range) -> Batch:
    from haulwise.haulage.results.ceiling import ceiling_of

    return Batch({WORLD.HEADLINE: np.array([ceiling_of(scenario).tph])})
