import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import haulwise
from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.freight.learning.methods import METHODS
from haulwise.freight.world import WORLD
from haulwise.policies.trained import TrainedPolicy


def mean(scenario, policy, kpi="deliveries"):
    return WORLD.prepare(scenario, Policy("policy", policy))(0, range(10)).kpis[kpi].mean()


def test_pilots_learn_to_beat_first_come(read, tmp_path):
    *_, (done, trained) = METHODS["competitive"]([read("outback")], seed=1, budget=30)
    trained.save(tmp_path / "pilots.json")
    assert done == 1
    assert mean(read("outback"), TrainedPolicy.load(tmp_path / "pilots.json")) > 1720


def test_search_learns_to_cut_the_worst_wait(read):
    scenario = read("outback", {"shipments.live": 8, "square.steps": 3000})
    *_, (_, trained) = METHODS["search"]([scenario], seed=1, budget=1000)
    assert mean(scenario, trained, "wait_max") < mean(scenario, "assignment", "wait_max") - 15


@pytest.mark.parametrize("model", ["competitive", "lookahead", "neural"])
def test_weights_that_do_not_fit_are_refused(read, model):
    with pytest.raises(InputError):
        mean(read("outback"), TrainedPolicy("freight", model, {"w0": [[1.0]], "small fleet": [1.0]}))


@pytest.mark.parametrize("scenario", ["outback", "alaska"])
def test_the_environment_follows_gymnasiums_rules(scenario):
    assert haulwise.__version__  # importing it registers the environment
    check_env(gymnasium.make("haulwise/Freight-v0", scenario=scenario).unwrapped, skip_render_check=True)


def test_an_episode_is_the_run_of_the_same_seed(read):
    settings = {"planes.count": 1, "shipments.live": 1}
    env = gymnasium.make("haulwise/Freight-v0", settings=settings)
    env.reset(seed=0)
    total, over = 0, False
    while not over:
        assert env.unwrapped.action_masks().tolist() == [True, True, *[False] * 5, True]
        _, reward, _, over, info = env.step(1)
        total += reward
    expected = WORLD.prepare(read("outback", settings), Policy("", "first-come"))(0, range(1)).kpis["deliveries"][0]
    assert total == info["kpis"]["deliveries"] == expected
