"""One way along a haul, stretch by stretch. Each segment takes the time and energy that it does in a run."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.haul.limits import what_limits
from haulwise.haulage.haul.road import segments_between
from haulwise.haulage.physics.driving import Terrain, trace
from haulwise.haulage.physics.profile import Stretch
from haulwise.haulage.physics.speeds import table_speeds
from haulwise.haulage.physics.truck import KMH, Truck

NO_LENGTH = Stretch(0.0, 0.0, 0.0, np.inf, np.inf, np.inf, np.inf, False)  # stands for a road that has only a time


@dataclass(frozen=True)
class Leg:
    """Its arrays are by stretch, but for the last two."""

    loaded: bool
    stretches: Any
    roads: list[str]
    limited_by: list[str]
    minutes: np.ndarray
    draw: np.ndarray  # litres, or kWh from its battery
    line_kwh: np.ndarray
    minutes_alone: float | None  # from rest to rest, where the physics sets every time
    metres_along: np.ndarray  # [point of its chart]
    speeds_along: np.ndarray  # km/h

    @property
    def metres(self) -> np.ndarray:
        return 1000 * self.stretches["km"]

    @property
    def rises(self) -> np.ndarray:
        return self.metres * self.stretches["gradient"] / 100

    @property
    def has_length(self) -> bool:
        """Whether every road of it has one."""
        return bool(self.metres.all())


def drive_leg(network: RoadNetwork, travel_class: int, start: str, end: str, truck: Truck, speed_factor: float) -> Leg:
    segments, names = segments_between(network, travel_class, start, end), list(network.places)
    stops = [start, *(names[place] for place in network.segments.end[segments])]
    loaded, roads = bool(travel_class % 2), [network.roads[segment] for segment in segments]
    profiles = [[stretch for stretch in road.profile if stretch.km] or [NO_LENGTH] for road in roads]
    terrain, passages = Terrain(profiles), network.passages[segments, travel_class]
    stretches, road_of = terrain.stretches, terrain.roads
    points = trace(truck, [stretch for profile in profiles for stretch in profile], truck.payload * loaded)

    def by_stretch(column: str) -> np.ndarray:
        return np.bincount(points["stretch"][1:], np.diff(points[column]), len(stretches)).astype(float)

    def shared_out(totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
        sums = terrain.by_road(weights)[road_of]
        return totals[road_of] * np.divide(weights, sums, out=1 / terrain.counts[road_of], where=sums > 0)

    alone = by_stretch("seconds") / 60
    by_table = truck.speeds is not None and not truck.has_physics
    minutes = shared_out(
        passages.minutes, stretches["km"] / table_speeds(truck, stretches, loaded) if by_table else alone
    )
    # A battery gains on some stretches, so what differs from the run is added where the work is, and not multiplied.
    work = by_stretch("draw") - truck.running_draw * alone / 60
    work += shared_out(passages.draw - terrain.by_road(work), np.abs(work))
    timed = np.array([road.times[loaded] is not None for road in roads])[road_of]
    worked_out = ~timed & truck.has_physics
    limits = np.where(worked_out, what_limits(truck, stretches, loaded, points), "its speed table")
    metres, speeds = _speeds_along(stretches, points, minutes, worked_out, speed_factor)
    return Leg(
        loaded=loaded,
        stretches=stretches,
        roads=[f"{stops[road]} to {stops[road + 1]}" for road in road_of],
        limited_by=np.where(timed, "the given time", limits).tolist(),
        minutes=minutes,
        draw=work + truck.running_draw * minutes / 60,
        line_kwh=shared_out(passages.line_kwh, by_stretch("line_kwh")),
        minutes_alone=float(alone.sum() / speed_factor) if worked_out.all() else None,
        metres_along=metres,
        speeds_along=speeds,
    )


def _speeds_along(
    stretches: Any, points: Any, minutes: np.ndarray, worked_out: np.ndarray, speed_factor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Metres and km/h. A stretch whose time does not come from the physics is shown at its mean speed."""
    ends = np.append(0, 1000 * stretches["km"].cumsum())
    firsts = np.searchsorted(points["stretch"][1:], np.arange(len(stretches) + 1))
    metres, speeds = [], []
    for k, km in enumerate(stretches["km"]):
        if worked_out[k]:
            own = points[firsts[k] : firsts[k + 1] + 1]
            metres.append(own["metres"])
            speeds.append(KMH * speed_factor * own["speed"])
        else:
            metres.append(ends[k : k + 2])
            speeds.append(np.full(2, 60 * km / max(minutes[k], 1e-9)))
    return np.concatenate(metres), np.concatenate(speeds)
