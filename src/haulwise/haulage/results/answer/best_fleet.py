"""The fleet that a sweep of fleet sizes recommends: the cheapest that meets the plan."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from haulwise.contract.results import ROUNDING, UNKNOWN, Cell, Comparison, Group, Recommendation
from haulwise.haulage.results.answer.plan_keeping import missed_targets
from haulwise.wording import counted

MET = 99  # percent of the targets' tonnes. A dispatcher that aims to stop at them falls a little either side
SAFE = 0.9  # of the runs
MOST_NAMED = 6


def fleet_sweep(comparison: Comparison) -> list[str]:
    return [path for path in comparison.swept if path.startswith("fleets.") and path.endswith(".count")]


def best_fleet(comparison: Comparison) -> Recommendation | None:
    if not fleet_sweep(comparison):
        return None
    search = FleetSearch(comparison)
    return search.recommendation() if search.has_a_duty or search.costed else None


def worth_of_a_truck(comparison: Comparison) -> str:
    """The answer to a sweep of one fleet's size, where nothing says which size is best."""
    paths = fleet_sweep(comparison)
    if comparison.recommendation or len(paths) != 1 or paths != comparison.swept:
        return ""
    cells = [comparison.like(comparison.leader, group) for group in comparison.groups]
    fewest, *_, most = sorted(cells, key=lambda cell: cell.settings[paths[0]])
    gain = most.minus(fewest)
    if not (gain.detectable and gain.mean > 0):
        return ""
    each = gain.mean / (most.settings[paths[0]] - fewest.settings[paths[0]])
    return f"From {fewest.named(paths)} to {most.named(paths)}, each truck adds {each:,.0f} t/h on average. "


def targets_delivered(cell: Cell) -> float:
    """The percentage of the targets' tonnes, over all runs together. `keeps_plan` says whether the mix is right."""
    targets = cell.scenario.targets
    reached = sum(cell.kpis[f"target.{name}"].mean * tonnes for name, tonnes in targets.items())
    return reached / sum(targets.values())


def _cost_per_tonne(cell: Cell) -> float:
    cost = cell.kpis.get("cost_per_tonne", UNKNOWN).mean
    return math.inf if math.isnan(cost) else cost


