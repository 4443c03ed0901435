"""Finds the road between a face and a dump that a run would use."""

from functools import cached_property
from typing import Self

from pydantic import model_validator

from haulwise.errors import InputError, suggest
from haulwise.haulage.build import network_of
from haulwise.haulage.build.distributions import Distributions
from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.plausibility import refuse_impossible_figures
from haulwise.haulage.build.units import Units
from haulwise.haulage.scenario import HaulageScenario


class HaulScenario(HaulageScenario):
    """A scenario with its roads built and nothing else, so that a battery truck needs no charger."""

    @model_validator(mode="after")
    def _can_be_driven(self) -> Self:
        refuse_impossible_figures(self)
        _ = self.network
        return self

    @cached_property
    def units(self) -> Units:
        return Units(self)

    @cached_property
    def network(self) -> RoadNetwork:
        return network_of(self.units, Distributions(self.cv))


def ends_of(scenario: HaulScenario, start: str | None, end: str | None) -> tuple[str, str]:
    """The two places. A shovel stands for its first face, and either may be left out if the mine has only one."""
    units = scenario.units
    shovels = {
        name: units.face_places[each[0].face] for name, each in zip(scenario.shovels, units.postings, strict=True)
    }
    return (
        _place(start, shovels | units.face_places, "--from", "shovel or face"),
        _place(end, units.dump_places, "--to", "dump"),
    )


def _place(name: str | None, places: dict[str, str], option: str, noun: str) -> str:
    known = {place: place for place in places.values()} | places
    if name is None and len(set(places.values())) == 1:
        return next(iter(places.values()))
    if name is None:
        raise InputError(f"Say which {noun} with {option}. {suggest('', places)}")
    if name not in known:
        raise InputError(f"{option}: there is no {noun} called {name}. {suggest(name, known)}")
    return known[name]


def segments_between(network: RoadNetwork, travel_class: int, start: str, end: str) -> list[int]:
    """In the order that they are driven, with every road open."""
    place, goal, segments = network.places[start], network.places[end], []
    while place != goal:
        segment = int(network.next_segment[travel_class, place, goal])
        if not 0 <= segment < len(network.roads):
            loaded = travel_class % 2
            dump, face, way = (end, start, "a full") if loaded else (start, end, "an empty")
            raise InputError(
                f"No route leads from {start} to {end}. Give {face} {way} time or a km in [routes.{dump}]."
            )
        segments.append(segment)
        place = network.segments.end[segment]
    if not segments:
        raise InputError(f"The face and the dump are both at {start}, so there is no haul between them.")
    return segments
