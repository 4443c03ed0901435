"""What a load is worth to the targets in version 1 of the features, which stored policies still read.

It paces each target minute by minute, where later versions use the plan's prices.
"""

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.model.paper_mine import PaperMine, is_dump
from haulwise.kernel import Bundle, Floats, kernel, rare

MINUTES_A_LOAD = 1.5  # for each load that a target is behind, at the least
URGENCY = 150.0  # minutes, for a target that needs twice its planned rate from now on
MOST_FOR_TARGET = 45.0
SURPLUS = 0.01  # a target may run this far ahead before trucks are steered away


class Pacing(Bundle):
    active: bool
    started: bool  # the warm-up's orders have been set aside
    lead: float  # minutes from an order to a shovel until its load is dumped
    start: Floats  # [line]: tonnes that had been ordered when they began to count


def blank_pacing(mine: PaperMine, lead: float, active: bool) -> Pacing:
    targets = np.append(mine.stations.target, mine.material_targets)
    return Pacing(active=active and targets.any(), lead=lead, start=np.zeros(len(targets)))


@rare
def pace_targets(picture: Picture, mine: PaperMine, pacing: Pacing, payload: float, worth: Floats) -> None:
    stations = len(mine.stations)
    for line in range(len(worth)):
        if line < stations:
            tonnes, target = picture.stations[line].tonnes, mine.stations[line].target
        else:
            tonnes, target = picture.material_tonnes[line - stations], mine.material_targets[line - stations]
        if not pacing.started:
            pacing.start[line] = tonnes if picture.now > 0 else 0.0
        lead = pacing.lead / 2 if line < stations and is_dump(mine, line) else pacing.lead
        worth[line] = _worth(picture.now + lead, mine, target, tonnes - pacing.start[line], payload)
    pacing.started |= picture.now + pacing.lead >= mine.warm_up


@kernel
def _worth(dumped_at: float, mine: PaperMine, target: float, ordered: float, payload: float) -> float:
    if target == 0:
        return 0.0
    rate = target / mine.counted_minutes
    due = rate * max(0.0, dumped_at - mine.warm_up)
    behind = due - ordered if ordered < due else min(0.0, due * (1 + SURPLUS) - ordered)
    left = rate * max(mine.horizon - dumped_at, 60.0)
    return max(-MOST_FOR_TARGET, min(MOST_FOR_TARGET, behind * max(URGENCY / left, MINUTES_A_LOAD / payload)))
