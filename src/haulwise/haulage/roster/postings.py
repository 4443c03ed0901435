"""Puts each shovel at the faces that a roster gives it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.roster_routes import LoadShares, RosterRoutes
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.route_guesses import Pair
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.equipment import Ore, PostingKeys

Home = tuple[str, Ore]  # where the scenario has a shovel, and what it digs there


def post_shovels(worked: dict[str, Any], book: RouteBook, duties: Sequence[Duty]) -> None:
    scenario = book.scenario
    placed: dict[str, list[Duty]] = defaultdict(list)
    for duty in duties:
        if duty.status == "works" and (duty.face or duty.dump or duty.gives_a_route):
            if duty.unit not in worked["shovels"]:
                raise ValueError(f"{duty.unit} is not a shovel, so it has no face, dump or distance. Clear them.")
            placed[duty.unit] += _at_its_usual_faces(duty, scenario)
    homes = {name: _home(name, shovel, scenario) for name, shovel in worked["shovels"].items()}
    stated = [duty for duty in duties if duty.status == "route" and duty.gives_a_route]
    for name, own in placed.items():
        for duty in (duty for duty in own if duty.gives_a_route):
            stated += [duty._replace(dump=dump, face=face) for dump, face in _flows(duty, homes[name], book)]
    if scenario.roads.is_network and (stated or any(duty.deeper for duty in duties)):
        raise ValueError("the scenario has roads, so distances come from them. Add new places under [roads].")
    routes = RosterRoutes(book, worked.get("routes", {}), stated, list(worked["dumps"]), duties)
    for name in worked["shovels"]:  # one that stays where it is must still be posted if its roads change
        if name not in placed and worked["hours"].get(name) != []:
            usual = _at_its_usual_faces(Duty(name, "works", 0, math.inf), scenario)
            if any(routes.starts(name, duty.face or homes[name][0]) for duty in usual):
                placed[name] = usual
    faces = worked.setdefault("faces", {})
    for name, own in placed.items():
        shovel, home = worked["shovels"][name], homes[name]
        postings: list[dict[str, Any]] = []
        for start, flows in _periods(own, home, routes):
            dumps, shares = _by_dump_and_by_face(flows)
            main = max(shares, key=shares.__getitem__)
            ore = scenario.faces.get(main) or (scenario.shovels.get(main) if main != home[0] else None) or home[1]
            face = f"{name} at {', '.join(shares)}"
            if postings:
                face += f" from minute {start:g}"
            faces[face] = {"material": ore.material, "grades": dict(ore.grades), "dumps": dumps}
            faces[face]["materials"] = _materials(ore, dumps, scenario)
            if not ore.dumps and not any(duty.dump for duty in own if duty.start <= start < duty.end):
                faces[face]["dumps"] = {}  # neither the scenario nor the roster gives shares
            rehandle = {each: _rehandle(each, home, scenario) for each in shares}
            faces[face]["rehandle"] = min(sum(rehandle[each] * shares[each] for each in shares), 1)
            moves = (each.move for each in _usual_postings(name, scenario) if (each.face, each.start) == (main, start))
            postings.append({"face": face, "start": start if postings else 0, "move": next(moves, 0)})
            if scenario.roads.is_network:  # there is no place between two faces, so it digs the main one
                faces[face]["place"] = getattr(scenario.faces.get(main), "place", None) or main
            else:
                routes.add_face(face, name, home[0], flows, start, rehandle)
        kept = {key: value for key, value in shovel.items() if key not in ("site", *Ore.model_fields)}
        worked["shovels"][name] = kept | {"faces": postings}
    worked["routes"] = routes.finished()
    worked["notes"] = [*scenario.notes, *routes.notes()]
    _drop_unused_routes(worked, scenario)


def _usual_postings(name: str, scenario: HaulageScenario) -> list[PostingKeys]:
    return scenario.shovels[name].faces if name in scenario.shovels else []


def _at_its_usual_faces(duty: Duty, scenario: HaulageScenario) -> list[Duty]:
    """A row with no face follows the scenario's shovel from one face to the next."""
    postings = _usual_postings(duty.unit, scenario)
    if duty.face or len(postings) < 2:
        return [duty]
    edges = [0.0, *(posting.start for posting in postings[1:]), math.inf]
    parts = (
        duty._replace(face=posting.face, start=max(start, duty.start), end=min(end, duty.end))
        for posting, (start, end) in zip(postings, pairwise(edges), strict=True)
    )
    return [part for part in parts if part.start < part.end]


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