class FleetSearch:
    """A fleet's duty is the user's goal, or else the mine's targets. With neither, the lowest cost a tonne is best."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.goal, self.paths = comparison, comparison.goal, fleet_sweep(comparison)
        self.others = [path for path in comparison.swept if path not in self.paths]
        self.has_a_duty = bool(self.goal) or all(cell.scenario.targets for cell in comparison.cells)
        self.duty = f"reaches {self.goal}" if self.goal else "meets the plan"
        self.costed = all("cost_per_tonne" in cell.kpis for cell in comparison.cells)

    def suffices(self, cell: Cell) -> bool:
        if self.goal:
            return self.goal.met_by(cell)
        if self.has_a_duty:
            return cell.keeps_plan and targets_delivered(cell) >= MET and not missed_targets(cell)
        return cell.keeps_plan

    def price(self, cell: Cell) -> float:
        """With no costs, the fleet's capacity stands for its price."""
        if not self.has_a_duty:
            return _cost_per_tonne(cell)
        if self.costed:
            return cell.kpis["cost"].mean
        return cell.scenario.fleet_capacity

    def cheapest(self, groups: Sequence[Group]) -> Cell | None:
        enough = [cell for group in groups for cell in group if self.suffices(cell)]
        best = min(enough, key=self.price, default=None)
        if best is None or not self.has_a_duty:
            return best
        # A poor dispatcher or a long lag saves fuel only by moving less, so price chooses the fleet and no more.
        # Other settings are the first that are enough with that fleet, and the dispatcher is the best under them.
        first = next(cell for cell in enough if cell.named(self.paths) == best.named(self.paths))
        return max((cell for cell in enough if cell.settings is first.settings), key=lambda cell: cell.kpis["tph"].mean)

    def recommendation(self) -> Recommendation:
        best = self.cheapest(self.comparison.groups)
        if best is None:
            return self._nearest()
        if not self.has_a_duty:
            reason = f"the lowest cost per tonne, {best.kpis['cost_per_tonne'].text(3)}"
        elif self.costed:
            reason = f"the cheapest that {self.duty}, at {best.kpis['cost_per_tonne'].text(3)} a tonne"
        else:
            reason = f"the smallest that {self.duty} on average"
        findings = [*self._outcome(best), *self._edge(best), *self._rivals(best), *self._elsewhere(best)]
        sentence = f"The best fleet is {self._name(best)}: {reason}.{self._how_often(best)}{self._in_true_tonnes(best)}"
        return Recommendation(best, sentence, findings)

    def _in_true_tonnes(self, best: Cell) -> str:
        """For a twin that counts tonnes as its export does, where that has lost loads."""
        record = best.scenario.calibration
        if not (record and record.loads_left_out and self.goal and self.goal.kpi.unit in ("t", "t/h")):
            return ""
        as_recorded, fleets = (
            replace(self.goal, level=self.goal.level / (1 + record.loads_left_out)),
            self._alternatives(best),
        )
        enough = min(filter(as_recorded.met_by, fleets), key=self.price)
        perhaps = ", and perhaps fewer" if enough is min(fleets, key=self.price) else ""
        return (
            " That is for tonnes as the export counts them, and it has lost loads. If the goal is in true tonnes, "
            f"{enough.named(self.paths)} will do{perhaps}."
        )

    def _runs_met(self, cell: Cell) -> int:
        kpi, level = (self.goal.kpi.name, self.goal.level) if self.goal else ("plan_compliance", 100)
        return int(np.sum(cell.by_run[kpi] >= ROUNDING * level))

    def _how_often(self, best: Cell) -> str:
        """A fleet that is enough on average can still fall short in nearly half its shifts."""
        runs, noun = self.comparison.runs, self.comparison.noun
        if not self.has_a_duty or runs == 1:
            return ""
        targets = "meets the target" if len(best.scenario.targets) == 1 else "meets every target"
        met = self._runs_met(best)
        said = f" It {self.duty if self.goal else targets} in {met:,} of the {counted(runs, noun)}."
        safe = [cell for cell in self._alternatives(best) if self._runs_met(cell) >= SAFE * runs]
        if met < SAFE * runs and safe:
            said += f" To do so in nine {noun}s out of ten takes {min(safe, key=self.price).named(self.paths)}."
        return said

    def _alternatives(self, best: Cell) -> list[Cell]:
        """Every fleet that keeps to the plan under the same dispatcher and conditions."""
        return [
            cell
            for cell in self.comparison.cells
            if cell.policy == best.policy and cell.named(self.others) == best.named(self.others) and cell.keeps_plan
        ]

    def _nearest(self) -> Recommendation:
        cells = self.comparison.cells
        if self.goal:
            cell = self.goal.nearest(cells)
        elif self.has_a_duty:
            cell = max(
                cells,
                key=lambda each: (each.keeps_plan, round(each.kpis["plan_compliance"].mean, 1), -self.price(each)),
            )
        else:
            cell = min(cells, key=lambda each: each.kpis["off_plan"].mean)
        duty = self.duty if self.has_a_duty else "keeps to the plan"
        sentence = f"None of these fleets {duty}. The nearest is {self._name(cell)}."
        return Recommendation(cell, sentence, list(self._outcome(cell)), suffices=False)

    def _name(self, cell: Cell) -> str:
        conditions = f" with {cell.named(self.others)}" if self.others else ""
        return f"{cell.named(self.paths)} under {cell.policy}{conditions}"

    def _outcome(self, cell: Cell) -> Iterator[str]:
        if self.goal:
            yield self.goal.outcome(cell)
        elif self.has_a_duty and len(cell.scenario.targets) == 1:
            yield f"On average it delivers {targets_delivered(cell):.1f} % of the target."
        elif self.has_a_duty:
            least = min(cell.scenario.targets, key=lambda name: cell.kpis[f"target.{name}"].mean)
            yield (
                f"On average it delivers {targets_delivered(cell):.1f} % of the targets' tonnes. "
                f"The least attained is {least}, at {cell.kpis[f'target.{least}'].mean:.1f} %."
            )

    def _edge(self, best: Cell) -> Iterator[str]:
        for path in self.paths:
            tried = [group[0].settings[path] for group in self.comparison.groups]
            may_be_fewer = 0 < best.settings[path] == min(tried)
            may_be_more = best.settings[path] == max(tried) and (len(self.paths) > 1 or not self.has_a_duty)
            if may_be_fewer or may_be_more:
                yield f"{best.named([path])} is at the end of the sizes tried, so widen the sweep."

    def _rivals(self, best: Cell) -> Iterator[str]:
        """Other fleets under the same dispatcher and conditions, whose cost per tonne is lower or no different."""
        if not self.costed:
            return
        fleets = self._alternatives(best)
        if not self.has_a_duty:
            gaps = [(cell, cell.minus(best, "cost_per_tonne")) for cell in fleets if cell is not best]
            if tied := [cell.named(self.paths) for cell, gap in gaps if gap.mean <= gap.ci95]:
                yield f"There is no detectable difference in cost per tonne from {'; '.join(tied[:MOST_NAMED])}."
            return
        lowest = min(fleets, key=_cost_per_tonne)
        if (saving := best.minus(lowest, "cost_per_tonne")).detectable:
            but = "it costs more in all" if self.suffices(lowest) else "it falls short"
            yield f"With {lowest.named(self.paths)} a tonne costs {saving.text(3)} less, but {but}."

    def _elsewhere(self, best: Cell) -> Iterator[str]:
        """The best fleet under each value of the other settings, and under the first dispatcher."""

        def fleet(groups: Sequence[Group]) -> str:
            cell = self.cheapest(groups)
            return cell.named(self.paths) if cell else "none of those tried"

        lines = self.comparison.lines_along(self.paths)
        if 1 < len(lines) <= MOST_NAMED:
            each = [f"with {line[0][0].named(self.others)}, {fleet(line)}" for line in lines]
            yield f"The best fleet in each case: {'; '.join(each)}."
        if best.policy != (first := self.comparison.policies[0]):
            alike = [
                group[:1] for line in lines for group in line if group[0].named(self.others) == best.named(self.others)
            ]
            if self.cheapest(alike):
                yield f"Under {first}, the best fleet is {fleet(alike)}."
            else:
                yield f"Under {first}, none of these fleets {self.duty if self.has_a_duty else 'keeps to the plan'}."
