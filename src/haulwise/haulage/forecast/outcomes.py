"""How a shift ends in each future, and the figures that sum that up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.contract.results import estimate
from haulwise.haulage.estimate.trips import crushers
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.plan.planned import PlannedScenario

RANGE = (0.05, 0.95)
SAFE = 0.8  # the chance of meeting every target, below which the plan is at risk


def shift_targets(scenario: PlannedScenario) -> np.ndarray:
    """[line]: tonnes, or 0. A real shift has no warm-up, so they hold at the same rate for the whole of it."""
    mine = scenario.layout.mine
    return np.append(mine.stations.target, mine.material_targets) * scenario.shift.length / mine.counted_minutes


def caveats(scenario: PlannedScenario) -> list[str]:
    found, shift = [], scenario.shift
    if scenario.targets and scenario.target_minutes != shift.length:
        found.append(f"The targets are scaled from {scenario.target_minutes:g} min to the shift's {shift.length:g}.")
    if scenario.calibration and not scenario.calibration.rest_of_shift:
        found.append(
            "This twin has no record of how its mine's shifts end, so the range is likely to be too narrow. "
            "Calibrate it again, on three shifts or more."
        )
    return found


def line_names(mine: PaperMine) -> list[str]:
    return [*mine.station_names, *mine.material_names]


def range_of(values: np.ndarray) -> np.ndarray:
    """Weibull's ranks give a range that holds nine new futures in ten, however few it was made from."""
    return np.quantile(values, RANGE, method="weibull")


@dataclass(frozen=True)
class Outcomes:
    scenario: PlannedScenario
    present: Present
    tonnes: np.ndarray  # [future, line]: of the whole shift

    @property
    def totals(self) -> np.ndarray:
        return self.tonnes[:, self.present.mine.dumps].sum(axis=1)

    @property
    def shortfalls(self) -> np.ndarray:
        """[future, line]. Too much of one thing does not make up for too little of another."""
        return (shift_targets(self.scenario) - self.tonnes).clip(min=0)

    @property
    def chance(self) -> float | None:
        """Of meeting every target, if there are any."""
        return float(np.mean(~self.shortfalls.any(axis=1))) if self.scenario.targets else None

    def summary(self) -> dict[str, Any]:
        mine, targets, chance = self.present.mine, shift_targets(self.scenario), self.chance
        names, met = line_names(mine), (self.shortfalls == 0).mean(axis=0)
        fitted = self.scenario.calibration.crushers if self.scenario.calibration else ()
        crushes = crushers(mine) | np.isin(mine.station_names, fitted)
        return {
            "tonnes": self._figures(list(mine.dumps)),
            "chance": chance,
            "at_risk": chance is not None and chance < SAFE,
            "targets": [
                {"name": names[k], "target": round(targets[k]), **self._figures([k]), "chance": float(met[k])}
                for k in np.flatnonzero(targets).tolist()
            ],
            "dumps": [{"name": names[k], "crusher": bool(crushes[k]), **self._figures([k])} for k in mine.dumps],
            "futures": len(self.tonnes),
        }

    def _figures(self, lines: list[int]) -> dict[str, int]:
        totals, so_far = self.tonnes[:, lines].sum(axis=1), self.present.so_far[lines].sum()
        before = self.present.tonnes_before(range(len(self.present.earlier)))[:, lines].sum(axis=1).mean()
        low, high = range_of(totals)
        figures = {"so_far": so_far, "unseen": before - so_far, "mean": totals.mean(), "low": low, "high": high}
        return {key: round(value) for key, value in figures.items()}

    def against(self, base: "Outcomes") -> dict[str, Any]:
        """Paired differences, each with the half-width of its 95 % interval. Both must be of the same futures."""

        def paired(differences: np.ndarray) -> dict[str, int]:
            return {key: round(value) for key, value in estimate(differences)._asdict().items()}

        names, change = line_names(self.present.mine), self.tonnes - base.tonnes
        return {
            "tonnes": paired(self.totals - base.totals),
            "shortfall": paired((self.shortfalls - base.shortfalls).sum(axis=1)),
            "chance_before": base.chance,
            "lines": {name: paired(change[:, k]) for k, name in enumerate(names)},
        }
