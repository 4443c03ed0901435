import numpy as np
import pytest

from haulwise.spans import gaps, merged, spell_numbers


def minutes_in(spans):
    return {minute for start, end in spans for minute in range(int(start), int(end))}


@pytest.mark.parametrize("seed", range(20))
def test_merged_spans_and_their_gaps_agree_with_counting_minutes(seed):
    rng = np.random.default_rng(seed)
    starts = rng.integers(0, 100, seed)
    spans = np.column_stack([starts, starts + rng.integers(1, 15, seed)])
    joined = merged(spans)
    assert minutes_in(joined) == minutes_in(spans)
    assert (np.diff(joined.ravel()) > 0).all()
    assert minutes_in(gaps(spans, 10, 90)) == set(range(10, 90)) - minutes_in(spans)


def test_a_long_span_holds_later_ones_in_its_spell():
    assert spell_numbers([0, 1, 8, 12, 15], [10, 2, 9, 13, 16], gap=1).tolist() == [0, 0, 0, 1, 2]
    assert spell_numbers([0, 1, 8, 12, 15], [10, 2, 9, 13, 16], gap=2).tolist() == [0, 0, 0, 0, 0]
