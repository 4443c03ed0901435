"""The event queue: each unit has at most one event pending, and may move it at any time.

It is a tournament tree. A key is the event's time with the unit's number in its lowest bits, so each level
takes one comparison and no branch. Events within a few parts in 10^12 of each other go in unit order.
"""

import math

import numpy as np

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import float_bits
from haulwise.kernel.records import Floats, Ints

MAX_UNITS = 2**14
NEVER = math.inf


class Agenda(Bundle):
    due: Floats  # [unit]; as many as there are leaves
    keys: Ints  # [node]; the root is 1, and the leaves are the second half


def empty_agenda(units: int) -> Agenda:
    leaves = 1 << max(units - 1, 1).bit_length()
    return Agenda(due=np.full(leaves, NEVER), keys=np.full(2 * leaves, NEVER).view(np.int64))


@kernel
def schedule(agenda: Agenda, unit: int, time: float) -> None:
    keys = agenda.keys
    agenda.due[unit] = time
    key = float_bits(time) & -MAX_UNITS | unit
    node = np.uint64(len(agenda.due) + unit)
    one = np.uint64(1)
    while node > one:
        keys[node] = key
        key = min(key, keys[node ^ one])
        node >>= one
    keys[1] = key


@kernel
def next_unit(agenda: Agenda) -> int:
    """Whose event comes first. It stays first until it is scheduled again, if only for NEVER."""
    return agenda.keys[1] & (MAX_UNITS - 1)
