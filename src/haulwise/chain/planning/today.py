"""Plans today from the user's position, and gathers the answer, tables and notes."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from haulwise.chain.build.arrays import build_chain, opening_state
from haulwise.chain.episode import play, world_shocks
from haulwise.chain.planners import PLANNERS
from haulwise.chain.planning import summary
from haulwise.chain.planning.binding_limits import binding_table
from haulwise.chain.planning.futures import FEWEST_RUNS, Futures, affordable, likely_range, play_futures
from haulwise.chain.planning.outlook import contract_table, day_table, outlook_table
from haulwise.chain.planning.page import grids, plan_sections
from haulwise.chain.planning.position import read_state
from haulwise.chain.planning.position_table import position_table
from haulwise.chain.planning.ships import cargo_table, ship_table
from haulwise.chain.planning.surprises import surprises
from haulwise.chain.results.events import flow_table
from haulwise.chain.results.obstacles import obstacles
from haulwise.chain.runs import planner_for
from haulwise.chain.scenario import ChainScenario
from haulwise.contract.plan import Plan, Progress
from haulwise.contract.policy import Policy
from haulwise.errors import InputError, check_whole
from haulwise.policies.catalogue import is_built_in
from haulwise.seeds import check_seed
from haulwise.workers.threads import interruptibly

MAX_RUNS = 1000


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

    onward, default_runs = affordable(chain, start, policy)
    futures = play_futures(today, planner, onward, seed, runs or default_runs, deadline, progress)
    tables, profits = interruptibly(partial(_tables, futures)), [episode.profit for episode in futures.sampled]
    low, high = likely_range(profits).tolist()
    profit = {"mean": float(np.mean(profits)), "low": low, "high": high}

    method = f"The outlook plays the {policy.label} planner through {len(profits)} sampled futures."
    if onward.params != policy.params and start.day < chain.days - 1:
        method += f" To save time it replans only every {onward.params['every']} days, so it errs low."
    if len(profits) < (runs or default_runs):
        method += " There was no time for more."
    notes = [*unused, *obstacles(chain, start), *surprises(chain, start), *summary.risks(tables)]
    notes += dict.fromkeys([*planner.notes, *(note for episode in futures.sampled for note in episode.notes), method])
    figures = {
        "policy": policy.label,
        "day": start.day,
        "runs": len(profits),
        "cash_today": today.cash[0],
        "profit": profit,
        "range_holds": futures.coverage,
    }
    shown = grids(chain, {title: table for title, table in tables.items() if title != "Schedule"})
    answer, brief = summary.answer(futures, tables, profit), summary.brief(futures, tables, method)
    return Plan(answer, tables, plan_sections(futures, shown), figures, notes, list(shown.values()), brief)


def _tables(futures: Futures) -> dict[str, pl.DataFrame]:
    schedule, chain, start = futures.schedule, futures.schedule.chain, futures.schedule.mornings[0]
    flows = flow_table(schedule)
    ships = {"Ships": ship_table(futures), "Cargoes": cargo_table(schedule)} if chain.scenario.ships else {}
    return {
        "Today's flows": flows.filter(day=start.day),
        "Days": day_table(schedule),
        "Schedule": flows,
        **ships,
        "Outlook": outlook_table(futures.sampled),
        "Contracts": contract_table(futures.sampled),
        "Limits": binding_table(futures.sampled),
        "State": position_table(chain, start),
    }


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
