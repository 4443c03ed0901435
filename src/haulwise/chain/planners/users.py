"""A user's own function as a planner."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from haulwise.chain.model import Chain, Flows, State, build_chain, no_flows
from haulwise.chain.planners.base import Planner
from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.errors import InputError, suggest
from haulwise.policies.own_code.calling import Form, blaming

FORM = Form(("chain", "state"), "returns the day's flows")


class UsersPlanner(Planner):
    """The chain that the function gets is read-only. The state, scenario and parameters are its own copies."""

    def __init__(self, chain: Chain, policy: Policy) -> None:
        super().__init__(chain, Keys(), 0)
        self.policy, self.params = policy, copy.deepcopy(policy.params)
        self.shown = build_chain(chain.scenario.model_copy(deep=True)).read_only()

    def decide(self, state: State) -> Flows:
        day = state.day  # the function may change its copy
        with blaming(self.policy.label, lambda: f"day {day}"):
            return _as_flows(self.chain, self.policy.source(self.shown, state, **self.params))


def _as_flows(chain: Chain, given: Any) -> Flows:
    if isinstance(given, Flows):
        given = {stage: getattr(given, stage) for stage in Flows._fields}
    if not isinstance(given, Mapping):
        raise InputError(f"return a dictionary of {', '.join(Flows._fields)}, not {given!r:.60}.")
    flows = no_flows(chain)
    for stage, tonnes in given.items():
        if stage not in Flows._fields:
            raise InputError(f"there is no stage {stage}. {suggest(str(stage), Flows._fields)}")
        table = getattr(flows, stage)
        table[:] = _as_table(tonnes, table.shape, stage)
    return flows


def _as_table(tonnes: Any, shape: tuple[int, int], stage: str) -> np.ndarray:
    with suppress(TypeError, ValueError):
        table = np.array(tonnes, float)
        if table.shape == shape:
            return table
    raise InputError(f"{stage} must be {shape[0]} rows of {shape[1]} numbers.")
