"""Makes whole shifts differ: each draws its own factor on every kind of time."""

import math

from haulwise.haulage.engine.state import TRAVEL, Simulation
from haulwise.kernel import rare
from haulwise.kernel.streams import normal


@rare
def begin_shift(sim: Simulation, now: float) -> None:
    conditions = sim.truth.conditions
    sim.shift_end = min(sim.end, (now // conditions.shift_length + 1) * conditions.shift_length)
    for kind in range(len(sim.drift)):
        spread = conditions.drift[kind]
        sim.drift[kind] = math.exp(spread * normal(sim.streams, TRAVEL) - spread * spread / 2)
