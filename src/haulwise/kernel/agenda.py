"""The event queue: each unit has at most one event pending, and may move it at any time.

It is a tournament tree over the bits of the times, so each level takes one comparison and no branch.
Events at the very same time go in unit order.
"""

import math

import numpy as np

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import float_bits, pick, seldom
from haulwise.kernel.records import Floats, Ints

NEVER = math.inf
_SIGN = -(2**63)
_LAST = 2**63 - 2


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
    node, own, first_key, first = len(agenda.due) + unit, key, _LAST, unit
    while node > 1:
        keys[node], winners[node] = key, winner
        rival_key, rival = keys[node ^ 1], winners[node ^ 1]
        loses, leads = rival_key < key + (node & 1), rival_key < first_key + (node & 1)
        key, winner = pick(loses, rival_key, key), pick(loses, rival, winner)
        first_key, first = pick(leads, rival_key, first_key), pick(leads, rival, first)
        node >>= 1
    # The first of the others does not depend on `time`, and nearly always wins. As a branch, this lets the
    # processor start on the next event while it is still working out this one's time.
    winners[1] = first
    if seldom(own <= first_key):
        winners[1] = winner


@kernel
def next_unit(agenda: Agenda) -> int:
    """Whose event comes first. It stays first until it is scheduled again, if only for NEVER."""
    return agenda.winners[1]
