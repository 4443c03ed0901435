"""Haulage from the middle of a shift, as experiments and reports know it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from haulwise.contract.figures import Grid, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import AS_NEAR, Cell, Comparison, Kpi
from haulwise.contract.world import Batch, World
from haulwise.errors import InputError
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.log import Log
from haulwise.haulage.engine.simulator import logged
from haulwise.haulage.forecast.futures import play_on, tonnes_to_come
from haulwise.haulage.forecast.outcomes import Outcomes, caveats, line_names, range_of, shift_targets
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.answer.caveats import export_warnings
from haulwise.haulage.results.kpis import COMMON
from haulwise.haulage.results.ledger import Ledger
from haulwise.haulage.world import HaulageWorld, Shifts
from haulwise.wording import listed

NO_TARGETS = (
    "The mine has no targets, so dispatchers may differ in which shovels they use. Compare their tonnes by shovel."
)
FEWEST_FOR_A_RANGE = 20  # runs
# These are of the rest of the shift alone. The others are totals or rates of a whole run.
_OF_THE_REST = ("cycle_time", "queue_at_source", "queue_at_sink", "hang_time", "availability", "utilization")


@dataclass(frozen=True)
class RestOfShifts:
    shifts: Shifts
    present: Present

    def __call__(self, seed: int, runs: range) -> Batch:
        scenario, present = self.shifts.scenario, self.present
        played = play_on(scenario.layout, self.shifts.rule, present, seed, runs)
        to_come = tonnes_to_come(scenario, present, played)
        outcomes, ledger = Outcomes(scenario, present, present.tonnes_before(runs) + to_come), Ledger(scenario, played)
        figures = {kpi.name: compute(ledger) for kpi, compute in COMMON if kpi.name in _OF_THE_REST}
        hours = (present.shift[1] - present.now) / 60
        figures |= {"tph": to_come[:, present.mine.dumps].sum(axis=1) / hours}
        values = {kpi.name: figures[kpi.name] if each is None else each for kpi, each in _definitions(outcomes)}
        return Batch(values, notes=(*present.notes, *caveats(scenario), *export_warnings(scenario), *scenario.remarks))


def _definitions(outcomes: Outcomes) -> Iterator[tuple[Kpi, Any]]:
    """Each KPI with its value by run, unless that comes from the engine's ledger."""
    mine, targets, tonnes = outcomes.present.mine, shift_targets(outcomes.scenario), outcomes.tonnes
    yield Kpi("tonnes", "Tonnes by the end of the shift", "t", 0, main=True), outcomes.totals
    yield Kpi("tph", "Throughput from now on", "t/h", 0, main=True), None
    if targets.any():
        met, compliance = ~outcomes.shortfalls.any(axis=1), 1 - outcomes.shortfalls.sum(axis=1) / targets.sum()
        yield Kpi("plan_met", "Chance of meeting every target", "%", 0, main=True), 100.0 * met
        yield Kpi("plan_compliance", "Plan compliance", "%", main=True), 100 * compliance
    yield from ((replace(kpi, main=False), None) for kpi, _ in COMMON if kpi.name in _OF_THE_REST)
    for line, name in enumerate(line_names(mine)):
        if line not in mine.depots:
            key = "tonnes" if line < len(mine.stations) else "material"
            yield Kpi(f"{key}.{name}", f"Tonnes, {name}", "t", 0, detail=True), tonnes[:, line]
        if targets[line]:
            yield Kpi(f"target.{name}", f"Target attained, {name}", "%"), 100 * tonnes[:, line] / targets[line]
            yield Kpi(f"met.{name}", f"Chance of meeting, {name}", "%", 0), 100.0 * (tonnes[:, line] >= targets[line])


