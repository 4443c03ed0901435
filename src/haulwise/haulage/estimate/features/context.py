"""The scales and scratch space that features are worked out with."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.estimate.features.pacing import Pacing, blank_pacing
from haulwise.haulage.estimate.onward import DumpProspect
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.estimate.projection import Projection, blank_projection
from haulwise.haulage.estimate.steering import Steering, blank_steering
from haulwise.haulage.estimate.trips import opening_drives, round_trips, shortest_haul
from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, PaperMine
from haulwise.kernel import Bundle, Floats, Floats2, Record, Table, rare

FAR = 1000.0  # minutes, for a way that does not exist


class WayOn(Record):
    """The best way on from a shovel, in minutes."""

    haul: float  # until the load is dumped
    back: float  # from that dump to the next shovel
    steering: float
    queue: float  # at that dump, of the trucks already bound for it


class FeatureContext(Bundle, forward=True):
    pace: float  # minutes of a typical loading
    cycle: float  # and of a typical round trip
    payload: float  # of the average truck
    returns: Floats2  # [fleet, station]: minutes from a dump to the shovels that would take a truck from it
    hauls: Floats2  # [fleet, station]: the shortest from a shovel, or 0 at a dump
    hauls_until: float  # when the calendar next turns
    prospects: Table[DumpProspect]  # [station]
    onward: Table[WayOn]  # [shovel]
    burden: Floats2  # [fleet, shovel]: its time for each tonne, against the average truck's
    usual: Floats  # [station]: the wait that has lately been projected there
    looked_at: Floats  # [station]: when that was last brought up to date
    deserted_at: Floats  # [station]: when a truck last gave up waiting there
    projection: Projection
    steering: Steering
    pacing: Pacing


def blank_context(mine: PaperMine, prices: Prices | None, version: int) -> FeatureContext:
    cycles, loading = round_trips(mine), mine.service[:, mine.shovels]
    known = np.isfinite(cycles)
    cycle = float(cycles[known].mean())
    # Trucks mostly go back to shovels that are quick and near.
    empty = np.minimum(opening_drives(mine)[EMPTY_CLASSES, :, mine.shovels], FAR)
    pull = 1 / (loading[:, None, :] * (empty + 1) ** 2)
    returns = (pull * empty).sum(axis=2) / np.maximum(pull.sum(axis=2), 1e-30)
    per_tonne, trucks = np.where(known, loading, 0) / mine.fleets.payload[:, None], mine.fleets.count + 1e-9
    steering, pacing = blank_steering(mine, prices, version > 1), blank_pacing(mine, cycle, version == 1)
    steering.active |= pacing.active
    return FeatureContext(
        pace=loading[known].mean(),
        payload=np.average(mine.fleets.payload, weights=mine.fleets.count),
        cycle=cycle,
        returns=returns,
        hauls=np.zeros(mine.service.shape),
        hauls_until=-math.inf,
        prospects=DumpProspect.table(len(mine.stations)),
        onward=WayOn.table(mine.shovel_count),
        burden=per_tonne * (trucks @ (per_tonne > 0)) / np.maximum(trucks @ per_tonne, 1e-30),
        usual=np.zeros(len(mine.stations)),
        looked_at=np.zeros(len(mine.stations)),
        deserted_at=np.full(len(mine.stations), -math.inf),
        projection=blank_projection(mine),
        steering=steering,
        pacing=pacing,
    )


@rare
def look_up_hauls(picture: Picture, mine: PaperMine, context: FeatureContext) -> None:
    context.hauls_until = picture.calendar_due
    for fleet in range(len(mine.fleets)):
        for shovel in mine.shovels:
            context.hauls[fleet, shovel] = min(FAR, shortest_haul(picture, mine, fleet, shovel))
