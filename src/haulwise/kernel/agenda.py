"""The event queue: each unit has at most one event pending.

It is a tree in an array: node k has the four children 4k to 4k + 3, each unit has a leaf, and each node holds the
least key below it. A key packs an event's time above its unit's number in one word, so comparing two takes one
instruction and no branch. Events go in unit order if their keys cannot tell their times apart, which for a shift means
within a ten-billionth of a second.
"""

import math

import numpy as np

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import bits_as_float, float_bits, seldom
from haulwise.kernel.records import Floats

NEVER = math.inf
ROOT = 1  # its key is kept in `first`


class Agenda(Bundle, forward=True):
    first: float  # the key of the next event
    horizon: float  # later events are in no order
    ticks: float  # in a minute; a key holds its time in whole ticks
    due: Floats  # [unit]; as many as there are leaves
    keys: Floats  # [node]; the leaves are the second half. Their bits are stored as floats, whose minimum is quicker


def empty_agenda(units: int, horizon: float) -> Agenda:
    leaves = 4 ** math.ceil(max(units - 1, 1).bit_length() / 2)  # the next power of four
    # Time gets all the bits that are left. The margin keeps the largest key from being the bits of a NaN.
    _, horizon_bits = math.frexp(1.001 * horizon)
    ticks = 2.0 ** (62 - horizon_bits) / leaves
    due, keys = np.full(leaves, NEVER), np.full(2 * leaves, NEVER)
    return Agenda(first=NEVER, horizon=horizon, ticks=ticks, due=due, keys=keys)


@kernel
def next_unit(agenda: Agenda) -> int:
    """Whose event comes first. It stays first until it is cancelled."""
    return float_bits(agenda.first) & (len(agenda.due) - 1)


@kernel
def cancel(agenda: Agenda, unit: int) -> None:
    keys = agenda.keys
    node = len(agenda.due) + unit
    least = NEVER  # of the other units' keys below the node
    while True:
        keys[node] = least
        siblings = min(keys[node ^ 1], keys[node ^ 2], keys[node ^ 3])
        least = min(least, siblings)
        node >>= 2
        if node == ROOT:
            break
    agenda.due[unit] = NEVER
    agenda.first = least


@kernel
def schedule(agenda: Agenda, unit: int, time: float, last: bool = False) -> None:
    """For a unit with no event pending. With `last`, it goes after others at the same time."""
    keys, leaves = agenda.keys, len(agenda.due)
    agenda.due[unit] = time
    rank = 2 * int(min(time, agenda.horizon) * agenda.ticks) + int(last)
    key = bits_as_float(rank * leaves + unit)
    node = leaves + unit
    while True:
        keys[node] = min(key, keys[node])
        node >>= 2
        if node == ROOT:
            break
    # As a branch, this lets the processor start on the next event while it is still working out this one's time.
    if seldom(key < agenda.first):
        agenda.first = key
