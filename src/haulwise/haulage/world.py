"""Haulage, as experiments and reports know it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from haulwise.contract.figures import Replay, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison, Kpi
from haulwise.contract.world import Batch, Simulate
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import BUILT_IN, rule_for
from haulwise.haulage.engine.simulator import Simulator, logged_run
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.kpis import definitions, measure, with_pooled_mtbf

if TYPE_CHECKING:
    import polars as pl

SCENARIO = PlannedScenario
HEADLINE = "tph"
RUN_NOUN = "shift"
ANIMATED = True
POLICIES = {name: summary for name, (_, summary) in BUILT_IN.items()}

BATCH_WORK = 300_000  # truck hours in one task
DEFAULT_WORK = 1_000_000  # truck hours in one cell
SLOWER = {"rollout": 8000}  # than a simple rule, roughly
PYTHON_SLOWER = 200


def default_policies(scenario: PlannedScenario) -> Sequence[str]:
    # Gains are quoted against the first, which should be today's practice where that is known.
    return ["as-operated"] * bool(scenario.as_operated) + ["static", "stale", "corrected", "predictive"]


def _work(scenario: PlannedScenario, policy: Policy) -> float:
    source = policy.source
    in_python = callable(source) and not getattr(source, "compiled", False)
    slower = SLOWER.get(source, 1) if isinstance(source, str) else PYTHON_SLOWER if in_python else 1
    return slower * len(scenario.layout.mine.trucks) * scenario.shift.horizon / 60


def default_runs(scenario: PlannedScenario, policies: Sequence[Policy]) -> int:
    affordable = DEFAULT_WORK / max(_work(scenario, policy) for policy in policies)
    return next((runs for runs in (1000, 500, 200, 100, 50, 20) if runs <= affordable), 10)


def batch_size(scenario: PlannedScenario, policy: Policy) -> int:
    return max(1, min(1000, int(BATCH_WORK / _work(scenario, policy))))


def kpis(scenario: PlannedScenario) -> Sequence[Kpi]:
    return [kpi for kpi, _ in definitions(scenario)]


@dataclass(frozen=True)
class Shifts:
    scenario: PlannedScenario
    policy: Policy
    rule: Rule

    def __call__(self, seed: int, runs: range) -> Batch:
        return measure(self.scenario, Simulator(self.scenario.layout, self.rule).play(seed, runs))

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's machine code cannot travel, so a cluster's worker compiles the function itself, once."""
        return (prepare, (self.scenario, self.policy)) if self.rule.own else (Shifts, tuple(vars(self).values()))


def prepare(scenario: PlannedScenario, policy: Policy) -> Simulate:
    return Shifts(scenario, policy, rule_for(scenario, policy))


def ceiling(scenario: PlannedScenario) -> Simulate:
    return partial(_ceiling, scenario)


def _ceiling(scenario: PlannedScenario, seed: int, runs: range) -> Batch:
    from haulwise.haulage.results.ceiling import ceiling_of

    return Batch({"tph": np.array([ceiling_of(scenario).tph])})


def conclude(cell: Cell) -> Cell:
    from haulwise.haulage.results.judging import judged

    return judged(with_pooled_mtbf(cell))


def answer(comparison: Comparison, verdict: str) -> str:
    from haulwise.haulage.results.answer.findings import answer

    return answer(comparison, verdict)


def findings(comparison: Comparison) -> Sequence[str]:
    from haulwise.haulage.results.answer.findings import findings

    return findings(comparison)


def sections(comparison: Comparison) -> Sequence[Section]:
    from haulwise.haulage.results.charts import sections

    return sections(comparison)


def events(scenario: PlannedScenario, policy: Policy, seed: int) -> "pl.DataFrame":
    from haulwise.haulage.results.events import event_table

    return event_table(scenario.layout.mine, logged_run(scenario.layout, rule_for(scenario, policy), seed))


def replay(scenario: PlannedScenario, policy: Policy, seed: int) -> Replay:
    from haulwise.haulage.results.replay import animation

    return animation(scenario, policy.label, logged_run(scenario.layout, rule_for(scenario, policy), seed))
