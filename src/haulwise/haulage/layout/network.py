"""Places and the ways between them, from a route table or from roads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.haulage.engine.model import ARRIVED, Segment
from haulwise.haulage.layout.shapes import Shapes
from haulwise.haulage.layout.units import Units, look_up, numbered
from haulwise.haulage.mine import NOBODY, Epoch
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.geography import Closure

MAX_CELLS = 30_000_000  # of the routing table
REDIRECT = 0.6  # with no roads to follow, going from one shovel or dump to another takes this share of the usual trip


@dataclass(frozen=True)
class Network:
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


def minutes_by_gear(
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


def from_routes(units: Units, shapes: Shapes) -> Network:
    scenario, places = units.scenario, destinations(units)
    size, gears = len(places), 2 * len(scenario.fleets)
    check_size(gears, size, size)
    origins = {name: name for name in (*units.park_ups, *units.dump_places.values())} | units.dump_places
    ends = {place: place for place in units.face_places.values()} | units.face_places
    idle = {face.place or name for name, face in scenario.faces.items()} | scenario.faces.keys()
    travel = np.full((gears, size, size), math.inf)
    next_segment = np.full((gears, size, size), ARRIVED)
    rows: list[tuple[int, list[int], int, bool]] = []
    times: list[np.ndarray] = []

    def add_segment(end: int, shape: int, minutes: np.ndarray) -> int:
        rows.append((end, [shape, shape], NOBODY, False))
        times.append(minutes)
        return len(rows) - 1

    links = []
    for origin, routes in scenario.routes.items():
        dump = places[look_up(origin, origins, "routes", "dump or park-up")]
        for name, route in routes.items():
            if name in idle and name not in ends:
                continue
            face = places[look_up(name, ends, f"routes.{origin}", "shovel, site or face")]
            timed = [way.mean if way else None for way in (route.empty, route.full)]
            minutes = np.array(
                minutes_by_gear(scenario, timed, [route.empty_km, route.full_km], 0, f"routes.{origin}.{name}")
            )
            for loaded, (way, start, end) in enumerate([(route.empty, dump, face), (route.full, face, dump)]):
                if math.isfinite(minutes[loaded]):
                    travel[loaded::2, start, end] = minutes[loaded::2]
                    next_segment[loaded::2, start, end] = add_segment(
                        end, shapes.of(way)[1] if way else shapes.row(None), minutes
                    )
            links.append((dump, face))

    # Redirected trucks, and those whose shovel has moved on, need a way that the table does not give.
    faces, dumps = (
        [*dict.fromkeys(places[p] for p in each.values())] for each in (units.face_places, units.dump_places)
    )
    for loaded, (ends_of_trip, starts) in enumerate([(faces, dumps), (dumps, faces)]):
        for end in ends_of_trip:
            minutes = REDIRECT * travel[:, starts, end].min(axis=1)
            if math.isfinite(minutes[loaded]):
                ways = next_segment[loaded::2, :, end]
                ways[ways == ARRIVED] = add_segment(end, shapes.row(None), minutes)
                others = [place for place in ends_of_trip if place not in starts]
                travel[loaded::2, others, end] = minutes[loaded::2, None]
    for dump in set(dumps) - set(faces):
        next_segment[1::2, dump, dump], travel[1::2, dump, dump] = ARRIVED, 0
    segments = np.array(rows, Segment.dtype)
    epochs, _ = epochs_of(scenario, [])
    return Network(
        places, segments, np.reshape(times, (-1, gears)), next_segment, travel, epochs, links, scenario.places
    )
