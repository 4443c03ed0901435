"""Where airfields are, what people call them, and how far apart they lie."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from haulwise.contract.schema import Keys
from haulwise.tables.headings import fold

EARTH_RADIUS = 6371.0088  # km, the mean


class Airfield(Keys):
    code: str | None = None  # if its name is not its code
    lat: float | None = Field(default=None, ge=-90, le=90)
    lon: float | None = Field(default=None, ge=-180, le=360)
    x: float | None = Field(default=None, ge=-1e6, le=1e6)  # km, on a flat map
    y: float | None = Field(default=None, ge=-1e6, le=1e6)
    runway: float | None = Field(default=None, gt=0, le=1e5)  # metres
    fuel: bool = True  # whether it is sold there
    sends: float = Field(default=1, ge=0, le=1e9)
    receives: float = Field(default=1, ge=0, le=1e9)

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = {key for key in ("lat", "lon", "x", "y") if getattr(self, key) is not None}
        if given not in (set(), {"lat", "lon"}, {"x", "y"}):
            raise ValueError("give both lat and lon, or both x and y, or neither to look it up by its code.")
        return self


@dataclass(frozen=True, eq=False)
class Airfields:
    names: tuple[str, ...]
    labels: tuple[str, ...]  # with the town, where that is known
    aliases: dict[str, int]
    on_globe: bool
    coordinates: np.ndarray  # [airfield]: latitude and longitude, or x and y

    def find(self, name: str) -> int | None:
        return self.aliases.get(_folded(name))

    @cached_property
    def km(self) -> np.ndarray:
        """[from, to], along great circles."""
        points = _unit_vectors(self.coordinates) if self.on_globe else self.coordinates
        chords = np.linalg.norm(points[:, None] - points, axis=2)
        return 2 * EARTH_RADIUS * np.arcsin(np.minimum(chords / 2, 1)) if self.on_globe else chords

    @cached_property
    def drawn(self) -> np.ndarray:
        """[airfield]: km east and north. An equidistant projection about their middle has no seam at 180 degrees."""
        if not self.on_globe:
            return self.coordinates
        points = _unit_vectors(self.coordinates)
        x, y, z = points.sum(axis=0)
        lat, lon = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
        up, east, north = _unit_vectors(np.array([[lat, lon], [0, lon + 90], [lat + 90, lon]]))
        angle = np.arccos(np.clip(points @ up, -1, 1))
        bearing = np.arctan2(points @ east, points @ north)
        return EARTH_RADIUS * angle[:, None] * np.column_stack([np.sin(bearing), np.cos(bearing)])


@lru_cache(maxsize=16)
def locate(airfields: tuple[tuple[str, Airfield], ...]) -> Airfields:
    """Raises ValueError, as a scenario's validators do."""
    flat = [each.x is not None for _, each in airfields]
    if any(flat) and not all(flat):
        raise ValueError("some airfields have x and y, and some are on the globe. Give them all in one way.")
    entries = [_candidates(name, each) for name, each in airfields]
    if not any(flat):
        # Some FAA identifiers are another country's IATA code. The one meant lies near the other airfields.
        sure = [found[0] for found in entries if len(found) == 1]
        if not sure:
            sure = [each for found in entries for each in found]
        middle = _unit_vectors(np.array([each["at"] for each in sure])).sum(axis=0)
        entries = [sorted(found, key=lambda each: -_unit_vectors(np.array(each["at"])) @ middle) for found in entries]
    chosen = [found[0] for found in entries]
    names = tuple(name for name, _ in airfields)
    own = {_folded(name): index for index, name in enumerate(names)}
    if len(own) < len(names):
        twin = next(name for index, name in enumerate(names) if own[_folded(name)] != index)
        raise ValueError(f"airfields.{twin} is there twice, in different spellings. Remove one.")
    others = defaultdict(set)
    for index, each in enumerate(chosen):
        for key in ("icao", "iata", "lid", "name", "city"):
            others[_folded(each.get(key) or names[index])].add(index)
    aliases = {alias: min(indexes) for alias, indexes in others.items() if len(indexes) == 1} | own
    towns = [each.get("city") or name for name, each in zip(names, chosen, strict=True)]
    labels = tuple(name if town == name else f"{name} {town}" for name, town in zip(names, towns, strict=True))
    return Airfields(names, labels, aliases, not any(flat), np.array([each["at"] for each in chosen], float))


def _candidates(name: str, airfield: Airfield) -> list[dict[str, Any]]:
    if airfield.x is not None:
        return [{"at": (airfield.x, airfield.y), "icao": airfield.code}]
    if airfield.lat is not None:
        return [{"at": (airfield.lat, airfield.lon), "icao": airfield.code}]
    code = (airfield.code or name).strip().upper()
    if code not in _directory():
        raise ValueError(f"airfields.{name}: no airfield has the code {code}. Correct it, or give its lat and lon.")
    return [each | {"at": (each["lat"], each["lon"])} for each in _directory()[code]]


@cache
def _directory() -> dict[str, list[dict[str, Any]]]:
    import airportsdata

    by_code: dict[str, list[Any]] = {}
    for airport in airportsdata.load().values():
        for code in {airport["icao"], airport["iata"], airport["lid"]} - {""}:
            by_code.setdefault(code, []).append(airport)
    return by_code


def _folded(name: str) -> str:
    return fold(name) or name


def _unit_vectors(degrees: np.ndarray) -> np.ndarray:
    lat, lon = np.radians(degrees).T
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]).T
