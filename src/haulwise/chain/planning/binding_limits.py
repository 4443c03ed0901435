"""Which limits hold a plan back, how often, and what easing them would be worth."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import polars as pl

from haulwise.chain.episode import Episode
from haulwise.chain.limits import contracts, limits_of
from haulwise.chain.model import Chain, State
from haulwise.chain.solving.many_days.horizon import Horizon
from haulwise.chain.solving.numbering import Numbering

EASING = 0.05
_OFTEN = 0.1  # of days
_PERIODS = 6
# The kinds of limit that could be eased, and the field of `Chain` that holds each.
_FIELDS = {
    "mine's daily cap": "mine_cap",
    "pile's capacity": "pile_capacity",
    "process's daily cap": "process_cap",
    "client's daily cap": "client_cap",
    "contract": "contract",
}


class _LimitOn(NamedTuple):
    """One mine's, pile's, process's or client's limit of one kind."""

    kind: str
    number: int
    name: str


def binding_table(episodes: Sequence[Episode]) -> pl.DataFrame:
    """Limits that are reached today or often, the most valuable first."""
    reached = [_tonnages_reached(episode) | _grades_reached(episode) for episode in episodes]
    binding = {}
    for limit in reached[0]:
        days = np.array([each[limit] for each in reached])  # [episode, day]
        today, share = days[0, 0], float(days.mean())
        ever_filled = limit.kind == "contract" and days[:, -1].any()
        if today or share >= _OFTEN or ever_filled:
            binding[limit] = "yes" if today else "no", round(100 * share, 0)
    worth = _worth(episodes[0].chain, episodes[0].mornings[0], [limit for limit in binding if limit.kind in _FIELDS])
    rows = [(limit.kind, limit.name, *figures, worth.get(limit)) for limit, figures in binding.items()]
    share_heading, worth_heading = "days that it binds (%)", f"worth of {100 * EASING:g} % more ($)"
    schema = {"limit": str, "of": str, "binds today": str, share_heading: float, worth_heading: float}
    table = pl.DataFrame(rows, schema, orient="row")
    return table.sort(worth_heading, share_heading, descending=True, nulls_last=True, maintain_order=True)


def _tonnages_reached(episode: Episode) -> dict[_LimitOn, np.ndarray]:
    """[day] flags for each limit."""
    chain = episode.chain
    by_day = [
        [*limits_of(chain, morning, flows), contracts(chain, night)]
        for morning, flows, night in zip(episode.mornings, episode.flows, episode.mornings[1:], strict=False)
    ]
    found = {}
    for days in zip(*by_day, strict=True):
        kind, names = days[0].kind, days[0].names
        if kind in _FIELDS:
            flags = np.array([limit.reached for limit in days])
            for number, name in enumerate(names):
                found[_LimitOn(kind, number, name)] = flags[:, number]
    return found


def _grades_reached(episode: Episode) -> dict[_LimitOn, np.ndarray]:
    """[day] flags for each side of each client's window: whether it bought product of just that grade."""
    chain = episode.chain
    grade = episode.history("product_grade")[1:, :, None]  # [day, process, 1, element]
    sold = episode.accepted()[..., None] > 0  # [day, process, client, 1]
    found = {}
    for side, edges in (("lowest", chain.grade_min), ("highest", chain.grade_max)):
        touching = (np.isclose(grade, edges, rtol=1e-4, atol=0) & (edges > 0) & sold).any(axis=1)
        for element, element_name in enumerate(chain.scenario.elements):
            for client, name in enumerate(chain.scenario.clients):
                found[_LimitOn(f"{side} {element_name}", client, name)] = touching[:, client, element]
    return found


def _worth(chain: Chain, state: State, limits: Sequence[_LimitOn]) -> dict[_LimitOn, float]:
    """The gain in a plan on expected grades, when each limit alone is eased."""
    eased = deepcopy(chain)
    horizon = Horizon(eased, Numbering(chain), _PERIODS)
    base = horizon.optimistic_value(state)
    worth = {}
    for limit in limits:
        amounts = getattr(eased, _FIELDS[limit.kind])
        as_given = amounts[limit.number]
        amounts[limit.number] = as_given * (1 + EASING)
        worth[limit] = round(horizon.optimistic_value(state) - base, 0)
        amounts[limit.number] = as_given
    return worth
