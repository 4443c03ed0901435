"""Turns a scenario into the flat arrays that the engine and dispatchers read. What cannot work is refused here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from haulwise.haulage.engine.model import Model
from haulwise.haulage.layout.behaviour import trace_edges, true_model
from haulwise.haulage.layout.calendar import Calendar
from haulwise.haulage.layout.network import from_routes
from haulwise.haulage.layout.nominal import nominal_mine, work_times
from haulwise.haulage.layout.shapes import Shapes
from haulwise.haulage.layout.units import Units
from haulwise.haulage.mine import Mine
from haulwise.haulage.scenario import HaulageScenario


@dataclass(frozen=True)
class Layout:
    mine: Mine
    model: Model
    starts: np.ndarray  # [truck]: the place
    first_outages: Sequence[int]  # [truck]: a row of Model.stops
    rostered: np.ndarray  # [unit]: minutes after the warm-up
    trace_edges: np.ndarray
    links: Sequence[tuple[int, int]]  # the pairs of places that a route or road joins
    positions: dict[str, tuple[float, float]]  # of the places that have one
    notes: Sequence[str]  # on what the road files held that was not used


def lay_out(scenario: HaulageScenario) -> Layout:
    units, shapes = Units(scenario), Shapes(scenario.cv)
    if scenario.roads:
        from haulwise.haulage.layout.roads import from_roads  # SciPy's graphs are slow to import

        network = from_roads(units, shapes, scenario.roads)
    else:
        network = from_routes(units, shapes)
    calendar, work = Calendar(units), work_times(units)
    mine = nominal_mine(units, network, calendar, work)
    model = true_model(units, network, calendar, work, shapes)
    parks = [network.places[fleet.start] if fleet.start else None for fleet in scenario.fleets.values()]
    outages = calendar.unit_outages[: len(mine.trucks)]
    edges = trace_edges(scenario.shift)
    starts = _starts(mine, parks)
    return Layout(
        mine, model, starts, outages, calendar.rostered, edges, network.links, network.positions, network.notes
    )


def _starts(mine: Mine, parks: Sequence[int | None]) -> np.ndarray:
    """Its fleet's park-up, or else the main dump of the shovel that it is likely to work."""
    opening = np.asarray(mine.postings)[mine.stations.first_posting]
    dumps = mine.dump_shares[opening["face"][: mine.shovel_count]].argmax(axis=1)
    usable = [np.flatnonzero(np.isfinite(row[: mine.shovel_count])) for row in mine.service]
    starts = []
    for truck, (fleet, home) in enumerate(zip(mine.trucks.fleet, mine.trucks.home, strict=True)):
        shovel = home if home >= 0 else usable[fleet][truck % len(usable[fleet])]
        starts.append(opening["place"][dumps[shovel]] if parks[fleet] is None else parks[fleet])
    return np.array(starts)
