"""Holds a dispatcher to a period's mix, by rehearsing on seeds that no report uses."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.dispatch.habits import habits_rule
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.engine.play import Runs
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, opening_places
from haulwise.haulage.planning.period_mine import dig_of
from haulwise.haulage.planning.textbook import Textbook, digs_of
from haulwise.haulage.scenario.calibration import Habits
from haulwise.kernel.streams import TRAINING_SEEDS

# For a mine that has no record of its own dispatching: the nearest shovel, allowing for the trucks already sent there.
USUAL_HABITS = Habits(travel=0.5, backlog=1.0)
LONGER, SHORTER = 1.5, 0.6  # a step, after an error on the same side as the last or on the other
FARTHEST = 60.0  # from the start, in log odds
LOCKED_BATCHES = 16
MAX_LOADS = 400_000  # in one play


class Delivered(NamedTuple):
    """In t/h."""

    digs: np.ndarray  # [run, dig]
    dumps: np.ndarray  # [run, dump]


class Steering:
    """It pulls on three things: the liking for each shovel, each dump's share of loads, and the time at each face.

    The pulls are logarithms. They carry over from one fleet to the next.
    """

    def __init__(self, scenario: BuiltScenario, rates: np.ndarray, paper: Textbook) -> None:
        mine = scenario.layout.mine
        self.habits, self.rates, self.digs = scenario.as_operated or USUAL_HABITS, rates, digs_of(mine)
        self.loads_an_hour = paper.loads.sum()
        self._trucks = np.array([self.by_shovel(fleet) for fleet in paper.trucks])  # [fleet, shovel]
        self._opening = self._liking_on_paper(scenario, paper)
        self._dump_shares = np.array(mine.dump_shares)
        self._sizes = np.cumsum([mine.shovel_count, mine.dump_count])
        self.pulls = np.zeros(self._sizes[-1] + len(rates))
        self._steps, self._last_errors = np.ones(len(self.pulls)), np.zeros(len(self.pulls))
        if not self.habits.locked:  # a backlog pushes back against a liking
            self._steps[: mine.shovel_count] = 2.0
        self._longest = np.where(self._steps > 1, 40.0, 3.0)
        self._next_run = 0
        self.rule: Rule | None = None  # one that keeps to the shovels' targets by itself, and so needs no likings

    def by_shovel(self, by_dig: np.ndarray) -> np.ndarray:
        return np.bincount(self.digs.shovel, by_dig)

    def _liking_on_paper(self, scenario: BuiltScenario, paper: Textbook) -> np.ndarray:
        """That which makes up for each shovel's distance and usual backlog."""
        mine, loads = scenario.layout.mine, paper.loads.sum(axis=0)
        drives = np.abs(mine.travel[: mine.travel_class_count][EMPTY_CLASSES][0])
        drives = np.nan_to_num(drives[np.ix_(opening_places(mine)[mine.dumps], self.digs.place)].T, posinf=0)
        empty = (drives * self.rates).sum(axis=1) / self.rates.sum(axis=1)  # [dig]
        service = (paper.loads * np.nan_to_num(mine.service[:, self.digs.shovel], posinf=0)).sum(axis=0) / loads
        loads, empty, service = (self.by_shovel(loads * each) for each in (1.0, empty, service))
        empty, service = empty / loads, service / loads
        backlog = loads / 60 * (empty + service) * service
        return np.log(loads) + self.habits.travel * empty + self.habits.backlog * backlog

    def runs_for(self, scenario: BuiltScenario, hours: float) -> int:
        hours = min(hours, MAX_LOADS / self.loads_an_hour)
        return max(1, round(60 * hours / scenario.shift.counted_minutes))

    def rehearse(self, scenario: BuiltScenario, rounds: Sequence[float]) -> float:
        """Each round plays so many hours. Gives the share of the period's tonnes that the last one moved."""
        for hours in rounds:
            runs = range(self._next_run, self._next_run + self.runs_for(scenario, hours))
            self._next_run = runs.stop
            moved = delivered(scenario, list(self.play(scenario, TRAINING_SEEDS, runs)))
            digs, dumps = moved.digs.mean(axis=0), moved.dumps.mean(axis=0)
            one_load = scenario.layout.mine.fleets.payload.max() / (len(runs) * scenario.shift.counted_minutes / 60)
            errors = self._shortfalls(digs, dumps, one_load)
            growth = np.select([errors * self._last_errors > 0, errors * self._last_errors < 0], [LONGER, SHORTER], 1)
            self._steps, self._last_errors = (self._steps * growth).clip(0.5, self._longest), errors
            self.pulls = (self.pulls + (self._steps * errors).clip(-3, 3)).clip(-FARTHEST, FARTHEST)
        return float(digs.sum() / self.rates.sum())

    def _shortfalls(self, digs: np.ndarray, dumps: np.ndarray, one_load: float) -> np.ndarray:
        """As logarithms: of each shovel and dump from its share of the mine, and of each dig from its shovel's."""
        due = self.rates * digs.sum() / self.rates.sum()
        shovels, due_of_shovels = self.by_shovel(digs), self.by_shovel(due.sum(axis=1))
        due_of_digs = due.sum(axis=1) * (shovels / due_of_shovels.clip(1e-12))[self.digs.shovel]
        wanted = np.concatenate([due_of_shovels, due.sum(axis=0), due_of_digs])
        return np.log((wanted + one_load) / (np.concatenate([shovels, dumps, digs]) + one_load))

    def play(self, scenario: BuiltScenario, seed: int, runs: range) -> Iterator[Runs]:
        """The pulls are written into the scenario's own arrays, so it must be shared with nobody."""
        mine = scenario.layout.mine
        shovels, dumps, digs = np.split(self.pulls, self._sizes)
        mine.dump_shares[:, mine.dumps] = self._dump_shares[:, mine.dumps] * np.exp(dumps.clip(-3, 3))
        mine.dump_shares[:] /= mine.dump_shares.sum(axis=1, keepdims=True)
        self._time_faces(scenario, self.rates.sum(axis=1) * np.exp(digs.clip(-3, 3)))
        liking = dict(zip(mine.shovel_names, (self._opening + shovels).tolist(), strict=True))
        rule = self.rule or habits_rule(mine, self.habits.model_copy(update={"liking": liking}))
        locked = self.habits.locked and not self.rule
        batches = min(LOCKED_BATCHES, len(runs)) if locked else 1
        for batch in range(batches):
            if locked:
                self._lock_trucks(scenario, np.exp(shovels.clip(-5, 5)), (batch + 0.5) / batches)
            yield Simulator(scenario.layout, rule).play(
                seed, range(*(runs.start + len(runs) * k // batches for k in (batch, batch + 1)))
            )

    def _time_faces(self, scenario: BuiltScenario, weights: np.ndarray) -> None:
        mine = scenario.layout.mine
        for shovel in mine.shovels:
            own = np.flatnonzero(self.digs.shovel == shovel)
            ends = mine.warm_up + mine.counted_minutes * np.cumsum(weights[own]) / weights[own].sum()
            np.asarray(mine.postings)["end"][own[:-1]] = ends[:-1]

    def _lock_trucks(self, scenario: BuiltScenario, weights: np.ndarray, rounding: float) -> None:
        """A shovel that needs 3.4 trucks has three in some shifts and four in others."""
        trucks = np.asarray(scenario.layout.mine.trucks)
        for fleet, needs in enumerate(self._trucks * weights):
            if count := int((trucks["fleet"] == fleet).sum()):
                edges = np.cumsum(needs) / needs.sum() * count
                trucks["home"][trucks["fleet"] == fleet] = np.searchsorted(edges, np.arange(count) + rounding)


def delivered(scenario: BuiltScenario, played: Sequence[Runs]) -> Delivered:
    mine = scenario.layout.mine
    of_dig = np.array([dig_of(name) for name in mine.material_names])
    digs = np.vstack([runs.material_tonnes for runs in played]) @ (of_dig[:, None] == np.arange(of_dig.max() + 1))
    dumps = np.vstack([runs.stations.tonnes.reshape(len(runs.tallies), -1) for runs in played])[:, mine.dumps]
    return Delivered(60 * digs / mine.counted_minutes, 60 * dumps / mine.counted_minutes)
