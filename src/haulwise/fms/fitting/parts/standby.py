"""When each shovel stands in the usual shift. They take turns, so that the mine always has about as much digging."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

STEPS = 120  # into which the working hours are cut
LEAST = 0.05  # of the hours; a shovel that misses less works throughout


class Hours(NamedTuple):
    idle: float  # the share of the working hours in which it takes no truck
    gaps: float  # the share of its own hours that it stands for no recorded reason, which is part of that
    pace: float  # loads an hour while it works


def standby(shovels: Mapping[str, Hours], opens: float, closes: float, length: float) -> list[dict[str, Any]]:
    """A roster replaces a shovel's `off` time and keeps its `unrecorded` time, so the one lies within the other."""
    order = sorted(shovels, key=lambda name: (-shovels[name].pace * min(shovels[name].idle, 0.5), name))
    # In each step, the loads an hour that are already stood down: for any reason, and for no recorded one.
    idle, in_gaps = np.zeros(STEPS), np.zeros(STEPS)
    stops = []

    def minute(step: int) -> int:
        if step == 0:
            return 0
        return round(length if step == STEPS else opens + (closes - opens) * step / STEPS)

    for name in order:
        hours = shovels[name]
        if hours.idle < LEAST:
            continue
        most = STEPS if hours.idle == 1 else STEPS - 2  # one that made any load needs time for it
        long = min(round(hours.idle * STEPS), most)
        short = round(min(hours.gaps, hours.idle) * STEPS)
        first = _quietest(idle, long, range(STEPS))
        within = _quietest(in_gaps, short, range(first, first + max(long - short, 0) + 1))
        for kind, start, steps, stood_down in (("off", first, long, idle), ("unrecorded", within, short, in_gaps)):
            stood_down[np.arange(start, start + steps) % STEPS] += hours.pace
            # A turn that runs off the end of the shift goes on from its beginning, as a second stop.
            for since, until in ((start, min(start + steps, STEPS)), (0, start + steps - STEPS)):
                if until > since and (kind == "off" or hours.gaps >= LEAST):
                    times = {"start": minute(since), "lasts": minute(until) - minute(since), "every": length}
                    stops.append({"kind": kind, "of": name} | times)
    return stops


def _quietest(standing: np.ndarray, steps: int, starts: range) -> int:
    """The start from which least digging is already standing. A turn may run off the end and on from the beginning."""
    return min(starts, key=lambda start: standing.take(range(start, start + steps), mode="wrap").sum()) % STEPS
