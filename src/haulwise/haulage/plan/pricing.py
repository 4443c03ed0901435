"""Finds a dispatcher's prices by rehearsing on seeds that no report uses."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.estimate.trips import round_trips, typical_cycle
from haulwise.haulage.model.mine_plan import SHOVEL_LINE, MinePlan
from haulwise.haulage.optimise.rehearsal import loads_a_run, runs_for
from haulwise.haulage.plan.attainable import attainable
from haulwise.haulage.plan.luck import expected_working, tonnes_with_usual_luck
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel.streams import TRAINING_SEEDS

ROUNDS = (*[2000] * 6, *[5000] * 6, *[12_000] * 4, *[30_000] * 6)  # loads in each
MOST_LOADS = 1_000_000  # in all. Runs so long that they pass this mend their own prices as they go
LONGER, SHORTER = 1.6, 0.6  # a step, after an error on the same side as the last or on the other

OF_THE_MOST = 0.85  # that a mine moves, once it has queues

# In round trips.
FIRST_STEP = 0.3  # for an error of 100 % in a line's tonnes
LONGEST_STEP = 15.0
MOST_PRICE = 3.0


def prices_on_paper(scenario: PlannedScenario) -> Prices:
    """A start for the rehearsal: each planned shovel's price makes up for the length of its round trip."""
    mine, (plan, scale, _, _) = scenario.layout.mine, attainable(scenario)
    trips, shovels = round_trips(mine).min(axis=0), plan.kinds == SHOVEL_LINE
    minutes = np.zeros(len(plan.lines))
    minutes[shovels] = np.nan_to_num(trips[plan.lines[shovels]] - typical_cycle(mine), posinf=0)
    return Prices(plan, _centred(plan, minutes), float(np.clip(OF_THE_MOST * scale, 1, plan.most)))


def rehearse(
    scenario: PlannedScenario, priced_rule: Callable[[Prices], Rule], prices: Prices, most: float = MOST_PRICE
) -> Prices:
    """Each round raises the price of every line that fell behind, by steps that grow until they overshoot.

    The arrays here have an entry for each line, and then for `to_reach` and `to_stop`.
    """
    mine, plan, cycle = scenario.layout.mine, prices.plan, typical_cycle(scenario.layout.mine)
    has_no_mix = len(plan.lines) == 1 and not mine.untargeted.any()
    if has_no_mix or mine.shovel_count == mine.dump_count == 1:  # so no price could change a choice
        return prices
    count, working = len(plan.lines), expected_working(scenario)
    lowest, highest = np.full(count + 2, -most * cycle), np.full(count + 2, most * cycle)
    lowest[-2] = highest[-1] = 0
    steps, last = np.full(count + 2, FIRST_STEP * cycle), np.zeros(count + 2)
    points, runs = [np.append(prices.minutes, [prices.to_reach, prices.to_stop])], range(0)
    for loads in ROUNDS:
        runs = runs_for(scenario, loads, runs.stop)
        played = Simulator(scenario.layout, priced_rule(_at(prices, points[-1]))).play(TRAINING_SEEDS, runs)
        errors = _shortfalls(plan, tonnes_with_usual_luck(played, working), mine.fleets.payload.max() / len(runs))
        growth = np.select([errors * last > 0, errors * last < 0], [LONGER, SHORTER], 1.0)
        steps, last = np.minimum(steps * growth, LONGEST_STEP * cycle), errors
        point = points[-1] + (steps * errors).clip(-FIRST_STEP * cycle, FIRST_STEP * cycle)
        points.append(np.append(_centred(plan, point[:count]), point[count:]).clip(lowest, highest))
        if runs.stop * loads_a_run(scenario) > MOST_LOADS:
            break
    return _at(prices, np.mean(points[-max(1, len(points) // 4) :], axis=0))


def _shortfalls(plan: MinePlan, tonnes: np.ndarray, one_load: float) -> np.ndarray:
    """As logarithms: of each line from its share, and of their total from the least and the most that it should be."""
    total, planned = tonnes[plan.lines].sum(), plan.tonnes.sum()
    delivered = np.append(tonnes[plan.lines], [total, total])
    due = np.append(plan.tonnes * total / planned, [planned, min(plan.most * planned, 2 * total + planned)])
    return np.log((due + one_load) / (delivered + one_load))


def _centred(plan: MinePlan, minutes: np.ndarray) -> np.ndarray:
    """Prices that only set the mix must be worth nothing on average, or they would steer trucks to other work."""
    return minutes - np.average(minutes, weights=plan.tonnes)


def _at(prices: Prices, point: np.ndarray) -> Prices:
    return replace(prices, minutes=point[:-2], to_reach=float(point[-2]), to_stop=float(point[-1]))
