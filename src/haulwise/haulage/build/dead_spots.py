"""Which units' reports are lost or held up, and where."""

from typing import Any

import numpy as np

from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.units import Units, look_up
from haulwise.haulage.model.true_mine import DeadSpot


def dead_spots(units: Units, network: RoadNetwork) -> dict[str, Any]:
    spots = units.scenario.telemetry.dead_spots
    dead_units = np.zeros((len(spots), len(units.truck_names) + len(units.station_names)), bool)
    dead_places = np.zeros((len(spots), len(network.places)), bool)
    # Reports are sent from shovels, dumps and park-ups, not from junctions.
    places = {name: index for name, index in network.places.items() if index < network.travel.shape[1]}
    places |= {
        name: places[place] for name, place in (units.face_places | units.dump_places | units.depot_places).items()
    }
    for k, spot in enumerate(spots):
        where = f"telemetry.dead_spots[{k + 1}]"
        dead_units[k, slice(None) if spot.units is None else units.named(spot.units, where)] = True
        at = slice(None) if spot.at is None else [look_up(name, places, where, "face or dump") for name in spot.at]
        dead_places[k, at] = True
    table = DeadSpot.table(
        len(spots), dropout=[spot.share_lost for spot in spots], delay=[spot.delay for spot in spots]
    )
    return {"dead_spots": table, "dead_units": dead_units, "dead_places": dead_places}
