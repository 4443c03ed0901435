"""The scenario's routes: by shovel for the usual shift, and by face for rosters."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import present, rounded
from haulwise.fms.fitting.parts.roads import road_lines, road_times
from haulwise.fms.fitting.parts.routes import fit_leg
from haulwise.fms.fitting.parts.survey import Survey
from haulwise.fms.fitting.parts.truck_physics import TruckPhysics
from haulwise.fms.reading.export import Export
from haulwise.haulage.roster.route_guesses import Pair, guess_routes
from haulwise.haulage.roster.trips import WAYS, RouteKeys, Trip, mean_trip, route_keys

MOST_DUMPS = 60  # the busiest
MOST_FACES = 300  # the latest


class Geography:
    def __init__(self, cycles: pl.DataFrame, export: Export, survey: Survey, physics: TruckPhysics | None) -> None:
        self.survey, self.physics = survey, physics
        busiest = cycles["dump"].value_counts().sort("count", "dump", descending=True)["dump"]
        main = cycles.group_by("shovel").agg(pl.col("dump").mode().min())["dump"]
        self.dumps = sorted({*busiest.head(MOST_DUMPS), *main})
        latest = cycles.group_by("face").agg(pl.col("loaded").max()).sort("loaded", "face", descending=True)
        self.faces = sorted(latest["face"].head(MOST_FACES))
        self.positions = export.places.positions
        self.road_lines = road_lines(export)
        by_road = road_times(export, self.dumps, self.faces)
        if physics:  # which then times any haul that was never made
            by_road["full"] = {}
        self.by_face = {way: fit_leg(cycles, way, by_road[way], self._by_physics if physics else None) for way in WAYS}
        if not self.by_face["empty"].minutes:  # no truck made two loads running
            self.by_face["empty"] = self.by_face["full"]
        self.guess = {way: guess_routes(leg.minutes) for way, leg in self.by_face.items()}
        self.flows = cycles.filter(pl.col("dump").is_in(self.dumps)).group_by("shovel", "face", "dump").len()
        self.flows = self.flows.sort("shovel", "face", "dump")
        self.trips = cycles.filter("usual").group_by("shovel", "face", dump="previous_dump").len().sort(pl.all())
        self.cv = self.by_face["full"].cv
        self.notes = []
        if export.roads:
            reached = {face for _, face in by_road["empty"]}
            self.notes.append(
                f"The roads reach {len(reached)} of {len(self.faces)} faces. Routes take their times from the cycles, "
                "and from the roads where no truck or few drove them."
            )
        if len(busiest) > len(self.dumps):
            self.notes.append(f"Of {len(busiest)} dumps, only the {len(self.dumps)} busiest are in the scenario.")

    def shares(self, shovel: str) -> dict[str, float]:
        """In percent."""
        loads = self.flows.filter(shovel=shovel).group_by("dump").agg(pl.col("len").sum())
        loads = loads.sort("len", "dump", descending=[True, False])
        return {dump: rounded(100 * count / loads["len"].sum(), 3) for dump, count in loads.rows()}

    def routes(self) -> dict[str, dict[str, Any]]:
        """A shovel's time to or from a dump is the mean over the faces that it dug."""
        routes: dict[Pair, dict[str, Trip]] = {}
        trips = self.trips.partition_by("shovel", "dump", as_dict=True)
        hauls = self.flows.partition_by("shovel", "dump", as_dict=True)
        for (shovel,), flows in self.flows.partition_by("shovel", as_dict=True).items():
            for dump in self.dumps:
                routes[dump, shovel] = {"empty": self._mean("empty", dump, trips.get((shovel, dump), flows))}
                if (shovel, dump) in hauls:
                    routes[dump, shovel]["full"] = self._mean("full", dump, hauls[shovel, dump])
        table = self._table(routes)
        for keys in (keys for row in table.values() for keys in row.values()):
            keys["empty"] = {"mean": keys["empty"], "cv": self.by_face["empty"].cv}
        return table

    def empty_by_face(self) -> pl.DataFrame:
        rows = [(dump, face, self._time("empty", (dump, face))) for dump in self.dumps for face in self.faces]
        return pl.DataFrame(rows, ["dump", "face", "empty"], orient="row")

    def places(self) -> dict[str, list[float]]:
        """Each dump, and each shovel at its main face, if the location file places them all."""
        known = {name.casefold(): [*at] for name, at in self.positions.items()}
        faces = self.flows.filter(pl.col("face").str.to_lowercase().is_in(list(known))).sort("len", "face")
        names = dict(faces.select("shovel", "face").rows()) | {dump: dump for dump in self.dumps}
        return {name: known[place.casefold()] for name, place in names.items() if place.casefold() in known}

    def record(self) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        for way, leg in self.by_face.items():
            if leg.line:
                keys[f"{way}_by_distance"] = {"fixed": rounded(leg.line[0]), "per_km": rounded(leg.line[1])}
        if self.physics:
            keys["crusher_approach"] = self.physics.crusher_approach
            keys["heights"] = {place: rounded(height, 5) for place, height in self.survey.heights.items()}
        routes: dict[Pair, dict[str, Trip]] = {}
        kept = set(self.faces) - set(self.flows["shovel"])  # a face that bears its shovel's name is in [routes]
        for way, leg in self.by_face.items():
            for dump, face in leg.minutes:
                if dump in self.dumps and face in kept:
                    routes.setdefault((dump, face), {})[way] = self._trip(way, (dump, face))
        table = self._table(routes)
        for dump, face in routes.keys() - self.by_face["full"].driven:
            if "full" in table[dump][face]:
                table[dump][face]["hauled"] = False
        dug: dict[str, dict[str, dict[str, int]]] = {}
        for shovel, face, dump, loads in self.flows.rows():
            dug.setdefault(shovel, {}).setdefault(face, {})[dump] = loads
        return keys | present(routes=table or None, dug=dug if table else None, road_lines=self.road_lines or None)

    def _table(self, routes: Mapping[Pair, dict[str, Trip]]) -> dict[str, dict[str, RouteKeys]]:
        """By dump, and then by shovel or face."""
        written = {
            pair: {key: rounded(value) for key, value in route_keys(trips).items()}
            for pair, trips in sorted(routes.items())
        }
        if self.physics:
            self.physics.pace.add_predictions(list(written.values()))
        table: dict[str, dict[str, RouteKeys]] = {}
        for (dump, place), keys in written.items():
            table.setdefault(dump, {})[place] = {key: rounded(value) for key, value in keys.items()}
        return table

    def _by_physics(self, way: str, pairs: Sequence[Pair]) -> np.ndarray:
        assert self.physics is not None
        known = np.array([pair[0] in self.survey.heights and bool(self.survey.length(way, pair)) for pair in pairs])
        chosen = list(compress(pairs, known))
        minutes = np.full(len(pairs), np.nan)
        trips = [self.survey.trip(way, pair, 0) for pair in chosen]
        minutes[known] = self.physics.minutes(way, [dump for dump, _ in chosen], trips)
        return minutes

    def _trip(self, way: str, pair: Pair) -> Trip:
        minutes = self._time(way, pair)
        return self.survey.trip(way, pair, minutes) if self.physics else Trip(minutes)

    def _time(self, way: str, pair: Pair) -> float:
        minutes = self.by_face[way].minutes
        return max(minutes[pair] if pair in minutes else self.guess[way](*pair), 0.1)

    def _mean(self, way: str, dump: str, loads: pl.DataFrame) -> Trip:
        return mean_trip((self._trip(way, (dump, face)), count) for face, count in loads.select("face", "len").rows())
