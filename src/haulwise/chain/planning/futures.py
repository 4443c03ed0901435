"""What follows today's flows: the planner, played to the last day on expected grades and through sampled futures."""

import math
import os
import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from haulwise.chain.episode import Episode, play, world_shocks
from haulwise.chain.model import Chain, State, size_of
from haulwise.chain.planners.base import Planner
from haulwise.chain.runs import planner_for
from haulwise.contract.plan import Progress
from haulwise.contract.policy import Policy
from haulwise.kernel import Floats
from haulwise.workers.threads import Threads, wait_for

FEWEST_RUNS = 2
_LARGE = 1000  # a chain's size


@dataclass(frozen=True)
class Futures:
    schedule: Episode  # in which no grade is pushed from its path back to the mean
    sampled: list[Episode]

    @property
    def coverage(self) -> float:
        """The share of futures that `likely_range` can be expected to hold."""
        return min(0.9, (len(self.sampled) - 1) / (len(self.sampled) + 1))


def likely_range(values: np.ndarray | list) -> np.ndarray:
    """[low and high, ...] over the first axis: nine in ten, or with fewer than 20 values, the lowest and highest."""
    return np.quantile(values, [0.05, 0.95], axis=0, method="weibull")


def affordable(chain: Chain, start: State, policy: Policy) -> tuple[Policy, int]:
    """The planner of the futures and their number, from the size of the job and never from the clock."""
    days, size = chain.days - start.day, size_of(chain)
    replans = int(np.clip(90_000 / size, 50, 540))  # that all futures together can afford
    runs = int(np.clip(replans // days, 5, 19))
    every = math.floor(days * runs / replans)
    if policy.source != "lookahead" or "every" in policy.params or every <= 1:
        return policy, runs
    coarser = {"periods": 4, "branches": 1} if size > _LARGE else {}
    return replace(policy, params={**coarser, **policy.params, "every": every}), runs


def play_futures(
    today: Episode,
    todays_planner: Planner,
    policy: Policy,
    seed: int,
    runs: int,
    deadline: float,
    progress: Progress | None,
) -> Futures:
    """None is started after the deadline, beyond the schedule and the first few."""
    chain, state = today.chain, today.mornings[0]

    def future(run: int, luck: float) -> Episode | None:
        if run >= FEWEST_RUNS and time.monotonic() > deadline:
            return None
        planner = planner_for(chain, policy, seed, run)
        planner.carry_on_from(todays_planner)

        def decide(morning: State) -> Floats:
            return today.flows[0] if morning.day == state.day else planner.decide(morning)

        episode = play(chain, state, decide, luck * world_shocks(chain, state, seed, run), policy.label)
        return replace(episode, notes=tuple(planner.notes))

    episodes = []
    with Threads(os.cpu_count() or 1) as threads:
        jobs = [threads.submit(partial(future, *each)) for each in [(0, 0.0), *((run, 1.0) for run in range(runs))]]
        for done, job in enumerate(jobs, start=1):
            if (episode := wait_for(job)) is not None:
                episodes.append(episode)
            if progress:
                progress(done / len(jobs))
    return Futures(episodes[0], episodes[1:])
