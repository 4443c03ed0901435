"""Puts each shovel at the faces that a roster gives it, and finds the travel times to and from them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.route_guesses import Pair, guess_routes
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.equipment import Ore

LoadShares = dict[Pair, float]  # a shovel's loads, as shares by dump and face


class TravelTimes:
    """Times empty or full: from the roster's distances, else the scenario, else a guess."""

    def __init__(self, scenario: HaulageScenario, duties: Sequence[Duty], way: str) -> None:
        self.scenario, self.way = scenario, way
        routes = {(dump, face): route for dump, row in scenario.routes.items() for face, route in row.items()}
        times = {pair: time for pair, route in routes.items() if (time := getattr(route, way))}
        lengths = {pair: km for pair, route in routes.items() if (km := getattr(route, f"{way}_km")) is not None}
        self.cv = next((time.cv for time in times.values() if time.cv is not None), None)
        self.own = {pair: time.mean for pair, time in times.items()}
        self.own |= {pair: self._by_speed(km) for pair, km in lengths.items()}
        library = scenario.calibration.routes if scenario.calibration else {}
        self.by_face = {
            (dump, face): time for dump, row in library.items() for face in row if (time := getattr(row[face], way))
        }
        self.measured = {}
        for duty in duties:
            pair = duty.dump or "", duty.face or duty.unit
            # With one distance given for a new route, the way back is as long.
            unknown = duty.status != "route" and pair not in self.own and pair not in self.by_face
            metres = getattr(duty, f"{way}_distance") or (duty.full_distance if unknown else None)
            if duty.dump and metres:
                self.measured[pair] = self._by_distance(metres / 1000)
        self.known = self.by_face | self.own | self.measured

    def __call__(self, dump: str, face: str) -> float:
        return self.known[dump, face] if (dump, face) in self.known else self._guess(dump, face)

    def duration(self, minutes: float) -> Any:
        return minutes if self.cv is None else {"mean": minutes, "cv": self.cv}

    @cached_property
    def _guess(self) -> Callable[[str, str], float]:
        return guess_routes(self.known)

    def _by_distance(self, km: float) -> float:
        line = getattr(self.scenario.calibration, f"{self.way}_by_distance", None)
        return line.fixed + line.per_km * km if line else self._by_speed(km)

    def _by_speed(self, km: float) -> float:
        speeds = max(self.scenario.fleets.values(), key=lambda fleet: fleet.count).speed
        if speeds is None:
            raise ValueError("it gives a distance, and the scenario has no speeds. Give its fleets a speed in km/h.")
        return 60 * km / float(np.interp(0, speeds.gradients, getattr(speeds, self.way)))


def post_shovels(worked: dict[str, Any], scenario: HaulageScenario, duties: Sequence[Duty]) -> None:
    empty, full = TravelTimes(scenario, duties, "empty"), TravelTimes(scenario, duties, "full")
    new_dumps = [dump for dump in worked["dumps"] if dump not in scenario.dumps]
    placed = defaultdict(list)
    for duty in duties:
        if duty.status == "works" and (duty.face or duty.dump):
            if duty.unit not in worked["shovels"]:
                raise ValueError(f"{duty.unit} is not a shovel, so it has no face or dump. Clear them.")
            placed[duty.unit].append(duty)
    if scenario.roads.is_network and (empty.measured or full.measured):
        raise ValueError("the scenario has roads, so distances come from them. Add new places under [roads].")
    routes = worked["routes"] = {origin: dict(row) for origin, row in worked.get("routes", {}).items()}
    faces = worked.setdefault("faces", {})
    for place in {place: None for row in scenario.routes.values() for place in row}:
        for dump in new_dumps:
            routes.setdefault(dump, {})[place] = {"empty": empty.duration(empty(dump, place))}
    for name, own in placed.items():
        shovel = worked["shovels"][name]
        postings: list[dict[str, Any]] = []
        home = _home(name, shovel, scenario)
        for start, flows in _periods(own, home, scenario):
            dumps, shares = _by_dump_and_by_face(flows)
            main = max(shares, key=shares.__getitem__)
            ore = scenario.faces.get(main) or (scenario.shovels.get(main) if main != home[0] else None) or home[1]
            face = f"{name} at {', '.join(shares)}"
            if postings:
                face += f" from minute {start:g}"
            faces[face] = {"material": ore.material, "grades": dict(ore.grades), "dumps": dumps}
            faces[face]["materials"] = _materials(ore, dumps, scenario)
            faces[face]["rehandle"] = min(sum(_rehandle(each, home, scenario) * shares[each] for each in shares), 1)
            postings.append({"face": face, "start": start if postings else 0})
            if scenario.roads.is_network:  # there is no place between two faces, so it digs the main one
                faces[face]["place"] = getattr(scenario.faces.get(main), "place", None) or main
                continue
            # If a shovel digs several faces in one period, the twin uses their average distance.
            for origin in {*routes, *new_dumps}:
                route = {"empty": empty.duration(sum(empty(origin, each) * shares[each] for each in shares))}
                if dumps.get(origin):
                    hauls = sum(full(*pair) * share for pair, share in flows.items() if pair[0] == origin)
                    route["full"] = full.duration(hauls / dumps[origin])
                routes.setdefault(origin, {})[face] = route
        kept = {key: value for key, value in shovel.items() if key not in ("site", *Ore.model_fields)}
        worked["shovels"][name] = kept | {"faces": postings}
    _drop_unused_routes(worked)


