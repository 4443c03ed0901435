"""How many trucks share each turn of a single lane. No sum gives that, so it is measured."""

import numpy as np

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatch.static_plan import STATIC_RULE
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import segment_minutes
from haulwise.haulage.optimise.rehearsal import remembered_on_paper, runs_for
from haulwise.kernel.streams import TRAINING_SEEDS

LOADS = 10_000
AT_RANDOM = 2.0  # the mean convoy where trucks come from both ends by chance
MARGIN = 1.25  # for a dispatcher that gathers trucks better than the one that was measured
WHEN_BUSY = 1.6  # the least that convoys grow to, on a lane that was left part idle
BUSY = 0.85  # of the time


def convoys_under(scenario: BuiltScenario, rule: Rule) -> np.ndarray:
    """[segment]: how long they are once the lane is busy."""
    layout, runs = scenario.layout, runs_for(scenario, LOADS)
    tally = Simulator(layout, rule).play(TRAINING_SEEDS, runs).lanes
    convoys = tally.trucks / np.maximum(tally.convoys, 1)
    lanes = layout.truth.segments.lane.clip(min=0)
    # The minutes for which each segment's lane was in use, either way.
    taken = np.bincount(lanes, tally.convoys * segment_minutes(layout.truth).mean(axis=1))[lanes]
    return np.maximum(convoys, np.where(taken > BUSY * len(runs) * layout.mine.horizon, 1.0, WHEN_BUSY))


@remembered_on_paper
def static_convoys(scenario: BuiltScenario) -> np.ndarray:
    lanes = scenario.layout.truth.segments.lane
    if (lanes == NOBODY).all():
        return np.ones(len(lanes))
    return convoys_under(scenario.without_delay(), STATIC_RULE)


def generous(convoys: np.ndarray) -> np.ndarray:
    return MARGIN * np.maximum(convoys, AT_RANDOM)
