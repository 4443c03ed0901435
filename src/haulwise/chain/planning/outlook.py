"""Tables that sum up the days ahead."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from haulwise.chain.episode import Episode
from haulwise.chain.model import received, sent
from haulwise.chain.planning.futures import likely_range
from haulwise.chain.results.events import day_column, day_columns
from haulwise.kernel import Floats

NEARLY = 0.99  # of a contract counts as filled
_MOST_SPANS = 12


def dug(episode: Episode) -> Floats:
    """[day]"""
    return sent(episode.chain, np.array(episode.flows))[:, : episode.chain.first_pile].sum(axis=1)


def day_table(schedule: Episode) -> pl.DataFrame:
    """The schedule in one row a day, with the columns that this chain has a use for."""
    chain, flows, scenario = schedule.chain, np.array(schedule.flows), schedule.chain.scenario
    into, trains = received(chain, flows), np.flatnonzero(chain.route_load)
    ships = into[:, chain.first_ship :]
    loading = [", ".join(np.array(list(scenario.ships), str)[day > 0.5]) for day in ships]
    columns = {
        "ships loading": (scenario.ships, loading),
        "dug (t)": (True, dug(schedule)),
        "processed (t)": (scenario.processes, into[:, chain.first_process : chain.first_buyer].sum(axis=1)),
        "trains": (len(trains), np.round(flows[:, trains] / chain.route_load[trains]).sum(axis=1).astype(int)),
        "railed (t)": (len(trains), flows[:, trains].sum(axis=1)),
        "loaded (t)": (scenario.ships, ships.sum(axis=1)),
        "to clients (t)": (scenario.clients, into[:, chain.first_buyer : chain.first_ship].sum(axis=1)),
        "closing stock (t)": (scenario.piles, schedule.history("stock")[1:].sum(axis=1)),
    }
    figures = [pl.Series(name, values) for name, (wanted, values) in columns.items() if wanted]
    return pl.DataFrame([*day_columns(chain, schedule.days), *figures])


def outlook_table(episodes: Sequence[Episode]) -> pl.DataFrame:
    first, days = episodes[0].mornings[0].day, len(episodes[0].cash)
    starts = np.arange(0, days, math.ceil(days / _MOST_SPANS))
    ends = np.append(starts[1:], days)

    def summed(daily: list[np.ndarray]) -> np.ndarray:
        return np.add.reduceat(np.mean(daily, axis=0), starts)

    so_far = np.array([episode.discounted.cumsum()[ends - 1] for episode in episodes])
    low, high = likely_range(so_far)
    chain = episodes[0].chain
    dates = {"from": first + starts, "to": first + ends - 1} if chain.scenario.start else {}
    return pl.DataFrame(
        {
            **{name: day_column(chain, name, days) for name, days in dates.items()},
            "from day": first + starts,
            "to day": first + ends - 1,
            "dug (t)": summed([dug(episode) for episode in episodes]),
            "sold (t)": summed([episode.accepted().sum(axis=1) for episode in episodes]),
            "closing stock (t)": np.mean([episode.history("stock")[ends].sum(axis=1) for episode in episodes], axis=0),
            "profit so far ($)": so_far.mean(axis=0),
            "low ($)": low,
            "high ($)": high,
        }
    )


def contract_table(episodes: Sequence[Episode]) -> pl.DataFrame:
    """Of clients. A shortfall is counted from the least that each must have."""
    chain, clients = episodes[0].chain, slice(len(episodes[0].chain.scenario.clients))
    delivered, owed = np.array([episode.taken()[clients] for episode in episodes]), chain.owed[clients]
    return pl.DataFrame(
        {
            "client": pl.Series(list(chain.scenario.clients), dtype=pl.String),
            "contract (t)": chain.contract[clients],
            "delivered (t)": episodes[0].mornings[0].delivered[clients],
            "expected by the end (t)": delivered.mean(axis=0),
            "worst future (t)": delivered.min(axis=0),
            "expected shortfall (t)": np.maximum(owed - delivered, 0).mean(axis=0),
            "risk of falling short (%)": 100 * (delivered < NEARLY * owed).mean(axis=0),
        }
    )
