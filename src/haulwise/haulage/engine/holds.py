"""Things that only so many can use at once: room on a segment, a substation's feeds, and spare batteries."""

from haulwise.haulage.engine.state import Hold, Simulation
from haulwise.haulage.model.paper_mine import depot_number
from haulwise.kernel import kernel, rare


@kernel
def first_free(sim: Simulation, first: int, count: int) -> Hold:
    """Of these rows, the one that has been free the longest, or will be the soonest."""
    best = first
    for row in range(first + 1, first + count):
        if sim.holds[row].until < sim.holds[best].until:
            best = row
    return sim.holds[best]


@rare
def note_power(sim: Simulation) -> None:
    """Whenever the mine's draw on the grid has risen."""
    kw = sim.charging_kw
    for substation in range(len(sim.truth.substations)):
        first = sim.truth.substations[substation].first_hold
        for row in range(first, first + sim.truth.substations[substation].holds):
            if sim.holds[row].until > sim.now:
                kw += sim.holds[row].kw
    for station in sim.mine.depots:
        if sim.stations[station].backlog_until > sim.now:
            depot = sim.truth.depots[depot_number(sim.mine, station)]
            kw += depot.rate / depot.efficiency
    if sim.now >= sim.warm_up:
        sim.tally.peak_kw = max(sim.tally.peak_kw, kw)
