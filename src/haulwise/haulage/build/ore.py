"""Where each face's loads may go, their grades, and the targets that they count towards."""

import math
from dataclasses import dataclass

import numpy as np

from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.units import Units, look_up, numbered


@dataclass(frozen=True)
class OreFlow:
    may_dump: np.ndarray
    dump_shares: np.ndarray
    elements: list[str]
    grades: np.ndarray
    blend_low: np.ndarray
    blend_high: np.ndarray
    station_targets: np.ndarray
    material_targets: np.ndarray
    untargeted: np.ndarray


def ore_flow(units: Units, network: RoadNetwork) -> OreFlow:
    scenario, stations = units.scenario, len(units.station_names)
    may_dump, shares = np.zeros((len(units.faces), stations), bool), np.zeros((len(units.faces), stations))
    for face, name in enumerate(units.faces):
        hauls = _hauls(units, network, name)
        listed = units.faces[name].dumps
        for dump in hauls:
            may_dump[face, units.stations[dump]] = True
            shares[face, units.stations[dump]] = listed.get(dump, 0)
        if not shares[face].any():
            shares[face, units.stations[min(hauls, key=hauls.__getitem__)]] = 1

    elements = numbered(element for face in units.faces.values() for element in face.grades)
    grades = np.array([[face.grades.get(element, 0.0) for element in elements] for face in units.faces.values()])
    low, high = (np.full((stations, len(elements)), limit) for limit in (-math.inf, math.inf))
    for name, keys in scenario.dumps.items():
        station = units.stations[name]
        for element, window in keys.blend.grades.items() if keys.blend else ():
            column = look_up(element, elements, f"dumps.{name}.blend", "grade at any face")
            low[station, column], high[station, column] = window.start, window.end
            for face, (face_name, ore) in enumerate(units.faces.items()):
                if may_dump[face, station] and element not in ore.grades:
                    raise ValueError(f"{units.face_key(face_name)} can feed {name}, so it needs a grade of {element}.")

    station_targets, material_targets = np.zeros(stations), np.zeros(len(units.materials))
    for name, tonnes in scenario.targets_for_run().items():
        look_up(name, {**scenario.shovels, **scenario.dumps, **units.materials}, "targets", "shovel, dump or material")
        if name in units.stations and name in units.materials:
            raise ValueError(f"targets: {name} is both a material and a shovel or dump. Rename one.")
        if name in units.stations:
            station_targets[units.stations[name]] = tonnes
        else:
            material_targets[units.materials[name]] = tonnes
    shares /= shares.sum(axis=1, keepdims=True)
    untargeted = may_dump & _untargeted(units)
    return OreFlow(may_dump, shares, list(elements), grades, low, high, station_targets, material_targets, untargeted)


def _untargeted(units: Units) -> np.ndarray:
    """[face, station]"""
    targets = units.scenario.targets
    postings = zip(units.scenario.shovels, units.postings, strict=True)
    dug = {posting.face for shovel, own in postings if shovel in targets for posting in own}
    faces = [units.whole_face(name) not in dug and face.material not in targets for name, face in units.faces.items()]
    return np.outer(faces, [bool(targets) and name not in targets for name in units.station_names])


def _hauls(units: Units, network: RoadNetwork, name: str) -> dict[str, float]:
    """Minutes from a face to each dump that its loads may go to."""
    face, dumps, where = units.faces[name], units.scenario.dumps, units.face_key(name)
    start = network.places[units.face_places[name]]
    willing = [dump for dump in dumps if dumps[dump].accepts is None or face.material in (dumps[dump].accepts or ())]
    if name in units.parts:  # each of its materials is checked as a face of its own
        willing = list(dumps)
    if not willing:
        raise ValueError(f"{where} digs {face.material}, which no dump accepts. Add it to a dump's accepts.")
    for dump in face.dumps:
        look_up(dump, dumps, f"{where}.dumps", "dump")
        if dump not in willing:
            raise ValueError(
                f"{where} sends {face.material} to {dump}, which does not accept it. Add it to its accepts."
            )
    minutes = {
        dump: network.travel[1, start, network.places[units.dump_places[dump]]] for dump in face.dumps or willing
    }
    hauls = {dump: time for dump, time in minutes.items() if time < math.inf}
    if not hauls or (face.dumps and len(hauls) < len(minutes)):
        dump, place = next(dump for dump in minutes if dump not in hauls), units.face_places[name]
        if hauls:
            raise ValueError(f"{where} has no route to {dump}. Add {place} under [routes.{dump}].")
        raise ValueError(
            f"{where} has no route to a dump. Add {place} under [routes.{dump}], with empty and full times."
        )
    return hauls
