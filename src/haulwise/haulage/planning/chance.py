"""The chance that a fleet meets a period, which depends on how long the period is."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.planning.trial import Trial
from haulwise.haulage.results.misfit import variance_of_sum, widening

ROUNDING = 1e-6  # of the tonnes


def spread_over(hours: float, trial: Trial, scenario: BuiltScenario) -> float:
    """The standard deviation of a period's tonnes, as a share of their mean.

    Good and bad shifts average out over a long period. A twin's error does not, nor does that of our own runs.
    """
    by_chance = trial.spread**2 * trial.run_hours / hours
    variance = by_chance + trial.spread**2 / trial.runs
    if calibration := scenario.calibration:
        shifts = max(round(60 * hours / scenario.shift.length), 1)
        loads = np.full(shifts, max(trial.loads * scenario.shift.length / 60, 1))
        variance += by_chance * (widening(calibration.shifts, shifts) ** 2 - 1)
        variance += variance_of_sum(calibration.misfit.mine_blind.loads, np.sqrt(loads)) / loads.sum() ** 2
    return math.sqrt(variance)


def chance_of_meeting(attained: float, spread: float) -> float:
    """In percent."""
    return 100 * float(ndtr((attained - 1 + ROUNDING) / max(attained * spread, ROUNDING / 100)))


def needed_for(chance: float, spread: float) -> float:
    """The share of a period's tonnes that a fleet must move on average, to meet it with this chance in percent."""
    return (1 - ROUNDING) / max(1 - float(ndtri(chance / 100)) * spread, 0.1)
