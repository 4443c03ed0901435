"""Writes the routes of the faces that a roster puts shovels at."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.face_trips import FaceTrips
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.route_guesses import Pair
from haulwise.haulage.roster.trips import WAYS, RouteKeys, Trip, mean_trip, route_keys

LoadShares = dict[Pair, float]  # a shovel's loads, as shares by dump and face
MOST_NOTES = 6
AS_PREDICTED = 0.01  # the share within which a time is only what the trucks' own speeds give


class RosterRoutes:
    """`stated` are the rows that give a distance or a lift, each with its face and dump."""

    def __init__(
        self, book: RouteBook, written: Mapping[str, Any], stated: Sequence[Duty], dumps: Sequence[str]
    ) -> None:
        self.book, self.written = book, written
        self.routes = {origin: dict(row) for origin, row in written.items()}
        self.stated: dict[str, list[Duty]] = defaultdict(list)
        for duty in sorted(stated, key=lambda duty: duty.start):
            self.stated[duty.face or ""].append(duty)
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

    def add_face(self, name: str, shovel: str, home: str, flows: LoadShares, moment: float) -> None:
        """If a shovel digs several faces in one period, the twin uses their average trips."""
        faces = {face: self._face(face, home, self.stated_at(face, moment, shovel)) for _, face in flows}
        only = next(iter(faces.values()))
        unchanged = len(faces) == 1 and not self.stated.get(only.face)
        for origin in list(self.routes):
            hauls = [(faces[face]("full", dump), share) for (dump, face), share in flows.items() if dump == origin]
            needed = WAYS if hauls else ["empty"]
            own = self.written.get(origin, {}).get(only.face)
            if unchanged and own and all((origin, only.face) in self.book.known[way] for way in needed):
                self.routes[origin][name] = own
                continue
            digging = {
                pair: share for pair, share in flows.items() if pair[0] == origin and self.book.retraces
            } or flows
            returns = [(self._return(faces[face], origin), share) for (_, face), share in digging.items()]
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
        notes = list(dict.fromkeys(note for face in self._faces.values() for note in face.assumed))
        if len(notes) > MOST_NOTES + 1:
            notes[MOST_NOTES:] = ["The roster's other distances and lifts are treated in the same way."]
        return notes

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
