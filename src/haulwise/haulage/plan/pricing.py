"""Finds a dispatcher's prices by rehearsing on seeds that no report uses."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from haulwise.haulage.dispatchers.contract import Rule
from haulwise.haulage.plan.attainable import attainable
from haulwise.haulage.plan.luck import expected_working, tonnes_with_usual_luck
from haulwise.haulage.plan.mix import SHOVEL, has_free_shovels
from haulwise.haulage.plan.prices import Prices
from haulwise.haulage.rehearsal import runs_for
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.simulator import Simulator
from haulwise.haulage.trips import round_trips, typical_cycle
from haulwise.kernel.streams import TRAINING_SEEDS

ROUNDS = (*[2000] * 6, *[5000] * 6, *[12_000] * 4, *[30_000] * 6)  # loads in each
AVERAGED = 6  # the last rounds

# In round trips.
FIRST_STEP = 0.3  # for an error of 100 % in a line's tonnes
LONGEST_STEP = 4.0
MOST_PRICE = 2.0
MOST_OUTSIDE = 1.0
TO_FREE_SHOVELS = 0.25  # the most that is given up to send surplus trucks to shovels that have no target


def prices_on_paper(scenario: HaulageScenario) -> Prices:
    """A start for the rehearsal: each planned shovel's price makes up for the length of its round trip."""
    mine, plan = scenario.layout.mine, attainable(scenario).plan
    trips, shovels = round_trips(mine).min(axis=0), plan.kinds == SHOVEL
    minutes = np.zeros(len(plan.lines))
    minutes[shovels] = np.nan_to_num(trips[plan.lines[shovels]] - typical_cycle(mine), posinf=0)
    return Prices(plan, minutes, 0.0, -TO_FREE_SHOVELS * typical_cycle(mine) if has_free_shovels(mine) else 0.0)


def rehearse(scenario: HaulageScenario, priced_rule: Callable[[Prices], Rule], prices: Prices) -> Prices:
    """Each round raises the price of every line that fell behind, by steps that grow until they overshoot."""
    mine, plan, cycle = scenario.layout.mine, prices.plan, typical_cycle(scenario.layout.mine)
    steps, last = np.full(len(plan.lines) + 1, FIRST_STEP * cycle), np.zeros(len(plan.lines) + 1)
    lowest = np.append(np.full(len(plan.lines), -MOST_PRICE * cycle), prices.least_outside)
    highest = np.append(np.full(len(plan.lines), MOST_PRICE * cycle), MOST_OUTSIDE * cycle * mine.untargeted.any())
    point, points, runs = np.append(prices.minutes, prices.outside), [], range(0)
    working = expected_working(scenario)
    for turn, loads in enumerate(ROUNDS):
        runs = runs_for(scenario, loads, runs.stop)
        played = Simulator(scenario.layout, priced_rule(_at(prices, point))).play(TRAINING_SEEDS, runs)
        delivered, one_load = tonnes_with_usual_luck(played, working)[plan.lines], mine.fleets.payload.max() / len(runs)
        due = plan.tonnes * delivered.sum() / plan.tonnes.sum()
        errors = np.log(
            np.append(due + one_load, plan.tonnes.sum()) / (np.append(delivered, delivered.sum()) + one_load)
        )
        steps = np.minimum(
            steps * np.where(errors * last > 0, 1.5, np.where(errors * last < 0, 0.6, 1.0)), LONGEST_STEP * cycle
        )
        move = (steps * errors).clip(-FIRST_STEP * cycle, FIRST_STEP * cycle)
        point, last = (point + move).clip(lowest, highest), errors
        points.append(point)
        if DEBUG:
            print(
                turn,
                len(runs),
                round(100 * plan.misplaced(delivered - due) / played.tallies.tonnes.mean(), 2),
                round(played.tallies.tonnes.mean()),
                point.round(1),
            )
    return _at(prices, np.mean(points[-AVERAGED:], axis=0))


DEBUG = False


def _at(prices: Prices, point: np.ndarray) -> Prices:
    return replace(prices, minutes=point[:-1], outside=float(point[-1]))
