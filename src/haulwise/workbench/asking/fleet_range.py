"""Finds which fleet sizes are worth trying, from a few rough runs."""

import math

import haulwise
from haulwise.errors import InputError
from haulwise.workbench.asking.question import Values

ROUGH_RUNS = 20
ROUGH_SEED = 1  # not that of the answer
TIMES_TODAY = (0.1, 0.3, 0.6, 0.8, 1, 1.25, 1.6, 2.5, 4)
MOST_SIZES = 41
SATURATED = 0.98  # of the most that any fleet moved


def counts_to_try(file: str, path: str, given: Values) -> range:
    fewest, most = given["fewest"], given["most"]
    if fewest is None or most is None:
        likely, least = _likely_count(file, path, given)
        margin = max(3, round(0.08 * likely))
        fewest = max(min(likely, most or likely) - margin, least) if fewest is None else fewest
        most = max(likely, fewest) + margin if most is None else most
    if most <= fewest:
        raise InputError(f"Try up to should be more than {fewest} trucks.")
    return range(fewest, most + 1, math.ceil((most - fewest + 1) / MOST_SIZES))


def _likely_count(file: str, path: str, given: Values) -> tuple[int, int]:
    """And the least that the fleet may have, which is none if the mine has other trucks."""
    import numpy as np

    from haulwise.haulage.scenario import HaulageScenario
    from haulwise.haulage.scenario.fleets import MAX_TRUCKS
    from haulwise.scenarios.documents import load_scenario

    mine = load_scenario(HaulageScenario, file)
    today, in_all = mine.fleets[given["fleet"]].count, sum(fleet.count for fleet in mine.fleets.values())
    least = 0 if in_all > today else 1
    if not (given["tph"] or mine.targets):
        return today, least
    counts = sorted({min(math.ceil(max(today, 4) * times), MAX_TRUCKS - in_all + today) for times in TIMES_TODAY})
    rough = haulwise.run(file, [given["policy"]], {path: counts}, ROUGH_RUNS, ROUGH_SEED).summary
    if given["tph"]:
        done = rough["tph"].to_numpy() / given["tph"]
    else:
        reached = sum(rough[f"target.{name}"].to_numpy() * tonnes for name, tonnes in mine.targets.items())
        done = reached / sum(mine.targets.values()) / 100
    done = np.maximum.accumulate(done)
    return math.ceil(np.interp(min(SATURATED * done[-1], 1), done, counts)), least
