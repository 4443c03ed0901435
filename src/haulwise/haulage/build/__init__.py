"""Turns a scenario into the flat arrays that the engine and dispatchers read. What cannot work is refused here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from haulwise.haulage.build.assumptions import assumptions
from haulwise.haulage.build.calendar import Calendar
from haulwise.haulage.build.distributions import Distributions
from haulwise.haulage.build.network import Courses, RoadNetwork
from haulwise.haulage.build.paper_mine import build_paper_mine
from haulwise.haulage.build.plausibility import refuse_impossible_figures, unusual_figures
from haulwise.haulage.build.routes import from_routes
from haulwise.haulage.build.service import work_times
from haulwise.haulage.build.true_mine import build_true_mine, trace_edges
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, opening_faces, opening_places
from haulwise.haulage.model.true_mine import TrueMine
from haulwise.haulage.scenario import HaulageScenario


@dataclass(frozen=True)
class Layout:
    mine: PaperMine
    truth: TrueMine
    starts: np.ndarray  # [truck]: the place
    first_outages: Sequence[int]  # [truck]: a row of TrueMine.stops
    rostered: np.ndarray  # [unit]: minutes after the warm-up
    trace_edges: np.ndarray
    links: Sequence[tuple[int, int]]  # the pairs of places that a route or road joins
    positions: dict[str, tuple[float, float]]  # of the places that have one
    courses: Courses
    notes: Sequence[str]  # on what was assumed, and what the road files held that was not used


class BuiltScenario(HaulageScenario):
    """A scenario with its arrays. Reading one builds them, which finds whatever is unreachable or misnamed."""

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        refuse_impossible_figures(self)
        _ = self.layout
        return self

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self)

    @cached_property
    def mine_identity(self) -> str:
        """That of all but its telemetry and its scripted outages."""
        return self.identity(leaving_out={"telemetry", "outages"})

    @cached_property
    def remarks(self) -> tuple[str, ...]:
        """What the user should be told about how the scenario and its files were read."""
        return (*self.notes, *self.layout.notes, *assumptions(self), *unusual_figures(self))


def network_of(units: Units, distributions: Distributions) -> RoadNetwork:
    if not units.scenario.roads.is_network:
        return from_routes(units, distributions)
    from haulwise.haulage.build.roads import from_roads  # SciPy's graphs are slow to import

    return from_roads(units, distributions, units.scenario.roads)


def lay_out(scenario: HaulageScenario) -> Layout:
    units, distributions = Units(scenario), Distributions(scenario.cv)
    network = network_of(units, distributions)
    calendar, work = Calendar(units), work_times(units)
    mine, cycle = build_paper_mine(units, network, calendar, work)
    truth = build_true_mine(units, network, calendar, work, distributions, mine, cycle)
    parks = [network.places[fleet.start] if fleet.start else None for fleet in scenario.fleets.values()]
    outages = calendar.unit_outages[: len(mine.trucks)]
    edges = trace_edges(scenario.shift)
    starts = _starts(mine, parks)
    drawing = network.links, network.positions, network.courses
    return Layout(mine, truth, starts, outages, calendar.rostered, edges, *drawing, network.notes)


def _starts(mine: PaperMine, parks: Sequence[int | None]) -> np.ndarray:
    """Its fleet's park-up, or else the main dump of the shovel that it is likely to work."""
    main_dumps = mine.faces.main_dump[opening_faces(mine)]
    dump_places = opening_places(mine)[main_dumps]  # [shovel]
    usable = [np.flatnonzero(np.isfinite(minutes)) for minutes in mine.service[:, mine.shovels]]  # [fleet]: shovels
    starts = []
    for truck, (fleet, home) in enumerate(zip(mine.trucks.fleet, mine.trucks.home, strict=True)):
        shovel = home if home != NOBODY else usable[fleet][truck % len(usable[fleet])]
        starts.append(dump_places[shovel] if parks[fleet] is None else parks[fleet])
    return np.array(starts)
