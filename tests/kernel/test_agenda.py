import numpy as np
import pytest

from haulwise.kernel import entry
from haulwise.kernel.agenda import empty_agenda, next_unit, schedule


@entry
def move(agenda, unit, time):
    schedule(agenda, unit, time)
    return next_unit(agenda)


@pytest.mark.parametrize("units", [1, 2, 5, 64, 300])
def test_the_earliest_event_comes_first_and_ties_go_in_unit_order(units):
    rng = np.random.default_rng(units)
    agenda, due = empty_agenda(units), np.full(units, np.inf)
    for unit, time in zip(rng.integers(units, size=2000), rng.integers(200, size=2000) / 4, strict=True):
        due[unit] = time
        assert move(agenda, unit, time) == due.argmin()
