"""Places and the ways between them. `routes` and `roads` each make a network, with what is here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.haulage.build.units import Units, numbered
from haulwise.haulage.model.paper_mine import Epoch
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.geography import Closure

MAX_CELLS = 30_000_000  # of the routing table


@dataclass(frozen=True)
class RoadNetwork:
    places: dict[str, int]
    segments: Any
    segment_minutes: np.ndarray
    next_segment: np.ndarray
    travel: np.ndarray
    epochs: Any
    links: Sequence[tuple[int, int]]  # the pairs of places to draw
    positions: dict[str, tuple[float, float]]
    notes: Sequence[str] = ()  # on what its files held that was not used


def destinations(units: Units) -> dict[str, int]:
    return numbered([*units.face_places.values(), *units.dump_places.values(), *units.park_ups])


def check_size(*sizes: int) -> None:
    if math.prod(sizes) > MAX_CELLS:
        raise ValueError(
            "there are too many ways to work out: sets of closed roads × fleets × 2 × places × destinations is over "
            f"{MAX_CELLS:,}. Remove some closures, faces or junctions."
        )


def minutes_by_travel_class(
    scenario: HaulageScenario, timed: Sequence[float | None], km: Sequence[float | None], gradient: float, where: str
) -> list[float]:
    """Each fleet's empty and full times, from times if they are given and otherwise from distances."""
    minutes = []
    for name, fleet in scenario.fleets.items():
        for loaded, (time, distance) in enumerate(zip(timed, km, strict=True)):
            if time is None and distance is not None:
                if fleet.speed is None:
                    raise ValueError(f"{where} has a length, so fleets.{name} needs a speed in km/h. Add one.")
                if gradient and len(fleet.speed.gradients) == 1:
                    raise ValueError(
                        f"{where} has a gradient, so fleets.{name} needs a speed at each, such as "
                        "speed = { gradients = [-10, 0, 10], empty = [30, 45, 25], full = [18, 35, 11] }."
                    )
                speeds = fleet.speed.full if loaded else fleet.speed.empty
                time = distance / float(np.interp(gradient, fleet.speed.gradients, speeds)) * 60
            minutes.append(math.inf if time is None else time / fleet.speed_factor)
    return minutes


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
    return np.array(rows, Epoch.dtype), list(layers)
