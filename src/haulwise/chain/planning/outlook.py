"""What follows today's flows: sampled futures played to the last day, and tables that sum them up."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from haulwise.chain.episode import Episode, play, world_shocks
from haulwise.chain.model import Chain, Flows, State
from haulwise.chain.runs import planner_for
from haulwise.contract.plan import Progress
from haulwise.contract.policy import Policy
from haulwise.workers.threads import Threads, wait_for

FEWEST_RUNS = 2
NEARLY = 0.99  # of a contract counts as filled
_MOST_SPANS = 12


def play_futures(
    chain: Chain,
    state: State,
    today: Flows,
    policy: Policy,
    seed: int,
    runs: int,
    deadline: float,
    progress: Progress | None,
) -> list[Episode]:
    """None is started after the deadline, beyond the first few."""

    def future(run: int) -> Episode | None:
        if run >= FEWEST_RUNS and time.monotonic() > deadline:
            return None
        planner = planner_for(chain, policy, seed, run)

        def decide(morning: State) -> Flows:
            return today if morning.day == state.day else planner.decide(morning)

        episode = play(chain, state, decide, world_shocks(chain, state, seed, run), policy.label)
        return replace(episode, notes=tuple(planner.notes))

    episodes = []
    with Threads(os.cpu_count() or 1) as threads:
        jobs = [threads.submit(partial(future, run)) for run in range(runs)]
        for done, job in enumerate(jobs, start=1):
            episode = wait_for(job)
            if episode is not None:
                episodes.append(episode)
            if progress:
                progress(done / runs)
    return episodes


def likely_range(values: Sequence[float]) -> tuple[float, float, float]:
    """The low end, mean and high end of a 90 % prediction interval for one more run."""
    from scipy.special import stdtrit

    count, mean = len(values), float(np.mean(values))
    reach = float(stdtrit(count - 1, 0.95) * np.std(values, ddof=1) * np.sqrt(1 + 1 / count))
    return mean - reach, mean, mean + reach


def outlook_table(episodes: Sequence[Episode]) -> pl.DataFrame:
    first, days = episodes[0].mornings[0].day, len(episodes[0].cash)
    starts = np.arange(0, days, math.ceil(days / _MOST_SPANS))
    ends = np.append(starts[1:], days)

    def summed(daily: list[np.ndarray]) -> np.ndarray:
        return np.add.reduceat(np.mean(daily, axis=0), starts)

    so_far = np.array([episode.discounted.cumsum()[ends - 1] for episode in episodes])
    low, mean, high = np.transpose([likely_range(list(values)) for values in so_far.T])
    return pl.DataFrame(
        {
            "from day": first + starts,
            "to day": first + ends - 1,
            "dug (t)": summed([episode.moved("mine_to_pile").sum(axis=(1, 2)) for episode in episodes]),
            "sold (t)": summed([episode.accepted().sum(axis=(1, 2)) for episode in episodes]),
            "closing stock (t)": np.mean([episode.history("stock")[ends].sum(axis=1) for episode in episodes], axis=0),
            "profit so far ($)": mean,
            "low ($)": low,
            "high ($)": high,
        }
    )


def contract_table(episodes: Sequence[Episode]) -> pl.DataFrame:
    chain = episodes[0].chain
    delivered = np.array([episode.mornings[-1].delivered for episode in episodes])
    return pl.DataFrame(
        {
            "client": list(chain.scenario.clients),
            "contract (t)": chain.contract,
            "delivered (t)": episodes[0].mornings[0].delivered,
            "expected by the end (t)": delivered.mean(axis=0),
            "worst future (t)": delivered.min(axis=0),
            "expected shortfall (t)": np.maximum(chain.contract - delivered, 0).mean(axis=0),
            "risk of falling short (%)": 100 * (delivered < NEARLY * chain.contract).mean(axis=0),
        }
    )
