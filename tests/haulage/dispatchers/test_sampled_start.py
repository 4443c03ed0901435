"""The positions that `rollout` draws must agree with its picture, and with what silence implies."""

import numpy as np
import pytest
from mines import two_shovels
from scipy import stats

import haulwise
from haulwise.haulage import slots
from haulwise.haulage.model.paper_mine import NOBODY

MINE = two_shovels(
    7,
    cv=0.3,
    shift={"length": 600},
    fleets={"T": {"breakdown": {"every": 1e6, "lasts": {"mean": 40, "shape": "exponential"}}}},
    stops=[{"kind": "meal", "of": "T-06", "start": 90, "lasts": 30}],
)


def positions(reports, count=1):
    """T-01 asks at minute 100. Each order is withheld, and a new count of orders gives new draws."""
    advisor = haulwise.Advisor(MINE, "rollout:margin=1000,futures=1")
    for unit, state, time, keys in reports:
        advisor.report(unit, state, time, **keys)
    advisor.report("T-01", "process_delay", 100)
    position = advisor.state.dispatcher.memory.sandbox.sampler.position
    for draw in range(count):
        advisor.picture.orders_made = advisor.picture.orders_expired = draw
        advisor.advise("T-01", 100, at="crusher", order=False)
        yield position


def test_each_truck_is_where_its_report_puts_it():
    reports = [
        ("T-02", "loading", 99, {"station": "A"}),
        ("T-03", "spotting_at_source", 99.5, {"station": "A"}),
        ("T-04", "dumping", 99.8, {"station": "crusher"}),
        ("T-05", "travelling_full", 99, {"station": "crusher", "at": "B"}),
        ("T-06", "meal", 95, {}),
        ("B", "down", 90, {}),
    ]
    (position,) = positions(reports)
    trucks = position.trucks
    phases = [slots.SLOTS[phase].name for phase in trucks.phase[1:6]]
    assert phases == ["loading", "queuing_at_source", "queuing_at_sink", "travelling_full", "meal"]
    assert trucks.station[1:].tolist() == [0, 0, 2, 2, NOBODY, NOBODY]
    assert trucks.tonnes.tolist() == [0, 100, 0, 100, 100, 0, 0]
    assert trucks.until[5] == 125  # the meal began late, and is taken in full
    assert position.stations.down_until[0] == 100 and 125 < position.stations.down_until[1] < 175


def test_times_are_drawn_from_the_mines_own_distributions_given_that_they_have_not_ended():
    reports = [("T-02", "travelling_empty", 91, {"station": "B", "at": "crusher"}), ("T-03", "breakdown", 80, {})]
    arrives, repaired = np.array([each.trucks.until[1:3].copy() for each in positions(reports, 2000)]).T
    spread = np.sqrt(np.log(1 + 0.3**2))
    drive = stats.lognorm(spread, scale=10 * np.exp(-(spread**2) / 2))
    assert min(arrives.min(), repaired.min()) > 100
    assert arrives.mean() == pytest.approx(91 + drive.expect(lb=9, conditional=True), abs=0.2)
    assert repaired.mean() == pytest.approx(100 + 40, abs=3)  # an exponential repair has no memory


def test_a_truck_that_should_have_dumped_and_has_not_asked_is_taken_to_be_delayed():
    late = [("T-02", "dumping", 80 + k / 100, {"station": "crusher", "received": 95 + k / 100}) for k in range(100)]
    (position,) = positions(late)
    truck = position.trucks[1]
    assert position.now < 90 and position.first_order_at == 100
    assert (truck.phase, truck.station, truck.tonnes) == (slots.PROCESS_DELAY, NOBODY, 0)
    assert truck.until > 100
