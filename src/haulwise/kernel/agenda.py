"""The event queue: each unit has at most one event pending, and may move it at any time.

It is a tournament tree over the bits of the times, so each level takes one comparison and no branch.
Events at the very same time go in unit order.
"""

import math

import numpy as np

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import float_bits, pick
from haulwise.kernel.records import Floats, Ints

NEVER = math.inf
_SIGN = -(2**63)


class Agenda(Bundle, forward=True):
    due: Floats  # [unit]; as many as there are leaves
    keys: Ints  # [node]; the root is 1, and the leaves are the second half
    winners: Ints  # [node]: whose key it holds


def empty_agenda(units: int) -> Agenda:
    leaves = 1 << max(units - 1, 1).bit_length()
    keys = np.full(2 * leaves, NEVER).view(np.int64) << 1 ^ _SIGN
    winners = np.tile(np.arange(leaves), 2)
    for node in range(leaves - 1, 0, -1):
        winners[node] = winners[2 * node]
    return Agenda(due=np.full(leaves, NEVER), keys=keys, winners=winners)


@kernel
def schedule(agenda: Agenda, unit: int, time: float, last: bool = False) -> None:
    """With `last`, the event goes after others at the same time."""
    keys, winners = agenda.keys, agenda.winners
    agenda.due[unit] = time
    key, winner = (float_bits(time) << 1 | last) ^ _SIGN, unit
    node = len(agenda.due) + unit
    while node > 1:
        keys[node], winners[node] = key, winner
        rival = keys[node ^ 1]
        loses = rival < key + (node & 1)
        key, winner = pick(loses, rival, key), pick(loses, winners[node ^ 1], winner)
        node >>= 1
    winners[1] = winner


@kernel
def next_unit(agenda: Agenda) -> int:
    """Whose event comes first. It stays first until it is scheduled again, if only for NEVER."""
    return agenda.winners[1]
