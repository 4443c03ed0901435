"""Numbered runs of a policy: the same ones that `run` compares."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from haulwise.chain.build.arrays import build_chain, opening_state
from haulwise.chain.engine.drift import Purpose, realised, run_stream
from haulwise.chain.episode import Episode, play, world_shocks
from haulwise.chain.model import Chain
from haulwise.chain.planners import planner_maker
from haulwise.chain.planners.base import Planner
from haulwise.chain.scenario import ChainScenario
from haulwise.chain.solving.many_days.foresight import ForesightBound
from haulwise.contract.policy import Policy
from haulwise.scenarios.documents import Source, load_scenario


def planner_for(chain: Chain, policy: Policy, seed: int, run: int) -> Planner:
    return planner_maker(policy)(chain, run_stream(seed, run, int(Purpose.PLANNER)))


def play_run(chain: Chain, policy: Policy, seed: int, run: int) -> Episode:
    start, planner = opening_state(chain), planner_for(chain, policy, seed, run)
    episode = play(chain, start, planner.decide, world_shocks(chain, start, seed, run), policy.label)
    return replace(episode, notes=tuple(f"{policy.label}: {note}" for note in planner.notes))


def foresight_bound(chain: Chain, seed: int, run: int) -> float:
    start = opening_state(chain)
    future = realised(chain, start, world_shocks(chain, start, seed, run))
    return ForesightBound(chain, start, future).solve()


def record(
    scenario: Source,
    policy: Any = "lookahead",
    *,
    seed: int = 0,
    run: int = 0,
    settings: Mapping[str, Any] | None = None,
    **params: Any,
) -> Episode:
    """One run in full. The policy is a built-in name or a function, and `params` are its parameters."""
    chain = build_chain(load_scenario(ChainScenario, scenario, settings))
    return play_run(chain, Policy(getattr(policy, "__name__", str(policy)), policy, params), seed, run)