def _rehandle(face: str, home: Home, scenario: HaulageScenario) -> float:
    """The share of a face's tonnes that come from a stockpile."""
    if face == home[0]:
        return home[1].rehandle
    if known := scenario.faces.get(face) or scenario.shovels.get(face):
        return known.rehandle
    return 1.0 if scenario.calibration and face in scenario.calibration.stockpiles else 0.0


def _home(name: str, shovel: dict[str, Any], scenario: HaulageScenario) -> Home:
    keys = (
        scenario.shovels.get(name)
        or scenario.shovels.get(shovel.get("place", ""))
        or scenario.shovels[min(scenario.shovels)]
    )
    if keys.faces:
        return keys.faces[0].face, scenario.faces[keys.faces[0].face]
    return shovel.get("place") or keys.site or name, keys


def _flows(duty: Duty, home: Home, book: RouteBook) -> LoadShares:
    scenario = book.scenario
    ore = scenario.faces.get(duty.face or "", home[1])
    takers = [name for name, dump in scenario.dumps.items() if ore.material in (dump.accepts or [ore.material])]
    takers = [dump for dump in takers if (dump, duty.face or home[0]) in book.known["full"]] or takers
    dumps = {duty.dump: 1.0} if duty.dump else ore.dumps or dict.fromkeys(takers, 1.0)
    scale = (1 if duty.share is None else duty.share) / (sum(dumps.values()) or 1)
    return {(dump, duty.face or home[0]): scale * share for dump, share in dumps.items()}


def _periods(duties: Sequence[Duty], home: Home, routes: RosterRoutes) -> Iterator[tuple[float, LoadShares]]:
    """Each moment at which a shovel's faces, dumps or distances change, with what its loads become."""
    shovel, last = duties[0].unit, None
    moments = {edge for duty in duties for edge in (duty.start, duty.end)}
    for face in {duty.face or home[0] for duty in duties}:
        moments |= routes.starts(shovel, face)
    for moment in sorted(moments):
        flows: Counter[Pair] = Counter()
        for duty in (duty for duty in duties if duty.start <= moment < duty.end):
            flows.update(_flows(duty, home, routes.book))
        shares = {pair: share / flows.total() for pair, share in sorted(flows.items()) if share}
        now = shares, {face: routes.figures_at(shovel, face, moment) for face in {face for _, face in shares}}
        if shares and now != last:
            yield moment, shares
            last = now
    if last is None:
        raise ValueError(f"all the shares of {shovel} are 0. Give it somewhere to send its loads.")


def _by_dump_and_by_face(flows: LoadShares) -> tuple[dict[str, float], dict[str, float]]:
    by_dump: dict[str, float] = defaultdict(float)
    by_face: dict[str, float] = defaultdict(float)
    for (dump, face), share in flows.items():
        by_dump[dump] += share
        by_face[face] += share
    return dict(by_dump), dict(by_face)


def _drop_unused_routes(worked: dict[str, Any], scenario: HaulageScenario) -> None:
    used = {*worked["faces"], *(face.get("place") for face in worked["faces"].values())}
    used |= {*scenario.depots, *(depot.place for depot in scenario.depots.values())}
    for name, shovel in worked["shovels"].items():
        if "faces" not in shovel:
            used |= {name, shovel.get("place"), shovel.get("site")}
    worked["routes"] = {
        origin: {place: route for place, route in row.items() if place in used}
        for origin, row in sorted(worked["routes"].items())
    }
