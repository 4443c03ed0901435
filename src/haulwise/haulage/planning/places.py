"""Finds a schedule's sources, destinations and shovels in the scenario."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from haulwise.errors import suggest
from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.build.units import Units
from haulwise.haulage.planning.schedule.periods import Movement
from haulwise.haulage.planning.schedule.reading import Schedule
from haulwise.tables.headings import fold


class Names:
    """Letter case, spaces and punctuation make no difference, unless two names differ only in those."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(names)
        self._folded = {fold(name): name for name in reversed(self.names)}

    def find(self, name: str) -> str | None:
        return name if name in self.names else self._folded.get(fold(name))


class Places:
    """What a schedule may name."""

    def __init__(self, scenario: BuiltScenario) -> None:
        self.scenario, units = scenario, Units(scenario)
        self.face_places = {name: face.place or name for name, face in scenario.faces.items()} | units.face_places
        self.diggers: dict[str, list[str]] = {}  # of each source that has shovels of its own
        self.homes: dict[str, str] = {}  # of each shovel
        for shovel, postings in zip(scenario.shovels, units.postings, strict=True):
            faces = [posting.face for posting in postings]
            self.homes[shovel] = faces[0]
            for source in dict.fromkeys([shovel, *faces, *(units.face_places[face] for face in faces)]):
                self.diggers.setdefault(source, []).append(shovel)
        library = scenario.calibration.routes if scenario.calibration else {}
        routed = [face for table in (scenario.routes, library) for row in table.values() for face in row]
        self.on_roads = Names(scenario.layout.mine.place_names if scenario.roads.is_network else ())
        faces = [face for face in routed if face not in scenario.depots]
        self.sources = Names([*self.diggers, *scenario.faces, *faces, *self.on_roads.names])
        self.dumps, self.shovels = Names(scenario.dumps), Names(scenario.shovels)

    @cached_property
    def _routed(self) -> set[str]:
        return {face for row in self.scenario.routes.values() for face in row}

    def face_of(self, source: str) -> str:
        """What the routes or roads call it. A source that is a shovel is where that shovel digs."""
        face = self.homes.get(source, source)
        return face if face in self._routed else self.face_places.get(face, face)

    def material_of(self, source: str) -> str | None:
        face = self.homes.get(source, source)
        ore = self.scenario.faces.get(face) or self.scenario.shovels.get(face)
        return ore.material if ore else None


def located(schedule: Schedule, places: Places) -> Schedule:
    """The schedule in the scenario's own spelling. Whatever cannot be placed is refused."""
    movements = sorted((each for period in schedule.periods for each in period.movements), key=lambda each: each.row)
    locator = _Locator(schedule, places, movements)
    by_row = {movement.row: movement for movement in movements}
    names = {row: locator.names_in(movement) for row, movement in by_row.items()}
    periods = [
        period._replace(movements=[each._replace(**names[each.row]) for each in period.movements])
        for period in schedule.periods
    ]
    notes = list(schedule.notes)
    if places.scenario.roads.is_network and any(each.full_distance or each.lift for each in movements):
        notes.append("The mine has roads, so distances and lifts come from them, and the schedule's were not used.")
    return Schedule(periods, schedule.where, notes)


class _Locator:
    def __init__(self, schedule: Schedule, places: Places, movements: Collection[Movement]) -> None:
        self.schedule, self.places, self.has_roads = schedule, places, places.scenario.roads.is_network
        measured = [each for each in movements if each.full_distance and not self.has_roads]
        self.new_sources = Names(each.source for each in measured)
        self.new_dumps = Names(each.destination for each in measured)

    def names_in(self, movement: Movement) -> dict[str, Any]:
        places, row = self.places, movement.row
        if self.has_roads:
            remedy = "If it is new, give the place on the roads where it is, in a column headed {}_place."
        else:
            remedy = "If it is new, give its full_distance."
        source = movement.source_place or movement.source
        names: dict[str, Any] = {"source": self._find(row, source, "source", remedy, places.sources, self.new_sources)}
        if movement.shovel:
            names["shovel"] = self._find(row, movement.shovel, "shovel", "", places.shovels)
        if movement.destination_place and not places.dumps.find(movement.destination):
            if not self.has_roads:
                raise self.schedule.error(row, "the mine has no roads to find a place on. Give a full_distance.")
            names["destination_place"] = self._find(row, movement.destination_place, "place", "", places.on_roads)
        else:
            known = places.dumps, self.new_dumps, places.on_roads
            names["destination"] = self._find(row, movement.destination, "destination", remedy, *known)
            names["destination_place"] = None
        if names.get("destination", movement.destination) in places.scenario.shovels:
            raise self.schedule.error(row, f"{movement.destination} is a shovel, so it cannot be a destination.")
        return names | {"full_distance": None, "lift": None} if self.has_roads else names

    def _find(self, row: int, name: str, noun: str, remedy: str, *known: Names) -> str:
        if found := next(filter(None, (names.find(name) for names in known)), None):
            return found
        problem = f"the mine has no {noun} called {name}. {suggest(name, known[0].names)} {remedy.format(noun)}"
        raise self.schedule.error(row, problem.strip())
