"""Takes many shifts from one request to the next in one compiled call, for the environments."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from haulwise.haulage.dispatch.decision import NEEDS_SCORES
from haulwise.haulage.dispatch.picture import set_clock
from haulwise.haulage.engine.play import DONE, Runs
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.engine.state import Simulation
from haulwise.haulage.estimate.features import Features, describe
from haulwise.kernel import Bools2, Bundle, Floats, Ints, entry, kernel
from haulwise.kernel.intrinsics import bundle_at

# Where a shift stands.
UNSTARTED, ASKING, BUFFER_FULL, OVER = range(4)

NO_SUCH_ACTION = -1
BOUND = 1000.0  # on every observation


class Episode(Bundle):
    runs: Runs
    features: Features
    tonnes: float  # that have been rewarded
    asked: bool  # it has had its first request
    clock: float  # of the last request
    simulator: Simulator
    variant: int


class Steps(Bundle, forward=True):
    play: Callable[[Runs], int]  # a pointer, so that the engine is not compiled again in here
    like: Episode
    addresses: Ints  # [shift]: of its Episode
    status: Ints
    actions: Ints
    rewards: Floats
    masks: Bools2  # [shift, action]
    observations: Annotated[NDArray[np.float32], np.float32, 3]  # [shift, action, 1 + feature]
    by_minutes: bool


@entry
def step(steps: Steps, acting: bool) -> int:
    """Play each shift to its next request, after its action if `acting`. Gives how many are over or need room."""
    if acting:
        for shift in range(len(steps.status)):
            if steps.status[shift] == ASKING and not 0 <= steps.actions[shift] < steps.masks.shape[1]:
                return NO_SUCH_ACTION
    stopped = 0
    for shift in range(len(steps.status)):
        episode, status = bundle_at(steps.addresses[shift], steps.like), steps.status[shift]
        sim = episode.runs.sim
        if acting:
            steps.rewards[shift] = 0.0
        if status == OVER:
            stopped += 1
            continue
        if status == ASKING and not acting:
            continue
        if status == ASKING:
            station = _order(sim, steps.masks[shift, steps.actions[shift]], steps.actions[shift])
            if steps.by_minutes:
                steps.rewards[shift] = -0.1 * _trip_minutes(episode, station)
        reason = steps.play(episode.runs)
        if reason == DONE:
            set_clock(sim.picture, sim.mine, sim.end)
        if reason in (DONE, NEEDS_SCORES):  # a pause for more room must leave no trace
            if episode.asked:
                steps.rewards[shift] += _earned(episode, steps.by_minutes)
            episode.clock, episode.asked = sim.now, True
            _observe(steps, shift, episode)
        if reason == NEEDS_SCORES:
            steps.status[shift] = ASKING
        else:
            steps.status[shift] = OVER if reason == DONE else BUFFER_FULL
            stopped += 1
    return stopped


@kernel
def _order(sim: Simulation, allowed: bool, station: int) -> int:
    """A station that is not a candidate stands for the nearest that is."""
    if not allowed:
        request, nearest = sim.request, math.inf
        for k in range(request.count):
            if request.ready[request.shortlist[k]] < nearest:
                station, nearest = request.shortlist[k], request.ready[request.shortlist[k]]
    sim.scores[station] = 0.0
    return station


@kernel
def _trip_minutes(episode: Episode, station: int) -> float:
    """What an order adds to the truck's cycle with no queue. The shortest haul was charged with the shovel."""
    sim, hauls = episode.runs.sim, episode.features.context.hauls
    request, mine = sim.request, sim.mine
    minutes = mine.stretch * request.ready[station] + mine.service[request.fleet, station]
    if request.needs_shovel:
        return minutes + hauls[request.fleet, station]
    return minutes - min(minutes, hauls[request.fleet, sim.trucks[request.truck].shovel])


@kernel
def _earned(episode: Episode, by_minutes: bool) -> float:
    sim = episode.runs.sim
    if by_minutes:
        queued = 0
        for station in range(len(sim.stations)):
            queued += sim.stations[station].queued
        return -0.1 * queued * (sim.now - episode.clock)
    tonnes, episode.tonnes = sim.tally.tonnes - episode.tonnes, sim.tally.tonnes
    return tonnes / episode.features.context.payload


@kernel
def _observe(steps: Steps, shift: int, episode: Episode) -> None:
    sim, rows, seen = episode.runs.sim, episode.features.rows, steps.observations[shift]
    overwrites_all = sim.request.needs_shovel and sim.request.count >= seen.shape[0]
    if not overwrites_all:
        for action in range(seen.shape[0]):
            if steps.masks[shift, action]:
                steps.masks[shift, action] = False
                for column in range(seen.shape[1]):
                    seen[action, column] = 0.0
    describe(sim.picture, sim.mine, sim.request, episode.features)
    for k in range(sim.request.count):
        station = sim.request.shortlist[k]
        if station < seen.shape[0]:  # the last request of a shift may be one that the static plan answered
            steps.masks[shift, station], seen[station, 0] = True, 1.0
            for column in range(rows.shape[1]):
                steps.observations[shift, station, 1 + column] = min(max(rows[station, column], -BOUND), BOUND)
