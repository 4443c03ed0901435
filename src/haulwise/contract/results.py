"""Estimates, and the comparison of policies that they add up to."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

AS_NEAR = 0.5  # points of a percentage, within which two policies are as near to a plan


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
    headlines: np.ndarray  # [run]
    ceiling: Estimate | None = None
    keeps_plan: bool = True  # also true with no plan. With one, the KPI `off_plan` says how nearly

    @property
    def setting(self) -> str:
        return ", ".join(f"{key} = {value}" for key, value in self.settings.items())

    def to_dict(self, first: "Cell") -> dict[str, Any]:
        """As `--json` has it, paired with the first policy under the same settings."""
        described: dict[str, Any] = {
            "policy": self.policy,
            "settings": self.settings,
            "kpis": {name: estimate._asdict() for name, estimate in self.kpis.items()},
            "vs_first": None if self is first else self.minus(first)._asdict() | {"wins": self.wins(first)},
            "ceiling": None if self.ceiling is None else self.ceiling._asdict(),
        }
        if "off_plan" in self.kpis:
            described["keeps_plan"] = self.keeps_plan
        return described

    def minus(self, other: "Cell") -> Estimate:
        """The paired difference in the headline KPI."""
        return estimate(self.headlines - other.headlines)

    def wins(self, other: "Cell") -> float:
        """The share of runs in which it does better."""
        return float(np.mean(self.headlines > other.headlines))


@dataclass(frozen=True)
class Comparison:
    groups: Sequence[Sequence[Cell]]  # [combination of settings][policy]
    kpis: Sequence[Kpi]  # the headline first
    seed: int
    runs: int
    notes: Sequence[str] = field(default=())

    @property
    def cells(self) -> list[Cell]:
        return [cell for group in self.groups for cell in group]

    @property
    def policies(self) -> list[str]:
        return [cell.policy for cell in self.groups[0]]

    @property
    def headline(self) -> Kpi:
        return self.kpis[0]

    @property
    def swept(self) -> list[str]:
        """The settings that take more than one value."""
        first = self.groups[0][0].settings
        return [key for key in first if any(group[0].settings[key] != first[key] for group in self.groups)]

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
