"""Places and the ways between them. `routes` and `roads` each make a network, with what is here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.haulage.build.passages import Passages, Road, Trips
from haulwise.haulage.build.units import Units, numbered
from haulwise.haulage.model.paper_mine import NOBODY, Epoch
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.geography import Closure

MAX_CELLS = 30_000_000  # of the routing table

Courses = dict[tuple[int, int], Sequence[tuple[float, ...]]]  # the points from one place to another, where known


@dataclass(frozen=True)
class RoadNetwork:
    places: dict[str, int]
    segments: Any
    passages: Any  # [segment, travel class]
    unfed_passages: Any
    next_segment: np.ndarray
    travel: np.ndarray
    # Sums a figure by [segment, travel class] over each trip: [set of closed roads, travel class, from, to].
    along: Callable[[np.ndarray], np.ndarray]
    epochs: Any
    links: Sequence[tuple[int, int]]  # the pairs of places to draw
    positions: dict[str, tuple[float, float]]
    courses: Courses
    roads: Sequence[Road]  # [segment]; the redirections of a route table come after these
    notes: Sequence[str] = ()  # on what was assumed, and what its files held that was not used


def destinations(units: Units) -> dict[str, int]:
    return numbered(
        [*units.face_places.values(), *units.dump_places.values(), *units.park_ups, *units.depot_places.values()]
    )


def check_size(*sizes: int) -> None:
    if math.prod(sizes) > MAX_CELLS:
        raise ValueError(
            "there are too many ways to work out: sets of closed roads × fleets × 2 × places × destinations is over "
            f"{MAX_CELLS:,}. Remove some closures, faces or junctions."
        )


def passage_tables(passages: Passages, trips: Sequence[Trips | None], segments: Any) -> tuple[Any, Any]:
    """With power on every trolley line, and with none. The second is empty in a mine that has no line."""
    fed = passages.table(trips)
    return fed, passages.table(trips, fed=False) if (segments.substation != NOBODY).any() else fed[:0]


def epochs_of(scenario: HaulageScenario, closures: Sequence[Closure]) -> tuple[Any, list[tuple[int, ...]]]:
    """Cut time wherever a road or the weather changes. Also gives each distinct set of closures, none first."""
    spells = scenario.weather
    cuts = sorted({0.0, *(time for each in (*closures, *spells) for time in (each.start, each.end))})
    layers: dict[tuple[int, ...], int] = {(): 0}
    rows = []
    for start, end in zip(cuts, [*cuts[1:], math.inf], strict=True):
        closed = tuple(k for k, closure in enumerate(closures) if closure.start <= start < closure.end)
        layer = layers.setdefault(closed, len(layers)) * 2 * len(scenario.fleets)
        speed = min((spell.speed for spell in spells if spell.start <= start < spell.end), default=1.0)
        rows.append((end, layer, 1 / speed, min((closures[k].end for k in closed), default=start)))
    return np.array(rows, Epoch.dtype).view(np.recarray), list(layers)
