import numpy as np

from haulwise.kernel import entry
from haulwise.kernel.intrinsics import AT_ONCE, either, lowest_bit, matches


@entry
def find_all(items, value, places):
    count = 0
    for start in range(0, len(items), AT_ONCE):
        found = matches(items, start, value)
        while found:
            places[count], found = start + lowest_bit(found), found & (found - 1)
            count += 1
    return count


@entry
def larger(first, second):
    return either(first > second, first, second)


def test_matches_finds_what_numpy_finds():
    items, places = np.random.default_rng(0).integers(-1, 4, 3 * AT_ONCE, np.int32), np.zeros(3 * AT_ONCE, np.int64)
    items[[0, AT_ONCE - 1, -1]] = 2
    for value in range(-1, 5):
        assert places[: find_all(items, value, places)].tolist() == np.flatnonzero(items == value).tolist()


def test_either_chooses_whole_numbers_and_floats():
    assert (larger(2**40, -3), larger(-1.5, 0.25)) == (2**40, 0.25)
