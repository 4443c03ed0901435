"""Runs every policy under every combination of settings, on the same draws."""

import hashlib
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from haulwise.contract.plan import Progress
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison, Estimate, Goal, estimate
from haulwise.contract.schema import Scenario
from haulwise.contract.world import Simulate, World
from haulwise.errors import InputError, check_whole
from haulwise.experiment.moments import as_estimate, merged
from haulwise.experiment.parts import KPIS, Part, simulate_part
from haulwise.policies.catalogue import is_built_in
from haulwise.policies.own_code.inputs import checksum
from haulwise.release import engine_identity
from haulwise.seeds import check_seed
from haulwise.tables.checkpoint_files import checkpoint_parts
from haulwise.workers.pool import Workers, workers
from haulwise.workers.threads import stop_if_abandoned

MAX_RUNS = 50_000_000  # over all cells
FEW_TASKS = 4  # too quick to be worth a checkpoint
BYTES_IN_MEMORY = 100_000_000  # rows beyond this go to disk


@dataclass(frozen=True)
class Trial:
    """One combination of settings, and the policies to compare under it."""

    settings: Mapping[str, Any]
    scenario: Scenario
    policies: Sequence[Policy]


@dataclass
class Series:
    """The runs of one cell so far."""

    trial: Trial
    policy: Policy
    simulate: Simulate
    parts: list[Part] = field(default_factory=list)
    moments: dict[str, np.ndarray] = field(default_factory=dict)

    def add(self, part: Part) -> None:
        for name in list(part.moments):
            moments = part.moments.pop(name)
            self.moments[name] = merged(self.moments[name], moments) if name in self.moments else moments
        self.parts.append(part)

    def cell(self, ceiling: Estimate | None) -> Cell:
        profiles = {name: as_estimate(moments) for name, moments in self.moments.items()}
        every_kpi = profiles.pop(KPIS)
        estimates = map(Estimate, every_kpi.mean.tolist(), every_kpi.ci95.tolist())
        kpis = dict(zip(self.parts[0].names, estimates, strict=True))
        by_run = {name: np.concatenate([part.paired[name] for part in self.parts]) for name in self.parts[0].paired}
        return Cell(self.policy.label, self.trial.settings, self.trial.scenario, kpis, profiles, by_run, ceiling)


class _Task(NamedTuple):
    series: Series
    runs: range
    stem: Path | None  # of its files in the checkpoint
    stored: Part | None  # what is there already


