"""Turns distributions into tables of equally likely strata."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri, xlogy

from haulwise.haulage.model.true_mine import STRATA
from haulwise.haulage.scenario.quantities import Duration

_EDGES = np.linspace(0, 1, STRATA + 1)


@lru_cache(maxsize=4096)
def strata(shape: str, cv: float) -> np.ndarray:
    """Each stratum's own mean, which keeps the whole mean exact however long the tail."""
    if shape == "exponential":
        return STRATA * np.diff(_EDGES + xlogy(1 - _EDGES, 1 - _EDGES))
    if cv == 0:
        return np.ones(STRATA)
    return STRATA * np.diff(ndtr(ndtri(_EDGES) - log_spread(cv)))


def log_spread(cv: float) -> float:
    return math.sqrt(math.log1p(cv * cv))


class Distributions:
    def __init__(self, default_cv: float) -> None:
        self.default_cv = default_cv
        self.rows: list[np.ndarray] = []
        self._known: dict[tuple[str, float], int] = {}

    def row(self, cv: float | None, shape: str = "lognormal") -> int:
        key = shape, 0.0 if shape != "lognormal" else self.default_cv if cv is None else cv
        if key not in self._known:
            self._known[key] = len(self.rows)
            self.rows.append(strata(*key))
        return self._known[key]

    def of(self, duration: Duration | None, scale: float = 1.0) -> tuple[float, int]:
        """A duration as the engine holds it."""
        return (duration.mean * scale, self.row(duration.cv, duration.shape)) if duration else (0.0, self.row(0.0))

    def of_sample(self, sample: Sequence[float]) -> tuple[float, int]:
        if not any(sample):
            return self.of(None)
        totals = np.concatenate([[0], np.cumsum(np.sort(sample))])
        self.rows.append(STRATA * np.diff(np.interp(_EDGES, np.linspace(0, 1, len(totals)), totals / totals[-1])))
        return totals[-1] / len(sample), len(self.rows) - 1
