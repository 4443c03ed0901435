"""Says what holds a truck's speed down on each stretch."""

from typing import Any

import numpy as np

from haulwise.haulage.physics.speeds import climbing_speed, holding_speed, resistance_of, speed_limits, table_speeds
from haulwise.haulage.physics.truck import KMH, Truck

NEARLY = 0.9  # of the speed that it would settle at


def what_limits(truck: Truck, stretches: Any, loaded: bool, points: Any) -> np.ndarray:
    """[stretch]: whatever does so for the most time. `points` is the trace of the trip."""
    resistance, on_line = resistance_of(stretches, truck.mass(loaded)), stretches["trolley"] & truck.takes_trolley
    own, assisted = (climbing_speed(rimpull, resistance) for rimpull in truck.rimpull)
    ceilings = {
        "speed limit": speed_limits(stretches, loaded) / KMH,
        "downhill limit": stretches["full_downhill_limit" if loaded else "empty_downhill_limit"] / KMH,
        "top speed": np.full(len(stretches), truck.top_speed[loaded]),
        "power": np.where(on_line, np.inf, own),
        "trolley power": np.where(on_line, assisted, np.inf),
        "retarder": holding_speed(truck, resistance),
    }
    if truck.speeds:
        ceilings["its speed table"] = table_speeds(truck, stretches, loaded) / KMH
    speeds = np.array(list(ceilings.values()))
    stretch, seconds, gain = points["stretch"][1:], np.diff(points["seconds"]), np.diff(points["speed"])
    below = points["speed"][1:] - gain / 2 < NEARLY * speeds.min(axis=0)[stretch]
    spent = [
        np.bincount(stretch, seconds * when, len(stretches))
        for when in (~below, below & (gain >= 0), below & (gain < 0))
    ]
    settled = np.array(list(ceilings))[speeds.argmin(axis=0)]
    return np.where(spent[0] >= spent[1] + spent[2], settled, np.where(spent[1] >= spent[2], "accelerating", "braking"))
