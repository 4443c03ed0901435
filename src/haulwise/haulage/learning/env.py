"""`haulwise/Haulage-v0`: a step is one truck's request, and the action is the shovel or dump to send it to."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from haulwise.environments import SeededEnv
from haulwise.haulage.learning.episodes import Episodes, variants_of
from haulwise.haulage.learning.stepping import BOUND, OVER
from haulwise.haulage.results.kpis import measure
from haulwise.seeds import episode_seed

Info = dict[str, Any]


def _spaces(episodes: Episodes) -> tuple[spaces.Box, spaces.Discrete]:
    return spaces.Box(-BOUND, BOUND, episodes.observations.shape[1:], np.float32), spaces.Discrete(episodes.actions)


class HaulageEnv(SeededEnv):
    """One shift at a time.

    scenario: a built-in name, a file or a dictionary, or a list of them to draw from for each episode.
    settings: scenario keys to override. A list or range is drawn from for each episode.
    features: "raw", "corrected" or "projected". An observation is a row of `columns` for each action, flattened.
    reward: "loads" dumped since the last step, or minus the tens of truck "minutes" that the step cost.

    The mine works on after its shift, so an episode is truncated and never terminated.
    """

    def __init__(
        self,
        scenario: Any = "mine-a",
        settings: Mapping[str, Any] | None = None,
        features: str = "corrected",
        reward: str = "loads",
        render_mode: None = None,
    ) -> None:
        self._episodes = Episodes(variants_of(scenario, settings), 1, features, reward)
        self._steps, self._observation = self._episodes.steps, self._episodes.observations[0]
        self._playing = False
        self.columns = self._episodes.columns
        self.observation_space, self.action_space = _spaces(self._episodes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy looks at its own shift."""
        vars(self).update(state)
        self._observation = self._episodes.observations[0]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, Info]:
        self._episodes.start(0, *self._next_run(seed))
        self._episodes.advance(acting=False)
        self._playing = True
        return self._observation.copy(), {"action_mask": self.action_masks().view(np.int8)}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, Info]:
        if not self._playing:
            raise ResetNeeded("The shift is over, or has not begun. Call reset().")
        steps = self._steps
        steps.actions[0] = operator.index(action)
        over = self._episodes.advance(True)
        info: Info = {"action_mask": steps.masks[0].astype(np.int8)}
        if over:
            self._playing, info["tph"] = False, self._episodes.throughput(0)
        return self._observation.copy(), steps.rewards.item(), False, over, info

    def action_masks(self) -> np.ndarray:
        """Which actions are candidates. Any other sends the truck to the nearest candidate."""
        return self._steps.masks[0].copy()

    def kpis(self) -> dict[str, float]:
        """Every KPI of the shift that has just ended."""
        if self._playing or self._playing_seed is None:
            raise ResetNeeded("KPIs are known once a shift has ended, and until the next reset.")
        episode = self._episodes.playing[0]
        batch = measure(self._episodes.variants[episode.variant], episode.runs)
        return {name: float(values[0]) for name, values in batch.kpis.items()}


class HaulageVectorEnv(VectorEnv):
    """Many of `HaulageEnv`, stepped in one compiled call. With `reset(seed=s)`, number k has the seed s + k."""

    def __init__(
        self,
        num_envs: int = 1,
        scenario: Any = "mine-a",
        settings: Mapping[str, Any] | None = None,
        features: str = "corrected",
        reward: str = "loads",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
    ) -> None:
        self._episodes = Episodes(variants_of(scenario, settings), num_envs, features, reward)
        self._steps, self._mode = self._episodes.steps, AutoresetMode(autoreset_mode)
        self._all = np.ones(num_envs, bool)
        self._seeds, self._runs = [-1] * num_envs, [0] * num_envs
        self._ended: list[int] = list(range(num_envs))  # and not yet started again
        self.num_envs, self.columns, self.metadata = num_envs, self._episodes.columns, {"autoreset_mode": self._mode}
        self.single_observation_space, self.single_action_space = _spaces(self._episodes)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, Info]:
        one_seed = isinstance(seed, int | np.integer)
        super().reset(seed=int(seed) if one_seed else None)
        seeds = range(seed, seed + self.num_envs) if one_seed else [None] * self.num_envs if seed is None else seed
        chosen = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        if not len(seeds) == len(chosen) == self.num_envs:
            raise ValueError(f"A list of seeds and a reset_mask each need {self.num_envs} items.")
        for shift in range(self.num_envs):
            if chosen[shift] or self._seeds[shift] < 0:
                if seeds[shift] is not None or self._seeds[shift] < 0:
                    self._seeds[shift], self._runs[shift] = episode_seed(seeds[shift], self.np_random), 0
                self._start(shift)
        self._ended = [shift for shift in self._ended if self._steps.status[shift] == OVER]
        self._episodes.advance(acting=False)
        return self._episodes.observations.copy(), self._info()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        if self._ended and (self._mode == AutoresetMode.DISABLED or self._seeds[0] < 0):
            raise ResetNeeded("A shift is over, or has not begun. Call reset().")
        if (actions := np.asarray(actions)).shape != self._all.shape:
            raise ValueError(f"Give {self.num_envs} actions, not an array of shape {actions.shape}.")
        np.copyto(self._steps.actions, actions)
        self._start_ended()
        over = self._episodes.advance(True)
        rewards, terminated = self._steps.rewards.copy(), np.zeros(self.num_envs, bool)
        truncated = self._steps.status == OVER if over else terminated.copy()
        info = self._ending(truncated) | self._info() if over else self._info()
        return self._episodes.observations.copy(), rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        return self._steps.masks.copy()

    def _info(self) -> Info:
        return {"action_mask": self._steps.masks.astype(np.int8), "_action_mask": self._all.copy()}

    def _ending(self, truncated: np.ndarray) -> Info:
        self._ended, throughput = np.flatnonzero(truncated).tolist(), np.zeros(self.num_envs)
        for shift in self._ended:
            throughput[shift] = self._episodes.throughput(shift)
        info: Info = {"tph": throughput, "_tph": truncated.copy()}
        if self._mode != AutoresetMode.SAME_STEP:
            return info
        last = np.full(self.num_envs, None)
        for shift in self._ended:
            last[shift] = self._episodes.observations[shift].copy()
        self._start_ended()
        self._episodes.advance(acting=False)
        return {"final_obs": last, "_final_obs": truncated.copy(), "final_info": info, "_final_info": truncated.copy()}

    def _start_ended(self) -> None:
        while self._ended:
            self._start(self._ended.pop())

    def _start(self, shift: int) -> None:
        self._episodes.start(shift, self._seeds[shift], self._runs[shift])
        self._runs[shift] += 1
