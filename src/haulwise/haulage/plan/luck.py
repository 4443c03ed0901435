"""Takes the luck of the shovels' breakdowns out of a rehearsal's tonnes.

That luck is most of the noise in a mix, so this makes a rehearsal as sharp as one several times as long.
"""

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.engine.play import Runs
from haulwise.haulage.model.spells import working_spells
from haulwise.haulage.optimise.supply import repair_times
from haulwise.kernel.streams import TRAINING_SEEDS

FAILURES = 40_000  # drawn for each shovel
MOST_RUNS = 20_000
OVERRUN = 0.4  # of a loading: how long a shovel usually works on into a stop
RESPONSE = 0.9  # the share of its tonnes that a shovel loses with a share of its working time


def expected_working(scenario: BuiltScenario) -> np.ndarray:
    """[shovel]: the minutes after the warm-up in which it is neither down nor stopped, from its breakdowns alone."""
    mine, random, minutes = scenario.layout.mine, np.random.default_rng(TRAINING_SEEDS), []
    for k, shovel in enumerate(scenario.shovels.values()):
        spells = working_spells(mine, mine.stations[k].first_stop, OVERRUN * mine.service[:, k].min())
        open_by = np.repeat(np.append(0, np.cumsum(np.diff(spells))), 2)[1:-1]  # minutes open, by each start and end
        lost = 0.0
        if failures := shovel.breakdown:
            count = int(2 * mine.horizon / (failures.every + failures.lasts.mean)) + 6
            size = max(1, min(MOST_RUNS, FAILURES * 4 // count)), min(count, FAILURES)
            repairs = random.choice(repair_times(scenario, failures).ravel(), size)
            ends = np.cumsum(random.exponential(failures.every, size) + repairs, axis=1)
            open_by_start, open_by_end = np.interp([ends - repairs, ends], spells.ravel(), open_by)
            lost = (open_by_end - open_by_start).sum() / len(repairs)
        minutes.append(open_by[-1] - lost)
    return np.array(minutes)


def tonnes_with_usual_luck(played: Runs, working: np.ndarray) -> np.ndarray:
    """Mean tonnes, by station and then by material. `working` is from `expected_working`."""
    stations = played.stations.reshape(len(played.tallies), -1)
    tonnes = np.append(stations.tonnes.mean(axis=0), played.material_tonnes.mean(axis=0))
    worked = stations.minutes[:, : len(working), [slots.IDLE, slots.BUSY]].sum(axis=2).mean(axis=0)
    evened = tonnes[: len(working)] * ((working + 1) / (worked + 1)).clip(0.5, 2) ** RESPONSE
    tonnes[: len(working)] = evened * tonnes[: len(working)].sum() / max(evened.sum(), 1e-9)
    return tonnes
