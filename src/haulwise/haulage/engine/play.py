"""Plays a range of runs. Batches, Python dispatchers, environments, rollouts and replays all enter here."""

from collections.abc import Callable

from haulwise.haulage import slots
from haulwise.haulage.dispatch.decision import decide
from haulwise.haulage.engine.blend import roll_window
from haulwise.haulage.engine.decisions import BUFFER_FULL, OVER, advance, follow
from haulwise.haulage.engine.depots import count_bay_time
from haulwise.haulage.engine.ledger import set_state
from haulwise.haulage.engine.start import start_at_the_beginning
from haulwise.haulage.engine.state import CHARGE, LEAVE_DEPOT, Simulation
from haulwise.haulage.engine.stations import leave_queue
from haulwise.haulage.engine.tallies import FleetTally, LaneTally, RouteTally, StationTally, Tally
from haulwise.kernel import Bundle, Floats2, Table, entry, kernel, rare
from haulwise.kernel.snapshot import Snapshot, restore
from haulwise.kernel.streams import substream

# Where `play` takes up.
TO_RESET, TO_START, RUNNING, DECIDING = range(4)

# Why it returned, if not for one of the reasons that `decide` gives, which are all negative.
DONE, NEEDS_ROOM = range(2)


class Runs(Bundle, forward=True):
    sim: Simulation
    blank: Snapshot
    seed: int
    first: int  # the number of the run in row 0
    row: int
    stage: int
    from_position: bool
    position: Bundle  # a Position, or what one is drawn from
    start_from: Callable[[Simulation, Bundle, int], None]  # a pointer, so that it is compiled only if it is used
    tallies: Table[Tally]  # [row]
    stations: Table[StationTally]  # [row * stations + station]
    fleets: Table[FleetTally]  # [row * fleets + fleet]
    routes: Table[RouteTally]  # [row * routes + route]
    charge_trace: Floats2  # [row, bin]: the mean percent of the batteries
    material_tonnes: Floats2  # [row, material]
    trace: Floats2  # [row, bin]
    lanes: Table[LaneTally]  # [segment], over all the rows


@entry
def play(runs: Runs) -> int:
    sim = runs.sim
    while runs.row < len(runs.tallies):
        if runs.stage == TO_RESET:
            restore(runs.blank)
            runs.stage = TO_START
        if runs.stage == TO_START:
            _start_run(runs)
            runs.stage = RUNNING
        if runs.stage == RUNNING:
            reason = advance(sim)
            if reason == BUFFER_FULL:
                return NEEDS_ROOM
            if reason == OVER:
                _close_run(runs)
                continue
            runs.stage = DECIDING
        station = decide(sim.picture, sim.mine, sim.request, sim.dispatcher, sim.scores)
        if station < 0:
            return station
        follow(sim, station)
        runs.stage = RUNNING
    return DONE


@rare
def _start_run(runs: Runs) -> None:
    stream = substream(runs.seed, runs.first + runs.row)
    if runs.from_position:
        runs.start_from(runs.sim, runs.position, stream)
    else:
        start_at_the_beginning(runs.sim, stream)


@rare
def _close_run(runs: Runs) -> None:
    sim, row = runs.sim, runs.row
    sim.now = sim.end
    for index in range(len(sim.stores)):
        if sim.trucks[index].step in (CHARGE, LEAVE_DEPOT):
            count_bay_time(sim, sim.trucks[index])
    for index in range(len(sim.stations)):
        station = sim.stations[index]
        while station.queued:
            leave_queue(sim, station, sim.trucks[station.first])
        set_state(sim, station, slots.STOPPED)
        roll_window(sim, station)
        runs.stations[row * len(sim.stations) + index] = station.tally
    _close_fleets(runs)
    for route in range(len(sim.routes)):
        runs.routes[row * len(sim.routes) + route] = sim.routes[route]
    for step in range(len(sim.charge_trace)):
        runs.charge_trace[row, step] = sim.charge_trace[step, 0] / sim.charge_trace[step, 1]
    runs.tallies[row] = sim.tally
    for material in range(len(sim.material_tonnes)):
        runs.material_tonnes[row, material] = sim.material_tonnes[material]
    for step in range(len(sim.trace)):
        runs.trace[row, step] = sim.trace[step]
    for segment in range(len(sim.roads)):
        lane, tally = runs.lanes[segment], sim.roads[segment].tally
        lane.trucks += tally.trucks
        lane.convoys += tally.convoys
        lane.wait += tally.wait
    runs.row, runs.stage = row + 1, TO_RESET


@kernel
def _close_fleets(runs: Runs) -> None:
    sim = runs.sim
    for index in range(len(sim.trucks)):
        truck = sim.trucks[index]
        fleet = sim.fleets[truck.fleet]
        for slot in range(slots.COUNT):
            fleet.minutes[slot] += truck.minutes[slot]
        fleet.tyre_tkm += truck.tyre_tkm
        fleet.most_tyre_tkm = max(fleet.most_tyre_tkm, truck.tyre_tkm)
    for index in range(len(sim.fleets)):
        for slot in range(slots.COUNT):
            sim.tally.minutes[slot] += sim.fleets[index].minutes[slot]
        runs.fleets[runs.row * len(sim.fleets) + index] = sim.fleets[index]
