"""The supply chain, as experiments and reports see it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from haulwise.chain import charts
from haulwise.chain.measures import joined, kpis, measure
from haulwise.chain.model import build_chain, opening_state
from haulwise.chain.planners import PLANNERS, planner_maker
from haulwise.chain.reach import unreachable_clients
from haulwise.chain.runs import foresight_bound, play_run
from haulwise.chain.scenario import ChainScenario
from haulwise.charts import colours
from haulwise.contract.figures import Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison
from haulwise.contract.world import Batch, Simulate

if TYPE_CHECKING:
    import polars as pl

__all__ = ["kpis"]

SCENARIO = ChainScenario
HEADLINE = "profit"
RUN_NOUN = "episode"
ANIMATED = False
POLICIES = {name: planner.SUMMARY for name, planner in PLANNERS.items()}

# The bound takes seconds a run and varies little between runs, so the first few are enough.
BOUNDED_RUNS = 6
LARGEST_BOUNDED = 100_000  # days times size


def default_policies(scenario: ChainScenario) -> Sequence[str]:
    return ["greedy", "lookahead"]


def default_runs(scenario: ChainScenario, policies: Sequence[Policy]) -> int:
    return 6 if scenario.days * scenario.size <= LARGEST_BOUNDED else 2


def batch_size(scenario: ChainScenario, policy: Policy) -> int:
    return max(1, 10 // scenario.days)


def prepare(scenario: ChainScenario, policy: Policy) -> Simulate:
    planner_maker(policy)
    return partial(_simulate, scenario, policy)


def _simulate(scenario: ChainScenario, policy: Policy, seed: int, runs: range) -> Batch:
    chain = build_chain(scenario)
    return joined([measure(play_run(chain, policy, seed, run)) for run in runs])


def ceiling(scenario: ChainScenario) -> Simulate | None:
    return partial(_bounds, scenario) if scenario.days * scenario.size <= LARGEST_BOUNDED else None


def _bounds(scenario: ChainScenario, seed: int, runs: range) -> Batch:
    chain = build_chain(scenario)
    return Batch({HEADLINE: np.array([foresight_bound(chain, seed, run) for run in runs if run < BOUNDED_RUNS])})


def conclude(cell: Cell) -> Cell:
    return cell


def answer(comparison: Comparison, verdict: str) -> str:
    return verdict


def findings(comparison: Comparison) -> Sequence[str]:
    found = []
    for group in comparison.groups:
        chain, setting = build_chain(group[0].scenario), f"With {group[0].setting}: " * bool(comparison.swept)
        found += [setting + sentence for sentence in unreachable_clients(chain, opening_state(chain))]
    best = comparison.best(comparison.groups[-1])
    if best.ceiling is None:
        return [*found, "This chain is too large for the perfect-foresight bound, so it is left out."]
    if best.ceiling.mean > 0:
        share = best.headlines[:BOUNDED_RUNS].mean() / best.ceiling.mean
        which = f"the first {BOUNDED_RUNS} episodes" if comparison.runs > BOUNDED_RUNS else "these episodes"
        found.append(
            f"On {which}, {best.policy} earns {100 * share:.1f} % of the ceiling, {best.ceiling.text()} $,"
            " which no plan could pass even with perfect foresight."
        )
    return found


def sections(comparison: Comparison) -> Sequence[Section]:
    group = comparison.groups[-1]
    profiles = {cell.policy: cell.profiles for cell in group}
    drawn = charts.sections(build_chain(group[0].scenario), profiles, colours(comparison.policies))
    opening = Section("The chain", f"The charts that follow are for {group[0].setting}.")
    return [opening, *drawn] if comparison.swept else drawn


def events(scenario: ChainScenario, policy: Policy, seed: int) -> "pl.DataFrame":
    from haulwise.chain.events import flow_table

    return flow_table(play_run(build_chain(scenario), policy, seed, 0))
