"""Numbers a scenario's trucks, stations and faces, and finds them by name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

import numpy as np

from haulwise.errors import suggest
from haulwise.haulage.physics.truck import truck_of
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.equipment import EVERY_FLEET, Ore, PostingKeys

Value = TypeVar("Value")


def look_up(name: str, known: Mapping[str, Value], where: str, noun: str) -> Value:
    if name not in known:
        raise ValueError(f"{where}: there is no {noun} called {name}. {suggest(name, known)}")
    return known[name]


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(dict.fromkeys(names))}


class Units:
    def __init__(self, scenario: HaulageScenario) -> None:
        self.scenario = scenario
        self.fleets = numbered(scenario.fleets)
        self.truck_fleets = [k for k, fleet in enumerate(scenario.fleets.values()) for _ in range(fleet.count)]
        self.trucks = [truck_of(fleet) for fleet in scenario.fleets.values()]  # [fleet]
        self.truck_names = [
            fleet.names[k] if k < len(fleet.names) else f"{name}-{k + 1:02}"
            for name, fleet in scenario.fleets.items()
            for k in range(fleet.count)
        ]
        self.station_names = [*scenario.shovels, *scenario.dumps, *scenario.chargers, *scenario.fuel_stations]
        self.stations = numbered(self.station_names)
        for name, count in Counter([*self.truck_names, *self.station_names]).items():
            if count > 1 or (name in self.stations and name in self.fleets):
                raise ValueError(f"two things are called {name}. Give each fleet, truck and station its own name.")

        # A shovel with no faces of its own digs one that is named after it.
        self.faces: dict[str, Ore] = {}
        self.face_places: dict[str, str] = {}
        self.postings: list[list[PostingKeys]] = []
        for name, shovel in scenario.shovels.items():
            if not shovel.faces and name in scenario.faces:
                raise ValueError(f'a face and a shovel are both called {name}. Add faces = "{name}" to the shovel.')
            self.postings.append(shovel.faces or [PostingKeys(face=name)])
            for posting in self.postings[-1]:
                face = look_up(posting.face, scenario.faces, f"shovels.{name}", "face") if shovel.faces else shovel
                self.faces[posting.face] = face
                self.face_places[posting.face] = face.place or shovel.site or posting.face
        self.parts: dict[str, dict[str, float]] = {}  # of a face with several materials, with their shares of loads
        self._wholes: dict[str, str] = {}
        for name, face in list(self.faces.items()):
            if face.materials:
                self._split_by_material(name, face)
        self.dump_places = {name: dump.place or name for name, dump in scenario.dumps.items()}
        self.depot_places = {name: depot.place or name for name, depot in scenario.depots.items()}
        self.park_ups = [fleet.start for fleet in scenario.fleets.values() if fleet.start]
        self.materials = numbered(face.material for face in self.faces.values())
        self.serves = np.array([self._depots_of(name) for name in scenario.fleets], bool)  # [fleet, depot]
        self.gauged = [bool(truck.battery or row.any()) for truck, row in zip(self.trucks, self.serves, strict=True)]

    def _depots_of(self, fleet: str) -> list[bool]:
        """Chargers serve battery trucks, and fuel stations the rest."""
        keys, serves = self.scenario.fleets[fleet], []
        for name, depot in self.scenario.depots.items():
            table = "chargers" if name in self.scenario.chargers else "fuel_stations"
            for listed in depot.fleets or ():
                look_up(listed, self.fleets, f"{table}.{name}.fleets", "fleet")
            suits = (table == "chargers") == (keys.battery is not None)
            if not suits and fleet in (depot.fleets or ()):
                raise ValueError(
                    f"{table}.{name} cannot serve fleets.{fleet}, which runs on something else. Remove it."
                )
            serves.append(suits and (depot.fleets is None or fleet in depot.fleets))
            if serves[-1] and keys.refuel:
                raise ValueError(f"fleets.{fleet} refuels at {name}, so it needs no refuel time. Remove one.")
        return serves

    def window(self, fleet: int) -> tuple[float, float]:
        """The percent at which its battery or tank is flat, and full."""
        battery = self.trucks[fleet].battery
        return (battery.window.start, battery.window.end) if battery else (0.0, 100.0)

    def _split_by_material(self, name: str, face: Ore) -> None:
        """Each material becomes a face of its own at the same place, and each load comes from one of them."""
        loads = face.loads_by_material()
        main = max(loads, key=lambda material: sum(loads[material].values()))
        self.faces[name] = face.model_copy(update={"material": main})
        for material, dumps in loads.items() if len(loads) > 1 else ():
            part = f"{name} ({material})"
            self.faces[part] = face.model_copy(update={"material": material, "dumps": dumps, "materials": {}})
            self.face_places[part], self._wholes[part] = self.face_places[name], name
            self.parts.setdefault(name, {})[part] = sum(dumps.values())

    def whole_face(self, face: str) -> str:
        return self._wholes.get(face, face)

    def face_key(self, face: str) -> str:
        face = self.whole_face(face)
        return f"faces.{face}" if face in self.scenario.faces else f"shovels.{face}"

    def for_fleet(self, values: Mapping[str, Value], fleet: str, where: str) -> Value | None:
        for name in values.keys() - {EVERY_FLEET}:
            look_up(name, self.fleets, where, "fleet")
        return values.get(fleet, values.get(EVERY_FLEET))

    @cached_property
    def groups(self) -> dict[str, range]:
        """The units that each name stands for."""
        trucks, shovels = len(self.truck_names), len(self.scenario.shovels)
        groups = {
            "trucks": range(trucks),
            "shovels": range(trucks, trucks + shovels),
            "dumps": range(trucks + shovels, trucks + shovels + len(self.scenario.dumps)),
        }
        first = 0
        for name, fleet in self.scenario.fleets.items():
            groups |= dict.fromkeys(fleet.names, range(0))  # a smaller count leaves some named trucks out
            groups[name] = range(first, first + fleet.count)
            first += fleet.count
        return groups | {
            name: range(k, k + 1) for name, k in numbered([*self.truck_names, *self.station_names]).items()
        }

    def named(self, names: Iterable[str], where: str) -> list[int]:
        return [unit for name in names for unit in look_up(name, self.groups, where, "truck, fleet, shovel or dump")]
