"""Means and intervals that build up batch by batch, so that no batch need be kept."""

import numpy as np

from haulwise.contract.results import Estimate, half_width


def moments_of(values: np.ndarray) -> np.ndarray:
    """Count, mean and summed squared deviations over the first axis, leaving out NaN."""
    missing = np.isnan(values)
    count, deviations = len(values) - np.count_nonzero(missing, axis=0), np.array(values)
    deviations[missing] = 0.0
    mean = deviations.sum(axis=0) / np.maximum(count, 1)
    deviations -= mean
    deviations[missing] = 0.0
    return np.array([count, mean, np.einsum("i...,i...->...", deviations, deviations)])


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
