import gymnasium
import numpy as np
import pytest
from chain.small_chains import quarry
from gymnasium.utils.env_checker import check_env

import haulwise
from haulwise.chain.runs import record


@pytest.fixture(scope="module")
def result():
    return haulwise.run("phosphate", ["random", "greedy"], {"days": 5}, runs=2)


def test_a_recorded_run_is_the_run_that_was_compared(result):
    profit = result.runs.filter(policy="greedy", run=1)["profit"][0]
    assert record("phosphate", "greedy", run=1, settings={"days": 5}).profit == profit


def test_events_add_up_to_the_run(result):
    events, run = result.events(), result.runs.filter(policy="greedy", run=0)
    assert events.filter(stage="dig")["tonnes"].sum() == pytest.approx(run["dug"][0])
    assert events.filter(to="acid_plant")["tonnes"].sum() == pytest.approx(run["sold.acid_plant"][0])
    assert events.filter(to="acid_plant")["P2O5 (%)"].min() >= 30 - 1e-6


def test_the_report_shows_the_chain_and_its_bound(result, tmp_path):
    result.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for title in ("Tonnes moved under greedy", "Profit over time", "Stocks", "Layers dug", "Grades against windows"):
        assert title in page
    greedy = result.comparison.cells[-1]
    assert greedy.kpis["profit"].mean < greedy.ceiling.mean < 1.2 * greedy.kpis["profit"].mean


def test_a_chain_has_no_replay(result, tmp_path):
    with pytest.raises(haulwise.InputError, match="no animation"):
        result.replay(tmp_path / "replay.html")


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        ({"clients.buyer.grade_min": [[35]]}, "Nothing can satisfy buyer: it wants P of at least 35, and the highest"),
        ({"clients.buyer.grade_min": [[31]], "mines.pit.layers[1].grade_sd": [[1]]}, "buyer unless grades drift"),
        ({"processes.mill.clients": [[]]}, "Nothing can satisfy buyer: no working process"),
    ],
)
def test_a_client_that_nothing_can_satisfy_is_named(settings, sentence):
    assert sentence in haulwise.run(quarry(), settings=settings, runs=1).findings[0]
    assert sentence in haulwise.plan(quarry(), settings, runs=2).notes[0]


def test_a_client_that_only_a_blend_can_satisfy_is_not_named():
    findings = haulwise.run(quarry([(100, 1, 20), (100, 1, 45)]), ["greedy"], runs=1).findings
    assert not any("Nothing can" in finding for finding in findings)


def test_the_environment_passes_gymnasiums_checks():
    check_env(gymnasium.make("haulwise/Chain-v0", scenario="phosphate").unwrapped)


def test_the_environment_pays_what_a_run_does_for_the_same_flows():
    env = gymnasium.make("haulwise/Chain-v0", scenario="phosphate", settings={"days": 5}).unwrapped
    env.reset(seed=3)
    env.reset()
    episode = record("phosphate", "greedy", seed=3, run=1, settings={"days": 5})
    steps = [env.step(env.action_of(flows)) for flows in episode.flows]
    assert [step[2] for step in steps] == [False] * 4 + [True]
    assert np.sum([step[1] for step in steps]) * env.reward_scale == pytest.approx(episode.profit)
