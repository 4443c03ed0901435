"""Turns a route table into a network in which every route is a segment that nobody shares."""

import math

import numpy as np

from haulwise.haulage.build.distributions import Distributions
from haulwise.haulage.build.network import RoadNetwork, check_size, destinations, epochs_of, minutes_by_travel_class
from haulwise.haulage.build.units import Units, look_up
from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, FULL_CLASSES, NOBODY
from haulwise.haulage.model.true_mine import ARRIVED, Segment
from haulwise.haulage.scenario.geography import Route
from haulwise.haulage.scenario.quantities import Duration

REDIRECT = 0.6  # with no roads to follow, going from one shovel or dump to another takes this share of the usual trip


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
        self.segments: list[tuple[int, float, int, np.ndarray]] = []  # end, metres, distribution, minutes by class

    def add_routes(self) -> None:
        units, scenario = self.units, self.units.scenario
        origins = {name: name for name in (*units.park_ups, *units.dump_places.values())} | units.dump_places
        worked = {place: place for place in units.face_places.values()} | units.face_places
        listed = {face.place or name for name, face in scenario.faces.items()} | scenario.faces.keys()
        for origin, routes in scenario.routes.items():
            dump = self.places[look_up(origin, origins, "routes", "dump or park-up")]
            for name, route in routes.items():
                if name in listed and name not in worked:
                    continue  # no shovel digs this face
                face = self.places[look_up(name, worked, f"routes.{origin}", "shovel, site or face")]
                self._add_route(dump, face, route, f"routes.{origin}.{name}")

    def _add_route(self, dump: int, face: int, route: Route, where: str) -> None:
        timed = [time.mean if time else None for time in (route.empty, route.full)]
        minutes = np.array(
            minutes_by_travel_class(self.units.scenario, timed, [route.empty_km, route.full_km], 0, where)
        )
        for classes, start, end, time, km in (
            (EMPTY_CLASSES, dump, face, route.empty, route.empty_km),
            (FULL_CLASSES, face, dump, route.full, route.full_km),
        ):
            if np.isfinite(minutes[classes]).all():
                self.travel[classes, start, end] = minutes[classes]
                self.next_segment[classes, start, end] = self._add_segment(end, minutes, time, km)
        self.links.append((dump, face))

    def add_redirections(self) -> None:
        """Redirected trucks, and those whose shovel has moved on, need a way that the table does not give."""
        faces = list(dict.fromkeys(self.places[place] for place in self.units.face_places.values()))
        dumps = list(dict.fromkeys(self.places[place] for place in self.units.dump_places.values()))
        for classes, ends, usual_starts in ((EMPTY_CLASSES, faces, dumps), (FULL_CLASSES, dumps, faces)):
            other_starts = [place for place in ends if place not in usual_starts]
            for end in ends:
                minutes = REDIRECT * self.travel[:, usual_starts, end].min(axis=1)
                if np.isfinite(minutes[classes]).all():
                    ways = self.next_segment[classes, :, end]
                    ways[ways == ARRIVED] = self._add_segment(end, minutes)
                    self.travel[classes, other_starts, end] = minutes[classes, None]
        for dump in set(dumps) - set(faces):
            self.next_segment[FULL_CLASSES, dump, dump] = ARRIVED
            self.travel[FULL_CLASSES, dump, dump] = 0

    def _add_segment(self, end: int, minutes: np.ndarray, time: Duration | None = None, km: float | None = None) -> int:
        distribution = self.distributions.row(time.cv, time.shape) if time else self.distributions.row(None)
        self.segments.append((end, math.nan if km is None else 1000 * km, distribution, minutes))
        return len(self.segments) - 1

    def network(self) -> RoadNetwork:
        scenario = self.units.scenario
        rows = [(end, metres, 0.0, distribution, NOBODY, False) for end, metres, distribution, _ in self.segments]
        minutes = np.reshape([minutes for *_, minutes in self.segments], (-1, len(self.travel)))
        epochs, _ = epochs_of(scenario, [])
        segments = np.array(rows, Segment.dtype)
        return RoadNetwork(
            self.places, segments, minutes, self.next_segment, self.travel, epochs, self.links, scenario.places
        )
