"""The chain as a Gymnasium environment. One step is one day."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from haulwise.chain.drift import advance, drifting
from haulwise.chain.engine import settle
from haulwise.chain.episode import world_shocks
from haulwise.chain.model import Flows, build_chain, no_flows, open_layers, opening_state
from haulwise.chain.scenario import ChainScenario
from haulwise.chain.trimming import scratch_for, trim
from haulwise.environments import SeededEnv
from haulwise.errors import InputError
from haulwise.scenarios.documents import Source, load_scenario

_BOUND = 10.0  # of an observation


class ChainEnv(SeededEnv):
    """An action gives each route a flow, from -1 (none) to 1 (its source's or process's daily cap).

    Flows are cut back to what is feasible. The reward is the day's discounted cash over `reward_scale`.
    `reset(seed=s)` starts run 0 of `haulwise run --seed s`, and each later reset the next run.
    """

    def __init__(
        self, scenario: Source = "phosphate", settings: Mapping[str, Any] | None = None, render_mode: None = None
    ) -> None:
        self.chain = chain = build_chain(load_scenario(ChainScenario, scenario, settings))
        self.state = opening_state(chain)
        self.reward_scale = max(float(chain.price @ chain.client_cap), 1.0)
        feeds = np.tile(chain.process_cap, (len(chain.pile_capacity), 1))
        ships = np.minimum(chain.process_cap[:, None], chain.client_cap)
        self._routes = (chain.mine_routes, np.ones(feeds.shape, bool), chain.client_routes)
        self._caps = (np.where(chain.mine_routes, chain.mine_cap[:, None], 0), feeds, ships)
        self._scratch, self._shocks = scratch_for(self.state), np.zeros((0, 0))
        self.action_space = gymnasium.spaces.Box(-1, 1, (sum(int(routes.sum()) for routes in self._routes),))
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
        cash = settle(chain, state, flows)
        advance(chain, state, self._shocks[day])
        reward = cash * chain.gamma**day / self.reward_scale
        finished = state.day == chain.days
        return self._observe(), reward, finished, False, {"cash": cash}

    def flows_of(self, action: np.ndarray) -> Flows:
        """What the action would move today."""
        shares = (np.clip(np.asarray(action, float), -1, 1) + 1) / 2
        if shares.shape != self.action_space.shape or np.isnan(shares).any():
            raise InputError(f"An action is an array of shape {self.action_space.shape}, with no NaN.")
        flows, start = no_flows(self.chain), 0
        for stage, routes, caps in zip(Flows._fields, self._routes, self._caps, strict=True):
            most = caps[routes]
            getattr(flows, stage)[routes] = shares[start : start + len(most)] * most
            start += len(most)
        trim(self.chain, self.state, flows, self._scratch)
        return flows

    def action_of(self, flows: Flows) -> np.ndarray:
        """The action that asks for these flows, for imitating a planner. It is in double precision."""
        stages = zip(Flows._fields, self._routes, self._caps, strict=True)
        shares = [_share(getattr(flows, stage), caps)[routes] for stage, routes, caps in stages]
        return 2 * np.concatenate(shares) - 1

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
        ]
        return np.concatenate([part.ravel() for part in parts]).clip(-_BOUND, _BOUND).astype(np.float32)


def _share(amount: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Zero where there is no whole."""
    return amount / np.where(whole > 0, whole, np.inf)
