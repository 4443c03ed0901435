"""Joins spans of time that overlap. A span is a row of its start and its end."""

import numpy as np
from numpy.typing import ArrayLike


def spell_numbers(starts: ArrayLike, ends: ArrayLike, gap: float = 0.0) -> np.ndarray:
    """For spans in order of start. Those that overlap, or are no more than `gap` apart, get the same number."""
    latest_end_before = np.append(-np.inf, np.maximum.accumulate(ends))[:-1]
    return np.cumsum(np.asarray(starts) > latest_end_before + gap) - 1


def merged(spans: ArrayLike) -> np.ndarray:
    """The same time, as spans that are in order and apart."""
    rows = np.reshape(spans, (-1, 2)).astype(float)
    starts, ends = rows[np.argsort(rows[:, 0])].T
    _, firsts = np.unique(spell_numbers(starts, ends), return_index=True)
    return np.column_stack([starts[firsts], np.maximum.reduceat(ends, firsts)])


def gaps(spans: ArrayLike, start: float, end: float) -> np.ndarray:
    """The parts of the time from `start` to `end` that lie in none of the spans. Some may have no length."""
    edges = np.concatenate([[-np.inf], merged(spans).ravel(), [np.inf]])
    return edges.reshape(-1, 2).clip(start, end)
