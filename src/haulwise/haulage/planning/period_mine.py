"""The mine as it is worked in one period: each shovel at its sources, sending its loads where the schedule says."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.calendar import Document, steady, trucks_rostered, with_less_standby
from haulwise.haulage.planning.hauls import materials_by_dump
from haulwise.haulage.planning.period_routes import stated_routes
from haulwise.haulage.planning.places import Places
from haulwise.haulage.planning.schedule.periods import Movement, Period, tonnes_of
from haulwise.haulage.roster.applying import rostered
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.scenario.operations import Shift

Dig = tuple[str, str | None]  # a shovel, and its source where it digs several in turn


class PeriodMine:
    """Its digs are numbered as the scenario's postings are: shovel by shovel, in the order that they are worked."""

    def __init__(self, scenario: PlannedScenario, places: Places, period: Period, standby: bool) -> None:
        """Without `standby`, a twin's shovels work the hours in which the export had them standing."""
        self.period, self.in_turn = period, scenario.roads.is_network
        document = steady(scenario.model_dump(exclude_unset=True, by_alias=True), scenario)
        by_dig: dict[Dig, list[Movement]] = defaultdict(list)
        for movement in period.movements:
            by_dig[movement.shovel or "", places.face_of(movement.source) if self.in_turn else None].append(movement)
        self.digs = {dig: by_dig[dig] for dig in _in_order(by_dig, list(scenario.shovels))}
        book = RouteBook(scenario, retraces=True)
        try:
            routes, self.assumed = stated_routes(period.movements, places, book)
            duties = [*self._duties(places, Shift(**document.get("shift", {}))), *routes]
            self.document = rostered(document, scenario, duties, book)
        except ValueError as error:
            raise InputError(f"The schedule for {period.name} does not suit the mine: {error}") from None
        # The schedule says where shovels work. When they do is still the scenario's.
        self.document |= {key: document.get(key, empty) for key, empty in (("stops", []), ("hours", {}))}
        self._keep_only_the_schedule(scenario, places)
        if scenario.calibration:
            self._as_the_export_was_worked(scenario, standby)
        self.rates = np.zeros((len(self.digs), len(self.document["dumps"])))  # [dig, dump]: t/h
        dumps = list(self.document["dumps"])
        for dig, movements in enumerate(self.digs.values()):
            for movement in movements:
                self.rates[dig, dumps.index(movement.destination)] += movement.tonnes / period.hours

    def with_fleet(self, counts: np.ndarray) -> PlannedScenario:
        fleets = zip(self.document["fleets"].items(), counts, strict=True)
        document = self.document | {"fleets": {name: keys | {"count": int(count)} for (name, keys), count in fleets}}
        return validated(PlannedScenario, document, f"The mine as scheduled for {self.period.name}")

    def set_targets(self) -> None:
        """Each shovel's tonnes, for a dispatcher that keeps to a plan."""
        targets: dict[str, float] = defaultdict(float)
        for (shovel, _), movements in self.digs.items():
            targets[shovel] += tonnes_of(movements)
        self.document |= {"targets": dict(targets), "target_period": 60 * self.period.hours}

    def _duties(self, places: Places, shift: Shift) -> Iterator[Duty]:
        """On roads there is no place between two faces, so a shovel digs each for its share of the run."""
        totals: dict[str, float] = defaultdict(float)
        for (shovel, _), movements in self.digs.items():
            totals[shovel] += tonnes_of(movements)
        done: dict[str, float] = defaultdict(float)
        for (shovel, _), movements in self.digs.items():
            start = shift.warm_up + shift.counted_minutes * done[shovel] / totals[shovel] if done[shovel] else 0.0
            done[shovel] += tonnes_of(movements)
            end = shift.warm_up + shift.counted_minutes * done[shovel] / totals[shovel]
            for each in movements:
                face = places.face_of(each.source)
                yield Duty(shovel, "works", start, end, face, each.destination, each.tonnes)

    def _keep_only_the_schedule(self, scenario: PlannedScenario, places: Places) -> None:
        document = self.document
        _drop_shovels(document, document["shovels"].keys() - {shovel for shovel, _ in self.digs})
        for key in ("targets", "target_period", "shovel_defaults", "calibration", "notes"):
            document.pop(key, None)
        document["dispatch"] = document.get("dispatch", {}) | {"keep_dump_shares": True}
        for dump in document["dumps"].values():
            dump |= {"accepts": None, "blend": None}
        for movement in self.period.movements:
            if movement.destination_place:
                document["dumps"][movement.destination]["place"] = movement.destination_place
        faces = [posting["face"] for shovel in document["shovels"].values() for posting in shovel["faces"]]
        for number, (face, movements) in enumerate(zip(faces, self.digs.values(), strict=True)):
            keys = document["faces"][face]
            keys["materials"] = {
                dump: {material_name(number, material): share for material, share in shares.items()}
                for dump, shares in materials_by_dump(movements, keys, scenario, places).items()
            }
        for shovel in document["shovels"].values():
            shovel |= {"planned_trucks": {}, "planned_share": 1}

    def _as_the_export_was_worked(self, twin: PlannedScenario, standby: bool) -> None:
        assert twin.calibration is not None
        fleets, period, length = twin.layout.mine.fleets, self.period, twin.shift.length
        payload = np.average(fleets.payload, weights=fleets.count)
        hours = period.hours * trucks_rostered(twin)
        loads: dict[str, float] = defaultdict(float)
        for (shovel, _), movements in self.digs.items():
            loads[shovel] += tonnes_of(movements) / payload / hours if standby else math.inf
        self.document["stops"] = with_less_standby(self.document["stops"], twin, loads)
        if 60 * period.hours <= length and not twin.weather:
            pace = twin.calibration.pace_at(60 * period.start.hour + period.start.minute, length)
            self.document["weather"] = [{"start": 0, "end": Shift(**self.document["shift"]).horizon, "speed": pace}]


