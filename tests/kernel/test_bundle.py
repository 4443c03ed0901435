import copy
from collections.abc import Callable
from typing import Annotated

import numpy as np
import pytest

from haulwise.kernel import Bundle, Floats, Floats2, Record, Table, entry
from haulwise.kernel.snapshot import Snapshot, restore, snapshot_of


class Bin(Record):
    tonnes: float
    history: Annotated[Floats, 3]


class Rate(Bundle):
    factor: float


class Yard(Bundle):
    day: int
    busy: bool
    bins: Table[Bin]
    deliveries: Floats2
    rate: Bundle
    weigh: Callable[[Bundle, float], float]

    @property
    def today(self) -> Floats:
        return self.deliveries[self.day]


@entry
def weigh(rate: Rate, tonnes: float) -> float:
    if tonnes < 0:
        raise ValueError("negative")
    return rate.factor * tonnes


@entry
def deliver(yard: Yard) -> None:
    for k, tonnes in enumerate(yard.today):
        yard.bins[k].tonnes += yard.weigh(yard.rate, tonnes)
        yard.bins[k].history[yard.day] = tonnes
    yard.day += 1
    yard.busy = True


@entry
def rewind(snapshot: Snapshot) -> None:
    restore(snapshot)


def yard_with(deliveries):
    return Yard(bins=Bin.table(2), deliveries=deliveries, rate=Rate(factor=10), weigh=weigh)


def test_python_sees_what_compiled_code_did():
    yard = yard_with([[1, 2], [3, 4]])
    deliver(yard)
    deliver(yard)
    assert (yard.day, yard.busy) == (2, True)
    assert list(yard.bins.tonnes) == [40, 60]
    assert list(yard.bins[1].history) == [2, 4, 0]


def test_an_error_in_a_callable_reaches_python():
    with pytest.raises(ValueError, match="negative"):
        deliver(yard_with([[1, -2]]))


def test_a_copy_shares_nothing():
    yard = yard_with([[1, 2]])
    twin = copy.deepcopy(yard)
    deliver(twin)
    assert (yard.day, yard.bins.tonnes.sum(), twin.bins.tonnes.sum()) == (0, 0, 30)


def test_a_snapshot_puts_scalars_and_arrays_back():
    yard = yard_with([[1, 2], [3, 4]])
    deliver(yard)
    snapshot = snapshot_of(yard)
    deliver(yard)
    rewind(snapshot)
    assert yard.day == 1
    assert np.array_equal(yard.bins.tonnes, [10, 20])
