"""Sets a truck on some roads, and drives it over them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from haulwise.haulage.physics.motion import STEP, Drive, Effort, Going, TracePoint, drive_trips
from haulwise.haulage.physics.profile import Profile, Stretch
from haulwise.haulage.physics.speeds import (
    CRAWL,
    climbing_speed,
    holding_speed,
    resistance_of,
    speed_limits,
    steady_speed,
    table_speeds,
)
from haulwise.haulage.physics.truck import GRAVITY, KMH, SPEEDS, Truck

_STRETCH = np.dtype(list(Stretch.__annotations__.items()))


class Terrain:
    """The profiles of some roads, as one table of stretches."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.stretches = np.array([stretch for profile in profiles for stretch in profile], _STRETCH)
        self.counts = np.array([len(profile) for profile in profiles], int)  # [road]
        self.firsts = np.cumsum(self.counts) - self.counts
        self.roads = np.repeat(np.arange(len(profiles)), self.counts)  # [stretch]

    def by_road(self, values: np.ndarray) -> np.ndarray:
        """Adds up a figure of each stretch."""
        return np.bincount(self.roads, values, len(self.counts)).astype(float)


def efforts(
    truck: Truck,
    terrain: Terrain,
    payload: float,
    trips: tuple[np.ndarray, np.ndarray] | None = None,
    fed: bool = True,
    flying: bool = False,
) -> Any:
    """[road]: the mean `Effort` of the trips that use it, each driven from rest to rest. A payload of 0 is empty.

    trips: the roads of every trip in order, and how many each has. Each road is a trip of its own, unless given.
    fed: trolley lines have power for it.
    flying: trips begin and end at cruising speed.
    """
    drive = _drive(truck, terrain, payload, trips, fed)
    drive.flying = flying
    drive_trips(drive)
    sums = np.asarray(drive.efforts)
    visits = sums["visits"].clip(min=1)
    for column in Effort.columns()[1:]:
        sums[column] /= visits
    return sums.view(np.recarray)


def trace(truck: Truck, profile: Profile, payload: float) -> Any:
    """Each `TracePoint` of one trip from rest to rest. Its `draw` includes the truck's running draw."""
    terrain = Terrain([profile])
    drive = _drive(truck, terrain, payload, None, fed=True)
    drive.trace = TracePoint.table(int(1000 * terrain.stretches["km"].sum() / STEP) + 4 * len(profile) + 2)
    drive_trips(drive)
    points = drive.trace[: drive.points + 1]
    points["draw"] += truck.running_draw * points["seconds"] / 3600
    return points


def _drive(
    truck: Truck, terrain: Terrain, payload: float, trips: tuple[np.ndarray, np.ndarray] | None, fed: bool
) -> Drive:
    roads, lengths = trips or (np.arange(len(terrain.counts)), np.ones(len(terrain.counts), int))
    counts = terrain.counts[roads]
    ends = np.cumsum(counts)
    path = np.repeat(terrain.firsts[roads] - (ends - counts), counts) + np.arange(counts.sum())
    trip_ends = np.append(0, ends)[np.cumsum(lengths)]
    loaded, battery = payload > 0, truck.battery
    return Drive(
        inertia=truck.empty_mass + payload + truck.rotating_mass,
        acceleration=truck.acceleration[loaded],
        braking=truck.braking[loaded],
        rimpull=truck.rimpull,
        retarder=truck.retarder,
        fuel_per_kwh=truck.fuel_per_kwh,
        efficiency=truck.drive_efficiency,
        electric=battery is not None,
        auxiliaries=truck.running_draw if battery else 0.0,
        loss=battery.loss / battery.capacity if battery else 0.0,
        line_charging=battery.trolley_charging if battery else 0.0,
        stretches=_going(truck, terrain, payload, fed),
        path=path,
        trip_ends=trip_ends,
        exit_speeds=np.zeros(np.diff(trip_ends, prepend=0).max(initial=0)),
        efforts=Effort.table(len(terrain.counts)),
        trace=TracePoint.table(0),
    )


def _going(truck: Truck, terrain: Terrain, payload: float, fed: bool) -> Any:
    """A grade that is too steep gives a crawl here. `too_steep` finds those."""
    stretches, loaded = terrain.stretches, payload > 0
    resistance = resistance_of(stretches, truck.empty_mass + payload)
    on_line = stretches["trolley"] & (fed and truck.takes_trolley)
    posted = table_speeds(truck, stretches, loaded) if truck.speeds else speed_limits(stretches, loaded)
    posted = np.minimum(posted, stretches["full_downhill_limit" if loaded else "empty_downhill_limit"]) / KMH
    limit = np.minimum(np.minimum(posted, truck.top_speed[loaded]), holding_speed(truck, resistance).clip(min=CRAWL))
    own, assisted = (climbing_speed(rimpull, resistance) for rimpull in truck.rimpull)
    return Going.table(
        len(stretches),
        metres=1000 * stretches["km"],
        resistance=resistance,
        limit=limit,
        cruising=np.minimum(limit, np.where(on_line, assisted, own).clip(min=CRAWL)),
        on_line=on_line,
        road=terrain.roads,
    )


def too_steep(truck: Truck, stretches: Any, loaded: bool) -> np.ndarray:
    """[stretch]: whether the truck cannot climb or hold it on its own power."""
    resistance = resistance_of(stretches, truck.mass(loaded))
    return (steady_speed(truck, resistance) < CRAWL) & (stretches["km"] > 0)


def why_too_steep(truck: Truck, stretch: Any, loaded: bool) -> str:
    """The rest of a sentence that begins with the fleet."""
    gradient, rolling = float(stretch["gradient"]), float(stretch["rolling_resistance"])
    climbs = gradient + rolling > 0
    force = np.interp(CRAWL, SPEEDS, truck.rimpull[0] if climbs else truck.retarder)
    most = 100 * force / (truck.mass(loaded) * GRAVITY) + (-rolling if climbs else rolling)
    return (
        f"cannot {'climb' if climbs else 'hold a descent of'} {abs(gradient):.3g} % {'loaded' if loaded else 'empty'}: "
        f"its limit there is {max(most, 0):.1f} %"
    )
