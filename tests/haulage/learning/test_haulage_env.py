import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import haulwise
from haulwise import InputError
from haulwise.haulage.learning.episodes import FEW_ENVS

ID = "haulwise/Haulage-v0"
SHORT = {"shift.length": 100, "telemetry.lag": [0, 15], "fleets.AHT.count": [9, 23]}


def rows_of(env, observation):
    rows = observation.reshape(-1, len(env.unwrapped.columns))
    return dict(zip(env.unwrapped.columns, rows.T, strict=True))


def play(env, choose, **reset):
    observation, info = env.reset(**reset)
    total, truncated = 0.0, False
    while not truncated:
        observation, reward, terminated, truncated, info = env.step(choose(rows_of(env, observation)))
        assert not terminated
        assert observation in env.observation_space
        total += reward
    return total, info


def like_corrected(rows):
    return np.argmin(np.where(rows["allowed"], rows["corrected_start"] + 6 * rows["down"], np.inf))


@pytest.mark.parametrize("keywords", [{}, {"scenario": "mine-b", "features": "projected"}, {"settings": SHORT}])
def test_it_passes_gymnasiums_checker(keywords):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(ID, **keywords).unwrapped)


def test_it_passes_the_checker_of_stable_baselines():
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    with warnings.catch_warnings(action="error"):
        checker.check_env(gymnasium.make(ID))


@pytest.mark.parametrize("lag", [0, 15, 200])
def test_an_agent_that_copies_a_rule_gets_that_rules_shifts(lag):
    settings = {"telemetry.lag": lag}
    expected = haulwise.run("mine-a", "corrected:service_time=own", settings, runs=2, seed=7).runs
    env = gymnasium.make(ID, settings=settings)
    for run, reset in enumerate([{"seed": 7}, {}]):
        loads, info = play(env, like_corrected, **reset)
        assert loads == pytest.approx(expected["loads"][run])
        assert info["tph"] == pytest.approx(expected["tph"][run])
        assert env.unwrapped.kpis()["cycle_time"] == pytest.approx(expected["cycle_time"][run])


def test_the_minutes_reward_adds_up_to_about_the_trucks_time_in_the_cycle():
    env = gymnasium.make(ID, reward="minutes", settings={"shift.warm_up": 0})
    total, _ = play(env, like_corrected, seed=1)
    kpis = env.unwrapped.kpis()
    assert -10 * total == pytest.approx(kpis["cycle_time"] * kpis["loads"], rel=0.12)


def test_masks_follow_the_request_and_any_other_action_takes_the_nearest_candidate():
    first, second = (gymnasium.make(ID, scenario="mine-b") for _ in range(2))
    (observation, info), _ = first.reset(seed=0), second.reset(seed=0)
    kinds = set()
    for _ in range(300):
        rows, mask = rows_of(first, observation), first.unwrapped.action_masks()
        assert mask.tolist() == rows["allowed"].tolist() == info["action_mask"].tolist()
        assert mask[:10].any() != mask[10:].any()
        assert not rows["drive"][~mask].any()
        kinds.add(mask[:10].any())
        observation, *_, info = first.step(np.argmin(np.where(mask, rows["drive"], np.inf)))
        assert second.step(np.argmin(mask))[0].tolist() == observation.tolist()
    assert len(kinds) == 2


def test_settings_are_drawn_for_each_episode():
    env = gymnasium.make(ID, settings={"shift.length": 100, "telemetry.lag": [0, 15]})
    late = set()
    for episode in range(12):
        play(env, like_corrected, **({} if episode else {"seed": 0}))
        late.add(env.unwrapped.kpis()["picture_age"] > 10)
    assert late == {False, True}


@pytest.mark.parametrize("count", [3, FEW_ENVS + 1])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_environment_matches_gymnasiums_own_over_several_episodes(mode, count):
    keywords = {"settings": SHORT, "reward": "minutes"}
    ours = gymnasium.make_vec(ID, count, autoreset_mode=mode, **keywords)
    theirs = gymnasium.make_vec(ID, count, "sync", {"autoreset_mode": mode}, **keywords)
    np.testing.assert_array_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    endings = 0
    for actions in np.random.default_rng(0).integers(5, size=(250, count)):
        *got, info = ours.step(actions)
        *expected, their_info = theirs.step(actions)
        for found, reference in zip(got, expected, strict=True):
            np.testing.assert_array_equal(found, reference)
        np.testing.assert_array_equal(info["action_mask"], their_info["action_mask"])
        for shift in np.flatnonzero(got[3]):
            endings += 1
            assert info.get("final_info", info)["tph"][shift] == their_info.get("final_info", their_info)["tph"][shift]
            if mode == AutoresetMode.SAME_STEP:
                np.testing.assert_array_equal(info["final_obs"][shift], their_info["final_obs"][shift])
    assert endings > 6


def test_without_autoreset_only_the_masked_environments_start_again():
    envs = gymnasium.make_vec(ID, 2, autoreset_mode="Disabled", settings={"shift.length": 100})
    envs.reset(seed=0)
    truncated = np.zeros(2, bool)
    while not truncated.any():
        before, _, _, truncated, _ = envs.step(np.array([0, 4]))
    with pytest.raises(ResetNeeded):
        envs.step(np.array([0, 4]))
    after, _ = envs.reset(options={"reset_mask": truncated})
    assert (after != before).any(axis=1).tolist() == truncated.tolist()
    envs.step(np.array([0, 4]))


def test_misuse_is_refused():
    env = gymnasium.make(ID).unwrapped
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    for action in (5, -1):
        with pytest.raises(ValueError, match="from 0 to 4"):
            env.step(action)
    with pytest.raises(InputError, match="Did you mean projected"):
        gymnasium.make(ID, features="project")
    with pytest.raises(InputError, match=r"telemetry\.lag"):
        gymnasium.make(ID, settings={"telemetry.lag": [0, -1]})
