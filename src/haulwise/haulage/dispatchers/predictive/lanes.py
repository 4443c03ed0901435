"""What single lanes cost. No truck reports from one, so their waits are found by rehearsal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.model.paper_mine import FULL_CLASSES, NOBODY, opening_places
from haulwise.haulage.model.true_mine import segment_minutes
from haulwise.haulage.optimise.rehearsal import remembered_on_paper, runs_for
from haulwise.haulage.optimise.road_limits import segments_driven
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel.streams import TRAINING_SEEDS

ROUNDS = 12
LOADS = 3000  # in each


class Lanes(NamedTuple):
    waits: np.ndarray  # [travel class, from, to]: the usual minutes of waiting for the single lanes on the way
    # [fleet, from]: minutes that any load from there spends crossing lanes whose wait is over half of that time
    choked: np.ndarray


def has_lanes(scenario: PlannedScenario) -> bool:
    return bool((scenario.layout.truth.segments.lane != NOBODY).any())


def no_lanes(scenario: PlannedScenario) -> Lanes:
    mine = scenario.layout.mine
    travel_classes, places = mine.travel_class_count, mine.travel.shape[1]
    return Lanes(np.zeros((travel_classes, places, places)), np.zeros((len(mine.fleets), places)))


def rehearse_lanes(scenario: PlannedScenario, rule_given: Callable[[Lanes], Rule]) -> Lanes:
    """A toll on a lane shortens its wait, so each round moves the waits only part of the way to what it found."""
    waits, runs = np.zeros(len(scenario.layout.links)), range(0)
    for turn in range(ROUNDS):
        runs = runs_for(scenario, LOADS, runs.stop)
        tally = Simulator(scenario.layout, rule_given(_by_trip(scenario, waits))).play(TRAINING_SEEDS, runs).lanes
        waits += (tally.wait / np.maximum(tally.trucks, 1) - waits) * 1.5 / (turn + 3)
    lanes = _by_trip(scenario, waits)
    if scenario.plan or not lanes.choked.any():
        return lanes
    # With no plan to force trucks through the lane, convoys may cost more in queues than they save.
    runs = runs_for(scenario, ROUNDS * LOADS / 2, runs.stop)

    def tonnes(tried: Lanes) -> float:
        return Simulator(scenario.layout, rule_given(tried)).play(TRAINING_SEEDS, runs).tallies.tonnes.sum()

    return max(lanes, lanes._replace(choked=np.zeros_like(lanes.choked)), key=tonnes)


def _by_trip(scenario: PlannedScenario, waits: np.ndarray) -> Lanes:
    """Adds up the `waits` of each segment over the trips that use it."""
    mine, (trips, lanes) = scenario.layout.mine, _lanes_driven(scenario)
    crossing = segment_minutes(scenario.layout.truth)[lanes, trips[0]]
    found = no_lanes(scenario)
    choked = np.zeros_like(found.waits)
    np.add.at(found.waits, trips, waits[lanes])
    np.add.at(choked, trips, np.where(waits[lanes] > crossing / 2, crossing, 0.0))
    # Only what every dump has in common counts, or a convoy would draw loads on to a lane that they could avoid.
    by_dump = choked[FULL_CLASSES][:, mine.faces.place][:, :, opening_places(mine)]  # [fleet, face, station]
    found.choked[:, mine.faces.place] = np.where(mine.may_dump, by_dump, np.inf).min(axis=2)
    return found


@remembered_on_paper
def _lanes_driven(scenario: PlannedScenario) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """Each pair of a trip, as its travel class and two places, and a single lane on its way."""
    layout = scenario.layout
    trips = np.indices(no_lanes(scenario).waits.shape).reshape(3, -1)
    trip, lanes = segments_driven(layout, layout.truth.segments.lane != NOBODY, *trips)
    return tuple(trips[:, trip]), lanes
