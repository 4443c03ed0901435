"""A copy of an environment carries on exactly as the original would, and leaves the original alone."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import haulwise  # noqa: F401 (registers them)

SHORT = {"shift.length": 100, "telemetry.lag": [0, 30]}
ENVIRONMENTS = {
    "haulage": lambda: gymnasium.make("haulwise/Haulage-v0", settings=SHORT, features="projected", render_mode=None),
    "many shifts": lambda: gymnasium.make_vec("haulwise/Haulage-v0", 20, settings=SHORT),
    "chain": lambda: gymnasium.make("haulwise/Chain-v0", settings={"days": 40}, render_mode=None),
    "square": lambda: gymnasium.make("haulwise/Freight-v0", settings={"square.steps": 200}, render_mode=None),
    "airfields": lambda: gymnasium.make("haulwise/Freight-v0", scenario="alaska", settings={"days": 1}),
}
PLAY = """
def play(env, steps):
    seen = []
    for _ in range(steps):
        observation, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        seen.append((observation.tolist(), reward.tolist() if hasattr(reward, "tolist") else reward))
        if not hasattr(env, "num_envs") and (terminated or truncated):
            seen.append(env.reset()[0].tolist())
    return seen
"""
exec(PLAY, _names := {})
play = _names["play"]


def under_way(name):
    env = ENVIRONMENTS[name]()
    env.reset(seed=3)
    env.action_space.seed(4)
    play(env, 15)
    return env


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_a_deep_copy_carries_on_alike_through_later_episodes(name):
    env = under_way(name)
    twin = copy.deepcopy(copy.deepcopy(env))
    expected = play(under_way(name), 200)
    assert any(np.any(step[1]) for step in expected if isinstance(step, tuple))
    assert play(twin, 200) == expected
    assert play(env, 200) == expected


def test_a_pickle_carries_on_alike_in_another_process():
    envs = [under_way(name) for name in ENVIRONMENTS]
    program = (
        f"import pickle, sys{PLAY}pickle.dump([play(e, 200) for e in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)"
    )
    done = subprocess.run([sys.executable, "-c", program], input=pickle.dumps(envs), capture_output=True, check=True)
    assert pickle.loads(done.stdout) == [play(env, 200) for env in envs]


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium, haulwise",
        "import haulwise; assert 'gymnasium' not in sys.modules; import gymnasium",
        "import haulwise, importlib.util; importlib.util.find_spec('gymnasium'); import gymnasium",
    ],
)
def test_the_environments_are_registered_whichever_is_imported_first(imports):
    program = f"import sys; {imports}; print(*sorted(name for name in gymnasium.registry if 'haulwise' in name))"
    done = subprocess.run([sys.executable, "-W", "error", "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["haulwise/Chain-v0", "haulwise/Freight-v0", "haulwise/Haulage-v0"], done.stderr
