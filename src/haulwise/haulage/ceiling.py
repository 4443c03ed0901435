"""The most that any dispatcher could move in the long run: every truck and shovel at work, with no queues."""

import math

import numpy as np

from haulwise.haulage.flows import Dig, Programme, Supply
from haulwise.haulage.mine import Mine
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.equipment import Fleet
from haulwise.haulage.scenario.quantities import Recurring


def most_throughput(scenario: HaulageScenario) -> float:
    """In t/h. It ignores blend, targets, outages, closures and bad weather, so it errs high."""
    mine = scenario.layout.mine
    digs = [dig for shovel in range(mine.shovel_count) for dig in _digs(scenario, shovel)]
    # A blockage does not stop the trucks that are already in a bay, so it is not taken off.
    dumps = {
        dump: _unstopped(mine, mine.stations[dump].first_stop, mine.warm_up, mine.horizon)
        for dump in range(mine.shovel_count, len(mine.stations))
    }
    travel = mine.travel[: 2 * len(mine.fleets)] * mine.stretch * mine.epochs.slowdown.min()
    longest = 2 * travel[np.isfinite(travel)].max()
    rostered = np.bincount(mine.trucks.fleet, _on_duty(mine), len(mine.fleets))
    up = [
        _up(mine, each.breakdown, longest / 2) * (1 - _refuelling(scenario, each, longest))
        for each in scenario.fleets.values()
    ]
    programme = Programme(mine, Supply(digs, dumps, rostered * up, travel))
    programme.limit(queues=False)
    return 60 * float(programme.solve() @ programme.tonnes)


def _digs(scenario: HaulageScenario, shovel: int) -> list[Dig]:
    mine = scenario.layout.mine
    figures, digs, start = mine.stations[shovel], [], mine.warm_up
    up = _up(mine, list(scenario.shovels.values())[shovel].breakdown, 0.0)
    for posting in mine.postings[figures.first_posting :]:
        if (end := min(posting.end, mine.horizon)) > start:
            digs.append(Dig(shovel, posting.face, up * _unstopped(mine, figures.first_stop, start, end)))
            start = end
        if posting.end == math.inf:
            break
    return digs


def _refuelling(scenario: HaulageScenario, fleet: Fleet, cycle: float) -> float:
    """The share of the counted time, if every refuel is sure to fall in it."""
    shift, refuel = scenario.shift, fleet.refuel
    if (
        not refuel
        or refuel.between.start < shift.warm_up
        or refuel.between.end + cycle + refuel.lasts.mean > shift.length
    ):
        return 0.0
    return shift.count * refuel.lasts.mean / (shift.horizon - shift.warm_up)


def _on_duty(mine: Mine) -> list[float]:
    shares = {
        first: _unstopped(mine, first, mine.warm_up, mine.horizon)
        for first in {*mine.trucks.first_halt, *mine.trucks.first_absence}
    }
    return [min(shares[truck.first_halt], shares[truck.first_absence]) for truck in mine.trucks]


def _unstopped(mine: Mine, first_stop: int, start: float, end: float) -> float:
    """The share of the counted time that lies between `start` and `end` and outside a unit's planned stops."""
    stops = np.asarray(mine.stops)[first_stop:]
    stops = stops[: np.isinf(stops["start"]).argmax()]
    stopped = (stops["end"].clip(start, end) - stops["start"].clip(start, end)).sum()
    return (end - start - stopped) / (mine.horizon - mine.warm_up)


def _up(mine: Mine, failures: Recurring | None, grace: float) -> float:
    """Availability after the warm-up, of a unit that starts sound and works on for `grace` once due to fail."""
    if failures is None or failures.lasts.mean == 0:
        return 1.0
    settling = 1 / (failures.every + grace) + 1 / failures.lasts.mean
    steady = 1 / (failures.lasts.mean * settling)
    early, late = (math.exp(-settling * time) for time in (mine.warm_up, mine.horizon))
    return steady + (1 - steady) * (early - late) / (settling * (mine.horizon - mine.warm_up))
