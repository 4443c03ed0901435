"""One way between a dump and a face, and how such trips become the keys of a route."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from haulwise.haulage.scenario.geography import Route

WAYS = ("empty", "full")
STEEPEST_RAMP = 120  # metres a km; a lift that is found or assumed to be steeper is cut to this
SURFACE = {"rolling_resistance", "speed_limit", "trolley"}

_PLAIN = Route()

RouteKeys = dict[str, Any]


class Trip(NamedTuple):
    minutes: float
    km: float | None = None
    lift: float = 0.0  # metres from the face up to the dump, whichever way it is driven


def mean_trip(shares: Iterable[tuple[Trip, float]]) -> Trip:
    trips, weights = zip(*shares, strict=True)

    def mean(values: Iterable[float]) -> float:
        return sum(value * weight for value, weight in zip(values, weights, strict=True)) / sum(weights)

    minutes, km, lift = zip(*trips, strict=True)
    return Trip(mean(minutes)) if None in km else Trip(mean(minutes), mean(km), mean(lift))


def shifted(trip: Trip, old: Trip, new: Trip, share: float) -> Trip:
    """An average trip, once this share of the trips in it has changed from `old` to `new`."""
    minutes = max(trip.minutes + share * (new.minutes - old.minutes), trip.minutes / 10)
    if trip.km is None or old.km is None or new.km is None:
        return trip._replace(minutes=minutes)
    km = max(trip.km + share * (new.km - old.km), trip.km / 10)
    return Trip(minutes, km, within_reach(trip.lift + share * (new.lift - old.lift), km))


def within_reach(lift: float, km: float) -> float:
    return max(min(lift, STEEPEST_RAMP * km), -STEEPEST_RAMP * km)


def route_keys(trips: dict[str, Trip]) -> RouteKeys:
    """A route has one lift, which is that of the loaded way if it has one."""
    keys: RouteKeys = {way: trip.minutes for way, trip in trips.items()}
    lengths = {way: trip.km for way, trip in trips.items() if trip.km}
    lift = trips["full" if "full" in lengths else "empty"].lift if lengths else 0.0
    if "empty" in lengths:  # it must be long enough for that lift
        lengths["empty"] = max(lengths["empty"], min(abs(lift) / STEEPEST_RAMP, lengths.get("full", float("inf"))))
    return keys | {f"{way}_km": km for way, km in lengths.items()} | ({"lift": lift} if lift else {})


def road(km: float, lift: float, like: RouteKeys | None = None) -> Route:
    """With the surface of the route that it is `like`."""
    if like and (surface := {key: like[key] for key in SURFACE & like.keys()}):
        return Route(**surface).model_copy(update={"km": km, "lift": lift})
    return _PLAIN.model_copy(update={"km": km, "lift": lift})
