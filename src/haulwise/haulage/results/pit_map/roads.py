"""The roads to draw: a network's own, those that a twin keeps from its mine's road file, or else the main routes."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from haulwise.haulage.build import BuiltScenario, Layout
from haulwise.haulage.model.paper_mine import opening_places
from haulwise.haulage.results.pit_map.placing import is_to_scale

MOST_ROUTES = 24  # more straight lines than this hide each other
NEAR = 250  # metres from a place, within which a line of points is taken to end there

Point = tuple[float, float]


class Road(NamedTuple):
    ends: tuple[int, int]  # rows of the points
    # A "guess" only shows that its ends are joined. Trucks drive a "hidden" one, but it is not drawn.
    kind: Literal["road", "guess", "hidden"]
    bends: Sequence[Point] = ()  # between its ends, in order


class RoadPlan(NamedTuple):
    points: list[Point]  # the mine's places, and then any other junctions
    roads: list[Road]
    note: str = ""


def road_plan(scenario: BuiltScenario, places: list[Point]) -> RoadPlan:
    layout = scenario.layout
    if scenario.calibration and scenario.calibration.road_lines and is_to_scale(layout):
        return _on_recorded_roads(places, scenario.calibration.road_lines)
    pairs = list({frozenset(link): link for link in layout.links if link[0] != link[1]}.values())
    roads = [_surveyed(layout, places, pair) or Road(pair, "road") for pair in pairs]
    if scenario.roads.is_network:
        return RoadPlan(places, roads)
    if len(roads) <= MOST_ROUTES:
        return RoadPlan(places, roads, "" if all(road.bends for road in roads) else "A straight line is a route.")
    main = _main_routes(layout)
    roads = [road if road.bends else Road(road.ends, "guess" if road.ends in main else "hidden") for road in roads]
    drawn = sum(road.kind != "hidden" for road in roads)
    return RoadPlan(places, roads, f"The roads are not known. The lines are the main {drawn} of {len(roads):,} routes.")


def _surveyed(layout: Layout, places: Sequence[Point], pair: tuple[int, int]) -> Road | None:
    """A road's points may have an origin of their own, and then they say nothing of where it runs."""
    for ends in (pair, pair[::-1]):
        if course := layout.courses.get(ends):
            gap = max(math.dist(places[ends[0]], course[0][:2]), math.dist(places[ends[1]], course[-1][:2]))
            if gap <= NEAR and is_to_scale(layout):
                return Road(ends, "road", [(round(x, 1), round(y, 1)) for x, y, _ in course])
    return None


def _main_routes(layout: Layout) -> set[tuple[int, int]]:
    """From each face to the dump that takes most of its loads, and to each dump from the face that favours it most."""
    mine = layout.mine
    shares = np.asarray(mine.dump_shares)[:, mine.dumps]  # [face, dump]
    dumps = opening_places(mine)[mine.dumps].tolist()
    faces = mine.faces.place.tolist()
    from_faces = {(dumps[dump], face) for face, dump in zip(faces, shares.argmax(axis=1), strict=True)}
    return from_faces | {(dump, faces[face]) for dump, face in zip(dumps, shares.argmax(axis=0), strict=True)}


def _on_recorded_roads(places: list[Point], lines: Sequence[Sequence[float]]) -> RoadPlan:
    """Each place is joined to the nearest junction of the largest connected part, so every trip has a way."""
    from scipy.cluster.hierarchy import DisjointSet

    junctions, ends = np.unique(np.reshape(lines, (-1, 2)), axis=0, return_inverse=True)
    pairs = ends.reshape(-1, 2).tolist()
    parts = DisjointSet(range(len(junctions)))
    for start, end in pairs:
        parts.merge(start, end)
    connected = sorted(max(parts.subsets(), key=len))
    first = len(places)
    roads = [Road((first + start, first + end), "road") for start, end in pairs]
    for place, point in enumerate(places):
        nearest = connected[np.linalg.norm(junctions[connected] - point, axis=1).argmin()]
        roads.append(Road((place, first + nearest), "guess"))
    note = "Trucks are drawn on the shortest way along the mine's roads. A dashed line joins a place to the nearest."
    return RoadPlan([*places, *((x, y) for x, y in junctions.tolist())], roads, note)
