"""Freight, as experiments and reports know it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Chart, Replay, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Comparison, Kpi
from haulwise.contract.world import AnimatedWorld
from haulwise.freight import replay as playback
from haulwise.freight.demand import demand_of
from haulwise.freight.engine.build import setting_of
from haulwise.freight.kpis import definitions
from haulwise.freight.scenario import FreightScenario
from haulwise.freight.schedulers import SCHEDULERS
from haulwise.freight.simulation import Simulation
from haulwise.freight.stoppages import rates_of
from haulwise.policies.catalogue import is_built_in
from haulwise.wording import counted

if TYPE_CHECKING:
    import polars as pl

SIMPLE_SCHEDULERS = ("first-come", "nearest", "assignment")  # the others take about three times as long


class FreightWorld(AnimatedWorld):
    SCENARIO = FreightScenario
    HEADLINE = "deliveries"
    POLICY_NOUN = "scheduler"
    POLICIES = SCHEDULERS.summaries

    def default_policies(self, scenario: FreightScenario) -> Sequence[str]:
        return list(self.POLICIES)

    def default_runs(self, scenario: FreightScenario, policies: Sequence[Policy]) -> int:
        seconds = sum(_seconds_a_run(scenario, policy) for policy in policies)
        return next((runs for runs in (200, 100, 30, 10) if runs * seconds < 10), 3)

    def batch_size(self, scenario: FreightScenario, policy: Policy) -> int:
        return min(max(int(0.1 / _seconds_a_run(scenario, policy)), 1), 100)

    def kpis(self, scenario: FreightScenario) -> Sequence[Kpi]:
        has_revenue = not scenario.on_square and demand_of(scenario).has_revenue
        return [kpi for kpi, _ in definitions(scenario, has_revenue)]

    def headline(self, scenario: FreightScenario) -> str:
        return self.kpis(scenario)[0].name

    def prepare(self, scenario: FreightScenario, policy: Policy) -> Simulation:
        return Simulation(setting_of(scenario), policy)

    def period(self, scenario: FreightScenario) -> str:
        if scenario.on_square:
            return counted(scenario.square.steps, "step")
        return scenario.setting_name("days", scenario.days)

    def findings(self, comparison: Comparison) -> Sequence[str]:
        found = list(rates_of(comparison.groups[0][0].scenario).notes)
        for cell in comparison.groups[0]:
            if cell.policy.startswith("competitive"):
                name = f"{cell.policy} ({cell.setting})" if comparison.swept else cell.policy
                found.append(
                    f"Under {name}, pilots spend {cell.kpis['waiting_share'].text(2)} % of their time waiting and "
                    f"{cell.kpis['repositioning_share'].text(2)} % repositioning."
                )
        return found

    def sections(self, comparison: Comparison) -> Sequence[Section]:
        charts = [_share_chart(comparison, kpi) for kpi in comparison.kpis if kpi.name.endswith("_share")]
        text = (
            "A plane is waiting when it stands empty and on duty. It is repositioning when it flies empty to a place, "
            "such as its base, or toward a shipment that another plane will reach first."
        )
        return [Section("What empty planes do", text, charts)]

    def events(self, scenario: FreightScenario, policy: Policy, seed: int) -> "pl.DataFrame":
        return playback.events(self.prepare(scenario, policy), seed)

    def replay(self, scenario: FreightScenario, policy: Policy, seed: int) -> Replay:
        return playback.replay(self.prepare(scenario, policy), seed)


WORLD = FreightWorld()


def _seconds_a_run(scenario: FreightScenario, policy: Policy) -> float:
    """A rough figure, from the number of decisions and the pairs of a plane and a shipment that each must weigh."""
    if scenario.on_square:
        planes = scenario.planes.count
        decisions = scenario.square.steps * min(planes / 12, 1)
        pairs = float(planes * scenario.live)
    else:
        orders = (scenario.shipments.per_day or 100) * scenario.days
        decisions = 4 * orders
        pairs = len(scenario.fleet) * orders / scenario.days
    seconds_a_decision = 4e-7 + 2e-8 * pairs
    if policy.source not in SIMPLE_SCHEDULERS:
        seconds_a_decision *= 3
    if not is_built_in(policy):  # it runs in Python
        seconds_a_decision = 1e-4 + 10 * seconds_a_decision
    return decisions * seconds_a_decision


def _share_chart(comparison: Comparison, kpi: Kpi) -> Chart:
    settings = [group[0].setting for group in comparison.groups]
    series = {
        policy: gather([group[k].kpis[kpi.name] for group in comparison.groups])
        for k, policy in enumerate(comparison.policies)
    }
    unit = "% of distance" if kpi.name == "empty_share" else "% of time"
    return series_chart(kpi.label, settings, series, colours(comparison.policies), "", unit)
