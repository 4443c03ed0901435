"""The chain as a Gymnasium environment. One step is one day."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from haulwise.chain.build.arrays import build_chain, opening_state
from haulwise.chain.engine.day import settle
from haulwise.chain.engine.drift import advance, drifting
from haulwise.chain.engine.trimming import scratch_for, trim
from haulwise.chain.episode import world_shocks
from haulwise.chain.model import are_ships, open_layers
from haulwise.chain.scenario import ChainScenario
from haulwise.environments import SeededEnv
from haulwise.errors import InputError
from haulwise.scenarios.documents import Source, load_scenario

_BOUND = 10.0  # of an observation


class ChainEnv(SeededEnv):
    """An action gives each route a flow, from -1 (none) to 1 (the least daily cap on its way).

    Flows are cut back to what is feasible. The reward is the day's discounted cash over `reward_scale`.
    `reset(seed=s)` starts run 0 of `haulwise run --seed s`, and each later reset the next run.
    """

    def __init__(
        self, scenario: Source = "phosphate", settings: Mapping[str, Any] | None = None, render_mode: None = None
    ) -> None:
        self.chain = chain = build_chain(load_scenario(ChainScenario, scenario, settings))
        self.state = opening_state(chain)
        self.reward_scale = max(float(chain.price @ chain.client_cap), 1.0)
        self._scratch, self._shocks = scratch_for(chain), np.zeros((0, 0))
        self.action_space = gymnasium.spaces.Box(-1, 1, self._scratch.sizes.shape)
        self.observation_space = gymnasium.spaces.Box(-_BOUND, _BOUND, self._observe().shape)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        self.state = opening_state(self.chain)
        self._shocks = world_shocks(self.chain, self.state, *self._next_run(seed))
        return self._observe(), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        chain, state, day = self.chain, self.state, self.state.day
        if day >= len(self._shocks):
            raise gymnasium.error.ResetNeeded("Call reset to start an episode.")
        flows = self.flows_of(action)
        cash = settle(chain, state, flows, self._scratch.ledger)
        advance(chain, state, self._shocks[day])
        reward = cash * chain.gamma**day / self.reward_scale
        finished = state.day == chain.days
        return self._observe(), reward, finished, False, {"cash": cash}

    def flows_of(self, action: np.ndarray) -> np.ndarray:
        """What the action would move today."""
        shares = (np.clip(np.asarray(action, float), -1, 1) + 1) / 2
        if shares.shape != self.action_space.shape or np.isnan(shares).any():
            raise InputError(f"An action is an array of shape {self.action_space.shape}, with no NaN.")
        flows = shares * self._scratch.sizes
        trim(self.chain, self.state, flows, self._scratch)
        return flows

    def action_of(self, flows: np.ndarray) -> np.ndarray:
        """The action that asks for these flows, for imitating a planner. It is in double precision."""
        return 2 * _share(flows, self._scratch.sizes) - 1

    def _observe(self) -> np.ndarray:
        chain, state = self.chain, self.state
        typical = chain.grade_mean.max(axis=0)
        parts = [
            np.array([1 - state.day / chain.days]),
            state.left / chain.layer_tonnes,
            _share(state.layer_grade[open_layers(chain, state)], typical),
            _share(state.stock, chain.pile_capacity),
            _share(state.pile_grade, typical),
            _share(chain.contract - state.delivered, chain.contract),
            *(_share(now - mean, sd) for now, mean, sd, _ in drifting(chain, state)),
            _share(state.en_route, chain.pile_capacity),
            _share(state.cargo_grade[are_ships(chain)], typical),
        ]
        return np.concatenate([part.ravel() for part in parts]).clip(-_BOUND, _BOUND).astype(np.float32)


def _share(amount: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Zero where there is no whole."""
    return amount / np.where(whole > 0, whole, np.inf)
