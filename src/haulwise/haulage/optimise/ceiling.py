"""The most that any dispatcher could move on the mine's plan: every truck and shovel at work, with no queues."""

from dataclasses import replace
from typing import NamedTuple

from haulwise.haulage.optimise.convoys import road_limits
from haulwise.haulage.optimise.flows import TRUCKS, Flows
from haulwise.haulage.optimise.programme import Solution
from haulwise.haulage.optimise.supply import quickening, supply_over_run
from haulwise.haulage.plan.mix import TOLERANCE
from haulwise.haulage.rehearsal import remembered
from haulwise.haulage.scenario import HaulageScenario

CONVOY_MARGIN = 1.25  # for a dispatcher that gathers trucks at a single lane better than the static plan
STEADY = 0.05  # the spread of times below which trucks keep in step all run


class Ceiling(NamedTuple):
    tph: float
    limits: list[str]  # what sets it, in words


@remembered
def ceiling_of(scenario: HaulageScenario, off_plan: float = TOLERANCE) -> Ceiling:
    """For any dispatcher that is no more than `off_plan` percent off the plan, if there is one."""
    flows = flows_over_run(scenario, queues=False, blockages=False)
    if plan := scenario.plan:
        _, over, short = flows.gaps_from(plan.lines, plan.tonnes, 0.0)
        flows.limit_gaps(plan.kinds, over, short, off_plan / 100)
    solution = flows.programme.solve()
    rate = float(solution.values[flows.ways] @ flows.tonnes)
    counted = scenario.shift.horizon - scenario.shift.warm_up
    return Ceiling(float(60 * rate * (1 + _head_start(scenario, flows, solution) / counted)), flows.limits(solution))


def flows_over_run(scenario: HaulageScenario, queues: bool, blockages: bool) -> Flows:
    """A plan must allow for the dumps' `blockages`, which a bound need not."""
    mine = scenario.layout.mine
    roads = road_limits(scenario, CONVOY_MARGIN, mine.epochs.slowdown.min() * quickening(scenario.drift.travel))
    supply = replace(supply_over_run(scenario), roads=roads)
    if blockages:
        supply = replace(supply, open=supply.open * mine.stations.availability)
    return Flows(mine, supply, queues)


def _head_start(scenario: HaulageScenario, flows: Flows, solution: Solution) -> float:
    """The minutes of work already done on loads that count, beyond what must be left unfinished at the end."""
    trips, mine = solution.values[flows.ways], flows.mine
    if not (loads := trips @ flows.full):
        return 0.0
    hauls, returns = (float(trips @ (flows.minutes * way)) / loads for way in (flows.full, ~flows.full))
    part_way = (hauls + returns) * (1.0 if scenario.cv < STEADY else 0.5)
    of_trucks = part_way if scenario.shift.warm_up else returns  # at the very start, each may be beside its shovel
    # A busy station has a load under way and a crusher its pocket, and the last loads may take the shortest haul.
    under_way = trips @ (flows.full * mine.service[flows.fleet, flows.shovel]) / loads
    pocket = (scenario.layout.model.stations.pocket / mine.stations.rate).max()
    of_stations = under_way + pocket + hauls - flows.minutes[flows.full].min()
    share = flows.worth_of_limits(solution).get(TRUCKS, 0.0)
    return float(share * of_trucks + (1 - share) * of_stations)
