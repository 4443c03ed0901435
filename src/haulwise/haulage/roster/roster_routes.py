"""Writes the routes of the faces that a roster puts shovels at."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from haulwise.haulage.roster.depths import Depths, deepened
from haulwise.haulage.roster.dug_faces import DugFaces
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.face_trips import FaceTrips
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.route_guesses import Pair
from haulwise.haulage.roster.route_notes import RouteNotes
from haulwise.haulage.roster.trips import WAYS, RouteKeys, Trip, mean_trip, route_keys, shifted

LoadShares = dict[Pair, float]  # a shovel's loads, as shares by dump and face
AS_PREDICTED = 0.01  # the share within which a time is only what the trucks' own speeds give


class RosterRoutes:
    """`stated` are the rows that give a distance or a lift, each with its face and dump."""

    def __init__(
        self,
        book: RouteBook,
        written: Mapping[str, Any],
        stated: Sequence[Duty],
        dumps: Sequence[str],
        duties: Sequence[Duty],
    ) -> None:
        self.book, self.written = book, written
        self.routes = {origin: dict(row) for origin, row in written.items()}
        self.stated: dict[str, list[Duty]] = defaultdict(list)
        for duty in sorted(stated, key=lambda duty: duty.start):
            self.stated[duty.face or ""].append(duty)
        self.depths, self.dug = Depths(duties), DugFaces(book, duties)
        self._notes = RouteNotes(book, self.depths, self.dug)
        self._faces: dict[Any, FaceTrips] = {}
        self._made: list[RouteKeys] = []
        # How much further a new dump is from everywhere than the usual dump is.
        self.beyond = {dump: self._beyond_the_usual(dump) for dump in dumps if dump not in book.scenario.dumps}
        for dump in self.beyond:
            for place in {place: None for row in written.values() for place in row}:
                self._add(dump, place, {"empty": self._from(dump, book.trip("empty", dump, place))}, {})

    def stated_at(self, face: str, moment: float, shovel: str) -> dict[str, Duty]:
        """By dump. A row holds from its start until the next, and for a route that is new it holds before that too."""
        rows: dict[str, Duty] = {}
        for duty in self.stated.get(face, ()):
            dump = duty.dump or ""
            is_new = (dump, face) not in self.book.known["full"]
            held = rows.get(dump)
            if held and held.unit == shovel != duty.unit and held.start <= moment < held.end:
                continue  # the shovel's own row comes before another's
            if duty.start <= moment or (is_new and not held):
                rows[dump] = duty
        return rows

    def starts(self, shovel: str, face: str) -> set[float]:
        """The moments at which the roster changes the trips of a shovel at this face."""
        faces = face, *self.dug.of(face)
        starts = {row.start for each in faces for row in self.stated.get(each, ())}
        return starts.union(*(self.depths.starts(shovel, each) for each in faces))

    def figures_at(self, shovel: str, face: str, moment: float) -> list[Any]:
        """All that the roster says of those trips at a moment."""
        figures: list[Any] = []
        for each in (face, *self.dug.of(face)):
            rows = self.stated_at(each, moment, shovel).values()
            figures += [(row.full_distance, row.empty_distance, row.lift, row.deeper) for row in rows]
            figures.append(self.depths.at(shovel, each, moment, rehandle=0))
        return figures

    def add_face(
        self, name: str, shovel: str, home: str, flows: LoadShares, moment: float, rehandle: Mapping[str, float]
    ) -> None:
        """If a shovel digs several faces in one period, the twin uses their average trips."""
        faces = {face: self._face(face, home, self.stated_at(face, moment, shovel)) for _, face in flows}
        depths = {face: self.depths.at(shovel, face, moment, rehandle[face]) for face in faces}
        only = next(iter(faces.values()))
        unchanged = len(faces) == 1 and not any(self.figures_at(shovel, only.face, moment))

        def trip(way: str, dump: str, face: str) -> Trip:
            stated = faces[face]("full", dump) if way == "full" else self._return(faces[face], dump)
            stated = self._with_its_faces(stated, way, dump, face, moment)
            return deepened(self.book, way, stated, depths[face], self.book.surface(dump, home) if depths[face] else {})

        self._notes.drives(flows)
        dump, face = max(flows, key=flows.__getitem__)
        if depths[face] or (self.dug.of(face) and not unchanged):
            usual, new = [faces[face](way, dump) for way in WAYS], [trip(way, dump, face) for way in WAYS]
            self._notes.main_haul(shovel, dump, usual, new, depths[face])
        for origin in list(self.routes):
            hauls = [(trip("full", dump, face), share) for (dump, face), share in flows.items() if dump == origin]
            needed = WAYS if hauls else ["empty"]
            own = self.written.get(origin, {}).get(only.face)
            if unchanged and own and all((origin, only.face) in self.book.known[way] for way in needed):
                self.routes[origin][name] = own
                continue
            digging = {
                pair: share for pair, share in flows.items() if pair[0] == origin and self.book.retraces
            } or flows
            returns = [(trip("empty", origin, face), share) for (_, face), share in digging.items()]
            trips = {"empty": mean_trip(returns)} | ({"full": mean_trip(hauls)} if hauls else {})
            self._add(origin, name, trips, self.book.surface(origin, home))

    def finished(self) -> dict[str, dict[str, RouteKeys]]:
        pace, scenario = self.book.pace, self.book.scenario
        if pace.trucks:
            pace.add_predictions(self._made)
        # Where every fleet can time a route for itself, a time would only hide how they differ.
        own_speeds = not scenario.calibration and len(pace.trucks) == len(scenario.fleets)
        any_grade = all(truck.has_physics or len(truck.speeds.gradients) > 1 for truck in pace.trucks if truck.speeds)
        for way in WAYS:
            times = (getattr(route, way) for row in scenario.routes.values() for route in row.values())
            cv = next((time.cv for time in times if time and time.cv is not None), None)
            for keys in (keys for keys in self._made if way in keys):
                predicted = keys.pop(f"{way}_predicted", 0)
                times_itself = own_speeds and (any_grade or "lift" not in keys)
                if times_itself and abs(keys[way] - predicted) < AS_PREDICTED * predicted:
                    del keys[way]
                    continue
                if predicted and pace.has_physics:
                    keys[f"{way}_predicted"] = predicted
                if cv is not None:
                    keys[way] = {"mean": keys[way], "cv": cv}
        return self.routes

    def notes(self) -> list[str]:
        return self._notes.notes(list(self._faces.values()), [row for rows in self.stated.values() for row in rows])

    def _with_its_faces(self, trip: Trip, way: str, dump: str, shovel: str, moment: float) -> Trip:
        """A twin's trip for a shovel, changed by its share of what the roster says of each face that it dug."""
        for face in self.dug.of(shovel):
            stated, metres = self.stated_at(face, moment, shovel), self.depths.of_face(face, moment)
            if (stated or metres) and (share := self.dug.share(shovel, face, way, dump)):
                new = deepened(self.book, way, self._face(face, face, stated)(way, dump), metres, {})
                trip = shifted(trip, self.book.trip(way, dump, face), new, share)
        return trip

    def _face(self, face: str, home: str, stated: Mapping[str, Duty]) -> FaceTrips:
        key = face, home, *stated.values()
        if key not in self._faces:
            self._faces[key] = FaceTrips(self.book, face, home, stated)
        return self._faces[key]

    def _add(self, origin: str, face: str, trips: dict[str, Trip], surface: RouteKeys) -> None:
        if self.book.times_only:
            trips = {way: Trip(trip.minutes) for way, trip in trips.items()}
        keys = self.routes.setdefault(origin, {})[face] = route_keys(trips) | surface
        self._made.append(keys)

    def _return(self, face: FaceTrips, dump: str) -> Trip:
        trip = face("empty", dump)
        return trip if dump in face.given["empty"] else self._from(dump, trip)

    def _from(self, dump: str, guess: Trip) -> Trip:
        if not (beyond := self.beyond.get(dump)):
            return guess
        minutes = max(guess.minutes + beyond, guess.minutes / 4)
        km = guess.km and guess.km * minutes / guess.minutes
        return Trip(minutes, km, guess.lift)

    def _beyond_the_usual(self, dump: str) -> float:
        """In minutes, judged by the trips from it that the roster gives."""
        rows = [duty for duties in self.stated.values() for duty in duties if duty.dump == dump]
        extra = [
            self.book.new_trip("empty", dump, metres / 1000, 0.0).minutes
            - self.book.trip("empty", dump, duty.face or "").minutes
            for duty in rows
            if (metres := duty.empty_distance or duty.full_distance)
        ]
        return sum(extra) / len(extra) if extra else 0.0
