"""The speed that a truck settles at on each stretch, and the grades that it cannot climb or hold."""

from typing import Any

import numpy as np

from haulwise.haulage.physics.truck import GRAVITY, KMH, SPEEDS, Truck
from haulwise.haulage.scenario.geography import USUAL_RESISTANCE

CRAWL = 2.0 / KMH  # a truck that is slower than this cannot climb or hold the grade


def resistance_of(stretches: Any, mass: float) -> np.ndarray:
    return mass * GRAVITY * (stretches["gradient"] + stretches["rolling_resistance"]) / 100


def climbing_speed(rimpull: np.ndarray, resistance: np.ndarray) -> np.ndarray:
    """The fastest at which the force is enough, or 0 if it never is."""
    fastest = np.interp(-resistance, -rimpull, SPEEDS, left=0.0)
    return np.where(resistance > 0, fastest, SPEEDS[-1])


def holding_speed(truck: Truck, resistance: np.ndarray) -> np.ndarray:
    return climbing_speed(truck.retarder, -resistance)


def steady_speed(truck: Truck, resistance: np.ndarray) -> np.ndarray:
    """On its own power, with no limit."""
    return np.minimum(climbing_speed(truck.rimpull[0], resistance), holding_speed(truck, resistance))


def speed_limits(stretches: Any, loaded: bool) -> np.ndarray:
    """In km/h."""
    return stretches["full_limit" if loaded else "empty_limit"]


def table_gradients(stretches: Any) -> np.ndarray:
    """A fleet's table of speeds is for a usual road, so a softer one counts as steeper."""
    return stretches["gradient"] + (stretches["rolling_resistance"] - USUAL_RESISTANCE)


def beyond_the_table(truck: Truck, stretches: Any) -> np.ndarray:
    assert truck.speeds is not None
    gradients = table_gradients(stretches)
    return (gradients < truck.speeds.gradients[0]) | (gradients > truck.speeds.gradients[-1])


def table_speeds(truck: Truck, stretches: Any, loaded: bool) -> np.ndarray:
    """In km/h, from the fleet's table. Beyond its ends, the truck slows as much as its physics would have it."""
    assert truck.speeds is not None
    known, gradients = truck.speeds.gradients, table_gradients(stretches)
    speeds = np.interp(gradients, known, truck.speeds.full if loaded else truck.speeds.empty)
    if not truck.has_physics and beyond_the_table(truck, stretches).any():
        weight = truck.mass(loaded) * GRAVITY / 100
        there, at_the_end = (
            steady_speed(truck, weight * (each + USUAL_RESISTANCE)).clip(CRAWL, truck.top_speed[loaded])
            for each in (gradients, gradients.clip(known[0], known[-1]))
        )
        speeds *= np.minimum(there / at_the_end, 1.0)
    return np.minimum(speeds, speed_limits(stretches, loaded))
