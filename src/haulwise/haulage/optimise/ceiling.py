"""The most that any dispatcher could move on the mine's plan: every truck and shovel at work, with no queues."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.model.mine_plan import MinePlan
from haulwise.haulage.optimise.convoys import generous
from haulwise.haulage.optimise.flows import TRUCKS, Flows
from haulwise.haulage.optimise.plan_rows import add_gaps, limit_gaps
from haulwise.haulage.optimise.whole_run import flows_over_run
from haulwise.programme import Infeasible, Solution

NEARLY = 0.95  # of the targets, since loads under way make up the rest
STEADY = 0.05  # the spread of times below which trucks keep in step all run


class Ceiling(NamedTuple):
    tph: float
    limits: list[str]  # what sets it, in words


def ceiling_given(scenario: BuiltScenario, plan: MinePlan | None, off_plan: float, convoys: np.ndarray) -> Ceiling:
    """For any dispatcher that is no more than `off_plan` percent off the plan, and gathers such convoys."""
    found = []
    # Work outside the targets is on plan only if they are met. So either they are, or there is next to none of it.
    for targets_met in (False, True) if scenario.layout.mine.untargeted.any() else (False,):
        flows = flows_over_run(scenario, queues=False, blockages=False, convoys=generous(convoys))
        if plan:
            _keep_near(flows, plan, off_plan / 100, targets_met)
        with suppress(Infeasible):
            solution = flows.programme.solve()
            rate = solution.values[flows.trips] @ flows.ways.tonnes
            head_start = _head_start(scenario, flows, solution) / scenario.shift.counted_minutes
            found.append(Ceiling(float(60 * rate * (1 + head_start)), flows.limits(solution)))
    return max(found)


def _keep_near(flows: Flows, plan: MinePlan, off_plan: float, targets_met: bool) -> None:
    gaps = add_gaps(flows, plan.lines, plan.tonnes, 0.0)
    limit_gaps(flows, gaps, plan.kinds, off_plan)
    mine, programme, ways = flows.mine, flows.programme, flows.ways
    counted = mine.counted_minutes
    leeway = len(set(plan.kinds)) * off_plan * ways.tonnes  # a tonne counts once in each kind
    if targets_met:
        programme.rows(1, (0, gaps.total, 1.0), (0, flows.trips, leeway), low=NEARLY * plan.tonnes.sum() / counted)
    else:
        outside_the_plan = np.where(mine.untargeted[ways.face, ways.dump], ways.tonnes, 0.0)
        programme.rows(1, (0, flows.trips, outside_the_plan - leeway), high=0)
    if plan.most < math.inf:
        programme.rows(1, (0, gaps.total, 1.0), (0, flows.trips, -leeway), high=plan.most * plan.tonnes.sum() / counted)


def _head_start(scenario: BuiltScenario, flows: Flows, solution: Solution) -> float:
    """The minutes of work already done on loads that count, beyond what must be left unfinished at the end."""
    trips, mine, ways = solution.values[flows.trips], flows.mine, flows.ways
    loads = trips @ ways.full
    if not loads:
        return 0.0

    def mean_a_load(minutes: np.ndarray, on_ways: np.ndarray) -> float:
        return float(trips @ np.where(on_ways, minutes, 0.0)) / loads

    hauls, returns = mean_a_load(ways.minutes, ways.full), mean_a_load(ways.minutes, ~ways.full)
    part_way = (hauls + returns) * (1.0 if scenario.cv < STEADY else 0.5)
    of_trucks = part_way if scenario.shift.warm_up else returns  # at the very start, each may be beside its shovel
    # A busy station has a load under way and a crusher its pocket, and the last loads may take the shortest haul.
    under_way = mean_a_load(mine.service[ways.fleet, ways.shovel], ways.full)
    pocket = (scenario.layout.truth.stations.pocket / mine.stations.rate).max()
    of_stations = under_way + pocket + hauls - ways.minutes[ways.full].min()
    share = flows.worth_of_limits(solution).get(TRUCKS, 0.0)
    return float(share * of_trucks + (1 - share) * of_stations)