def _materials(ore: Ore, dumps: Iterable[str], scenario: HaulageScenario) -> dict[str, dict[str, float]]:
    """What its loads to each dump are. In a twin, a dump that is new to a shovel gets what the others sent there."""
    materials = {}
    for dump in dumps:
        if dump in ore.materials:
            materials[dump] = dict(ore.materials[dump])
        elif scenario.calibration and dump not in ore.dumps:
            sent: dict[str, float] = defaultdict(float)
            for shovel in scenario.shovels.values():
                for material, shares in shovel.loads_by_material().items():
                    sent[material] += shares.get(dump, 0.0)
            if any(sent.values()):
                materials[dump] = {material: share for material, share in sent.items() if share}
    return materials


def _rehandle(face: str, home: tuple[str, Ore], scenario: HaulageScenario) -> float:
    """The share of a face's tonnes that come from a stockpile."""
    if face == home[0]:
        return home[1].rehandle
    if known := scenario.faces.get(face) or scenario.shovels.get(face):
        return known.rehandle
    return 1.0 if scenario.calibration and face in scenario.calibration.stockpiles else 0.0


def _home(name: str, shovel: dict[str, Any], scenario: HaulageScenario) -> tuple[str, Ore]:
    """Where the scenario has a shovel, and what it digs there."""
    keys = (
        scenario.shovels.get(name)
        or scenario.shovels.get(shovel.get("place", ""))
        or scenario.shovels[min(scenario.shovels)]
    )
    if keys.faces:
        return keys.faces[0].face, scenario.faces[keys.faces[0].face]
    return shovel.get("place") or keys.site or name, keys


def _periods(
    duties: Sequence[Duty], home: tuple[str, Ore], scenario: HaulageScenario
) -> Iterator[tuple[float, LoadShares]]:
    """Each moment at which a shovel's faces or dumps change, with what they become."""
    last = None
    for moment in sorted({edge for duty in duties for edge in (duty.start, duty.end)}):
        flows: Counter[Pair] = Counter()
        for duty in (duty for duty in duties if duty.start <= moment < duty.end):
            ore = scenario.faces.get(duty.face or "", home[1])
            takers = [name for name, dump in scenario.dumps.items() if ore.material in (dump.accepts or [ore.material])]
            dumps = {duty.dump: 1.0} if duty.dump else ore.dumps or dict.fromkeys(takers, 1.0)
            for dump, share in dumps.items():
                weight = (1 if duty.share is None else duty.share) * share / (sum(dumps.values()) or 1)
                flows[dump, duty.face or home[0]] += weight  # type: ignore[assignment]
        shares = {pair: share / flows.total() for pair, share in sorted(flows.items()) if share}
        if shares and shares != last:
            yield moment, shares
            last = shares
    if last is None:
        raise ValueError(f"all the shares of {duties[0].unit} are 0. Give it somewhere to send its loads.")


def _by_dump_and_by_face(flows: LoadShares) -> tuple[dict[str, float], dict[str, float]]:
    by_dump: dict[str, float] = defaultdict(float)
    by_face: dict[str, float] = defaultdict(float)
    for (dump, face), share in flows.items():
        by_dump[dump] += share
        by_face[face] += share
    return dict(by_dump), dict(by_face)


def _drop_unused_routes(worked: dict[str, Any]) -> None:
    used = {*worked["faces"], *(face.get("place") for face in worked["faces"].values())}
    for name, shovel in worked["shovels"].items():
        if "faces" not in shovel:
            used |= {name, shovel.get("place"), shovel.get("site")}
    worked["routes"] = {
        origin: {place: route for place, route in row.items() if place in used}
        for origin, row in sorted(worked["routes"].items())
    }
