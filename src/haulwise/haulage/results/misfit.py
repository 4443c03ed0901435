"""How far a mine's figures stray from the twin's, beyond the chance that its runs show.

A mine favours one shovel this week and another the next, for reasons that no roster holds. That hardly moves the
total, so the runs' own spread is right for the mine and too narrow for its parts.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri, stdtrit

from haulwise.haulage.scenario.calibration import Calibration, Misfit

LASTING = 0.5  # the share of a part's misfit that stays the same from shift to shift
POWERS = {"loads": 0.5, "cycle_time": 1, "queue_at_source": 1}  # the misfit grows as this power of the figure


def widening(fitted_shifts: int, shifts: int = 1) -> float:
    """The factor on the runs' spread that allows for a fit to few shifts. It is for a sum over `shifts`."""
    if not fitted_shifts:
        return 1.0
    apart = max(fitted_shifts / 2, 1)  # a shift is much like the one before it, so two count as one
    return float(stdtrit(apart + 3, 0.95) / ndtri(0.95) * np.sqrt(1 + max(shifts / 2, 1) / apart))


def fit_misfit(pairs: Sequence[tuple[float | None, np.ndarray]], measure: str, widen: float, lasting: float) -> float:
    """The least that puts nine in ten of these observed figures inside the widened intervals of their runs.

    `lasting` is the share of it that the fit has taken out, as it lasted through the whole period.
    """
    known = [(real, runs[~np.isnan(runs)]) for real, runs in pairs if real is not None]
    figures = [(real, each.mean(), each.var()) for real, each in known if len(each) > 1 and each.mean() > 0]
    if len(figures) < 2:
        return 0.0
    real, mean, chance = np.array(figures, float).T
    needed = ((real - mean) ** 2 / ndtri(0.95) ** 2 - widen**2 * chance) / mean ** (2 * POWERS[measure])
    return round(float(np.sqrt(max(np.nanquantile(needed, 0.9), 0) / (1 - lasting))), 3)


def variance_of_shift(misfit: Misfit, measure: str, runs: np.ndarray) -> float:
    size = max(float(np.nan_to_num(runs).mean()), 0) ** POWERS[measure]
    return float(getattr(misfit, measure) * size) ** 2


def variance_of_sum(misfit: float, sizes: np.ndarray) -> float:
    """Over several shifts, in each of which the error is the misfit times this size."""
    return misfit**2 * float((1 - LASTING) * (sizes**2).sum() + LASTING * sizes.sum() ** 2)


def variance_of_tonnes(by_chance: float, calibration: Calibration | None, loads: float, shifts: int) -> float:
    """Over so many shifts of so many loads each, with a twin's own error. Variances are of shares of the mean."""
    if calibration is None:
        return by_chance
    each = np.full(shifts, max(loads, 1))
    misfit = variance_of_sum(calibration.misfit.mine_blind.loads, np.sqrt(each)) / each.sum() ** 2
    return float(by_chance * widening(calibration.shifts, shifts) ** 2 + misfit)
