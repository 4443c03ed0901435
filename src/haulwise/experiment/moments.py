"""Means and intervals that build up batch by batch, so that no batch need be kept."""

import numpy as np

from haulwise.contract.results import Estimate, half_width


def moments_of(values: np.ndarray) -> np.ndarray:
    """Count, mean and summed squared deviations over the first axis, leaving out NaN."""
    known = ~np.isnan(values)
    count = known.sum(axis=0)
    mean = np.sum(values, axis=0, where=known) / np.maximum(count, 1)
    return np.array([count, mean, np.sum((values - mean) ** 2, axis=0, where=known)])


def merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Chan, Golub and LeVeque's pairwise update."""
    first_count, first_mean, first_squares = first
    second_count, second_mean, second_squares = second
    count = first_count + second_count
    gap = second_mean - first_mean
    share = second_count / np.maximum(count, 1)
    return np.array([count, first_mean + gap * share, first_squares + second_squares + gap**2 * first_count * share])


def as_estimate(moments: np.ndarray) -> Estimate:
    count, mean, squares = moments
    return Estimate(np.where(count > 0, mean, np.nan), half_width(count, squares))
