"""Freight, as experiments and reports know it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Replay, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison, Kpi
from haulwise.contract.world import Simulate
from haulwise.freight import replay as playback
from haulwise.freight.engine.build import setting_of
from haulwise.freight.kpis import definitions
from haulwise.freight.scenario import FreightScenario
from haulwise.freight.schedulers import BUILT_IN
from haulwise.freight.simulation import Simulation, is_compiled

if TYPE_CHECKING:
    import polars as pl

SCENARIO = FreightScenario
HEADLINE = "deliveries"
RUN_NOUN = "run"
ANIMATED = True
POLICIES = {name: description for name, (_, description) in BUILT_IN.items()}


def _effort(scenario: FreightScenario, policy: Policy) -> float:
    """Roughly the seconds that a run takes."""
    if scenario.on_square:
        planes, steps = scenario.planes.count, scenario.square.steps
        decisions, pairs = steps * min(planes / 12, 1), float(planes * scenario.live)
    else:
        orders = (scenario.shipments.per_day or 100) * scenario.days
        decisions, pairs = 4 * orders, len(scenario.fleet) * orders / scenario.days
    per_decision = (4e-7 + 2e-8 * pairs) * (3 if policy.source not in ("first-come", "nearest", "assignment") else 1)
    return decisions * (per_decision if is_compiled(policy) else 1e-4 + 10 * per_decision)


def default_policies(scenario: FreightScenario) -> Sequence[str]:
    return list(POLICIES)


def default_runs(scenario: FreightScenario, policies: Sequence[Policy]) -> int:
    seconds = sum(_effort(scenario, policy) for policy in policies)
    return next((runs for runs in (200, 100, 30, 10) if runs * seconds < 10), 3)


def batch_size(scenario: FreightScenario, policy: Policy) -> int:
    return min(max(int(0.1 / _effort(scenario, policy)), 1), 100)


def kpis(scenario: FreightScenario) -> Sequence[Kpi]:
    return [kpi for kpi, _ in definitions(scenario)]


def prepare(scenario: FreightScenario, policy: Policy) -> Simulation:
    return Simulation(setting_of(scenario), policy)


def ceiling(scenario: FreightScenario) -> Simulate | None:
    return None


def conclude(cell: Cell) -> Cell:
    return cell


def answer(comparison: Comparison, verdict: str) -> str:
    return verdict


def findings(comparison: Comparison) -> Sequence[str]:
    return [
        f"Under {cell.policy}{f' ({cell.setting})' * bool(comparison.swept)}, pilots spend "
        f"{cell.kpis['waiting_share'].text(2)} % of their time waiting and "
        f"{cell.kpis['repositioning_share'].text(2)} % repositioning."
        for cell in comparison.groups[0]
        if cell.policy.startswith("competitive")
    ]


def sections(comparison: Comparison) -> Sequence[Section]:
    settings, colour = [group[0].setting for group in comparison.groups], colours(comparison.policies)
    charts = [
        series_chart(
            kpi.label,
            settings,
            {
                policy: gather([group[k].kpis[kpi.name] for group in comparison.groups])
                for k, policy in enumerate(comparison.policies)
            },
            colour,
            "",
            f"% of {'distance' if kpi.name == 'empty_share' else 'time'}",
        )
        for kpi in comparison.kpis
        if kpi.name.endswith("_share")
    ]
    text = (
        "A plane is waiting when it stands empty and on duty. It is repositioning when it flies empty to a place, "
        "such as its base, or toward a shipment that another plane will reach first."
    )
    return [Section("What empty planes do", text, charts)]


def events(scenario: FreightScenario, policy: Policy, seed: int) -> "pl.DataFrame":
    return playback.events(prepare(scenario, policy), seed)


def replay(scenario: FreightScenario, policy: Policy, seed: int) -> Replay:
    return playback.replay(prepare(scenario, policy), seed)
