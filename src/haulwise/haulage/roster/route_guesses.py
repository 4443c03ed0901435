"""Guesses the time of a route that nobody has driven, from how far its two ends are from everywhere else."""

from collections.abc import Callable, Mapping

import numpy as np

Pair = tuple[str, str]  # a dump and a face
ROUNDS = 20  # of fitting the dumps and the faces in turn


def guess_routes(known: Mapping[Pair, float], trips: Mapping[Pair, float] | None = None) -> Callable[[str, str], float]:
    """Fits each time as the mean plus a part for its dump and a part for its face."""
    times = np.array(list(known.values()), float)
    weights = np.array([trips[pair] if trips else 5 for pair in known], float)
    mean = np.average(times, weights=weights)
    dumps, dump_of = np.unique([dump for dump, _ in known], return_inverse=True)
    faces, face_of = np.unique([face for _, face in known], return_inverse=True)

    def parts(place_of: np.ndarray, unexplained: np.ndarray) -> np.ndarray:
        # One imaginary average trip keeps a place that is seldom seen from going to extremes.
        return np.bincount(place_of, weights * unexplained) / (np.bincount(place_of, weights) + 1)

    face_parts = np.zeros(len(faces))
    for _ in range(ROUNDS):
        dump_parts = parts(dump_of, times - mean - face_parts[face_of])
        face_parts = parts(face_of, times - mean - dump_parts[dump_of])
    by_dump = dict(zip(dumps.tolist(), dump_parts, strict=True))
    by_face = dict(zip(faces.tolist(), face_parts, strict=True))
    return lambda dump, face: float(max(mean + by_dump.get(dump, 0) + by_face.get(face, 0), times.min(), mean / 10))
