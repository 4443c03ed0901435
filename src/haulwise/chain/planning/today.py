"""Plans today from the user's position, and gathers the answer, tables and notes."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from haulwise.chain.episode import play, world_shocks
from haulwise.chain.model import Chain, State, build_chain, opening_state
from haulwise.chain.planners import PLANNERS
from haulwise.chain.planning.binding_limits import binding_table
from haulwise.chain.planning.outlook import (
    FEWEST_RUNS,
    NEARLY,
    contract_table,
    likely_range,
    outlook_table,
    play_futures,
)
from haulwise.chain.planning.page import plan_sections
from haulwise.chain.planning.position import read_state, surprises
from haulwise.chain.planning.position_table import position_table
from haulwise.chain.results.events import flow_table
from haulwise.chain.results.unreachable_clients import unreachable_clients
from haulwise.chain.runs import planner_for
from haulwise.chain.scenario import ChainScenario
from haulwise.contract.plan import Plan, Progress
from haulwise.contract.policy import Policy
from haulwise.errors import InputError, check_whole
from haulwise.policies.catalogue import is_built_in
from haulwise.seeds import check_seed
from haulwise.workers.threads import interruptibly

MAX_RUNS = 1000
_LARGE = 600  # a scenario's size


def plan(
    scenario: ChainScenario,
    *,
    state: str | Path | Mapping[str, Any] | None = None,
    policy: Policy | None = None,
    runs: int | None = None,
    seed: int = 0,
    seconds: float | None = None,
    progress: Progress | None = None,
) -> Plan:
    """`seconds` limits today's search, and no more futures are started once it has passed."""
    _check(runs, seed, seconds)
    deadline = time.monotonic() + (seconds or np.inf)
    chain = build_chain(scenario)
    start, unused = (opening_state(chain), ()) if state is None else read_state(chain, state)
    policy = policy or Policy("lookahead", "lookahead")
    planner = planner_for(chain, _within(policy, seconds), seed, 0)
    first_night = world_shocks(chain, start, seed, 0)[:1]
    today = interruptibly(partial(play, chain, start, planner.decide, first_night, policy.label))

    onward, default_runs = _affordable(chain, start, policy)
    episodes = play_futures(chain, start, today.flows[0], onward, seed, runs or default_runs, deadline, progress)
    low, mean, high = likely_range([episode.profit for episode in episodes])
    tables = {
        "Today's flows": flow_table(today),
        "Outlook": outlook_table(episodes),
        "Contracts": contract_table(episodes),
        "Limits": binding_table(episodes),
        "State": position_table(chain, start),
    }
    dug = today.moved("mine_to_pile").sum()
    sold = today.accepted().sum()
    answer = (
        f"On day {start.day}, dig {dug:,.0f} t and sell {sold:,.0f} t, for {today.cash[0]:z,.0f} $. From today to the"
        f" end of day {chain.days - 1}, expect a discounted profit of {mean:z,.0f} $"
        f" (90 % range {low:z,.0f} to {high:z,.0f})."
    )
    method = f"The outlook plays {policy.label} through {len(episodes)} sampled futures."
    if onward.params != policy.params and start.day < chain.days - 1:
        method += f" To save time it replans only every {onward.params['every']} days, so it errs low."
    if len(episodes) < (runs or default_runs):
        method += " There was no time for more."
    notes = [*unused, *unreachable_clients(chain, start), *surprises(chain, start), *_at_risk(tables["Contracts"])]
    notes += dict.fromkeys([*planner.notes, *(note for episode in episodes for note in episode.notes), method])
    figures = {
        "policy": policy.label,
        "day": start.day,
        "runs": len(episodes),
        "cash_today": today.cash[0],
        "profit": {"mean": mean, "low": low, "high": high},
    }
    return Plan(answer, tables, plan_sections(today, episodes, tables, policy.label), figures, notes)


def _check(runs: int | None, seed: int, seconds: float | None) -> None:
    if runs is not None:
        check_whole("runs", runs, FEWEST_RUNS, MAX_RUNS)
    check_seed(seed)
    if seconds is not None and not seconds > 0:
        raise InputError(f"seconds must be more than 0, not {seconds}.")


def _within(policy: Policy, seconds: float | None) -> Policy:
    """The policy with this time limit, if it takes one and has none of its own."""
    timed = is_built_in(policy) and "seconds" in PLANNERS.maker_of(policy).PARAMS.model_fields
    return replace(policy, params={"seconds": seconds, **policy.params}) if timed and seconds else policy


def _affordable(chain: Chain, start: State, policy: Policy) -> tuple[Policy, int]:
    """The planner of the outlook and its number of futures, from the size of the job and never from the clock."""
    days, size = chain.days - start.day, chain.scenario.size
    replans = int(np.clip(50_000 / size, 50, 300))  # that all futures together can afford
    runs = int(np.clip(replans // min(days, 30), 5, 20))
    every = math.ceil(days * runs / replans)
    if policy.source != "lookahead" or "every" in policy.params or every == 1:
        return policy, runs
    coarser = {"periods": 4, "branches": 1} if size > _LARGE else {}
    return replace(policy, params={**coarser, **policy.params, "every": every}), runs


def _at_risk(contracts: pl.DataFrame) -> list[str]:
    risks = [f"{client} ({risk:.0f} %)" for client, *_, risk in contracts.rows() if risk > 0]
    return [f"Contracts at risk of ending over {100 * (1 - NEARLY):.0f} % short: {', '.join(risks)}."] if risks else []
