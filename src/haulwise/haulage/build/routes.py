"""Turns a route table into a network in which every route is a segment that nobody shares."""

import math
from typing import Any

import numpy as np

from haulwise.haulage.build.assumptions import idle_keys
from haulwise.haulage.build.distributions import Distributions
from haulwise.haulage.build.network import Courses, RoadNetwork, check_size, destinations, epochs_of, passage_tables
from haulwise.haulage.build.passages import Passages, Road
from haulwise.haulage.build.survey.profiles import Profiles
from haulwise.haulage.build.trolley import substation_of
from haulwise.haulage.build.units import Units, look_up
from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, FULL_CLASSES, NOBODY
from haulwise.haulage.model.true_mine import ARRIVED, Passage, Segment
from haulwise.haulage.physics.profile import route_profile
from haulwise.haulage.scenario.geography import Route

REDIRECT = 0.6  # with no roads to follow, going from one shovel or dump to another takes this share of the usual trip
CLASSES = EMPTY_CLASSES, FULL_CLASSES


def from_routes(units: Units, distributions: Distributions) -> RoadNetwork:
    table = _RouteTable(units, distributions)
    table.add_routes()
    table.add_redirections()
    return table.network()


class _RouteTable:
    def __init__(self, units: Units, distributions: Distributions) -> None:
        self.units, self.distributions, self.places = units, distributions, destinations(units)
        size = 2 * len(units.fleets), len(self.places), len(self.places)  # [travel class, from, to]
        check_size(*size)
        self.travel, self.next_segment = np.full(size, math.inf), np.full(size, ARRIVED)
        self.links: list[tuple[int, int]] = []
        self.courses: Courses = {}
        self.roads: list[Road] = []
        self.ways: list[tuple[bool, int, int]] = []  # of each road: whether it is driven loaded, its start and end
        self.segments: list[tuple[int, int, int]] = []  # end, distribution and substation
        self.usual_trips: list[np.ndarray] = []  # [redirection, travel class]: the segment that it is a share of
        self.profiles = Profiles(units.scenario.roads)

    def add_routes(self) -> None:
        units, scenario = self.units, self.units.scenario
        depots = {place: place for place in units.depot_places.values()} | units.depot_places
        origins = {name: name for name in (*units.park_ups, *units.dump_places.values())} | depots | units.dump_places
        worked = depots | {place: place for place in units.face_places.values()} | units.face_places
        tips = {*units.dump_places, *units.dump_places.values()}
        listed = {face.place or name for name, face in scenario.faces.items()} | scenario.faces.keys()
        for origin, routes in scenario.routes.items():
            dump = self.places[look_up(origin, origins, "routes", "dump or park-up")]
            for name, keys in routes.items():
                if name in listed and name not in worked:
                    continue  # no shovel digs this face
                face = self.places[look_up(name, worked, f"routes.{origin}", "shovel, site or face")]
                route = self.profiles.filled_in(keys, f"routes.{origin}.{name}")
                self._add_way(route, False, dump, face, f"routes.{origin}.{name}")
                # A length is for both ways, but nothing is hauled from a depot, or to a park-up or depot.
                if route.full or route.full_km is not None or (origin in tips and name not in depots):
                    self._add_way(route, True, face, dump, f"routes.{origin}.{name}")
                self.links.append((dump, face))
                if keys.points:
                    self.courses[face, dump] = keys.points
        self.passages = Passages(units, self.roads)
        self.fed, self.unfed = passage_tables(self.passages, [None] * len(self.travel), self._segment_table())
        for segment, ((loaded, start, end), minutes) in enumerate(
            zip(self.ways, np.asarray(self.fed)["minutes"], strict=True)
        ):
            self.travel[CLASSES[loaded], start, end] = minutes[CLASSES[loaded]]
            self.next_segment[CLASSES[loaded], start, end] = segment

    def _add_way(self, route: Route, loaded: bool, start: int, end: int, where: str) -> None:
        scenario = self.units.scenario
        time, predicted = (route.full, route.full_predicted) if loaded else (route.empty, route.empty_predicted)
        profile = route_profile(route, loaded, scenario.roads)
        if time or profile:
            minutes = time.mean if time else None
            road = Road(where, profile, (minutes, minutes), (predicted, predicted), (not loaded, loaded))
            distribution = self.distributions.row(time.cv, time.shape) if time else self.distributions.row(None)
            self.roads.append(road)
            self.ways.append((loaded, start, end))
            self.segments.append((end, distribution, substation_of(scenario, route, road)))

    def add_redirections(self) -> None:
        """Redirected trucks, and those whose shovel has moved on, need a way that the table does not give."""
        faces, dumps, depots = (
            list(dict.fromkeys(self.places[place] for place in named.values()))
            for named in (self.units.face_places, self.units.dump_places, self.units.depot_places)
        )
        for classes, ends, usual_starts in ((EMPTY_CLASSES, faces, dumps), (FULL_CLASSES, dumps, faces)):
            other_starts = [place for place in ends if place not in usual_starts]
            for end in ends:
                usual = self.travel[classes, usual_starts, end]  # [fleet, start]
                if np.isfinite(usual.min(axis=1)).all():
                    ways = self.next_segment[classes, :, end]
                    quickest = np.zeros(len(self.travel), int)
                    quickest[classes] = ways[np.arange(len(ways)), np.take(usual_starts, usual.argmin(axis=1))]
                    self.usual_trips.append(quickest)
                    self.segments.append((end, self.distributions.row(None), NOBODY))
                    ways[ways == ARRIVED] = len(self.segments) - 1
                    self.travel[classes, other_starts, end] = REDIRECT * usual.min(axis=1, keepdims=True)
        for classes, places in ((FULL_CLASSES, dumps), (EMPTY_CLASSES, depots)):
            for place in set(places) - set(faces):
                self.next_segment[classes, place, place] = ARRIVED
                self.travel[classes, place, place] = 0

    def _all_passages(self) -> Any:
        """Those of the routes, and then of the redirections, which no trolley line is over."""
        fed, unfed = np.asarray(self.fed), np.asarray(self.unfed if len(self.unfed) else self.fed)
        usual = np.reshape(self.usual_trips, (-1, len(self.travel))).astype(int), np.arange(len(self.travel))
        redirections = unfed[usual]
        redirections["minutes"] = fed["minutes"][usual]
        for column in Passage.columns():
            redirections[column] *= REDIRECT
        return np.concatenate([fed, redirections]).view(np.recarray)

    def _segment_table(self) -> Any:
        end, distribution, substation = np.reshape(self.segments, (-1, 3)).T
        return Segment.table(len(end), end=end, distribution=distribution, substation=substation, lane=NOBODY)

    def _along(self, figures: np.ndarray) -> np.ndarray:
        sums = figures[self.next_segment, np.arange(len(self.travel))[:, None, None]]
        return np.where(self.next_segment == ARRIVED, 0.0, sums)[None]

    def network(self) -> RoadNetwork:
        scenario = self.units.scenario
        return RoadNetwork(
            places=self.places,
            segments=self._segment_table(),
            passages=self._all_passages(),
            unfed_passages=self.unfed,
            next_segment=self.next_segment,
            travel=self.travel,
            along=self._along,
            epochs=epochs_of(scenario, [])[0],
            links=self.links,
            positions={name: (x, y) for name, (x, y, *_) in scenario.places.items()},
            courses=self.courses,
            roads=self.roads,
            notes=[*self.profiles.notes, *self.passages.notes, *idle_keys(scenario, self.roads)],
        )
