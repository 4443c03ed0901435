"""A user's own function as a planner."""

import copy
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from haulwise.chain.model import Chain, Flows, State, build_chain, no_flows
from haulwise.chain.planners.base import Planner
from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.errors import InputError, describe_failure, suggest


def check_function(policy: Policy) -> None:
    try:
        inspect.signature(policy.source).bind("chain", "state", **policy.params)
    except (TypeError, ValueError) as error:
        raise InputError(f"policy {policy.label} must be a function of (chain, state): {error}.") from None


class UsersPlanner(Planner):
    """The chain that the function gets is read-only. The state, scenario and parameters are its own copies."""

    def __init__(self, chain: Chain, policy: Policy) -> None:
        super().__init__(chain, Keys(), 0)
        self.policy, self.params = policy, copy.deepcopy(policy.params)
        self.shown = build_chain(chain.scenario.model_copy(deep=True)).read_only()

    def decide(self, state: State) -> Flows:
        where = f"policy {self.policy.label}, day {state.day}"
        try:
            given = self.policy.source(self.shown, state, **self.params)
        except (Exception, SystemExit) as error:
            raise InputError(f"{where}: it raised {describe_failure(error)}") from error
        if isinstance(given, Flows):
            given = {stage: getattr(given, stage) for stage in Flows._fields}
        if not isinstance(given, Mapping):
            raise InputError(f"{where}: return a dictionary of {', '.join(Flows._fields)}, not {given!r:.60}.")
        flows = no_flows(self.chain)
        for stage, tonnes in given.items():
            if stage not in Flows._fields:
                raise InputError(f"{where}: there is no stage {stage}. {suggest(str(stage), Flows._fields)}")
            _fill(getattr(flows, stage), tonnes, f"{where}: {stage}")
        return flows


def _fill(table: np.ndarray, tonnes: Any, what: str) -> None:
    try:
        table[:] = np.array(tonnes, float).reshape(table.shape if np.shape(tonnes) == table.shape else 0)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be {table.shape[0]} rows of {table.shape[1]} numbers.") from None
