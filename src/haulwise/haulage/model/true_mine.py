"""The mine as it really behaves: distributions, and the outages that nobody is told of. Runs never change it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from haulwise.haulage import slots
from haulwise.haulage.model.paper_mine import Stop
from haulwise.kernel import Bools2, Bundle, Floats, Ints2, Ints3, Record, Table, kernel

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


class UnderRepair(Record):
    """At the start of a run."""

    chance: float
    left: float  # times a whole repair


class TrueStore(Record):
    """A battery in kWh, or a tank in litres."""

    capacity: float
    start: float  # percent, or NaN to spread the trucks over their working range
    loss: float  # kW, for each kW squared
    max_charging: float
    recovery: RandomValue
    running_extra: float  # the draw of a minute on the move, beyond that of one standing
    draw: Annotated[Floats, slots.COUNT]  # a minute in each slot, before any work at the wheels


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
    under_repair: UnderRepair
    store: TrueStore


class TrueStation(Record):
    spot: RandomValue
    wait: RandomValue
    fails_every: float
    repair: RandomValue
    under_repair: UnderRepair
    pocket: float
    first_outage: int  # a row of TrueMine.stops


class TrueDepot(Record):
    rate: float  # kW, or litres a minute
    curve: Annotated[Floats, 101]  # the share of that, at each percent of charge
    efficiency: float
    swap: RandomValue
    first_spare: int  # a row of Simulation.holds
    spares: int  # 0 unless it swaps batteries


class TrueSubstation(Record):
    first_hold: int  # a row of Simulation.holds
    holds: int  # one for each truck that it can feed


class Segment(Record):
    end: int  # a place
    distribution: int  # of the time that it takes: a row of TrueMine.distributions
    lane: int  # the segment that holds the state of its single lane, or NOBODY
    bunches: bool
    restricted: bool  # by a single lane, by `max_trucks` or by a substation
    max_trucks: int  # or 0
    first_hold: int  # a row of Simulation.holds
    substation: int  # that feeds its trolley line, or NOBODY


class Passage(Record):
    """What a segment takes of one travel class. A draw is litres or kWh, beyond the draw of each minute."""

    minutes: float
    draw: float
    tyre_tkm: float  # on the tyre that works hardest
    minutes_a_tonne: float  # of load beyond the nominal payload
    draw_a_tonne: float
    deepest: float  # the most that has been drawn at any point on it, and the most that has been gained
    crest: float
    line_minutes: float  # under a trolley line
    line_kwh: float
    line_kwh_a_tonne: float
    line_charge: float  # the kWh that the line puts into a battery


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
    loaded_priority: bool
    charging_limit: float  # kW from the grid, for all that plug in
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
    # [segment * travel classes + travel class]. In a mine with trolley lines, the same follow with those switched off.
    passages: Table[Passage]
    depots: Table[TrueDepot]
    substations: Table[TrueSubstation]
    routes: Ints2  # [shovel, station]: a row of Simulation.routes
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


def segment_minutes(truth: TrueMine) -> np.ndarray:
    """[segment, travel class]"""
    return truth.passages.minutes.reshape(-1, 2 * len(truth.fleets))[: len(truth.segments)]


@kernel
def draw(truth: TrueMine, value: RandomValue, bits: int) -> float:
    """Uses the lowest STRATUM_BITS of `bits`."""
    return value.mean * truth.distributions[value.distribution].strata[bits & (STRATA - 1)]


@kernel
def happens(chance: float, bits: int) -> bool:
    """Uses the highest 32 of `bits`, and so is independent of a `draw` from them."""
    return (bits >> 32) + 2**31 < chance * 2**32