class Experiment:
    """Given a `checkpoint` folder, it writes runs there as it goes, and reuses those that it finds.

    `jobs` threads prepare its policies, which may rehearse for seconds under each combination of settings.
    """

    def __init__(
        self,
        world: World,
        trials: Sequence[Trial],
        seed: int,
        checkpoint: Path | None = None,
        goal: Goal | None = None,
        jobs: int | None = 1,
    ) -> None:
        check_seed(seed)
        self.goal = goal
        self.paired = (world.headline(trials[0].scenario), *world.PAIRED, *([goal.kpi.name] if goal else []))
        self.world, self.trials, self.seed, self.checkpoint = world, trials, int(seed), checkpoint
        self.groups = _prepared(world, trials, jobs)
        self.series = [series for group in self.groups for series in group]
        self.runs = 0
        self._ceilings: list[list[float]] = [[] for _ in trials]
        self._bytes = 0
        self._overflow: TemporaryDirectory[str] | None = None

    @property
    def most_runs(self) -> int:
        return MAX_RUNS // len(self.series)

    def extend(self, runs: int, workers: Workers, progress: Progress | None = None, with_ceilings: bool = True) -> None:
        """Bring every cell up to this many runs."""
        check_whole("runs", runs, 1, self.most_runs)
        tasks = self._tasks_until(runs)
        # Ceilings go first, so that a slow one is worked out beside the runs and not after them.
        ceilings = []
        for trial, known in zip(self.trials, self._ceilings, strict=True):
            if with_ceilings and (bound := self.world.ceiling(trial.scenario)):
                ceilings.append((workers.submit(partial(bound, self.seed, range(self.runs, runs))), known))
        fresh_parts = workers.map(
            partial(simulate_part, task.series.simulate, self.paired, self.seed, task.runs)
            for task in tasks
            if task.stored is None
        )
        for done, task in enumerate(tasks, start=1):
            task.series.add(task.stored or self._keep(next(fresh_parts), task.stem, task.series.policy))
            if progress:
                progress(done / len(tasks))
        for future, known in ceilings:
            (values,) = workers.outcome(future).kpis.values()
            known.extend(values)
        self.runs = int(runs)

    def _tasks_until(self, runs: int) -> list[_Task]:
        sizes = [self.world.batch_size(series.trial.scenario, series.policy) for series in self.series]
        folder = self.checkpoint if sum(math.ceil(runs / size) for size in sizes) > FEW_TASKS else None
        checksums = cache(checksum)
        tasks = []
        for series, size in zip(self.series, sizes, strict=True):
            spans = [range(start, min(start + size, runs)) for start in range(self.runs, runs, size)]
            if folder is None:
                tasks += [_Task(series, span, None, None) for span in spans]
                continue
            key = _key(self.world, series, self.seed, self.paired)
            for span in spans:
                stem = folder / f"{key}-{span.start}-{span.stop}"
                tasks.append(_Task(series, span, stem, Part.load(stem, span, checksums)))
        if folder is not None:
            self._say_what_is_reused(folder, sum(len(task.runs) for task in tasks if task.stored), runs)
        return tasks

    @property
    def noun(self) -> str:
        return self.world.run_noun([trial.scenario for trial in self.trials])

    def _say_what_is_reused(self, folder: Path, reused: int, runs: int) -> None:
        if reused:
            wanted = (runs - self.runs) * len(self.series)
            _say(f"Resuming from {folder}: {reused:,} of {wanted:,} {self.noun}s are already done.")
        elif not self.runs and checkpoint_parts(folder):
            _say(f"Starting afresh: what is in {folder} is damaged, or came from other code or inputs.")

    def _keep(self, part: Part, stem: Path | None, policy: Policy) -> Part:
        """In the checkpoint if there is one, or else in memory until that holds too much."""
        self._bytes += 8 * len(part.runs) * len(part.names)
        if stem and self.checkpoint:
            try:
                stem.parent.mkdir(parents=True, exist_ok=True)
                return part.saved(stem, policy.files_read)
            except (OSError, InputError):
                _say(f"{self.checkpoint} cannot be written. The runs go on, but cannot be resumed if they are stopped.")
                self.checkpoint = None
        if self._bytes <= BYTES_IN_MEMORY:
            return part
        self._overflow = self._overflow or TemporaryDirectory(prefix="haulwise-")
        return part.saved(Path(self._overflow.name, str(self._bytes)), {})

    def comparison(self) -> Comparison:
        ceilings = [estimate(found) if found else None for found in self._ceilings]
        groups = [
            [self.world.conclude(series.cell(top)) for series in group]
            for group, top in zip(self.groups, ceilings, strict=True)
        ]
        kpis = {kpi.name: kpi for trial in self.trials for kpi in self.world.kpis(trial.scenario)}
        notes = dict.fromkeys(note for series in self.series for part in series.parts for note in part.notes)
        return Comparison(groups, list(kpis.values()), self.seed, self.runs, list(notes), self.goal, noun=self.noun)


def _prepared(world: World, trials: Sequence[Trial], jobs: int | None) -> list[list[Series]]:
    def prepare(trial: Trial) -> list[Series]:
        return [Series(trial, policy, world.prepare(trial.scenario, policy)) for policy in trial.policies]

    if jobs == 1 or len(trials) == 1 or not all(is_built_in(policy) for trial in trials for policy in trial.policies):
        return [prepare(trial) for trial in trials]  # a user's own code is not asked to bear threads here
    groups = []
    with workers(jobs) as threads:
        for group in threads.map(partial(prepare, trial) for trial in trials):
            stop_if_abandoned()
            groups.append(group)
    return groups


def _say(sentence: str) -> None:
    print(sentence, file=sys.stderr, flush=True)


def _key(world: World, series: Series, seed: int, paired: Sequence[str]) -> str:
    """Changes with anything that could change the runs, so that a checkpoint is never reused wrongly."""
    inputs = world.identity, series.trial.scenario.identity(), series.policy.identity()
    described = repr((engine_identity(), seed, paired, *inputs))
    return hashlib.sha256(described.encode()).hexdigest()[:20]
