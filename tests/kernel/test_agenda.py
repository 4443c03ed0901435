import numpy as np
import pytest

from haulwise.kernel import entry
from haulwise.kernel.agenda import cancel, empty_agenda, next_unit, schedule


@entry
def move(agenda, unit, time):
    cancel(agenda, unit)
    schedule(agenda, unit, time)
    return next_unit(agenda)


@pytest.mark.parametrize("horizon", [50, 63.99, 64, 50_000])
@pytest.mark.parametrize("units", [1, 2, 5, 64, 300])
def test_the_earliest_event_comes_first_and_ties_go_in_unit_order(units, horizon):
    rng = np.random.default_rng(units)
    agenda, due = empty_agenda(units, horizon), np.full(units, np.inf)
    times = rng.integers(200, size=2000) / 4 + 1e-9 * rng.integers(2, size=2000)
    for unit, time in zip(rng.integers(units, size=2000), times, strict=True):
        due[unit] = time
        assert move(agenda, unit, time) == due.argmin()


@pytest.mark.parametrize("horizon", [63.9, 63.99, 64])
def test_events_past_the_horizon_come_after_all_those_before_it(horizon):
    agenda = empty_agenda(4, horizon)
    for unit, time in enumerate([np.inf, 1e300, horizon + 1]):
        move(agenda, unit, time)
    assert move(agenda, 3, horizon - 1e-9) == 3
