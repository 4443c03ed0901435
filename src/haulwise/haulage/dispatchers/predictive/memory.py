"""What it keeps from one request to the next."""

import numpy as np

from haulwise.haulage.dispatchers.predictive.charging.bays import Bays, blank_bays
from haulwise.haulage.dispatchers.predictive.clues import Clues, blank_clues
from haulwise.haulage.estimate.onward import DumpProspect
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.estimate.projection import Projection, blank_projection
from haulwise.haulage.estimate.steering import Steering, blank_steering
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Bundle, Floats2, Ints, Record, Table


class Queue(Record):
    """A station's, as it was last projected."""

    usual: float  # minutes, lately
    noted_at: float
    wait: float  # for the truck that was asking; or for one behind it, if it was then sent there
    arrives: float  # when that truck would have come


class Option(Record):
    """Scratch, for a candidate of the open request."""

    arrives: float
    way: float  # the cost of getting there
    score: float  # a low guess, until it is worked out
    overdue: bool  # for its queue to be projected, whatever the guess


class Review(Record):
    """When a fleet's later legs are next to be costed. They change slowly, unless a shovel moves or a road closes."""

    due: float
    calendar_due: float  # that the picture had, when they were last found to hold
    changes: int  # how many such moves and closures there had then been


class Memory(Bundle, forward=True):
    projection: Projection
    clues: Clues
    steering: Steering
    bays: Bays
    queues: Table[Queue]  # [station]
    options: Table[Option]
    ranks: Ints  # the order in which to work those out
    reviews: Table[Review]  # [fleet]
    prospects: Table[DumpProspect]  # [station]
    returns: Floats2  # [fleet, station]: how much dearer the next round is from this dump than from the best
    onward: Floats2  # [fleet, station]: the cost of the best way on from a shovel
    hauls: Floats2  # [fleet, station]: and the minutes until that load is dumped


def blank_memory(mine: PaperMine, prices: Prices | None) -> Memory:
    return Memory(
        projection=blank_projection(mine, minds_dump_queues=True),
        steering=blank_steering(mine, prices),
        clues=blank_clues(mine),
        bays=blank_bays(mine),
        queues=Queue.table(len(mine.stations)),
        options=Option.table(len(mine.stations)),
        ranks=np.zeros(len(mine.stations)),
        reviews=Review.table(len(mine.fleets), changes=NOBODY),
        prospects=DumpProspect.table(len(mine.stations)),
        **{name: np.zeros(mine.service.shape) for name in ("returns", "onward", "hauls")},
    )
