"""Names what holds a mine back, by adding trucks to it.

If they bring at least half of their share of tonnes, the trucks are the limit. Otherwise the limit is wherever they
spend their time waiting. The limit behind it is found in the same way, once the first has been lifted.
"""

from collections.abc import Collection
from typing import NamedTuple

from haulwise.haulage import slots
from haulwise.haulage.model.mine_plan import TOLERANCE
from haulwise.haulage.scenario.fleets import MAX_TRUCKS
from haulwise.lever_study.changes import more_trucks
from haulwise.lever_study.limits import TRUCKS, Limit, lifted, limit_among, limit_of_the_plan, road_limit
from haulwise.lever_study.probe import Probe, probe_changed
from haulwise.wording import percent

FIRST_STEP = 0.1  # of the fleet
TRUCKS_LIMIT = 0.5  # the share of their due that added trucks must bring
# Added trucks can hide two limits: they lengthen the convoys on a single lane, and they come with charged batteries.
# So a road or a charger is also the limit if trucks wait for it this long, as a share of their cycle.
HELD_UP = 0.2
FOR_ENERGY = (slots.QUEUING_AT_DEPOT, slots.STRANDED)
MOST_DOUBLINGS = 4


class Bottlenecks(NamedTuple):
    first: Limit
    second: Limit | None
    evidence: str


class Step(NamedTuple):
    """From a mine to the same with more trucks."""

    before: Probe
    after: Probe

    @property
    def trucks_added(self) -> float:
        """As a share of the tonnes that the fleet can carry."""
        return self.after.mine.scenario.fleet_capacity / self.before.mine.scenario.fleet_capacity - 1

    @property
    def tonnes_added(self) -> float:
        return self.after.mean("tph") / self.before.mean("tph") - 1

    def limit(self) -> Limit:
        before, after, scenario = self.before, self.after, self.before.mine.scenario
        if self.tonnes_added >= TRUCKS_LIMIT * self.trucks_added:
            on_the_road, for_energy = before.minutes_a_load(slots.ROAD_WAIT), _lost_to_charging(before)
            too_long = HELD_UP * before.mean("cycle_time")
            if scenario.depots and for_energy > max(too_long, on_the_road):
                return limit_among(scenario, {name: before.queuing(name) for name in scenario.depots})
            return road_limit(scenario) if on_the_road > too_long else TRUCKS

        def added(*chosen: int) -> float:
            return after.minutes_a_load(*chosen) - before.minutes_a_load(*chosen)

        waits: list[tuple[float, Collection[str]]] = [
            (added(slots.QUEUING_AT_SOURCE), scenario.shovels),
            (added(slots.QUEUING_AT_SINK), scenario.dumps),
            (added(*FOR_ENERGY, slots.CHARGING), scenario.depots),  # charging slows when the grid is shared
        ]
        minutes, stations = max((each for each in waits if each[1]), key=lambda each: each[0])
        if added(slots.ROAD_WAIT) > max(minutes, 0):
            return road_limit(scenario)
        return limit_among(scenario, {name: after.queuing(name) - before.queuing(name) for name in stations})


def find_bottlenecks(today: Probe) -> Bottlenecks:
    step = _with_more_trucks(today, FIRST_STEP)
    first, more_tonnes = step.limit(), percent(step.tonnes_added, "+")
    evidence = f"With {100 * step.trucks_added:.0f} % more trucks, tonnes would change by {more_tonnes}"
    leaves_plan = step.after.off_plan > TOLERANCE
    if first is TRUCKS and leaves_plan and (on_the_plan := limit_of_the_plan(today.mine.scenario)):
        first, evidence = on_the_plan, f"{evidence}, but only by leaving the plan"
    if first.kind == "road":
        evidence += f". Trucks are held up on the road for {today.minutes_a_load(slots.ROAD_WAIT):.1f} minutes a load"
    if first.kind == "charger":
        evidence += f". Trucks lose {_lost_to_charging(today):.1f} minutes a load for want of bays or power"
    if first is TRUCKS:
        return Bottlenecks(first, _limit_of_a_larger_fleet(step.after), f"{evidence}.")
    freed = probe_changed(today, lifted(today.mine.scenario, first))
    second = _with_more_trucks(freed, FIRST_STEP).limit()
    # A limit may stay where it was, since a single lane in a roads file cannot be lifted.
    return Bottlenecks(first, None if second == first else second, f"{evidence}.")


def _limit_of_a_larger_fleet(start: Probe) -> Limit | None:
    for _ in range(MOST_DOUBLINGS):
        if 2 * len(start.mine.scenario.layout.mine.trucks) > MAX_TRUCKS:
            break
        step = _with_more_trucks(start, 1.0)
        if (limit := step.limit()) is not TRUCKS:
            return limit
        start = step.after
    return None


def _with_more_trucks(before: Probe, share: float) -> Step:
    fleets = before.mine.scenario.fleets
    added = {name: round(share * fleet.count) for name, fleet in fleets.items()}
    if not any(added.values()):
        added[max(fleets, key=lambda name: fleets[name].count)] = 1
    return Step(before, probe_changed(before, more_trucks(before.mine, added)))


def _lost_to_charging(probe: Probe) -> float:
    """Minutes a load: waiting for a bay or for recovery, and charging slowly because the grid is shared."""
    minutes = probe.minutes_a_load(*FOR_ENERGY)
    if probe.mine.scenario.electricity.charging_limit:
        unlimited = probe_changed(probe, {"electricity.charging_limit": None})
        minutes += probe.minutes_a_load(slots.CHARGING) - unlimited.minutes_a_load(slots.CHARGING)
    return minutes
