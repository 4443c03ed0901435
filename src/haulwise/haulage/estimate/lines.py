"""The trucks that a station expects, in order of arrival.

A line is a stretch of one array. Each entry is a time of arrival, whose last few bits are replaced by the truck's
fleet. So sorting a line needs only `min` and `max`, and no branch that the processor would have to guess.
"""

from haulwise.kernel import Floats, Record, kernel
from haulwise.kernel.intrinsics import bits_as_float, float_bits

FLEET_BITS = 2**13 - 1  # enough for a fleet for every truck. They change a time only from its twelfth digit on


class Line(Record):
    request: int  # for which it was last lined up
    first: int  # its entries are from here
    end: int  # up to here
    free: float  # when the station is done with those that it is already serving
    backlog: float  # scratch, while a site's trucks are shared out


@kernel
def entry_for(arrives: float, fleet: int) -> float:
    return bits_as_float(float_bits(arrives) & ~FLEET_BITS | fleet)


@kernel
def last_entry_by(time: float) -> float:
    """No truck that arrives by this time, which is not negative, has a greater entry."""
    return entry_for(time, FLEET_BITS)


@kernel
def fleet_of(entry: float) -> int:
    return float_bits(entry) & FLEET_BITS


@kernel
def insert(entries: Floats, first: int, end: int, entry: float) -> None:
    """Into those from `first` up to `end`, which then reach one further."""
    for k in range(first, end):
        entries[k], entry = min(entries[k], entry), max(entries[k], entry)
    entries[end] = entry
