import json
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import haulwise
from haulwise import InputError
from haulwise.contract.policy import Policy
from haulwise.haulage.learning.trainers.merit import merit
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.world import WORLD
from haulwise.policies.trained import TrainedPolicy
from haulwise.scenarios.documents import open_document
from haulwise.scenarios.variants import Variants


def throughputs(training):
    return {cell.policy: cell.kpis["tph"].mean for cell in training.held_out[0].comparison.groups[-1]}


def test_linear_q_lands_in_the_published_range_at_each_lag():
    summary = haulwise.run("mine-a", "linear-q", {"telemetry.lag": [0, 5, 15]}, runs=200).summary
    assert summary["tph"].is_between(11_300, 11_900).all()


def test_linear_q_starts_on_one_shovel_and_its_file_is_the_agent_that_run_trains(tmp_path):
    file, settings = tmp_path / "agent.json", {"telemetry.lag": 5}
    check = haulwise.train("mine-a", "linear-q", file, settings, runs=2).trained.training["learning_check"]
    assert list(check) == ["0", "1", "3", "10", "25", "50", "100", "150", "averaged"]
    assert check["0"] < 4700 < 11_000 < check["averaged"]
    stored, fresh = haulwise.run("mine-a", [file, "linear-q"], settings, runs=5).comparison.cells
    assert stored.headlines.tolist() == fresh.headlines.tolist()


def test_linear_q_learns_the_minutes_until_loaded(lopsided_mine):
    """With one truck nothing queues, so they are the drive plus the loading."""
    weights = haulwise.train(lopsided_mine, "linear-q", None, {"fleets.T.count": 1}, runs=2).trained.weights
    estimates = weights["shovels"] + weights["shared"][:2].sum() * np.array([1.5, 0.4])
    assert 10 * estimates == pytest.approx([16, 5], rel=0.1)


def test_a_search_mends_a_rule_and_its_file_runs(lopsided_mine, tmp_path):
    start, file = "mix:shares=[1,1]", tmp_path / "mix.json"
    training = haulwise.train(lopsided_mine, out=file, policy=start, budget=2000, runs=20)
    far, near = training.params["shares"]
    assert far < near / 10
    assert throughputs(training)[str(file)] > 1.6 * throughputs(training)[start]
    assert haulwise.run(lopsided_mine, file, runs=20).summary["tph"][0] == throughputs(training)[str(file)]


def test_a_search_tunes_a_users_dispatcher(lopsided_mine):
    @haulwise.dispatcher(params={"far": 0.5}, compiled=False)
    def at_random(picture, mine, request, params, memory):
        return int(picture.now * 1000 % 1 > params.far)

    training = haulwise.train(lopsided_mine, settings={"shift.length": 90}, policy=at_random, budget=500, runs=5)
    assert training.params["far"] < 0.3


def test_a_search_improves_a_network():
    """On raw features it starts as `stale`, and can learn to count its own orders."""
    settings = {"telemetry.lag": 15, "shift.length": 240}
    training = haulwise.train("mine-a", settings=settings, features="raw", budget=3000, runs=50)
    assert throughputs(training)["trained"] > 1.1 * haulwise.run("mine-a", "stale", settings, runs=50).summary["tph"][0]


def test_the_objective_counts_blend_and_targets():
    scenario = open_document("mine-b").read(PlannedScenario)
    shifts = WORLD.prepare(scenario, Policy("static", "static"))
    kpis = {name: values.mean() for name, values in shifts(3, range(2)).kpis.items()}
    expected = np.log(kpis["tonnes"]) + kpis["plan_compliance"] / 100 + kpis["in_spec"] / 200 - kpis["off_plan"] / 100
    assert merit(shifts, 3, range(2)) == pytest.approx(expected, abs=1e-4)


def test_variants_cover_every_combination():
    variants = Variants(PlannedScenario, [open_document("mine-a")], {"telemetry.lag": [0, 5], "cv": [0.1, 0.2, 0.3]})
    assert [(each.telemetry.lag, each.cv) for each in variants] == [(a, b) for a in (0, 5) for b in (0.1, 0.2, 0.3)]


@pytest.mark.parametrize("method", ["ppo", "dqn"])
def test_deep_methods_find_the_near_shovel_and_their_files_need_no_torch(method, lopsided_mine, tmp_path):
    pytest.importorskip("stable_baselines3")
    file = tmp_path / "deep.json"
    found = throughputs(haulwise.train(lopsided_mine, method, file, features="raw", budget=200, runs=10))
    assert found[str(file)] == pytest.approx(found["predictive"], rel=0.03)
    if method == "ppo":
        script = (
            f"import sys, haulwise; haulwise.run('mine-a', {str(file)!r}, runs=1); assert 'torch' not in sys.modules"
        )
        subprocess.run([sys.executable, "-c", script], check=True)


def test_an_interrupted_training_keeps_its_best_checkpoint(lopsided_mine, tmp_path):
    def interrupt(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    file = tmp_path / "mix.json"
    training = haulwise.train(
        lopsided_mine, out=file, policy="mix:shares=[1,1]", budget=1000, runs=5, progress=interrupt
    )
    assert training.to_dict()["interrupted"]
    far, near = TrainedPolicy.load(file).settings["params"]["shares"]
    assert far < near


def test_a_finished_policy_outlives_an_interrupted_training_and_a_different_one(lopsided_mine, tmp_path, monkeypatch):
    monkeypatch.setattr("haulwise.api.train.SAVE_EVERY", 0)
    file = tmp_path / "mix.json"
    train = partial(haulwise.train, lopsided_mine, out=file, policy="mix:shares=[1,1]", budget=100, runs=2)
    train()
    finished = file.read_bytes()

    def interrupt(share):
        assert file.read_bytes() == finished
        if share >= 0.5:
            raise KeyboardInterrupt

    assert train(progress=interrupt).file == tmp_path / "mix.partial.json"
    train()
    assert sorted(each.name for each in tmp_path.glob("*.json")) == ["mix.json", "mix.partial.json"]
    train(seed=1)
    assert (tmp_path / "mix.old.json").read_bytes() == finished != file.read_bytes()


def test_the_command_trains_a_freight_scheduler(tmp_path):
    words = ["train", "outback", "--method", "competitive", "--budget", "2", "--runs", "1", "--json", "-o"]
    done = subprocess.run(
        [sys.executable, "-m", "haulwise", *words, tmp_path / "p.json"], capture_output=True, check=True
    )
    assert json.loads(done.stdout)["model"] == TrainedPolicy.load(tmp_path / "p.json").model == "competitive"


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"method": "pppo"}, "Did you mean ppo"),
        ({"method": "linear-q", "features": "raw"}, "does not take --features"),
        ({"method": "linear-q", "generated": 2}, "a weight for each shovel"),
        ({"policy": "static"}, "no parameters to tune"),
        ({"policy": "predictive:wiat=2"}, "Did you mean wait"),
        ({"settings": {"telemetry.lag": [0, -5]}}, "telemetry.lag"),
        ({"budget": 0}, "budget must be"),
    ],
)
def test_bad_input_is_refused_and_leaves_the_old_file(keywords, reason, tmp_path):
    (file := tmp_path / "policy.json").write_text("old")
    with pytest.raises(InputError, match=reason):
        haulwise.train("mine-a", out=file, **keywords)
    assert file.read_text() == "old"
