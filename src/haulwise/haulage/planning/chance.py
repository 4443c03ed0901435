"""The chance that a fleet meets a period, which depends on how long the period is."""

import math

from scipy.special import ndtr, ndtri

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.planning.trial import Trial
from haulwise.haulage.results.misfit import variance_of_tonnes

ROUNDING = 1e-6  # of the tonnes


def spread_over(hours: float, trial: Trial, scenario: BuiltScenario) -> float:
    """The standard deviation of a period's tonnes, as a share of their mean.

    Good and bad shifts average out over a long period. A twin's error does not, nor does that of our own runs.
    """
    by_chance = trial.spread**2 * trial.run_hours / hours
    length = scenario.shift.length
    shifts, loads = max(round(60 * hours / length), 1), trial.loads * length / 60
    return math.sqrt(variance_of_tonnes(by_chance, scenario.calibration, loads, shifts) + trial.spread**2 / trial.runs)


def chance_of_meeting(attained: float, spread: float) -> float:
    """In percent."""
    return 100 * float(ndtr((attained - 1 + ROUNDING) / max(attained * spread, ROUNDING / 100)))


def needed_for(chance: float, spread: float) -> float:
    """The share of a period's tonnes that a fleet must move on average, to meet it with this chance in percent."""
    return (1 - ROUNDING) / max(1 - float(ndtri(chance / 100)) * spread, 0.1)
