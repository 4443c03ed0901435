"""The event queue: each unit has at most one event pending.

It is a tree of minimums. A key packs an event's time and its unit into one word, so each level takes one instruction
and no branch. Events go in unit order if their keys cannot tell their times apart, which for a shift means within
a ten-billionth of a second.
"""

import math

import numpy as np

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import bits_as_float, float_bits, seldom
from haulwise.kernel.records import Floats

NEVER = math.inf


class Agenda(Bundle, forward=True):
    first: float  # the key of the next event
    horizon: float  # later events are in no order
    ticks: float  # of a key, in a minute
    due: Floats  # [unit]; as many as there are leaves
    keys: Floats  # [node]; the leaves are the second half. They are floats only because those have a quick minimum


def empty_agenda(units: int, horizon: float) -> Agenda:
    leaves = 1 << max(units - 1, 1).bit_length()
    ticks = 2.0 ** (62 - math.frexp(1.001 * horizon)[1]) / leaves  # the margin keeps a key's bits short of a NaN's
    due, keys = np.full(leaves, NEVER), np.full(2 * leaves, NEVER)
    return Agenda(first=NEVER, horizon=horizon, ticks=ticks, due=due, keys=keys)


@kernel
def next_unit(agenda: Agenda) -> int:
    """Whose event comes first. It stays first until it is cancelled."""
    return float_bits(agenda.first) & (len(agenda.due) - 1)


@kernel
def cancel(agenda: Agenda, unit: int) -> None:
    keys, node, others = agenda.keys, len(agenda.due) + unit, NEVER
    while True:
        keys[node] = others
        others = min(others, keys[node ^ 1])
        node >>= 1
        if node == 1:
            break
    agenda.due[unit], agenda.first = NEVER, others


@kernel
def schedule(agenda: Agenda, unit: int, time: float, last: bool = False) -> None:
    """For a unit with no event pending. With `last`, it goes after others at the same time."""
    keys, leaves = agenda.keys, len(agenda.due)
    agenda.due[unit] = time
    key = bits_as_float((2 * int(min(time, agenda.horizon) * agenda.ticks) + last) * leaves + unit)
    node = leaves + unit
    while True:
        keys[node] = min(key, keys[node])
        node >>= 1
        if node == 1:
            break
    # As a branch, this lets the processor start on the next event while it is still working out this one's time.
    if seldom(key < agenda.first):
        agenda.first = key
