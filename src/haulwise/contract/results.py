"""Estimates, and the comparison of policies that they add up to."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from haulwise.wording import listed

AS_NEAR = 0.5  # points of a percentage, within which two policies are as near to a plan
ROUNDING = 1 - 1e-9


@dataclass(frozen=True)
class Kpi:
    name: str
    label: str
    unit: str = ""
    decimals: int = 1
    main: bool = False  # gets a column in the terminal and a chart in the report
    detail: bool = False  # one of many alike, such as a shovel's loads; the world's own sections show it
    above: float | None = None  # the target, if it has one
    below: float | None = None

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


class Estimate(NamedTuple):
    """A mean and the half-width of its 95 % Student-t interval: floats, or arrays for a profile."""

    mean: Any
    ci95: Any

    @property
    def detectable(self) -> bool:
        return bool(abs(self.mean) > self.ci95)

    def text(self, decimals: int = 0, sign: str = "") -> str:
        if math.isnan(self.mean):
            return "n/a"
        spread = "" if math.isnan(self.ci95) else f" ± {self.ci95:,.{decimals}f}"
        return f"{self.mean:{sign}z,.{decimals}f}{spread}"

    def span(self, decimals: int = 0, sign: str = "") -> str:
        """The ends of the interval."""
        low, high = (f"{self.mean + side * self.ci95:{sign}z,.{decimals}f}" for side in (-1, 1))
        return low if low == high else f"between {low} and {high}"


UNKNOWN = Estimate(math.nan, math.nan)


def half_width(count: Any, squares: Any) -> Any:
    """The 95 % half-width of a mean of `count` values whose squared deviations sum to `squares`."""
    from scipy.special import stdtrit

    with np.errstate(invalid="ignore", divide="ignore"):
        return stdtrit(count - 1, 0.975) * np.sqrt(np.divide(squares, (count - 1.0) * count))


def estimate(values: Iterable[float]) -> Estimate:
    sample = np.asarray(values, float)
    mean = sample.mean()
    return Estimate(float(mean), float(half_width(len(sample), ((sample - mean) ** 2).sum())))


@dataclass(frozen=True)
class Cell:
    """One policy under one combination of settings."""

    policy: str
    settings: Mapping[str, Any]
    scenario: Any
    kpis: Mapping[str, Estimate]
    profiles: Mapping[str, Estimate]
    by_run: Mapping[str, np.ndarray]  # the KPIs that are kept for pairing, the headline first
    ceiling: Estimate | None = None
    keeps_plan: bool = True  # also true with no plan. With one, the KPI `off_plan` says how nearly

    @property
    def headlines(self) -> np.ndarray:
        """[run]"""
        return next(iter(self.by_run.values()))

    @property
    def setting(self) -> str:
        return self.named(self.settings)

    def named(self, paths: Iterable[str]) -> str:
        """These of its settings, as the reader would say them: "31 T290 trucks"."""
        return listed([self.scenario.setting_name(path, self.settings[path]) for path in paths])

    def minus(self, other: "Cell", kpi: str | None = None) -> Estimate:
        """The paired difference in the headline, or in another KPI of `by_run`."""
        if kpi is None:
            return estimate(self.headlines - other.headlines)
        if kpi not in self.by_run or kpi not in other.by_run:
            return UNKNOWN
        differences = self.by_run[kpi] - other.by_run[kpi]
        known = differences[~np.isnan(differences)]
        return estimate(known) if len(known) else UNKNOWN

    def wins(self, other: "Cell") -> float:
        """The share of runs in which it does better."""
        return float(np.mean(self.headlines > other.headlines))


@dataclass(frozen=True)
class Goal:
    """A figure that the user wants a sweep to reach, on average."""

    kpi: Kpi
    level: float

    def __str__(self) -> str:
        return self.amount(f"{self.level:,.10g}")

    def amount(self, figure: str) -> str:
        """Such as "30,000 t/h". The KPI is named where its unit alone would leave doubt."""
        if self.kpi.unit == "t/h" and self.kpi.main:
            return f"{figure} t/h"
        return f"{figure} {self.kpi.unit}".strip() + f" ({self.kpi.label})"

    def reached_by(self, cell: Cell) -> float:
        return float(np.nan_to_num(cell.kpis.get(self.kpi.name, UNKNOWN).mean, nan=-math.inf))

    def met_by(self, cell: Cell) -> bool:
        return cell.keeps_plan and self.reached_by(cell) >= ROUNDING * self.level

    def nearest(self, cells: Iterable[Cell]) -> Cell:
        """The one that gives the most, on the plan if any is."""
        return max(cells, key=lambda cell: (cell.keeps_plan, self.reached_by(cell)))

    def outcome(self, cell: Cell) -> str:
        """What the cell gives, and how surely."""
        figure = cell.kpis.get(self.kpi.name, UNKNOWN)
        share = np.mean(cell.by_run.get(self.kpi.name, math.nan) >= ROUNDING * self.level)
        average = self.amount(figure.text(self.kpi.decimals))
        sentence = f"It averages {average}, and reaches the goal in {100 * share:.0f} % of runs."
        if not cell.keeps_plan:
            return f"{sentence} But it is off the plan."
        if abs(figure.mean - self.level) < figure.ci95:
            return f"{sentence} The average is too close to call, so ask for more runs (--runs)."
        return sentence


@dataclass(frozen=True)
class Recommendation:
    """The cell of a sweep that the answer is about."""

    cell: Cell
    sentence: str
    findings: Sequence[str] = ()
    suffices: bool = True  # if not, nothing that was tried does what was asked, and this cell comes nearest


Group = Sequence[Cell]  # one cell for each policy, under the same settings


@dataclass(frozen=True)
class Comparison:
    groups: Sequence[Group]  # one for each combination of settings
    kpis: Sequence[Kpi]  # the headline first
    seed: int
    runs: int
    notes: Sequence[str] = field(default=())
    goal: Goal | None = None
    recommendation: Recommendation | None = None
    noun: str = "run"  # what one run is called

    @property
    def cells(self) -> list[Cell]:
        return [cell for group in self.groups for cell in group]

    @property
    def policies(self) -> list[str]:
        return [cell.policy for cell in self.groups[0]]

    @property
    def headline(self) -> Kpi:
        return self.kpis[0]

    @cached_property
    def swept(self) -> list[str]:
        """The settings that take more than one value."""
        first = self.groups[0][0].settings
        return [key for key in first if any(group[0].settings[key] != first[key] for group in self.groups)]

    @cached_property
    def axis(self) -> str:
        """The swept setting that charts and steps run along: a number if any is, and the one with the most values."""
        return max(self.swept, key=lambda path: (self.is_numeric(path), len(self.split_by([path]))))

    def is_numeric(self, path: str) -> bool:
        return all(type(group[0].settings[path]) in (int, float) for group in self.groups)

    @cached_property
    def focus(self) -> Group:
        """The group that the answer is about: the recommended one, or else the last."""
        if self.recommendation is None:
            return self.groups[-1]
        return next(group for group in self.groups if group[0].settings is self.recommendation.cell.settings)

    @property
    def leader(self) -> Cell:
        """The recommended cell, or else the best under the last settings."""
        return self.recommendation.cell if self.recommendation else self.best(self.focus)

    def split_by(self, paths: Sequence[str]) -> list[list[Group]]:
        """The groups, gathered by their values of these settings."""
        gathered: dict[str, list[Group]] = {}
        for group in self.groups:
            gathered.setdefault(repr([group[0].settings[path] for path in paths]), []).append(group)
        return list(gathered.values())

    def lines_along(self, paths: Sequence[str]) -> list[list[Group]]:
        """In each line these settings vary, and every other stays as it is."""
        return self.split_by([path for path in self.swept if path not in paths])

    def along(self, paths: Sequence[str]) -> list[Group]:
        """The line that passes through the focus."""
        return next(line for line in self.lines_along(paths) if any(group is self.focus for group in line))

    def like(self, cell: Cell, group: Group) -> Cell:
        """The cell of the same policy in another group."""
        return next(other for other in group if other.policy == cell.policy)

    def step_before(self, cell: Cell) -> Cell | None:
        """The same policy at the previous value along the axis."""
        group = self._groups_before.get(id(cell.settings))
        return self.like(cell, group) if group else None

    @cached_property
    def _groups_before(self) -> dict[int, Group]:
        lines = self.lines_along([self.axis]) if self.swept else []
        return {id(group[0].settings): before for line in lines for before, group in pairwise(line)}

    def best(self, group: Sequence[Cell]) -> Cell:
        """Of those that keep to the plan, or else the nearest to it."""
        contenders = [cell for cell in group if cell.keeps_plan] or _nearest_to_plan(group)
        return max(contenders, key=lambda cell: cell.kpis[self.headline.name].mean)


def _nearest_to_plan(group: Sequence[Cell]) -> list[Cell]:
    if "plan_compliance" in group[0].kpis:
        misses = [-cell.kpis["plan_compliance"].mean for cell in group]
    else:
        misses = [cell.kpis["off_plan"].mean for cell in group]
    return [cell for cell, miss in zip(group, misses, strict=True) if miss <= min(misses) + AS_NEAR]
