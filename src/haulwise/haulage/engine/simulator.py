"""Drives the engine, stepping in whenever it needs Python."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from haulwise.errors import InputError
from haulwise.haulage.build import Layout
from haulwise.haulage.dispatch.decision import NEEDS_SCORES, NO_FINITE_SCORE, python_step
from haulwise.haulage.dispatch.picture import make_room
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.engine import play as engine
from haulwise.haulage.engine.blank import blank_simulation
from haulwise.haulage.engine.log import Log, blank_log
from haulwise.haulage.engine.position import Position, check_position
from haulwise.haulage.engine.start import start_from
from haulwise.haulage.engine.tallies import FleetTally, LaneTally, RouteTally, StationTally, Tally
from haulwise.haulage.model.rings import enlarged
from haulwise.kernel import Bundle
from haulwise.kernel.arena import Arena
from haulwise.kernel.second_process import compile_entry
from haulwise.kernel.snapshot import Snapshot, snapshot_of
from haulwise.policies.own_code.calling import blaming
from haulwise.workers.threads import stop_if_abandoned

MAX_LOG = 20_000_000  # entries
DEFAULT_DISPATCHERS = "haulwise.haulage.dispatchers.compile_defaults"  # a first run compiles them beside the engine


class DrawnStart(NamedTuple):
    """Each run starts from a position of its own, which the entry `begin(sim, source, stream)` draws and sets up."""

    source: Bundle
    begin: Callable[..., None]


class Simulator:
    """One mine under one dispatcher. Each thread needs its own."""

    def __init__(
        self,
        layout: Layout,
        rule: Rule,
        log: Log | None = None,
        room: int = 1,
        arena: Arena | None = None,
        span: tuple[float, float] | None = None,
    ) -> None:
        """`span` has the minutes at which counting begins and a run ends, in place of the scenario's."""
        compile_entry(engine.play, engine.Runs, meanwhile=DEFAULT_DISPATCHERS)
        self.rule = rule
        if rule.own:  # its mine is read-only, but for a gap such as numba's `array.flat`, which must harm no rival
            layout = replace(layout, mine=copy.deepcopy(layout.mine))
        sim = self.sim = blank_simulation(layout, rule, log or blank_log())
        if span:
            sim.warm_up, sim.end = span
        if room > 1:  # for a caller that cannot come back to Python when a ring fills
            sim.in_flight, sim.feed = enlarged(sim.in_flight, room), enlarged(sim.feed, room)
            sim.picture.orders = enlarged(sim.picture.orders, room)
        if arena:
            arena.move_in(sim, but=("mine", "truth", "params"))
        self.blank = self.snapshot()

    def snapshot(self) -> Snapshot:
        sim = self.sim
        # A ring is emptied by its counts alone, and may be swapped for a larger one.
        rings = [sim.in_flight, sim.feed, sim.picture.orders]
        return snapshot_of(sim, sim.picture, sim.agenda, *sim.dispatcher.memory.with_parts(), but=rings)

    def begin(self, seed: int, runs: range, position: Position | DrawnStart | None = None) -> engine.Runs:
        """Room for the tallies of these runs, ready for `resume`. Each starts from `position`, if one is given."""
        sim, rows = self.sim, len(runs)
        if isinstance(position, Position):
            check_position(sim.mine, position, places=sim.truth.next_segment.shape[1])
            while len(sim.feed) < 2 * len(position.feeds) * len(sim.stations):
                sim.feed = enlarged(sim.feed)
            position = DrawnStart(position, start_from)
        return engine.Runs(
            sim=sim,
            blank=self.blank,
            seed=seed,
            first=runs.start,
            from_position=position is not None,
            position=position.source if position else Bundle(),
            start_from=position.begin if position else None,
            tallies=Tally.table(rows),
            stations=StationTally.table(rows * len(sim.stations)),
            fleets=FleetTally.table(rows * len(sim.fleets)),
            routes=RouteTally.table(rows * len(sim.routes)),
            charge_trace=np.zeros((rows, len(sim.charge_trace))),
            material_tonnes=np.zeros((rows, len(sim.material_tonnes))),
            trace=np.zeros((rows, len(sim.trace))),
            lanes=LaneTally.table(len(sim.roads)),
        )

    def play(self, seed: int, runs: range, position: Position | DrawnStart | None = None) -> engine.Runs:
        played, score = self.begin(seed, runs, position), self._python_step(NEEDS_SCORES)
        with self._blaming_the_dispatcher():
            while self.resume(played):
                stop_if_abandoned()
                score()
        return played

    def resume(self, runs: engine.Runs) -> bool:
        """Play on until the runs are done, or until a request needs `sim.scores` from Python, which gives True."""
        while (reason := engine.play(runs)) != NEEDS_SCORES:
            if reason == engine.DONE:
                return False
            if reason == NO_FINITE_SCORE:
                raise InputError(
                    "it chose none of request.candidates, or scored one as NaN. "
                    "Return a candidate, or give at least one a finite score."
                )
            if reason == engine.NEEDS_ROOM:
                self.make_room()
            else:
                self._python_step(reason)()
        return True

    def make_room(self) -> None:
        sim = self.sim
        make_room(sim.picture)
        if sim.buffer_full:
            sim.in_flight, sim.feed = enlarged(sim.in_flight), enlarged(sim.feed)
            sim.buffer_full = False

    def _python_step(self, need: int) -> Callable[[], None]:
        sim = self.sim
        return python_step(need, self.rule, sim.picture, sim.mine, sim.request, sim.dispatcher, sim.scores)

    def _blaming_the_dispatcher(self) -> AbstractContextManager[None]:
        def when() -> str:
            return f"asked by {self.sim.mine.truck_names[self.sim.request.truck]} at minute {self.sim.now:.1f}"

        return blaming(self.rule.label, when) if self.rule.own else nullcontext()


def logged_run(layout: Layout, rule: Rule, seed: int, run: int = 0) -> Log:
    """One run's events, reports and decisions."""
    return logged(lambda log: Simulator(layout, rule, log).play(seed, range(run, run + 1)))


def logged(play: Callable[[Log], object]) -> Log:
    """Plays again with a larger log until all of the run fits."""
    log = blank_log(50_000, 10_000, 5000)
    while True:
        play(log)
        counts = log.entry_count, log.report_count, log.decision_count
        if counts[0] <= len(log.entries) and counts[1] <= len(log.reports) and counts[2] <= len(log.decisions):
            break
        if counts[0] > MAX_LOG:
            raise InputError(f"The run has {counts[0]:,} events, and a log holds {MAX_LOG:,}. Shorten the run.")
        log = blank_log(*(count + count // 10 for count in counts))
    for name, count in zip(("entries", "reports", "decisions"), counts, strict=True):
        setattr(log, name, getattr(log, name)[:count])
    return log
