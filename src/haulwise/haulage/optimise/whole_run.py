"""The programme of a mine's flows, averaged over a whole run."""

from dataclasses import replace

import numpy as np

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.optimise.convoys import generous, static_convoys
from haulwise.haulage.optimise.flows import Flows
from haulwise.haulage.optimise.road_limits import RoadLimits
from haulwise.haulage.optimise.supply import quickening, supply_over_run


def flows_over_run(scenario: BuiltScenario, queues: bool, blockages: bool, convoys: np.ndarray | None = None) -> Flows:
    """A plan must allow for the dumps' `blockages`, which a bound need not. Convoys are generous, unless given."""
    mine, supply = scenario.layout.mine, supply_over_run(scenario)
    if scenario.roads.is_network:
        pace = mine.epochs.slowdown.min() * quickening(scenario.drift.travel)
        convoys = generous(static_convoys(scenario)) if convoys is None else convoys
        supply = replace(supply, roads=RoadLimits(scenario.layout, convoys, pace))
    if blockages:
        supply = replace(supply, open=supply.open * mine.stations.availability)
    return Flows(mine, supply, queues)
