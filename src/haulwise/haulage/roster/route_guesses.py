"""Guesses the time of a route that nobody has driven, from how far its two ends are from everywhere else."""

from collections.abc import Callable, Mapping

import numpy as np

Pair = tuple[str, str]  # a dump and a face


def guess_routes(known: Mapping[Pair, float], trips: Mapping[Pair, float] | None = None) -> Callable[[str, str], float]:
    """Fits each time as the mean plus a part for its dump and a part for its face."""
    times = np.array(list(known.values()), float)
    weights = np.array([trips[pair] if trips else 5 for pair in known], float)
    mean = np.average(times, weights=weights)
    ends = [np.unique([pair[end] for pair in known], return_inverse=True) for end in (0, 1)]
    parts = [np.zeros(len(names)) for names, _ in ends]
    for end in (0, 1) * 20:
        own, other = ends[end][1], ends[1 - end][1]
        # One imaginary average trip keeps a place that is seldom seen from going to extremes.
        parts[end] = np.bincount(own, weights * (times - mean - parts[1 - end][other])) / (
            np.bincount(own, weights) + 1
        )
    dumps, faces = (dict(zip(names.tolist(), part, strict=True)) for (names, _), part in zip(ends, parts, strict=True))
    return lambda dump, face: float(max(mean + dumps.get(dump, 0) + faces.get(face, 0), times.min(), mean / 10))
