"""How far an aircraft can fly with a load, and where it must land for fuel. Fuel is counted in km of flying."""

import math
from typing import NamedTuple

from haulwise.freight.routes import GRACE, Routes
from haulwise.kernel import kernel, rare

NO_WAY = -1
_MORE_STOPS = 1e9  # added to the minutes of a fuel stop from which another is needed


@kernel
def reach_with(routes: Routes, kind: int, load: float) -> float:
    """The most fuel that an aircraft can take off with, besides its reserve and this cargo."""
    return min(routes.range[kind], (routes.lift[kind] - load) / routes.burn[kind])


@kernel
def reach_at_take_off(routes: Routes, kind: int, here: int, load: float, reach: float) -> float:
    """`reach` is the most fuel that it could have landed with."""
    most = reach_with(routes, kind, load)
    return most if routes.sells_fuel[here] else min(reach, most)


@kernel
def _within(routes: Routes, kind: int, here: int, there: int, reach: float) -> bool:
    """An aircraft that lands where no fuel is sold must have enough left to fly to some."""
    return routes.km[here, there] + routes.km_to_fuel[kind, there] <= reach + GRACE


@kernel
def next_landing(routes: Routes, kind: int, here: int, there: int, load: float, reach: float) -> int:
    """On the way to `there`: the usual one if the fuel allows, or else a fuel stop, or NO_WAY."""
    usual = routes.next_stop[kind, here, there]
    if _within(routes, kind, here, usual, reach):
        return usual
    return other_fuel_stop(routes, kind, here, there, load, reach, usual)


@rare
def other_fuel_stop(routes: Routes, kind: int, here: int, there: int, load: float, reach: float, avoid: int) -> int:
    """The quickest from which one more leg will do or, failing that, the one nearest to `there`."""
    minutes, best, least = routes.minutes[kind], NO_WAY, math.inf
    for stop in range(len(routes.km)):
        if stop in (here, avoid) or not routes.sells_fuel[stop] or minutes[here, stop] == math.inf:
            continue
        # An aircraft that has just had fuel must get nearer, or it could fly in circles.
        nearer = minutes[stop, there] < minutes[here, there] or not routes.sells_fuel[here]
        if nearer and _within(routes, kind, here, stop, reach):
            last = _within(routes, kind, stop, there, reach_with(routes, kind, load))
            time = minutes[stop, there] + (minutes[here, stop] if last else _MORE_STOPS)
            if time < least:
                best, least = stop, time
    return best


class Trip(NamedTuple):
    minutes: float  # infinite if there is no way
    flying: float
    reach: float  # on landing


@kernel
def trip(routes: Routes, kind: int, here: int, there: int, load: float, reach: float) -> Trip:
    """With every fuel stop that the load calls for."""
    if routes.fuel_limits:
        return _trip_by_legs(routes, kind, here, there, load, reach)
    return Trip(routes.minutes[kind, here, there], routes.flying[kind, here, there], reach)


@rare
def _trip_by_legs(routes: Routes, kind: int, here: int, there: int, load: float, reach: float) -> Trip:
    minutes = flying = 0.0
    while here != there:
        reach = reach_at_take_off(routes, kind, here, load, reach)
        landing = next_landing(routes, kind, here, there, load, reach)
        if landing == NO_WAY or routes.minutes[kind, here, there] == math.inf:
            return Trip(math.inf, math.inf, reach)
        minutes += routes.minutes[kind, here, landing]
        flying += routes.flying[kind, here, landing]
        reach -= routes.km[here, landing]
        here = landing
    return Trip(minutes, flying, reach)


@rare
def round_trip(routes: Routes, kind: int, origin: int, destination: int, load: float) -> Trip:
    """From base, with the load between the two airfields, and back."""
    out = trip(routes, kind, routes.base[kind], origin, 0.0, 0.0)
    loaded = trip(routes, kind, origin, destination, load, out.reach)
    back = trip(routes, kind, destination, routes.base[kind], 0.0, loaded.reach)
    return Trip(out.minutes + loaded.minutes + back.minutes, out.flying + loaded.flying + back.flying, back.reach)