def material_name(dig: int, material: str) -> str:
    """Each dig has materials of its own, so that the tonnes of each can be told apart."""
    return f"{dig}:{material}"


def dig_of(material: str) -> int:
    return int(material.partition(":")[0])


def _in_order(by_dig: dict[Dig, list[Movement]], shovels: Sequence[str]) -> Iterator[Dig]:
    """Each shovel begins at another of its sources, so that they do not all dig ore at once."""
    for turn, shovel in enumerate(shovels):
        own = sorted((dig for dig in by_dig if dig[0] == shovel), key=lambda dig: by_dig[dig][0].destination)
        yield from (own[(turn + k) % len(own)] for k in range(len(own)))


def _drop_shovels(document: Document, idle: set[str]) -> None:
    def without_them(entries: list[Document]) -> list[Any]:
        named = [
            entry | {"of": [unit for unit in entry["of"] if unit not in idle]} if entry.get("of") else entry
            for entry in entries
        ]
        return [entry for entry in named if entry.get("of") != []]

    document["shovels"] = {name: keys for name, keys in document["shovels"].items() if name not in idle}
    document["hours"] = {name: windows for name, windows in document["hours"].items() if name not in idle}
    for key in ("stops", "outages"):
        document[key] = without_them(document.get(key, []))
    faces = {posting["face"] for shovel in document["shovels"].values() for posting in shovel["faces"]}
    document["faces"] = {name: keys for name, keys in document["faces"].items() if name in faces}
    depots = {**document.get("chargers", {}), **document.get("fuel_stations", {})}
    used = {*faces, *depots, *(keys.get("place") for keys in (*depots.values(), *document["faces"].values()))}
    document["routes"] = {
        origin: {place: route for place, route in row.items() if place in used}
        for origin, row in document.get("routes", {}).items()
    }
