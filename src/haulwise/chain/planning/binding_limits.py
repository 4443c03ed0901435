"""Which limits hold a plan back, how often, and what easing them would be worth."""

from collections.abc import Sequence
from copy import deepcopy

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
_FIELDS = {
    "mine's daily cap": "mine_cap",
    "pile's capacity": "pile_capacity",
    "process's daily cap": "process_cap",
    "client's daily cap": "client_cap",
    "contract": "contract",
}


def binding_table(episodes: Sequence[Episode]) -> pl.DataFrame:
    """Limits that are reached today or often, the most valuable first."""
    chain, state = episodes[0].chain, episodes[0].mornings[0]
    reached = [_reached(episode) for episode in episodes]
    rows = []
    for (kind, k, name), days in reached[0].items():
        share = float(np.mean([each[kind, k, name] for each in reached]))
        filled = kind == "contract" and any(each[kind, k, name][-1] for each in reached)
        if days[0] or share >= _OFTEN or filled:
            rows.append((kind, k, name, "yes" if days[0] else "no", round(100 * share, 0)))
    worth = _worth(chain, state, [row[:2] for row in rows if row[0] in _FIELDS])
    schema = {
        "limit": str,
        "of": str,
        "binds today": str,
        "days that it binds (%)": float,
        f"worth of {100 * EASING:g} % more ($)": float,
    }
    table = pl.DataFrame([(kind, *rest, worth.get((kind, k))) for kind, k, *rest in rows], schema, orient="row")
    return table.sort(table.columns[:2:-1], descending=True, nulls_last=True, maintain_order=True)


def _reached(episode: Episode) -> dict[tuple[str, int, str], np.ndarray]:
    """[day] flags for each limit."""
    chain, clients = episode.chain, list(episode.chain.scenario.clients)
    days = [
        [*limits_of(chain, morning, flows), contracts(chain, night)]
        for morning, flows, night in zip(episode.mornings, episode.flows, episode.mornings[1:], strict=False)
    ]
    found: dict[tuple[str, int, str], np.ndarray] = {}
    for series in zip(*days, strict=True):
        if series[0].kind in _FIELDS:
            flags = np.array([limit.reached for limit in series])
            found |= {(series[0].kind, k, name): flags[:, k] for k, name in enumerate(series[0].names)}
    grade, sold = episode.history("product_grade")[1:, :, None], episode.accepted()[..., None] > 0
    for side, edges in (("lowest", chain.grade_min), ("highest", chain.grade_max)):
        touching = (np.isclose(grade, edges, rtol=1e-4, atol=0) & (edges > 0) & sold).any(axis=1)
        for e, element in enumerate(chain.scenario.elements):
            found |= {(f"{side} {element}", k, name): touching[:, k, e] for k, name in enumerate(clients)}
    return found


def _worth(chain: Chain, state: State, limits: Sequence[tuple[str, int]]) -> dict[tuple[str, int], float]:
    """The gain in a plan on expected grades, when each limit alone is eased."""
    eased = deepcopy(chain)
    horizon = Horizon(eased, Numbering(chain), _PERIODS)
    base, worth = horizon.optimistic_value(state), {}
    for kind, k in limits:
        amounts = getattr(eased, _FIELDS[kind])
        amounts[k] *= 1 + EASING
        worth[kind, k] = round(horizon.optimistic_value(state) - base, 0)
        amounts[k] = getattr(chain, _FIELDS[kind])[k]
    return worth