class MidShiftWorld(HaulageWorld):
    """Every run starts from one present, and ends with its shift. Settings take effect from then on."""

    HEADLINE = "tonnes"
    PAIRED = ("tph",)
    EXPLAINED = ()

    def __init__(self, present: Present, options: Sequence[str]) -> None:
        self.present, self.options = present, options
        picture = present.picture
        told = [np.asarray(picture.trucks).tolist(), picture.stations.down.tolist(), picture.gauges.charge.tolist()]
        told += [present.now, present.so_far.tolist(), present.earlier.tolist(), present.back_at]
        self.identity = hashlib.sha256(repr(told).encode()).hexdigest()

    def default_policies(self, scenario: PlannedScenario) -> Sequence[str]:
        """Today's practice, and the one that steers back to the plan."""
        return [super().default_policies(scenario)[0], "predictive"]

    def kpis(self, scenario: PlannedScenario) -> Sequence[Kpi]:
        self._check(scenario)
        return [kpi for kpi, _ in _definitions(Outcomes(scenario, self.present, self.present.so_far[None]))]

    def prepare(self, scenario: PlannedScenario, policy: Policy) -> Any:
        self._check(scenario)
        return RestOfShifts(super().prepare(scenario, policy), self.present)

    def _check(self, scenario: PlannedScenario) -> None:
        start, end = self.present.shift
        mine, before = scenario.layout.mine, self.present.mine
        names = ("station_names", "face_names", "place_names", "material_names", "fleet_names")
        same_shift = scenario.shift.length == end - start and mine.horizon >= end
        if not same_shift or any(getattr(mine, name) != getattr(before, name) for name in names):
            raise InputError(
                "With --start, a setting cannot change the shift, or which fleets, stations and places there are. "
                "Make that change in the scenario."
            )

    def ceiling(self, scenario: PlannedScenario) -> None:
        return None

    def conclude(self, cell: Cell) -> Cell:
        return cell

    def recommend(self, comparison: Comparison) -> None:
        return None

    def answer(self, comparison: Comparison, verdict: str) -> str:
        present, best = self.present, comparison.best(comparison.focus)
        so_far = (present.so_far + present.earlier.mean(axis=0))[present.mine.dumps].sum()
        sentence = f"At minute {present.now:,.0f} the shift has moved {so_far:,.0f} t"
        if comparison.runs >= FEWEST_FOR_A_RANGE:
            low, high = range_of(best.headlines)
            sentence += f", and under {best.policy} it ends between {low:,.0f} and {high:,.0f} t nine times in ten"
        sentence += f". {verdict}"
        if best.scenario.targets:
            nearest = max(comparison.focus, key=lambda cell: cell.kpis["plan_compliance"].mean)
            own, rival = (cell.kpis["plan_compliance"].mean for cell in (best, nearest))
            if rival - own > AS_NEAR:
                sentence += f" But {best.policy} meets {own:.1f} % of the targets, and {nearest.policy} {rival:.1f} %."
        return sentence

    def period(self, scenario: PlannedScenario) -> str:
        return f"one shift, from minute {self.present.now:,.0f} of the run"

    def run_noun(self, scenarios: Sequence[PlannedScenario]) -> str:
        return "shift"

    contest, brief = World.contest, World.brief

    def findings(self, comparison: Comparison) -> Sequence[str]:
        group, best = comparison.focus, comparison.best(comparison.focus)
        if not best.scenario.targets:
            return [NO_TARGETS] if len(group) > 1 else []
        targets = [
            f"{name} {best.kpis[f'target.{name}'].mean:.0f} % (met in {best.kpis[f'met.{name}'].mean:.0f} % of shifts)"
            for name in best.scenario.targets
        ]
        return [f"Under {best.policy}, the targets end on average at: {listed(targets)}."]

    def sections(self, comparison: Comparison) -> Sequence[Section]:
        group, kpis = comparison.focus, [kpi for kpi in comparison.kpis if kpi.detail]
        so_far = np.delete(self.present.so_far + self.present.earlier.mean(axis=0), self.present.mine.depots)
        rows = [
            [kpi.name.partition(".")[2], f"{tonnes:,.0f}", *(cell.kpis[kpi.name].text() for cell in group)]
            for kpi, tonnes in zip(kpis, so_far, strict=True)
        ]
        header = ["Shovel, dump or material", "So far", *(cell.policy for cell in group)]
        return [Section("Where the tonnes end up", "", [Grid("Tonnes by the end of the shift", header, rows)])]

    def first_run(self, scenario: PlannedScenario, policy: Policy, seed: int) -> Log:
        rule = rule_for(scenario, policy)
        return logged(lambda log: play_on(scenario.layout, rule, self.present, seed, range(1), log))
