"""Converts an OpenMines configuration into a scenario."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, model_validator

from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.haulage.build import BuiltScenario
from haulwise.scenarios.documents import Document
from haulwise.scenarios.saving import save_scenario
from haulwise.scenarios.syntax import MAX_BYTES, read_json_object
from haulwise.tables.files import check_input

CAVEAT = (
    "OpenMines' random events (truck faults, shovel stops, road jams and repairs, uneven payloads) are in its code and "
    "not in this file, so the scenario has none. Add breakdowns and a cv to bring some in."
)


class Part(BaseModel):
    """A table of a configuration. Keys that a scenario has no use for are passed over."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class Named(Part):
    name: str


class Place(Named):
    position: list[float] | None = None


class TruckType(Part):
    type: str
    count: NonNegativeInt
    capacity: PositiveFloat
    speed: PositiveFloat


class ChargingSite(Place):
    trucks: list[TruckType]


class SiteShovel(Named):
    tons: PositiveFloat  # in one bucket
    cycle_time: float


class LoadSite(Place):
    shovels: list[SiteShovel]


class Dumper(Part):
    count: NonNegativeInt
    cycle_time: PositiveFloat


class DumpSite(Place):
    dumpers: list[Dumper]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(dumper.count for dumper in self.dumpers):
            raise ValueError("it has no dumpers. Give one a count above 0.")
        return self


class RoadMatrices(Part):
    """Kilometres. Both matrices are indexed [load site][dump site]."""

    full: list[list[float]] = Field(alias="l2d_road_matrix")
    empty: list[list[float]] = Field(alias="d2l_road_matrix")
    from_park: list[float] = Field(alias="charging_to_load_road_matrix")


class Configuration(Part):
    mine: Named
    sim_time: PositiveFloat
    charging_site: ChargingSite
    load_sites: list[LoadSite]
    dump_sites: list[DumpSite]
    road: RoadMatrices

    @model_validator(mode="after")
    def _check(self) -> Self:
        road = self.road
        if not len(self.load_sites) == len(road.full) == len(road.empty) == len(road.from_park):
            raise ValueError("each road matrix needs a row for each load site.")
        if any(len(row) != len(self.dump_sites) for row in road.full + road.empty):
            raise ValueError("each road matrix needs a column for each dump site.")
        return self


def convert(source: Path, target: Path) -> str:
    check_input(source, "a configuration", MAX_BYTES)
    refusal = f"{source} is not an OpenMines configuration"
    try:
        contents = read_json_object(source)
    except ValueError as error:
        raise InputError(f"{refusal}: {error}.") from None
    document = as_scenario(contents, refusal)
    converted = Document(document, str(source), Path())
    scenario = converted.read(BuiltScenario)
    save_scenario(converted, target, f"# Converted from OpenMines. {CAVEAT}\n{tomli_w.dumps(document)}")
    mine = scenario.layout.mine
    return f"{len(mine.trucks)} trucks, {mine.shovel_count} shovels and {len(scenario.dumps)} dumps. {CAVEAT}"


def as_scenario(contents: dict[str, Any], origin: str = "the configuration") -> dict[str, Any]:
    config = validated(Configuration, contents, origin)
    places = _by_name((place.name, place) for place in (config.charging_site, *config.load_sites, *config.dump_sites))
    park, *others = places
    sites, dumps = others[: len(config.load_sites)], others[len(config.load_sites) :]
    road, fleets = config.road, _by_name((fleet.type, fleet) for fleet in config.charging_site.trucks)
    routes = {park: {site: {"empty_km": km} for site, km in zip(sites, road.from_park, strict=True)}}
    for d, dump in enumerate(dumps):
        routes[dump] = {
            site: {"empty_km": road.empty[s][d], "full_km": road.full[s][d]} for s, site in enumerate(sites)
        }
    return {
        "kind": "haulage",
        "name": config.mine.name,
        "cv": 0,
        "shift": {"length": config.sim_time},
        "fleets": {
            name: {"count": fleet.count, "payload": fleet.capacity, "speed": fleet.speed, "start": park}
            for name, fleet in fleets.items()
        },
        "shovels": _by_name(
            (shovel.name, {"site": site, "load": _loading_times(shovel, fleets)})
            for site in sites
            for shovel in places[site].shovels
        ),
        "dumps": {dump: _dump(places[dump].dumpers) for dump in dumps},
        "routes": routes,
        "places": {name: place.position for name, place in places.items() if place.position},
    }


def _by_name(things: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """OpenMines lets two things share a name, and a table does not."""
    table: dict[str, Any] = {}
    repeats: Counter[str] = Counter()
    for name, thing in things:
        unique = name
        while unique in table:
            repeats[name] += 1
            unique = f"{name} ({repeats[name] + 1})"
        table[unique] = thing
    return table


def _loading_times(shovel: SiteShovel, fleets: dict[str, TruckType]) -> dict[str, float]:
    """Not a dig rate, which would round differently. With no randomness many events tie, and the last digit decides."""
    return {name: fleet.capacity / shovel.tons * shovel.cycle_time for name, fleet in fleets.items()}


def _dump(dumpers: list[Dumper]) -> dict[str, Any]:
    """Bays of different speeds become equal ones with the same capacity."""
    bays = sum(dumper.count for dumper in dumpers)
    return {"bays": bays, "dump": bays / sum(dumper.count / dumper.cycle_time for dumper in dumpers)}
