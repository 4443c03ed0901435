import copy
from collections.abc import Callable
from typing import Annotated

import numpy as np
import pytest

from haulwise.kernel import Bundle, Floats, Floats2, Record, Table, entry
from haulwise.kernel.snapshot import Snapshot, restore, save, snapshot_of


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


@entry
def remember(snapshot: Snapshot) -> None:
    save(snapshot)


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


def test_a_misspelt_field_is_refused():
    with pytest.raises(AttributeError, match="Did you mean factor"):
        Rate(facter=2)
    with pytest.raises(AttributeError, match="Did you mean deliveries"):
        yard_with([[1, 2]]).delivries = [[3, 4]]


def test_a_read_only_view_follows_its_bundle_and_copies_as_a_plain_one():
    yard = yard_with([[1, 2]])
    view = yard.read_only()
    yard.deliveries = [[5, 6], [7, 8]]
    deliver(yard)
    assert (view.day, view.today.tolist(), view.bins[1].tonnes) == (1, [7, 8], 60)
    with pytest.raises(AttributeError, match="read-only"):
        view.rate.factor = 1
    with pytest.raises(ValueError, match="read-only"):
        view.today[0] = 1
    deliver(twin := copy.deepcopy(view))
    assert (yard.day, twin.day) == (1, 2)


def test_the_copy_of_a_snapshot_restores_the_copy_of_its_bundle():
    yard = yard_with([[1, 2], [3, 4]])
    snapshot = snapshot_of(yard)
    deliver(yard)
    twin, twin_snapshot = copy.deepcopy((yard, snapshot))
    rewind(twin_snapshot)
    assert (yard.day, yard.bins.tonnes.sum(), twin.day, twin.bins.tonnes.sum()) == (1, 30, 0, 0)


def test_a_snapshot_puts_scalars_and_arrays_back():
    yard = yard_with([[1, 2], [3, 4]])
    deliver(yard)
    snapshot = snapshot_of(yard)
    deliver(yard)
    rewind(snapshot)
    assert yard.day == 1
    assert np.array_equal(yard.bins.tonnes, [10, 20])


def test_a_snapshot_can_be_taken_again_from_compiled_code():
    yard = yard_with([[1, 2], [3, 4]])
    snapshot = snapshot_of(yard)
    deliver(yard)
    remember(snapshot)
    deliver(yard)
    rewind(snapshot)
    assert (yard.day, yard.bins.tonnes.tolist()) == (1, [10, 20])
