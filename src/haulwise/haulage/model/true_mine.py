"""The mine as it really behaves: distributions, and the outages that nobody is told of. Runs never change it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from haulwise.haulage.model.paper_mine import Stop
from haulwise.kernel import Bools2, Bundle, Floats, Floats2, Ints3, Record, Table, kernel

# A distribution is the means of 2^9 equally likely strata, so one 64-bit draw serves several durations.
STRATUM_BITS = 9
STRATA = 2**STRATUM_BITS

# In TrueMine.next_segment
ARRIVED = -1
BLOCKED = -2


class Distribution(Record):
    strata: Annotated[NDArray[np.float32], np.float32, 1, STRATA]  # their mean is 1


class RandomValue(Record):
    mean: float
    distribution: int  # a row of TrueMine.distributions


class TrueFleet(Record):
    payload: RandomValue
    parks: bool  # its trucks start from a park-up
    fails_every: float
    repair: RandomValue
    refuel_from: float
    refuel_span: float
    refuel: RandomValue
    delay_chance: float
    delay: RandomValue
    enroute_chance: float
    enroute: RandomValue


class TrueStation(Record):
    spot: RandomValue
    wait: RandomValue
    fails_every: float
    repair: RandomValue
    pocket: float
    first_outage: int  # a row of TrueMine.stops


class Segment(Record):
    end: int  # a place
    metres: float  # NaN where the scenario gives only a time
    gradient: float  # percent, uphill towards `end`
    distribution: int  # of the time that it takes: a row of TrueMine.distributions
    lane: int  # the segment that holds the state of its single lane, or NOBODY
    bunches: bool


class Conditions(Record):
    """Whatever applies to the whole mine."""

    shift_length: float
    stop_rate: float  # interactions and hardware stops, per minute of driving
    hardware_share: float
    comms_coverage: float
    emergency_chance: float
    soft_stop: RandomValue
    hard_stop: RandomValue
    emergency_stop: RandomValue
    hardware_stop: RandomValue
    headway: float
    approval: RandomValue
    fallback_after: float
    first_dispatch_outage: int  # a row of TrueMine.stops
    drift: Annotated[Floats, 5]  # the log standard deviation of each kind of time
    trace_step: float  # minutes in each bin of throughput through the run


class RadioLink(Record):
    """How reports reach the dispatcher."""

    lag: float
    irregular: bool
    jitter: RandomValue
    measured: RandomValue
    burst_every: float
    burst: RandomValue
    refresh: float
    dropout: float
    resend: float


class DeadSpot(Record):
    dropout: float
    delay: float


class TrueMine(Bundle, forward=True):
    distributions: Table[Distribution]
    conditions_row: Table[Conditions]  # a bundle holds a single record as a table of one row
    radio_row: Table[RadioLink]
    fleets: Table[TrueFleet]
    stations: Table[TrueStation]
    work: Table[RandomValue]  # [fleet * stations + station]: loading or dumping
    stops: Table[Stop]
    segments: Table[Segment]
    segment_minutes: Floats2  # [segment, travel class]
    next_segment: Ints3  # [epoch.layer + travel class, place, destination]
    dead_spots: Table[DeadSpot]
    dead_units: Bools2  # [spot, unit]
    dead_places: Bools2  # [spot, place]

    @property
    def conditions(self) -> Conditions:
        return self.conditions_row[0]

    @property
    def radio(self) -> RadioLink:
        return self.radio_row[0]


@kernel
def draw(truth: TrueMine, value: RandomValue, bits: int) -> float:
    """Uses the lowest STRATUM_BITS of `bits`."""
    return value.mean * truth.distributions[value.distribution].strata[bits & (STRATA - 1)]


@kernel
def happens(chance: float, bits: int) -> bool:
    """Uses the highest 32 of `bits`, and so is independent of a `draw` from them."""
    return (bits >> 32) + 2**31 < chance * 2**32
