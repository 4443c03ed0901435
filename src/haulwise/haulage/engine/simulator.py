"""Allocates a mine's state and drives the engine, stepping in whenever it needs Python."""

import copy
import math
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from haulwise.errors import InputError
from haulwise.haulage.build import Layout
from haulwise.haulage.dispatch.picture import Report, blank_picture, make_room
from haulwise.haulage.dispatch.request import blank_request
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.engine import play as engine
from haulwise.haulage.engine import state
from haulwise.haulage.engine.log import Log, blank_log
from haulwise.haulage.engine.state import Simulation
from haulwise.haulage.engine.tallies import LaneTally, StationTally, Tally
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.kernel.agenda import empty_agenda
from haulwise.kernel.arena import Arena
from haulwise.kernel.snapshot import Snapshot, snapshot_of
from haulwise.policies.own_code.calling import blaming
from haulwise.workers.threads import stop_if_abandoned

MAX_LOG = 20_000_000  # entries


def blank_simulation(layout: Layout, rule: Rule, log: Log) -> Simulation:
    mine, truth = layout.mine, layout.truth
    trucks, stations = len(mine.trucks), len(mine.stations)
    fleets, absences = mine.trucks.fleet, mine.trucks.first_absence
    return Simulation(
        mine=mine,
        truth=truth,
        picture=blank_picture(mine, rule.window),
        request=blank_request(mine),
        dispatcher=rule.started(),
        agenda=empty_agenda(trucks + stations, mine.horizon),
        log=log,
        warm_up=mine.warm_up,
        end=mine.horizon,
        dispatch_outage=truth.conditions.first_dispatch_outage,
        trucks=state.Truck.table(
            trucks,
            index=np.arange(trucks),
            fleet=fleets,
            station=NOBODY,
            place=layout.starts,
            face=NOBODY,
            boundary=-math.inf,
            halt=mine.trucks.first_halt,
            absence=absences,
            outage=layout.first_outages,
            away_at=np.minimum(mine.stops.start[absences], truth.stops.start[list(layout.first_outages)]),
            identity=(fleets << 32) + np.arange(trucks) - np.searchsorted(fleets, fleets) + 1,
        ),
        stations=state.Station.table(
            stations,
            index=np.arange(stations),
            stop=mine.stations.first_stop,
            outage=truth.stations.first_outage,
            posting=mine.stations.first_posting,
        ),
        roads=state.SegmentTraffic.table(
            len(truth.segments) * _shares_roads(layout), last_exit=-math.inf, lane_user=NOBODY
        ),
        scores=np.zeros(stations),
        drift=np.ones(len(truth.conditions.drift)),
        streams=np.zeros(state.PURPOSES),
        in_flight=Report.table(1 << (4 * (trucks + stations)).bit_length()),
        feed=state.Feed.table(64 * stations * mine.stations.blend_window.any()),
        blend=np.zeros((stations, mine.grades.shape[1] + 1)),
        tallies=Tally.table(1),
        material_tonnes=np.zeros(len(mine.material_names)),
        trace=np.zeros(len(layout.trace_edges) - 1),
    )


def _shares_roads(layout: Layout) -> bool:
    segments = layout.truth.segments
    return bool(segments.bunches.any() or (segments.lane != NOBODY).any())


class Simulator:
    """One mine under one dispatcher. Each thread needs its own."""

    def __init__(
        self, layout: Layout, rule: Rule, log: Log | None = None, room: int = 1, arena: Arena | None = None
    ) -> None:
        self.rule = rule
        if rule.own:  # its mine is read-only, but for a gap such as numba's `array.flat`, which must harm no rival
            layout = replace(layout, mine=copy.deepcopy(layout.mine))
        sim = self.sim = blank_simulation(layout, rule, log or blank_log())
        if room > 1:  # for a caller that cannot come back to Python when a ring is buffer_full
            sim.in_flight, sim.feed = np.tile(sim.in_flight, room), np.tile(sim.feed, room)  # type: ignore[assignment]
            sim.picture.orders = np.tile(sim.picture.orders, room)  # type: ignore[assignment]
        if arena:
            arena.move_in(sim, but=("mine", "truth", "params"))
        self.blank = self.snapshot()

    def snapshot(self) -> Snapshot:
        sim = self.sim
        # A ring is emptied by its counts alone, and may be swapped for a larger one.
        rings = [sim.in_flight, sim.feed, sim.picture.orders]
        return snapshot_of(sim, sim.picture, sim.agenda, *sim.dispatcher.memory.with_parts(), but=rings)

    def begin(self, seed: int, runs: range) -> engine.Runs:
        """Room for the tallies of these runs, ready for `resume`."""
        sim, rows = self.sim, len(runs)
        return engine.Runs(
            sim=sim,
            blank=self.blank,
            seed=seed,
            first=runs.start,
            tallies=Tally.table(rows),
            stations=StationTally.table(rows * len(sim.stations)),
            material_tonnes=np.zeros((rows, len(sim.material_tonnes))),
            trace=np.zeros((rows, len(sim.trace))),
            lanes=LaneTally.table(len(sim.roads)),
        )

    def resume(self, runs: engine.Runs) -> bool:
        """Play on until the runs are done, or until a request needs `sim.scores` from Python, which gives True."""
        while (reason := engine.play(runs)) > engine.NEEDS_SCORES:
            self.attend(reason)
        return reason == engine.NEEDS_SCORES

    def attend(self, reason: int) -> None:
        sim = self.sim
        if reason == engine.NEEDS_PLAN and self.rule.planner:
            self.rule.planner(sim.picture)
            sim.picture.plan_due = False
        elif reason == engine.NEEDS_ROOM:
            make_room(sim.picture)
            if sim.buffer_full:
                sim.in_flight, sim.feed, sim.buffer_full = np.tile(sim.in_flight, 2), np.tile(sim.feed, 2), False  # type: ignore[assignment]
        else:
            raise InputError(
                "it chose none of request.candidates, or scored one as NaN. "
                "Return a candidate, or give at least one a finite score."
            )

    def play(self, seed: int, runs: range) -> engine.Runs:
        sim, played = self.sim, self.begin(seed, runs)
        arguments = sim.picture, sim.mine, sim.request, sim.dispatcher.params, sim.dispatcher.memory, sim.scores
        with self._blaming_the_dispatcher():
            while self.resume(played):
                stop_if_abandoned()
                self.rule.score(*arguments)
        return played

    def _blaming_the_dispatcher(self) -> AbstractContextManager[None]:
        def when() -> str:
            return f"asked by {self.sim.mine.truck_names[self.sim.request.truck]} at minute {self.sim.now:.1f}"

        return blaming(self.rule.label, when) if self.rule.own else nullcontext()


def logged_run(layout: Layout, rule: Rule, seed: int, run: int = 0) -> Log:
    """One run's events, reports and decisions."""
    log = blank_log(50_000, 10_000, 5000)
    while True:
        Simulator(layout, rule, log).play(seed, range(run, run + 1))
        counts = log.entry_count, log.report_count, log.decision_count
        if counts[0] <= len(log.entries) and counts[1] <= len(log.reports) and counts[2] <= len(log.decisions):
            break
        if counts[0] > MAX_LOG:
            raise InputError(f"The run has {counts[0]:,} events, and a log holds {MAX_LOG:,}. Shorten the run.")
        log = blank_log(*(count + count // 10 for count in counts))
    for name, count in zip(("entries", "reports", "decisions"), counts, strict=True):
        setattr(log, name, getattr(log, name)[:count])
    return log
