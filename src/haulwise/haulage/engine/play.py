"""Plays a range of runs. Batches, Python dispatchers, environments, rollouts and replays all enter here."""

from haulwise.haulage import slots
from haulwise.haulage.dispatch.request import lowest_scored
from haulwise.haulage.engine.blend import roll_window
from haulwise.haulage.engine.decisions import ASKS, BUFFER_FULL, advance, follow
from haulwise.haulage.engine.downtime import plan_refuel
from haulwise.haulage.engine.drift import begin_shift
from haulwise.haulage.engine.ledger import set_state
from haulwise.haulage.engine.state import FAILURES, PURPOSES, TRAFFIC, Simulation
from haulwise.haulage.engine.stations import leave_queue, review
from haulwise.haulage.engine.tallies import LaneTally, StationTally, Tally
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.kernel import Bundle, Floats2, Ints, Table, entry, kernel, rare
from haulwise.kernel.agenda import schedule
from haulwise.kernel.snapshot import Snapshot, restore
from haulwise.kernel.streams import STRIDE, exponential, scramble, substream

# Where `play` takes up.
FRESH, RUNNING, TO_SCORE, SCORED = range(4)

# Why it returned: all runs are done, or Python must score, plan, make room, or complain.
DONE, NEEDS_SCORES, NEEDS_PLAN, NEEDS_ROOM, BAD_SCORES = range(5)


class Runs(Bundle):
    sim: Simulation
    blank: Snapshot
    seed: int
    first: int  # the number of the run in row 0
    row: int
    stage: int
    tallies: Table[Tally]  # [row]
    stations: Table[StationTally]  # [row * stations + station]
    material_tonnes: Floats2  # [row, material]
    trace: Floats2  # [row, bin]
    lanes: Table[LaneTally]  # [segment], over all the rows


@entry
def play(runs: Runs) -> int:
    sim = runs.sim
    dispatcher = sim.dispatcher
    while runs.row < len(runs.tallies):
        if runs.stage == FRESH:
            restore(runs.blank)
            seed_streams(sim, substream(runs.seed, runs.first + runs.row))
            _open_run(sim)
            runs.stage = RUNNING
        if runs.stage == RUNNING:
            reason = advance(sim)
            if reason == BUFFER_FULL:
                return NEEDS_ROOM
            if reason != ASKS:
                _close_run(runs)
                continue
            runs.stage = TO_SCORE
        if runs.stage == TO_SCORE:
            if dispatcher.uses_plan and sim.picture.plan_due:
                return NEEDS_PLAN
            runs.stage = SCORED
            if dispatcher.in_python:
                return NEEDS_SCORES
            dispatcher.score(sim.picture, sim.mine, sim.request, dispatcher.params, dispatcher.memory, sim.scores)
        station = lowest_scored(sim.request, sim.scores)
        if station == NOBODY:
            return BAD_SCORES
        follow(sim, station, True)
        runs.stage = RUNNING
    return DONE


@rare
def seed_streams(sim: Simulation, run: int) -> None:
    """Give every unit its streams, and draw what is next to befall it."""
    truth = sim.truth
    _fan_out(sim.streams, substream(run, 0))
    begin_shift(sim, sim.now)
    for index in range(len(sim.trucks)):
        truck = sim.trucks[index]
        _fan_out(truck.streams, substream(run, truck.identity))
        truck.fails_at = sim.now + truth.fleets[truck.fleet].fails_every * exponential(truck.streams, FAILURES)
        truck.until_stop = exponential(truck.streams, TRAFFIC) / truth.conditions.stop_rate
        plan_refuel(sim, truck, sim.now // truth.conditions.shift_length)
    for index in range(len(sim.stations)):
        station = sim.stations[index]
        _fan_out(station.streams, substream(run, -1 - index))
        station.fails_at = sim.now + truth.stations[index].fails_every * exponential(station.streams, FAILURES)


@kernel
def _fan_out(streams: Ints, unit: int) -> None:
    for purpose in range(PURPOSES):
        streams[purpose] = scramble(unit + purpose * STRIDE)


@kernel
def _open_run(sim: Simulation) -> None:
    sim.opening = True
    for index in range(len(sim.stations)):
        review(sim, sim.stations[index])
    for index in range(len(sim.trucks)):
        schedule(sim.agenda, index, 0.0)


@rare
def _close_run(runs: Runs) -> None:
    sim, row = runs.sim, runs.row
    sim.now = sim.end
    for index in range(len(sim.stations)):
        station = sim.stations[index]
        while station.queued:
            leave_queue(sim, station, sim.trucks[station.first])
        set_state(sim, station, slots.STOPPED)
        roll_window(sim, station)
        runs.stations[row * len(sim.stations) + index] = station.tally
    for index in range(len(sim.trucks)):
        for slot in range(slots.COUNT):
            sim.tally.minutes[slot] += sim.trucks[index].minutes[slot]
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
    runs.row, runs.stage = row + 1, FRESH
