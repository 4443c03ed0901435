"""Turns surveyed points into a few stretches of one gradient, without the noise in their heights."""

from collections.abc import Sequence

import numpy as np

from haulwise.errors import InputError
from haulwise.haulage.scenario.geography import StretchKeys

SPAN = 30.0  # metres over which heights are averaged, and the least between two changes of gradient
TOLERANCE = 0.5  # metres by which a stretch may pass above or below the averaged heights
NOISE = 1.5  # metres of rise that may be no more than an error of survey
USUAL_RAMP = 0.1
MAX_NEIGHBOURS = 20_000_000  # of all the points of one road
PLAIN = StretchKeys.model_construct(metres=0.0)


def lines_through(points: np.ndarray, surfaces: Sequence[StretchKeys] | None = None) -> list[StretchKeys]:
    """`points` is [point, x y z]."""
    steps = np.diff(points, axis=0)
    return smoothed_lines(np.hypot(steps[:, 0], steps[:, 1]), steps[:, 2], surfaces)


def smoothed_lines(
    runs: np.ndarray, rises: np.ndarray, surfaces: Sequence[StretchKeys] | None = None, in_plan: bool = True
) -> list[StretchKeys]:
    """Each step from one point to the next has a run, a rise and a surface. Steps on one surface share one object.

    in_plan: the runs are measured on the map, and not along the slope.
    """
    chainage, heights = np.append(0.0, runs.cumsum()), np.append(0.0, rises.cumsum())
    if chainage[-1] == 0:
        return []
    heights[-1] = believable_rise(heights[-1], chainage[-1])
    spaced = _spaced(chainage)
    knots, levels = _simplified(chainage[spaced], averaged(chainage, heights, spaced))
    surfaces = surfaces or [PLAIN]
    changes = [0, *(k for k in range(1, len(surfaces)) if surfaces[k] is not surfaces[k - 1])]
    cuts = np.union1d(knots, chainage[changes])
    run, rise = np.diff(cuts), np.diff(np.interp(cuts, knots, levels))
    metres = np.hypot(run, rise) if in_plan else run
    first_steps = np.take(changes, np.searchsorted(chainage[changes], cuts[:-1], side="right") - 1)
    return [
        surfaces[step].model_copy(update={"metres": length, "gradient": gradient})
        for step, length, gradient in zip(first_steps, metres.tolist(), (100 * rise / metres).tolist(), strict=True)
    ]


def believable_rise(rise: float, metres: float) -> float:
    """A road that is too short to average is no steeper than a usual ramp, if its rise could be noise."""
    if metres < SPAN and abs(rise) <= NOISE:
        return min(max(rise, -USUAL_RAMP * metres), USUAL_RAMP * metres)
    return rise


def _spaced(chainage: np.ndarray) -> list[int]:
    """The two ends, and the points between them that are a SPAN apart."""
    knots, last = [0], len(chainage) - 1
    following = np.searchsorted(chainage, chainage + SPAN)
    while (point := following[knots[-1]]) < last and chainage[last] - chainage[point] >= SPAN:
        knots.append(point)
    return [*knots, last]


def averaged(chainage: np.ndarray, heights: np.ndarray, knots: list[int] | np.ndarray) -> np.ndarray:
    """The height at each knot of a straight line fitted to the points near it. A point on its own stays as it is."""
    firsts = np.searchsorted(chainage, chainage[knots] - SPAN / 2)
    counts = np.searchsorted(chainage, chainage[knots] + SPAN / 2, side="right") - firsts
    if counts.sum() > MAX_NEIGHBOURS:
        raise InputError("a road has too many points close together. Thin them to about one a metre.")
    if chainage[-1] < SPAN or counts.max() == 1:
        return heights[knots]
    knot = np.repeat(np.arange(len(knots)), counts)
    near = np.arange(counts.sum()) + np.repeat(firsts - (counts.cumsum() - counts), counts)
    x, z = chainage[near] - chainage[knots][knot], heights[near]
    mean_x, mean_z, mean_xx, mean_xz = (np.bincount(knot, each) / counts for each in (x, z, x * x, x * z))
    slope = (mean_xz - mean_x * mean_z) / np.maximum(mean_xx - mean_x * mean_x, 1e-6)
    return mean_z - slope * mean_x


def _simplified(chainage: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Douglas and Peucker's method: keep the point furthest from the straight line, until none is far."""
    kept, spans = [0, len(chainage) - 1], [(0, len(chainage) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first > 1:
            slope = (heights[last] - heights[first]) / (chainage[last] - chainage[first])
            off = np.abs(heights[first:last] - heights[first] - slope * (chainage[first:last] - chainage[first]))
            if off.max() > TOLERANCE:
                kept.append(first + int(off.argmax()))
                spans += [(first, kept[-1]), (kept[-1], last)]
    kept.sort()
    return chainage[kept], heights[kept]
