"""What it keeps from one request to the next."""

import numpy as np

from haulwise.haulage.dispatchers.predictive.charging.bays import Bays, blank_bays
from haulwise.haulage.dispatchers.predictive.clues import Clues, blank_clues
from haulwise.haulage.estimate.onward import DumpProspect
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.estimate.projection import Projection, blank_projection
from haulwise.haulage.estimate.steering import Steering, blank_steering
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Bundle, Floats, Floats2, Table


class Memory(Bundle, forward=True):
    projection: Projection
    clues: Clues
    steering: Steering
    bays: Bays
    averaged_at: float
    hauls_until: float  # in the simplest mines, `onward` and `hauls` hold until the calendar turns
    usual: Floats  # [station]: minutes of queue, lately
    returns: Floats2  # [fleet, station]: how much dearer the next round is from this dump than from the best
    prospects: Table[DumpProspect]  # [station]
    onward: Floats  # [shovel]: the cost of the best way on from it, for the truck that asks
    hauls: Floats  # [shovel]: and the minutes until that load is dumped


def blank_memory(mine: PaperMine, prices: Prices | None) -> Memory:
    return Memory(
        projection=blank_projection(mine, minds_dump_queues=True),
        steering=blank_steering(mine, prices),
        clues=blank_clues(mine),
        bays=blank_bays(mine),
        usual=np.zeros(len(mine.stations)),
        returns=np.zeros(mine.service.shape),
        prospects=DumpProspect.table(len(mine.stations)),
        onward=np.zeros(mine.shovel_count),
        hauls=np.zeros(mine.shovel_count),
    )
