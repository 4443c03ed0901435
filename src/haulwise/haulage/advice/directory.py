"""Turns the names in a report or request into a mine's numbers, and refuses those that make no sense."""

import math
from collections.abc import Mapping

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.haulage import slots
from haulwise.haulage.build.units import numbered
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE, PaperMine, Posting

STATION_STATES = {"up": slots.IDLE, "down": slots.DOWN}

Row = tuple[int, int, int, int, float, int, float, float]  # the fields of a picture.Report


class Directory:
    def __init__(self, mine: PaperMine) -> None:
        self.mine, self._dumps, self._depots = mine, mine.dumps, mine.depots
        self._units = numbered([*mine.truck_names, *mine.station_names])
        self._trucks, self.stations = numbered(mine.truck_names), numbered(mine.station_names)
        self._places = numbered(mine.place_names[: mine.travel.shape[1]])
        self._junctions = set(mine.place_names) - self._places.keys() - self.stations.keys()
        self._faces = numbered(mine.face_names)
        self._serves = np.isfinite(mine.service[mine.trucks.fleet]).tolist()
        self._postings, self._first_postings = list(mine.postings), mine.stations.first_posting.tolist()

    def unit(self, name: str) -> int:
        return _find(name, self._units, "truck, shovel or dump")

    def truck(self, name: str) -> int:
        return _find(name, self._trucks, "truck")

    def station(self, name: str) -> int:
        return _find(name, self.stations, "shovel or dump")

    def face(self, name: str) -> int:
        return _find(name, self._faces, "face")

    def place(self, name: str, time: float) -> int:
        if name in self.stations and name not in self._places:
            return int(self.posting(self.stations[name], time).place)
        return _find(name, self._places, "place, shovel or dump")

    def posting(self, station: int, time: float) -> Posting:
        row, minute = self._first_postings[station], time % self.mine.horizon
        while self._postings[row].end <= minute:
            row += 1
        return self._postings[row]

    def report(
        self,
        unit: str,
        state: str,
        time: float,
        station: str | None,
        at: str | None,
        serial: int,
        received: float,
        charge: float | None = None,
    ) -> Row:
        index, arrives = self.unit(unit), max(checked(time), checked(received))
        is_truck = index < len(self._trucks)
        phase = _find(state, slots.BY_NAME if is_truck else STATION_STATES, f"state of {unit}")
        target = NOBODY if station is None else self.station(station)
        if charge is not None and not (is_truck and 0 <= charge <= 100):
            raise InputError(
                f"A charge is a truck's percent of its battery or tank, from 0 to 100. {unit} gave {charge}."
            )
        refuels_there = phase == slots.REFUEL and target in self._depots
        if not is_truck or (slots.SLOTS[phase].away and not refuels_there):
            target = NOBODY
        if target != NOBODY:
            slot = slots.SLOTS[phase]
            in_the_round, at_a_depot = slot.stage != slots.OFF_THE_ROUND, phase in slots.AT_A_DEPOT
            misplaced = slot.stage != slots.ON_THE_ROAD and at_a_depot != (target in self._depots)
            if in_the_round and (misplaced or slot.loaded != (target in self._dumps)):
                raise InputError(f"{unit} cannot be {state} with {station} as its station.")
            if not self._serves[index][target]:
                raise InputError(f"{station} cannot {'serve' if target in self._depots else 'load'} {unit}.")
        place = NOWHERE if at is None or at in self._junctions else self.place(at, time)
        return index, phase, target, place, time, serial, arrives, math.nan if charge is None else charge


def _find(name: str, known: Mapping[str, int], noun: str) -> int:
    if name not in known:
        raise InputError(f"There is no {noun} called {name}. {suggest(str(name), known)}")
    return known[name]


def checked(time: float) -> float:
    if not math.isfinite(time):
        raise InputError(f"A time must be a number of minutes, not {time}.")
    return time
