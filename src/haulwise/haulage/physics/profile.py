"""A road's profile: stretches of one gradient, in the order that they are driven."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from haulwise.haulage.scenario.geography import Approach, Roads, Route, SegmentKeys, StretchKeys, Surface, Way

RAMP = 8.0  # percent, at which a lift is taken to be climbed
DESCENT = -5.0  # percent, from which the downhill speed limit holds
LEVEL = 1.0  # percent, within which a surveyed road counts as level


class Stretch(NamedTuple):
    km: float
    gradient: float  # percent
    rolling_resistance: float  # percent
    empty_limit: float  # km/h
    full_limit: float
    empty_downhill_limit: float  # which only trucks with physics keep to
    full_downhill_limit: float
    trolley: bool


Profile = Sequence[Stretch]


class _Line(NamedTuple):
    km: float
    gradient: float
    keys: StretchKeys | None = None


def route_profile(route: Route, loaded: bool, roads: Roads) -> Profile:
    """From the shovel if `loaded`, and otherwise back to it. It is empty if the route has no length."""
    km = route.length("full" if loaded else "empty")
    if km is None and not route.profile:
        return []
    lines = _lines_of(route) if km is None else _ramp_between_flats(km, route.lift)
    stretches = _stretches(lines, route, roads, backwards=not loaded)
    return _with_approaches(stretches, km, roads.approach) if km and roads.approach else stretches


def segment_profile(segment: SegmentKeys, backwards: bool, roads: Roads) -> Profile:
    lines = _lines_of(segment) if segment.metres is None else [_Line(segment.metres / 1000, segment.gradient)]
    return _stretches(lines, segment, roads, backwards)


def _lines_of(way: Way) -> list[_Line]:
    return [_Line(line.metres / 1000, line.gradient, line) for line in way.profile]


def ramp_km(lift: float) -> float:
    """The length of the usual ramp that climbs or descends these metres."""
    return abs(lift) / (10 * RAMP)


def _ramp_between_flats(km: float, lift: float) -> list[_Line]:
    """Where the length is too short for the usual ramp, it is one steeper ramp."""
    if not lift:
        return [_Line(km, 0.0)]
    sloped = min(km, ramp_km(lift))
    ramp, flat = _Line(sloped, lift / (10 * sloped)), _Line((km - sloped) / 2, 0.0)
    return [flat, ramp, flat] if flat.km else [ramp]


def _with_approaches(stretches: Profile, km: float, approach: Approach) -> list[Stretch]:
    near = min(approach.metres / 1000, km / 2)
    empty, full = approach.speed_limit.both
    parts, start = [], 0.0
    for stretch in stretches:
        limits = stretch.empty_limit, stretch.full_limit
        slow = min(limits[0], empty), min(limits[1], full)
        for first, last, both in ((0.0, near, slow), (near, km - near, limits), (km - near, km, slow)):
            if (length := min(last, start + stretch.km) - max(first, start)) > 1e-9:
                parts.append(stretch._replace(km=length, empty_limit=both[0], full_limit=both[1]))
        start += stretch.km
    return parts


def _stretches(lines: list[_Line], way: Way, roads: Roads, backwards: bool) -> list[Stretch]:
    # Unless the profile says where a trolley line hangs, it is over the slopes, or else all of a level road.
    marked = any(line.keys and line.keys.trolley is not None for line in lines)
    sloped = any(abs(line.gradient) >= LEVEL for line in lines)
    stretches = []
    for km, gradient, keys in lines[::-1] if backwards else lines:
        gradient = -gradient if backwards else gradient
        own: Surface = keys or way
        resistances = own.rolling_resistance, way.rolling_resistance, roads.rolling_resistance
        own_limit = own.speed_limit or way.speed_limit
        limit = own_limit or roads.speed_limit
        downhill = roads.downhill_speed_limit if gradient <= DESCENT and not own_limit else None
        hangs = bool(keys and keys.trolley) if marked else bool(way.trolley) and (abs(gradient) >= LEVEL or not sloped)
        stretches.append(
            Stretch(
                km,
                gradient,
                next(resistance for resistance in resistances if resistance is not None),
                *(limit.both if limit else (math.inf, math.inf)),
                *(downhill.both if downhill else (math.inf, math.inf)),
                trolley=hangs and gradient > -LEVEL,  # over the uphill lane only
            )
        )
    return stretches
