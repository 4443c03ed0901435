"""Joins Stable-Baselines3 to haulage: the vector environment, and networks that score each candidate alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from stable_baselines3 import DQN
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from haulwise.haulage.learning.env import HaulageVectorEnv
from haulwise.scenarios.variants import Variants

WIDTH = 24
RULED_OUT = -1e4
REWARD_SMOOTHING = 0.01


@contextmanager
def one_thread() -> Iterator[None]:
    """Networks this small are slower on more, and their results would depend on the number."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def silent() -> Logger:
    """The default makes a folder at each call of `learn`."""
    return Logger(None, [])


class ShiftsEnv(VecEnv):
    """Rewards are centred on their running mean, which changes no choice and keeps values near zero."""

    def __init__(self, scenarios: Variants, count: int, features: str) -> None:
        self.envs = HaulageVectorEnv(count, scenarios, None, features, "minutes", AutoresetMode.SAME_STEP)
        self.columns, self.finished = len(self.envs.columns), 0
        self._mean_reward: float | None = None
        super().__init__(count, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self) -> np.ndarray:
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, _, truncated, info = self.envs.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for shift in np.flatnonzero(truncated):
            infos[shift] = {"terminal_observation": info["final_obs"][shift], "TimeLimit.truncated": True}
            self.finished += 1
        mean = float(rewards.mean())
        if self._mean_reward is None:
            self._mean_reward = mean
        else:
            self._mean_reward += REWARD_SMOOTHING * (mean - self._mean_reward)
        return observations, (rewards - self._mean_reward).astype(np.float32), truncated, infos

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        found = getattr(self.envs, method_name)(*arguments, **keywords)
        return [found[shift] for shift in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class Scorer(nn.Module):
    """How good each candidate is, from its own features, and the state's value, from all of theirs."""

    latent_dim_pi = latent_dim_vf = 1

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.columns = columns
        self.each = nn.Sequential(
            nn.Linear(columns - 1, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1)
        )
        self.embed = nn.Sequential(nn.Linear(columns - 1, WIDTH), nn.ReLU())
        self.value = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def _split(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Each station's flag that it is a candidate, and its features."""
        rows = observations.view(len(observations), -1, self.columns)
        return rows[:, :, :1], rows[:, :, 1:]

    def forward_actor(self, observations: Tensor) -> Tensor:
        allowed, features = self._split(observations)
        return torch.where(allowed > 0, self.each(features), RULED_OUT).squeeze(2)

    def forward_critic(self, observations: Tensor) -> Tensor:
        allowed, features = self._split(observations)
        return self.value((self.embed(features) * allowed).sum(1) / allowed.sum(1).clamp(min=1))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def costs(self) -> dict[str, np.ndarray]:
        """The weights of a network whose lowest output is this one's best candidate."""
        layers = [layer for layer in self.each if isinstance(layer, nn.Linear)]
        weights = {}
        for k, layer in enumerate(layers):
            sign = -1 if layer is layers[-1] else 1
            weights[f"w{k}"] = sign * layer.weight.detach().numpy().T
            weights[f"b{k}"] = sign * layer.bias.detach().numpy()
        return weights


class CandidateActorCritic(ActorCriticPolicy):
    def __init__(self, *arguments: Any, columns: int, **keywords: Any) -> None:
        self.columns = columns
        super().__init__(*arguments, **keywords)

    @property
    def scorer(self) -> Any:
        return self.mlp_extractor

    def _build(self, lr_schedule: Any) -> None:
        self.mlp_extractor = Scorer(self.columns)  # type: ignore[assignment]
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5)


class _Duelling(QNetwork):
    scorer: Scorer

    def forward(self, obs: Any) -> Tensor:
        advantages, value = self.scorer(obs.float())
        return value + advantages - advantages.max(dim=1, keepdim=True).values


class CandidateQ(DQNPolicy):
    def __init__(self, *arguments: Any, columns: int, **keywords: Any) -> None:
        self.columns = columns
        super().__init__(*arguments, **keywords)

    @property
    def scorer(self) -> Any:
        return self.q_net.scorer

    def make_q_net(self) -> QNetwork:
        network = _Duelling(**self._update_features_extractor(self.net_args))
        network.q_net, network.scorer = nn.Sequential(), Scorer(self.columns)
        return network


class MaskedDQN(DQN):
    """Explores among the candidates alone, and in each environment separately."""

    def _sample_action(self, learning_starts: int, action_noise: Any = None, n_envs: int = 1) -> Any:
        observations: Any = self._last_obs
        actions, _ = self.policy.predict(observations, deterministic=True)
        allowed = torch.as_tensor(observations[:, :: self.policy.columns])
        chance = 1.0 if self.num_timesteps < learning_starts else self.exploration_rate
        # Noise below 1 breaks the tie among the candidates, and lifts no other station above them.
        at_random = (allowed + torch.rand(allowed.shape)).argmax(dim=1).numpy()
        actions = np.where((torch.rand(n_envs) < chance).numpy(), at_random, actions)
        return actions, actions
