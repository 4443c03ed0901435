"""What holds a period back when trucks do not: a shovel, a dump, a road or a charger."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.optimise.charging_time import CHARGERS, FUEL_STATIONS
from haulwise.haulage.optimise.convoys import static_convoys
from haulwise.haulage.optimise.flows import TRUCKS, Flows
from haulwise.haulage.optimise.whole_run import flows_over_run
from haulwise.haulage.planning.period_mine import PeriodMine
from haulwise.haulage.planning.schedule.periods import Period
from haulwise.haulage.planning.textbook import digs_of
from haulwise.haulage.planning.trial import Trial
from haulwise.haulage.scenario.fleets import MAX_TRUCKS

ROUNDING = 1e-5
ENOUGH_TRUCKS = 1e6
CLEARLY = 0.01  # short, as a share
HARDLY = 0.05  # idle, likewise
MOST_WAITING = 1.0  # for each hour of work. More trucks than that gain next to nothing


class Limits(NamedTuple):
    names: list[str]
    shares: np.ndarray  # [shovel, dump]: of the scheduled tonnes, that can be moved
    held_up: np.ndarray  # [shovel, dump]: whether they pass one of the limits


def limits_on_paper(scenario: BuiltScenario, rates: np.ndarray) -> Limits | None:
    """With all the trucks that it could use. `rates` is t/h by [dig, dump]."""
    mine = scenario.layout.mine
    supply = flows_over_run(scenario, queues=False, blockages=True, convoys=static_convoys(scenario)).supply
    flows = Flows(mine, replace(supply, trucks=ENOUGH_TRUCKS * (supply.trucks > 0), steady=0 * supply.steady), False)
    due = np.zeros((mine.shovel_count, mine.dump_count))  # tonnes a minute
    np.add.at(due, digs_of(mine).shovel, rates / 60)
    ways = flows.ways
    route = ways.shovel * mine.dump_count + ways.dump - mine.shovel_count
    flows.programme.rows(due.size, (route, flows.trips, ways.tonnes), high=due.ravel() * (1 + ROUNDING))
    solution = flows.programme.solve()
    tonnes = solution.values[flows.trips] * ways.tonnes
    if tonnes.sum() >= due.sum() * (1 - ROUNDING):
        return None
    moved, held_up = (
        np.bincount(route, each, due.size).reshape(due.shape)
        for each in (tonnes, tonnes * flows.through_a_bottleneck(solution))
    )
    # Depots are named as the runs name them, so that one limit is not reported under two names.
    depots = {CHARGERS: list(scenario.chargers), FUEL_STATIONS: list(scenario.fuel_stations)}
    names = []
    for name in flows.worth_of_limits(solution):
        if name in depots:
            names += [_at_depot(scenario, depot) for depot in depots[name]]
        elif name != TRUCKS:
            names.append(name)
    return Limits(names, (moved / due.clip(1e-12)).clip(0, 1), held_up > 0)


def overworked(trial: Trial) -> np.ndarray:
    """[shovel]: whether it falls short, and would even if it never waited for a truck."""
    return (trial.shovels_idle < HARDLY) & (trial.shovels_moved < (1 - trial.shovels_idle) * (1 - CLEARLY))


def limit_in_the_runs(scenario: BuiltScenario, trial: Trial, needed: float) -> Limits:
    """The shovels that fall short though they hardly wait, or else where a fleet that is far too large spends its time.

    The fleet had to move `needed` times the tonnes.
    """
    mine = scenario.layout.mine
    held_up = np.ones((mine.shovel_count, mine.dump_count), bool)
    if (short := overworked(trial)).any():
        most = trial.shovels_moved / (1 - trial.shovels_idle).clip(1e-9)
    else:
        short, most = (trial.shovels_moved < needed) & (trial.shovels_idle < HARDLY), trial.shovels_moved
    if short.any():
        names = [f"shovel {mine.shovel_names[k]}" for k in np.flatnonzero(short)]
        held_up &= short[:, None]
        return Limits(names, np.where(held_up, most[:, None] / needed, 1.0), held_up)
    if not mostly_waits(trial):
        return Limits(
            [f"the {MAX_TRUCKS:,} trucks that a scenario may have"], held_up * trial.attained / needed, held_up
        )
    name, station = longest_wait(scenario, trial)
    if station in scenario.shovels:
        held_up &= (np.array(mine.shovel_names) == station)[:, None]
    elif station in scenario.dumps:
        held_up &= np.array(mine.dump_names) == station
    return Limits([name], np.where(held_up, trial.attained / needed, 1.0), held_up)


def longest_wait(scenario: BuiltScenario, trial: Trial) -> tuple[str, str | None]:
    """In words, and the station if it is at one."""
    station, hours = max(trial.queues, key=trial.queues.__getitem__), trial.truck_hours.sum(axis=0)
    if hours[slots.ROAD_WAIT] > max(trial.queues[station], hours[slots.QUEUING_AT_DEPOT]):
        return trial.busiest_road or "traffic on the roads", None
    if hours[slots.QUEUING_AT_DEPOT] > trial.queues[station] or station in scenario.depots:
        depot = max(scenario.depots, key=trial.queues.__getitem__)
        return _at_depot(scenario, depot), depot
    return f"shovel {station}" if station in scenario.shovels else f"dumping at {station}", station


def _at_depot(scenario: BuiltScenario, depot: str) -> str:
    return f"{'charging' if depot in scenario.chargers else 'refuelling'} at {depot}"


def mostly_waits(trial: Trial) -> bool:
    return trial.waiting >= MOST_WAITING


def cut_back(mine: PeriodMine, limits: Limits, margin: float = 0.0) -> Period:
    """What is left of the period. Whatever passes a limit is cut by a further share, the `margin`."""
    shovels, dumps = list(mine.document["shovels"]), list(mine.document["dumps"])
    shares = limits.shares * np.where(limits.held_up, 1 - margin, 1.0)
    movements = [
        each._replace(tonnes=each.tonnes * float(shares[shovels.index(each.shovel), dumps.index(each.destination)]))
        for each in mine.period.movements
    ]
    return mine.period._replace(movements=[each for each in movements if each.tonnes > 1e-9 * mine.period.tonnes])
