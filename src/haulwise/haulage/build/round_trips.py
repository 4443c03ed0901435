"""Checks that every truck can make a round, and finds how long one takes."""

import numpy as np

from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.ore import OreFlow
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, FULL_CLASSES

MAX_LOADS = 50_000_000  # in one run


def checked_round_trips(
    units: Units, network: RoadNetwork, ore: OreFlow, service: np.ndarray, opening: np.ndarray
) -> np.ndarray:
    """Minutes of a round trip with no queues, by [fleet, shovel]. Refuses a mine in which trucks would be stranded."""
    scenario, shovels = units.scenario, len(units.scenario.shovels)
    face_places = [network.places[place] for place in units.face_places.values()]
    dumps = slice(shovels, shovels + len(scenario.dumps))
    dump_places, dump_names = opening["place"][dumps], list(scenario.dumps)
    for face, name in enumerate(units.faces):
        if np.isinf(network.travel[0, dump_places, face_places[face]]).all():
            dump, place = dump_names[ore.may_dump[face, dumps].argmax()], units.face_places[name]
            raise ValueError(
                f"{units.face_key(name)} cannot be reached. Give {place} an empty time under [routes.{dump}]."
            )
    cycle = np.empty((len(units.fleets), shovels))
    faces, places = opening["face"][:shovels], opening["place"][:shovels]
    for fleet, (name, keys) in enumerate(scenario.fleets.items()):
        loads = np.isfinite(service[fleet, :shovels])
        if keys.count and not loads.any():
            raise ValueError(f"no shovel can load fleets.{name}. Add it to a shovel's fleets.")
        empty, full = network.travel[EMPTY_CLASSES][fleet], network.travel[FULL_CLASSES][fleet]
        starts = {dump_names[k]: dump_places[k] for k in np.flatnonzero(ore.may_dump[faces[loads], dumps].any(axis=0))}
        for start, origin in (starts | ({keys.start: network.places[keys.start]} if keys.start else {})).items():
            if keys.count and np.isinf(empty[origin, places[loads]]).all():
                raise ValueError(
                    f"fleets.{name} has no way from {start} to a shovel. Add an empty time under [routes.{start}]."
                )
        haul = np.where(ore.dump_shares[faces, dumps] > 0, full[np.ix_(places, dump_places)], 0)
        haul = ((haul + service[fleet, dumps]) * ore.dump_shares[faces, dumps]).sum(axis=1)
        cycle[fleet] = service[fleet, :shovels] + haul + empty[np.ix_(dump_places, places)].min(axis=0)
    if (quickest := service[:, :shovels].min(axis=0)).min() < 0.01:
        raise ValueError(
            f"shovels.{units.station_names[quickest.argmin()]} loads in no time. Give it at least 0.01 minutes."
        )
    if min((1 / quickest).sum(), len(units.truck_names) / cycle.min()) * scenario.shift.horizon > MAX_LOADS:
        raise ValueError(f"one run could make over {MAX_LOADS:,} loads. Shorten it, and check that times are minutes.")
    return cycle
