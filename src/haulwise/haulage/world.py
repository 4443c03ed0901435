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
from haulwise.haulage.dispatchers import BUILT_IN, rule_for
from haulwise.haulage.dispatchers.contract import Rule
from haulwise.haulage.kpis import definitions, measure, with_pooled_mtbf
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.simulator import Simulator, logged_run

if TYPE_CHECKING:
    import polars as pl

SCENARIO = HaulageScenario
HEADLINE = "tph"
RUN_NOUN = "shift"
ANIMATED = True
POLICIES = {name: summary for name, (_, summary) in BUILT_IN.items()}

BATCH_WORK = 300_000  # truck hours in one task
DEFAULT_WORK = 1_000_000  # truck hours in one cell
SLOWER = {"rollout": 8000}  # than a simple rule, roughly
PYTHON_SLOWER = 200


def default_policies(scenario: HaulageScenario) -> Sequence[str]:
    # Gains are quoted against the first, which should be today's practice where that is known.
    return ["as-operated"] * bool(scenario.as_operated) + ["static", "stale", "corrected", "predictive"]


def _work(scenario: HaulageScenario, policy: Policy) -> float:
    source = policy.source
    in_python = callable(source) and not getattr(source, "compiled", False)
    slower = SLOWER.get(source, 1) if isinstance(source, str) else PYTHON_SLOWER if in_python else 1
    return slower * len(scenario.layout.mine.trucks) * scenario.shift.horizon / 60


def default_runs(scenario: HaulageScenario, policies: Sequence[Policy]) -> int:
    affordable = DEFAULT_WORK / max(_work(scenario, policy) for policy in policies)
    return next((runs for runs in (1000, 500, 200, 100, 50, 20) if runs <= affordable), 10)


def batch_size(scenario: HaulageScenario, policy: Policy) -> int:
    return max(1, min(1000, int(BATCH_WORK / _work(scenario, policy))))


def kpis(scenario: HaulageScenario) -> Sequence[Kpi]:
    return [kpi for kpi, _ in definitions(scenario)]


@dataclass(frozen=True)
class Shifts:
    scenario: HaulageScenario
    policy: Policy
    rule: Rule

    def __call__(self, seed: int, runs: range) -> Batch:
        return measure(self.scenario, Simulator(self.scenario.layout, self.rule).play(seed, runs))

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's machine code cannot travel, so a cluster's worker compiles the function itself, once."""
        return (prepare, (self.scenario, self.policy)) if self.rule.own else (Shifts, tuple(vars(self).values()))


def prepare(scenario: HaulageScenario, policy: Policy) -> Simulate:
    return Shifts(scenario, policy, rule_for(scenario, policy))


def ceiling(scenario: HaulageScenario) -> Simulate:
    return partial(_ceiling, scenario)


def _ceiling(scenario: HaulageScenario, seed: int, runs: range) -> Batch:
    from haulwise.haulage.optimise.ceiling import ceiling_of

    return Batch({"tph": np.array([ceiling_of(scenario).tph])})


def conclude(cell: Cell) -> Cell:
    from haulwise.haulage.plan.judging import judged

    return judged(with_pooled_mtbf(cell))


def answer(comparison: Comparison, verdict: str) -> str:
    from haulwise.haulage.answer.findings import answer

    return answer(comparison, verdict)


def findings(comparison: Comparison) -> Sequence[str]:
    from haulwise.haulage.answer.findings import findings

    return findings(comparison)


def sections(comparison: Comparison) -> Sequence[Section]:
    from haulwise.haulage.charts import sections

    return sections(comparison)


def events(scenario: HaulageScenario, policy: Policy, seed: int) -> "pl.DataFrame":
    from haulwise.haulage.events import event_table

    return event_table(scenario.layout.mine, logged_run(scenario.layout, rule_for(scenario, policy), seed))


def replay(scenario: HaulageScenario, policy: Policy, seed: int) -> Replay:
    from haulwise.haulage.replay import animation

    return animation(scenario, policy.label, logged_run(scenario.layout, rule_for(scenario, policy), seed))
