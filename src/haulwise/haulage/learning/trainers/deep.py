"""PPO and DQN through Stable-Baselines3. What they learn is stored as a `neural` policy, which needs no PyTorch."""

from collections.abc import Callable
from typing import Any

from haulwise.errors import require_extra
from haulwise.haulage.dispatchers.neural import as_policy
from haulwise.haulage.learning.trainers.merit import Judge
from haulwise.haulage.world import truck_hours
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.policies.training import Checkpoints
from haulwise.scenarios.variants import Variants
from haulwise.workers.pool import Workers

DEFAULT_WORK = 1_100_000  # truck hours
ENVS = 64
ROLLOUT = 128  # steps of each environment between updates, or between looks at the progress
CHECKS = 12
DISCOUNT = 0.98  # an order causes its queue a dozen or more steps later, and with less the near shovels are flooded


def ppo(
    scenarios: Variants, *, seed: int, budget: int | None, workers: Workers, features: str | None = None
) -> Checkpoints:
    return _learn("ppo", scenarios, seed, budget, workers, features or "corrected")


def dqn(
    scenarios: Variants, *, seed: int, budget: int | None, workers: Workers, features: str | None = None
) -> Checkpoints:
    return _learn("dqn", scenarios, seed, budget, workers, features or "corrected")


def _learn(
    method: str, scenarios: Variants, seed: int, budget: int | None, workers: Workers, features: str
) -> Checkpoints:
    require_extra("learn", "stable_baselines3", f"--method {method}")
    from haulwise.haulage.learning.trainers import baselines

    budget = budget or max(200, min(4000, int(DEFAULT_WORK / truck_hours(scenarios[0]))))
    shifts = baselines.ShiftsEnv(scenarios, ENVS, features)
    judge = Judge(scenarios, seed, budget // 8, workers)

    def share_left() -> float:
        return max(0.0, 1 - shifts.finished / budget)

    with baselines.one_thread():
        shared = {
            "gamma": DISCOUNT,
            "policy_kwargs": {"columns": shifts.columns},
            "seed": seed % 2**32,
            "device": "cpu",
        }
        new_model = _ppo if method == "ppo" else _dqn
        model = new_model(shifts, share_left, shared)
        model.set_logger(baselines.silent())
        shifts.seed(TRAINING_SEEDS + seed * ENVS)
        checks = 0
        while share_left():
            model.learn(ENVS * ROLLOUT, reset_num_timesteps=False, log_interval=None)
            checks_due = int(CHECKS * (1 - share_left())) + 1
            if checks < checks_due:
                checks = checks_due
                judge.consider(as_policy(model.policy.scorer.costs(), features, "relu"))
            yield 1 - share_left(), judge.best


def _ppo(shifts: Any, share_left: Callable[[], float], shared: dict[str, Any]) -> Any:
    from stable_baselines3 import PPO

    from haulwise.haulage.learning.trainers.baselines import CandidateActorCritic

    return PPO(
        CandidateActorCritic,
        shifts,
        learning_rate=lambda _: 1e-4 + 3e-3 * share_left(),
        n_steps=ROLLOUT,
        batch_size=1024,
        n_epochs=3,
        gae_lambda=0.95,
        ent_coef=0.03,
        **shared,
    )


def _dqn(shifts: Any, share_left: Callable[[], float], shared: dict[str, Any]) -> Any:
    from haulwise.haulage.learning.trainers.baselines import CandidateQ, MaskedDQN

    model = MaskedDQN(
        CandidateQ,
        shifts,
        learning_rate=lambda _: 5e-5 + 2e-3 * share_left(),
        buffer_size=100_000,
        batch_size=256,
        learning_starts=ENVS * 50,
        train_freq=2,
        target_update_interval=ENVS * 100,
        n_steps=12,
        **shared,
    )
    model.exploration_schedule = lambda _: 0.02 + 0.3 * share_left() ** 6
    return model
