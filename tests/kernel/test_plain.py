"""Where Python and the machine disagree, a plain entry sides with the machine."""

import math
from types import FunctionType
from typing import Annotated

import numpy as np
import pytest
from numpy.typing import NDArray

from haulwise.kernel import Bundle, Floats, Ints, Record, Table, entry
from haulwise.kernel.plain import plain_entry


def both_ways(function):
    """`plain_entry` changes the function that it is given, so it gets a copy."""
    return entry(function), plain_entry(FunctionType(function.__code__, globals()))


def awkward_sums(x, zero, big, out):
    out[0], out[1], out[2] = x / zero, zero / zero, x % zero
    out[3], out[4], out[5] = math.log(zero), math.sqrt(-x), math.exp(1000 * x)
    out[6], out[7], out[8] = x**17, x**-3, (-x) ** 0.3
    out[9], out[10] = (big << 32) >> 32, math.hypot(x, 0.7)
    out[11] = x
    out[11] /= zero


def test_sums_that_python_refuses_or_rounds_otherwise_come_out_as_compiled():
    compiled, plain = np.zeros((2, 12))
    for function, out in zip(both_ways(awkward_sums), (compiled, plain), strict=True):
        function(1.1, 0.0, 0x1234_5678_9ABC_DEF0, out)
    np.testing.assert_array_equal(plain, compiled)
    assert plain[6] != 1.1**17


class Spell(Record):
    mean: float
    shape: int


class Truck(Record):
    loaded: bool
    spell: Spell
    shares: Annotated[NDArray[np.float32], np.float32, 1, 2]


class Pit(Bundle):
    trucks: Table[Truck]
    streams: Ints
    found: Floats


def awkward_fields(pit):
    first, second = pit.trucks[0], pit.trucks[1]
    second.spell = first.spell
    pit.trucks[2] = second
    pit.found[0] = first.loaded + second.loaded
    pit.found[1] = first.shares[1] * 0.1
    pit.found[2] = pit.trucks[2].spell.mean * pit.trucks[2].spell.shape
    pit.streams[0] += 2**62


def test_booleans_add_up_floats_widen_integers_wrap_and_no_field_is_hidden():
    for function in both_ways(awkward_fields):
        trucks = Truck.table(3, loaded=True, shares=0.3, spell=[(2.5, 3), (0, 0), (0, 0)])
        pit = Pit(trucks=trucks, streams=[2**62], found=np.zeros(3))
        function(pit)
        assert pit.found.tolist() == [2, float(np.float32(0.3)) * 0.1, 7.5]
        assert pit.streams[0] == -(2**63)


def clears_a_truck(pit):
    pit.trucks[0].loaded = False


def test_a_read_only_bundle_stays_so():
    _, plain = both_ways(clears_a_truck)
    with pytest.raises(ValueError, match="read-only"):
        plain(Pit(trucks=Truck.table(1), streams=[], found=[]).read_only())
