"""Finds the fewest trucks that meet one period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.haulage.build.allocation import apportion
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.chance import needed_for, spread_over
from haulwise.haulage.planning.limits import cut_back, limit_in_the_runs, limits_on_paper, mostly_waits, overworked
from haulwise.haulage.planning.period_mine import PeriodMine
from haulwise.haulage.planning.places import Places
from haulwise.haulage.planning.schedule.periods import Period
from haulwise.haulage.planning.steering import Steering
from haulwise.haulage.planning.textbook import Textbook, textbook
from haulwise.haulage.planning.trial import Trial, try_fleet
from haulwise.haulage.scenario.fleets import MAX_TRUCKS
from haulwise.workers.threads import stop_if_abandoned

# The hours of the mine that are played in each round of steering, and then to judge a fleet.
FIRST_ROUNDS = (48,) * 6 + (96,) * 3
NEXT_ROUNDS = (192, 192, 384, 768)
JUDGING = 3000
MARGIN = 0.05  # below the most that a shovel, dump or road can pass, which would take an endless queue
ATTEMPTS = 12  # at cutting a period back


class Options(NamedTuple):
    chance: float  # percent, with which each period is to be met
    seed: int
    runs: int | None
    policy: Policy | None = None  # in place of the mine's own dispatching


@dataclass(frozen=True)
class Sized:
    """One period's answer. The trial and the textbook are for the tonnes that are `planned`."""

    period: Period
    limits: list[str]  # that keep any fleet from meeting it
    out_of_reach: float  # tonnes
    planned: Period
    unmoved: float  # tonnes, by the scenario's own fleet
    trial: Trial | None = None
    paper: Textbook | None = None
    spread: float = 0.0
    assumed: Sequence[str] = ()  # about its routes


class _Search:
    def __init__(
        self, scenario: PlannedScenario, places: Places, period: Period, options: Options, standby: bool
    ) -> None:
        self.scenario, self.options, self.mine = scenario, options, PeriodMine(scenario, places, period, standby)
        shovels = self.mine.document["shovels"]
        loadable = np.isfinite(
            scenario.layout.mine.service[:, [list(scenario.shovels).index(name) for name in shovels]]
        )
        self.todays = scenario.layout.mine.fleets.count * loadable.any(axis=1)
        self.sample = self.mine.with_fleet(np.minimum(loadable.sum(axis=1), 1))
        self.paper = textbook(self.sample.layout.mine, self.mine.rates, np.maximum(self.todays, 1e-9))
        self.steering = Steering(self.sample, self.mine.rates, self.paper)
        if options.policy:
            self.mine.set_targets()
        self.trials: dict[int, Trial] = {}

    def counts(self, trucks: int) -> np.ndarray:
        shares = self.paper.trucks.sum(axis=1)
        return np.bincount(list(apportion(trucks, shares, np.zeros(len(shares)))), minlength=len(shares))

    def _steered(self, counts: np.ndarray) -> PlannedScenario:
        """A policy prepares for each fleet, and must do so before the steering changes the scenario's arrays."""
        scenario = self.mine.with_fleet(counts)
        if self.options.policy:
            self.steering.rule = rule_for(scenario, self.options.policy)
        return scenario

    def trial(self, counts: np.ndarray, rounds: tuple[int, ...] = NEXT_ROUNDS) -> Trial:
        stop_if_abandoned()
        scenario = self._steered(counts)
        self.steering.rehearse(scenario, rounds)
        runs = self.options.runs or max(self.steering.runs_for(scenario, JUDGING), 8)
        return try_fleet(scenario, self.steering, self.options.seed, runs)

    def spread(self, trial: Trial) -> float:
        return spread_over(self.mine.period.hours, trial, self.scenario)

    def needed(self, trial: Trial) -> float:
        """The share of the tonnes that it must move on average."""
        return needed_for(self.options.chance, self.spread(trial))

    def fewest(self) -> Trial | None:
        """None if even far too many trucks fall short."""
        in_cycle = self.paper.trucks.sum()
        trucks = _within(in_cycle / 0.7, 1, MAX_TRUCKS)
        moved = self.steering.rehearse(self._steered(self.counts(trucks)), FIRST_ROUNDS)
        trucks = _within(trucks / max(moved, 0.7), 1, MAX_TRUCKS)
        too_few, enough, last = 0, MAX_TRUCKS + 1, None
        while enough - too_few > 1:
            trial = self.trials[trucks] = self.trial(self.counts(trucks))
            short = self.needed(trial) / max(trial.attained, 1e-3)
            if short <= 1:
                enough = trucks
            elif enough > MAX_TRUCKS and (mostly_waits(trial) or overworked(trial).any()):
                return None
            else:
                too_few = trucks
            # Tonnes grow as a power of the trucks, which the last two trials show.
            power = 0.9 if last is None else math.log(last[1] / short) / math.log(trucks / last[0])
            last = trucks, short
            trucks = _within(trucks * min(short ** (1 / min(max(power, 0.05), 1)), 1.5), too_few + 1, enough - 1)
        return self.trials.get(enough)

    def unmoved_today(self, needed: Trial | None) -> float:
        if not self.todays.any():
            return self.mine.period.tonnes
        if needed and (self.todays >= needed.counts).all():
            return needed.unmoved * self.mine.period.tonnes
        tried = next((trial for trial in self.trials.values() if (trial.counts == self.todays).all()), None)
        return (tried or self.trial(self.todays, FIRST_ROUNDS + NEXT_ROUNDS)).unmoved * self.mine.period.tonnes


def size_period(scenario: PlannedScenario, places: Places, period: Period, options: Options) -> Sized:
    """A period that cannot be met is cut back until it can, so that the rest of it is still planned."""
    names: list[str] = []
    planned = in_reach = period
    standby = scenario.calibration is not None
    for _ in range(ATTEMPTS):
        if not planned.movements:
            break
        search = _Search(scenario, places, planned, options, standby)
        limits = limits_on_paper(search.sample, search.mine.rates)
        if limits is None and (trial := search.fewest()):
            paper, spread = textbook(search.sample.layout.mine, search.mine.rates, trial.counts), search.spread(trial)
            out_of_reach = period.tonnes - in_reach.tonnes
            if names:
                unmoved = out_of_reach + _Search(scenario, places, in_reach, options, standby).unmoved_today(None)
            else:
                unmoved = search.unmoved_today(trial)
            return Sized(period, names, out_of_reach, planned, unmoved, trial, paper, spread, search.mine.assumed)
        if standby:  # a shovel that was merely not needed in the export is no limit
            standby = False
            continue
        if limits is None:
            largest = search.trials[max(search.trials)]
            limits = limit_in_the_runs(search.sample, largest, search.needed(largest))
        names += [name for name in limits.names if name not in names]
        in_reach, planned = cut_back(search.mine, limits), cut_back(search.mine, limits, MARGIN)
    return Sized(period, names, period.tonnes, period._replace(movements=[]), period.tonnes)


def _within(trucks: float, least: int, most: int) -> int:
    return min(max(math.ceil(trucks - 1e-6), least), most)
