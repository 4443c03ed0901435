"""What a scenario knows of the trips between its dumps and faces, and what it would make of any other."""

from collections.abc import Callable
from functools import cache

from haulwise.haulage.build.survey.profiles import Profiles
from haulwise.haulage.physics.driving import Terrain, too_steep
from haulwise.haulage.physics.profile import ramp_km, route_profile
from haulwise.haulage.roster.pace import Pace
from haulwise.haulage.roster.route_guesses import Pair, guess_routes
from haulwise.haulage.roster.trips import SURFACE, WAYS, RouteKeys, Trip, road, within_reach
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.geography import Roads, Route

Road = tuple[float, float]  # km, and metres of lift
LEVEL_KM = 3.0  # long enough for trucks to be up to speed


class RouteBook:
    """With `times_only`, routes made from it have no lengths. That is quicker, but only guesses at their fuel.

    With `retraces`, a shovel's faces are dug in turn, so a truck goes back to one that feeds the dump it is at.
    """

    def __init__(self, scenario: HaulageScenario, times_only: bool = False, retraces: bool = False) -> None:
        self.scenario, self.times_only, self.fit = scenario, times_only, scenario.calibration
        self.retraces = retraces
        self.pace = Pace(scenario.fleets.values(), scenario.roads)
        self.heights = self.fit.heights if self.fit else {}
        tables = (self.fit.routes if self.fit else {}, scenario.routes)
        profiles = Profiles(scenario.roads)
        routes = {
            (dump, face): profiles.filled_in(route, f"routes.{dump}.{face}")
            for table in tables
            for dump, row in table.items()
            for face, route in row.items()
        }
        for name, face in scenario.faces.items():  # routes name a face's place, and rosters name the face
            routes |= {(dump, name): route for (dump, place), route in routes.items() if place == face.place}
        self.known = {way: self._trips(routes, way) for way in WAYS}
        self.faces = {face for _, face in routes}
        self._guess = cache(self._fit_guess)

    def trip(self, way: str, dump: str, face: str) -> Trip:
        """A guess, if the scenario has no such route."""
        if known := self.known[way].get((dump, face)):
            return known
        if not self.heights:
            return Trip(self._guess(way, "minutes")(dump, face))
        other_way = self.known["empty" if way == "full" else "full"].get((dump, face))
        km = (other_way and other_way.km) or self._guess(way, "km")(dump, face)
        lift = within_reach(self.lift(dump, face) or 0.0, km)
        if way == "full":
            return self.new_trip(way, dump, km, lift)
        return Trip(self._guess(way, "minutes")(dump, face), km, lift)

    def new_trip(self, way: str, dump: str, km: float, lift: float, like: RouteKeys | None = None) -> Trip:
        """Over a road of this length and lift, with the surface of the route that it is `like`."""
        if line := self.fit and self.fit.by_distance(way):
            minutes = line.fixed + line.per_km * km
            return Trip(max(minutes, self._climbing(way, km, lift, line.per_km)) if lift else minutes)
        if not self.pace.trucks:
            raise ValueError(
                "it changes a road, and the scenario has no speeds. Give its fleets a speed in km/h, or a model."
            )
        minutes = float(self.pace.minutes([road(km, lift, like)], way)[0])
        if self.fit and way == "full" and dump in self.fit.crushers:
            minutes += self.fit.crusher_approach
        return Trip(minutes, km, lift)

    def changed(self, way: str, minutes: float, old: Road, new: Road, like: RouteKeys) -> float:
        """A trip's minutes once its road has changed. They gain what the physics adds."""
        before, after = (self.new_trip(way, "", km, lift, like).minutes for km, lift in (old, new))
        return max(minutes + after - before, min(minutes, after) / 2)

    def ramp_minutes(self, way: str, metres: float, like: RouteKeys) -> float:
        """What a ramp of this height adds in the middle of a haul."""
        roads = (LEVEL_KM, 0.0), (LEVEL_KM + ramp_km(metres), metres)
        if line := self.fit and self.fit.by_distance(way):
            before, after = (self._climbing(way, km, lift, line.per_km) for km, lift in roads)
        else:
            before, after = (self.new_trip(way, "", km, lift, like).minutes for km, lift in roads)
        return after - before

    def length(self, haul: Trip) -> float | None:
        """A twin with no physics keeps no lengths, so there it is the distance that would take as long."""
        if haul.km is None and (line := self.fit and self.fit.full_by_distance) and line.per_km:
            return max((haul.minutes - line.fixed) / line.per_km, 0.1)
        return haul.km

    def lift(self, dump: str, face: str) -> float | None:
        if dump in self.heights and face in self.heights:
            return self.heights[dump] - self.heights[face]
        trips = (self.known[way].get((dump, face)) for way in ("full", "empty"))
        return next((trip.lift for trip in trips if trip and trip.km is not None), None)

    def surface(self, dump: str, face: str) -> RouteKeys:
        route = self.scenario.routes.get(dump, {}).get(face)
        if route is None or not route.model_fields_set & SURFACE:
            return {}
        return route.model_dump(include=SURFACE, exclude_unset=True)

    def _trips(self, routes: dict[Pair, Route], way: str) -> dict[Pair, Trip]:
        """As the scenario's present trucks would drive them."""
        trips, to_time = {}, []
        for pair, route in routes.items():
            time, km, lift = getattr(route, way), route.length(way), route.lift
            if route.profile:
                stretches = route_profile(route, True, self.scenario.roads)
                km, lift = sum(each.km for each in stretches), sum(10 * each.km * each.gradient for each in stretches)
            if time or km is not None:
                trips[pair] = Trip(time.mean if time else 0.0, km, lift)
            if km and (not time or (self.pace.has_physics and getattr(route, f"{way}_predicted"))):
                to_time.append(pair)
        if self.pace.trucks:
            for pair, minutes in zip(to_time, self.pace.minutes([routes[pair] for pair in to_time], way), strict=True):
                if time := getattr(routes[pair], way):
                    minutes *= time.mean / getattr(routes[pair], f"{way}_predicted")
                trips[pair] = trips[pair]._replace(minutes=float(minutes))
        return trips

    def _fit_guess(self, way: str, figure: str) -> Callable[[str, str], float]:
        known = {pair: value for pair, trip in self.known[way].items() if (value := getattr(trip, figure)) is not None}
        return guess_routes(known) if known or way == "full" else self._guess("full", figure)

    def _climbing(self, way: str, km: float, lift: float, level_minutes: float) -> float:
        """The minutes that typical trucks of the fleets' sizes take, if a level km takes them `level_minutes`."""
        limit = {"top_speed": 60 / max(level_minutes, 0.5)}
        sizes = ({"count": fleet.count, "payload": fleet.payload.mean} for fleet in self.scenario.fleets.values())
        fleets = [Fleet.model_validate(size | limit) for size in sizes]
        pace = Pace(fleets, Roads())
        stretches = Terrain([route_profile(road(km, lift), way == "full", pace.roads)]).stretches
        if any(too_steep(truck, stretches, way == "full").any() for truck in pace.trucks):
            raise ValueError(f"no truck can drive a lift of {lift:g} m in {km:g} km. Check the lift and the distance.")
        return float(pace.minutes([road(km, lift)], way)[0])
