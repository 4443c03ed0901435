"""The few things that a controller could do to recover most of what is at risk."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from haulwise.contract.results import Estimate, estimate
from haulwise.haulage import slots
from haulwise.haulage.estimate.whereabouts import repaired_at
from haulwise.haulage.forecast.outcomes import SAFE, Outcomes
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.forecast.what_if import WhatIf, units_out
from haulwise.haulage.model.paper_mine import parts_of
from haulwise.wording import counted, listed
from haulwise.workers.pool import workers

SUGGESTED = 3
MOST_OF_A_KIND = 3  # actions that are tried
SOONEST = 15.0  # minutes in which anything can be brought back
SPARE_SHARE = 0.05  # of a fleet

Play = Callable[[WhatIf, range], Outcomes]


class Action(NamedTuple):
    text: str
    what_if: WhatIf


def suggest(play: Play, what_if: WhatIf, base: Outcomes, jobs: int | None = None) -> list[dict[str, Any]]:
    """For the `base` that `what_if` gave. With no targets, a station that is down is what puts tonnes at risk.

    The actions are picked on some futures and measured on others, so that luck does not flatter the best.
    """
    present, chance = base.present, base.chance
    stations_out = {*units_out(present), *what_if.down} & set(present.mine.station_names)
    if not (stations_out or what_if.closed if chance is None else chance < SAFE):
        return []
    futures = range(len(base.tonnes))
    trials = range(futures.stop, futures.stop + len(futures) // 2)

    def played(changes: list[WhatIf], chosen: range) -> list[Outcomes]:
        with workers(jobs) as pool:
            return list(pool.map(partial(play, what_if.plus(change), chosen) for change in changes))

    ideas = list(_ideas(base, what_if))
    trial_base, *tried = played([WhatIf(), *(idea.what_if for idea in ideas)], trials)
    gains = np.array([_recovered(outcomes, trial_base).mean for outcomes in tried])
    best = [ideas[k] for k in np.argsort(-gains, kind="stable")[:SUGGESTED] if gains[k] > 0]
    found = []
    for action, outcomes in zip(best, played([action.what_if for action in best], futures), strict=True):
        recovered = _recovered(outcomes, base)
        if recovered.mean > recovered.ci95:
            figures = {"mean": round(recovered.mean), "ci95": round(recovered.ci95)}
            gain = outcomes.against(base)["tonnes"]
            found.append({"action": action.text, "recovers": figures, "tonnes": gain, "chance": outcomes.chance})
    return sorted(found, key=lambda each: -each["recovers"]["mean"])


def _recovered(outcomes: Outcomes, base: Outcomes) -> Estimate:
    """Tonnes of the shortfall against the targets, or with no targets any tonnes."""
    if base.chance is None:
        return estimate(outcomes.totals - base.totals)
    return estimate((base.shortfalls - outcomes.shortfalls).sum(axis=1))


def _ideas(base: Outcomes, what_if: WhatIf) -> Iterator[Action]:
    present, mine = base.present, base.present.mine
    back_at = _expected_back(present) | {name: min(until, present.shift[1]) for name, until in what_if.down.items()}
    longest = sorted((name for name in back_at if back_at[name] > present.now + 2 * SOONEST), key=lambda n: -back_at[n])
    for name in [name for name in longest if name in mine.station_names][:MOST_OF_A_KIND]:
        minutes = SOONEST * round((back_at[name] - present.now) / 2 / SOONEST)
        yield Action(f"Get {name} back within {_span(minutes)}", WhatIf(down={name: present.now + minutes}))
    if trucks := [name for name in longest if name in mine.truck_names][:MOST_OF_A_KIND]:
        down = dict.fromkeys(trucks, present.now + SOONEST)
        yield Action(f"Get {listed(trucks)} back to work within {_span(SOONEST)}", WhatIf(down=down))
    for fleet in np.argsort(-mine.fleets.count * mine.fleets.payload)[:2]:
        name, count = mine.fleet_names[fleet], math.ceil(SPARE_SHARE * mine.fleets[fleet].count)
        if count:
            yield Action(f"Add {counted(count, f'{name} truck')}", WhatIf(trucks={name: count}))
    meals = mine.stops.start[mine.stops.slot == slots.MEAL]
    if ((present.now < meals) & (meals < present.shift[1])).any() and not what_if.through_meals:
        yield Action("Work through the meal break with relief crews", WhatIf(through_meals=True))
    for name in [name for name in _shovels_to_spare(base) if name not in back_at][:MOST_OF_A_KIND]:
        yield Action(f"Mark {name} down, so that its trucks go where the plan is short", WhatIf(down={name: math.inf}))


def _expected_back(present: Present) -> dict[str, float]:
    mine, picture, expected = present.mine, present.picture, {}
    for name in units_out(present):
        if name in present.back_at:
            expected[name] = min(present.back_at[name], present.shift[1])
        elif name in mine.station_names:
            expected[name] = repaired_at(picture, mine, mine.station_names.index(name), present.now)
    return expected


def _shovels_to_spare(base: Outcomes) -> list[str]:
    """Those whose loads help no target that is at risk, the busiest first."""
    present, mine = base.present, base.present.mine
    at_risk = (base.shortfalls > 0).mean(axis=0) > 1 - SAFE
    if not at_risk.any():
        return []
    spare = []
    for shovel in mine.shovels:
        faces = list(parts_of(mine, present.picture.stations[shovel].face))
        dumps, materials = np.flatnonzero(mine.may_dump[faces].any(axis=0)), mine.faces.material[faces]
        if not at_risk[[shovel, *dumps, *(len(mine.stations) + materials)]].any():
            spare.append(shovel)
    to_come = base.tonnes.mean(axis=0) - present.so_far
    return [mine.station_names[shovel] for shovel in sorted(spare, key=lambda shovel: -to_come[shovel])]


def _span(minutes: float) -> str:
    hours, rest = divmod(round(minutes), 60)
    return " ".join(filter(None, [f"{hours} h" if hours else "", f"{rest} min" if rest else ""]))
