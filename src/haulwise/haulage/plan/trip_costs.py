"""What the best flows say of each trip that a dispatcher might order."""

from typing import NamedTuple

import numpy as np

from haulwise.haulage.estimate.trips import crushers, typical_cycle
from haulwise.haulage.optimise.flows import TRUCKS, Flows
from haulwise.haulage.optimise.plan_rows import OFF_THE_MIX, hold_mix
from haulwise.haulage.optimise.rehearsal import remembered_on_paper
from haulwise.haulage.optimise.whole_run import flows_over_run
from haulwise.haulage.plan.attainable import attainable
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.programme import Solution

TRUCKS_MATTER = 0.5  # the share of the tonnes that is due to the trucks, from which none is to spare


class TripCosts(NamedTuple):
    """The arrays are minutes of a truck's time, by [travel class, from, to]."""

    detour: np.ndarray  # by which the trip is dearer to the mine than those that the best flows use: its reduced cost
    haste: np.ndarray  # by which its minutes count more for this fleet than for the average truck
    # From 0 to 1. Where trucks are to spare their time is worth little, and a price counts by the tonne.
    surplus: float


@remembered_on_paper
def trip_costs(scenario: PlannedScenario) -> TripCosts:
    mine, flows = scenario.layout.mine, flows_over_run(scenario, queues=True, blockages=True)
    flows.prefer_crushers()
    flows.hold_blend()
    if scenario.plan:
        plan = attainable(scenario).plan
        hold_mix(flows, plan.lines, plan.tonnes / mine.counted_minutes, OFF_THE_MIX, plan.most)
    cycle, solution = typical_cycle(mine), flows.programme.solve()
    detour = (-solution.gains[flows.trips] * cycle / mine.fleets.payload[flows.ways.fleet]).clip(0, cycle)
    # Which crusher a load should feed changes from minute to minute, with the blend and the queues.
    detour[flows.ways.full & (mine.may_dump & crushers(mine)).any(axis=1)[flows.ways.face]] = 0
    haste = flows.ways.minutes * _haste(flows, solution)[flows.ways.fleet]
    surplus = max(0.0, 1 - flows.worth_of_limits(solution).get(TRUCKS, 0.0) / TRUCKS_MATTER)
    return TripCosts(_by_places(flows, detour), _by_places(flows, haste), surplus)


def _by_places(flows: Flows, minutes: np.ndarray) -> np.ndarray:
    """A trip that starts anywhere else, such as at a park-up, costs the least of those to the same place."""
    table = np.full((flows.mine.travel_class_count, *flows.mine.travel.shape[1:]), np.inf)
    np.minimum.at(table, (flows.ways.travel_class, flows.ways.start, flows.ways.end), minutes)
    return np.where(np.isfinite(table), table, np.nan_to_num(table.min(axis=1, keepdims=True), posinf=0))


def _haste(flows: Flows, solution: Solution) -> np.ndarray:
    """[fleet]: where a dump is the bottleneck, a small truck takes a turn there that a large one could have had.

    So large trucks should get the short trips, and small ones the long.
    """
    fleets, trips = flows.mine.fleets, solution.values[flows.trips] * flows.ways.full
    by_the_truck = flows.tipping > flows.ways.tonnes / flows.mine.stations.rate[flows.ways.dump]  # and not by the tonne
    turn = trips @ (solution.duals[flows.dump_rows] * flows.tipping * by_the_truck) / max(trips.sum(), 1e-12)
    displaced = turn / fleets.payload  # as a share of its own load
    return np.average(displaced, weights=fleets.count) - displaced
