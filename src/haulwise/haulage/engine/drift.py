"""Makes whole shifts differ: each draws its own factor on every kind of time."""

import math

from haulwise.haulage.engine.state import TRAVEL, Simulation
from haulwise.kernel import rare
from haulwise.kernel.streams import normal


@rare
def begin_shift(sim: Simulation, now: float) -> None:
    site = sim.model.site
    sim.shift_end = min(sim.end, (now // site.shift_length + 1) * site.shift_length)
    for kind in range(len(sim.drift)):
        spread = site.drift[kind]
        sim.drift[kind] = math.exp(spread * normal(sim.streams, TRAVEL) - spread * spread / 2)
