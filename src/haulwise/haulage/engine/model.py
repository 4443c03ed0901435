"""The mine as it really behaves: distributions, and the outages that nobody is told of. Runs never change it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from haulwise.haulage.mine import Stop
from haulwise.kernel import Bools2, Bundle, Floats, Floats2, Ints, Ints3, Record, Table, kernel

# A distribution is the means of 2^9 equally likely strata, so one 64-bit draw serves several durations.
STRATUM_BITS = 9
STRATA = 2**STRATUM_BITS

# In Model.next_segment
ARRIVED = -1
BLOCKED = -2


class Shape(Record):
    strata: Annotated[NDArray[np.float32], np.float32, 1, STRATA]  # their mean is 1


class Duration(Record):
    mean: float
    shape: int  # a row of Model.shapes


class FleetModel(Record):
    payload: Duration
    parks: bool  # its trucks start from a park-up
    fails_every: float
    repair: Duration
    refuel_from: float
    refuel_span: float
    refuel: Duration
    delay_chance: float
    delay: Duration
    enroute_chance: float
    enroute: Duration


class StationModel(Record):
    spot: Duration
    wait: Duration
    fails_every: float
    repair: Duration
    pocket: float
    first_outage: int  # a row of Model.stops


class Segment(Record):
    end: int  # a place
    shapes: Annotated[Ints, 2]  # empty, full
    lane: int  # the segment that holds the state of its single lane, or NOBODY
    bunches: bool


class Site(Record):
    """Whatever applies to the whole mine."""

    shift_length: float
    stop_rate: float  # interactions and hardware stops, per minute of driving
    hardware_share: float
    comms_coverage: float
    emergency_chance: float
    soft_stop: Duration
    hard_stop: Duration
    emergency_stop: Duration
    hardware_stop: Duration
    headway: float
    approval: Duration
    fallback_after: float
    first_dispatch_outage: int  # a row of Model.stops
    drift: Annotated[Floats, 5]  # the log standard deviation of each kind of time
    trace_step: float  # minutes in each bin of throughput through the run


class Link(Record):
    """How reports reach the dispatcher."""

    lag: float
    irregular: bool
    jitter: Duration
    measured: Duration
    burst_every: float
    burst: Duration
    refresh: float
    dropout: float
    resend: float


class DeadSpot(Record):
    dropout: float
    delay: float


class Model(Bundle, forward=True):
    shapes: Table[Shape]
    sites: Table[Site]
    links: Table[Link]
    fleets: Table[FleetModel]
    stations: Table[StationModel]
    work: Table[Duration]  # [fleet * stations + station]: loading or dumping
    stops: Table[Stop]
    segments: Table[Segment]
    segment_minutes: Floats2  # [segment, gear]
    next_segment: Ints3  # [epoch.layer + gear, place, destination]
    dead_spots: Table[DeadSpot]
    dead_units: Bools2  # [spot, unit]
    dead_places: Bools2  # [spot, place]

    @property
    def site(self) -> Site:
        return self.sites[0]

    @property
    def link(self) -> Link:
        return self.links[0]


@kernel
def draw(model: Model, duration: Duration, bits: int) -> float:
    """Uses the lowest STRATUM_BITS of `bits`."""
    return duration.mean * model.shapes[duration.shape].strata[bits & (STRATA - 1)]


@kernel
def happens(chance: float, bits: int) -> bool:
    """Uses the highest 32 of `bits`, and so is independent of a `draw` from them."""
    return (bits >> 32) + 2**31 < chance * 2**32
