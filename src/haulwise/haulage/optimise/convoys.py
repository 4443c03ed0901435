"""How many trucks share each turn of a single lane. No sum gives that, so it is measured."""

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers import static
from haulwise.haulage.mine import NOBODY
from haulwise.haulage.optimise.road_limits import RoadLimits
from haulwise.haulage.rehearsal import remembered, runs_for
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.simulator import Simulator
from haulwise.kernel.streams import TRAINING_SEEDS

LOADS = 10_000
AT_RANDOM = 2.0  # the mean convoy where trucks come from both ends by chance


def road_limits(scenario: HaulageScenario, margin: float, pace: float = 1.0) -> RoadLimits | None:
    """Convoys are taken to be `margin` times as long as those that form under the static plan, or by chance."""
    if not scenario.roads:
        return None
    lanes = scenario.layout.model.segments.lane
    convoys = _static_convoys(scenario) if (lanes != NOBODY).any() else np.ones(len(lanes))
    return RoadLimits(scenario.layout, margin * np.maximum(convoys, AT_RANDOM), pace)


@remembered
def _static_convoys(scenario: HaulageScenario) -> np.ndarray:
    rule = static.prepare(scenario, Policy("static", "static"))
    lanes = Simulator(scenario.layout, rule).play(TRAINING_SEEDS, runs_for(scenario, LOADS)).lanes
    return lanes.trucks / np.maximum(lanes.convoys, 1)
