"""The supply chain, as experiments and reports know it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from haulwise.chain.build.arrays import build_chain, opening_state
from haulwise.chain.model import size_of
from haulwise.chain.planners import PLANNERS, planner_maker
from haulwise.chain.results import charts, measures
from haulwise.chain.results.obstacles import obstacles
from haulwise.chain.runs import foresight_bound, play_run
from haulwise.chain.scenario import ChainScenario
from haulwise.charts import colours
from haulwise.contract.figures import Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Comparison, Kpi
from haulwise.contract.world import Batch, Simulate, World

if TYPE_CHECKING:
    import polars as pl

# The bound takes seconds a run and varies little between runs, so the first few are enough.
BOUNDED_RUNS = 6
LARGEST_BOUNDED = 100_000  # days times size


class ChainWorld(World):
    SCENARIO = ChainScenario
    HEADLINE = "profit"
    RUN_NOUN = "episode"
    POLICY_NOUN = "planner"
    POLICIES = PLANNERS.summaries

    def default_policies(self, scenario: ChainScenario) -> Sequence[str]:
        return ["greedy", "lookahead"]

    def default_runs(self, scenario: ChainScenario, policies: Sequence[Policy]) -> int:
        return BOUNDED_RUNS if _can_be_bounded(scenario) else 2

    def batch_size(self, scenario: ChainScenario, policy: Policy) -> int:
        return max(1, 10 // scenario.days)

    def kpis(self, scenario: ChainScenario) -> Sequence[Kpi]:
        return measures.kpis(scenario)

    def prepare(self, scenario: ChainScenario, policy: Policy) -> Simulate:
        planner_maker(policy)  # refuses a policy that cannot work, before any run
        return partial(_simulate, scenario, policy)

    def period(self, scenario: ChainScenario) -> str:
        return scenario.setting_name("days", scenario.days)

    def ceiling(self, scenario: ChainScenario) -> Simulate | None:
        return partial(_bounds, scenario) if _can_be_bounded(scenario) else None

    def findings(self, comparison: Comparison) -> Sequence[str]:
        found = []
        for group in comparison.groups:
            chain = build_chain(group[0].scenario)
            opening = f"With {group[0].setting}: " if comparison.swept else ""
            found += [opening + sentence for sentence in obstacles(chain, opening_state(chain))]
        best = comparison.best(comparison.focus)
        if best.ceiling is None:
            found.append("This chain is too large for the perfect-foresight bound, so it is left out.")
        elif best.ceiling.mean > 0:
            share = best.headlines[:BOUNDED_RUNS].mean() / best.ceiling.mean
            which = f"the first {BOUNDED_RUNS} episodes" if comparison.runs > BOUNDED_RUNS else "these episodes"
            found.append(
                f"On {which}, {best.policy} earns {100 * share:.1f} % of the ceiling, {best.ceiling.text()} $,"
                " which no plan could pass even with perfect foresight."
            )
        return found

    def sections(self, comparison: Comparison) -> Sequence[Section]:
        group = comparison.focus
        profiles = {cell.policy: cell.profiles for cell in group}
        drawn = charts.sections(build_chain(group[0].scenario), profiles, colours(comparison.policies))
        opening = Section("The chain", f"The charts that follow are for {group[0].setting}.")
        return [opening, *drawn] if comparison.swept else drawn

    def events(self, scenario: ChainScenario, policy: Policy, seed: int) -> "pl.DataFrame":
        from haulwise.chain.results.events import flow_table  # Polars is slow to import

        return flow_table(play_run(build_chain(scenario), policy, seed, 0))


WORLD = ChainWorld()


def _can_be_bounded(scenario: ChainScenario) -> bool:
    return scenario.days * size_of(build_chain(scenario)) <= LARGEST_BOUNDED


def _simulate(scenario: ChainScenario, policy: Policy, seed: int, runs: range) -> Batch:
    chain = build_chain(scenario)
    return measures.joined([measures.measure(play_run(chain, policy, seed, run)) for run in runs])


def _bounds(scenario: ChainScenario, seed: int, runs: range) -> Batch:
    chain = build_chain(scenario)
    bounds = [foresight_bound(chain, seed, run) for run in runs if run < BOUNDED_RUNS]
    return Batch({WORLD.HEADLINE: np.array(bounds)})
