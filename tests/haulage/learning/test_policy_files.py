import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import haulwise
from haulwise import InputError
from haulwise.haulage.generate import random_mine
from haulwise.policies.trained import TrainedPolicy

STORED = Path(__file__).with_name("stored")
MINE = STORED / "mine.toml"


def scripted_shift(policy):
    """The initials of a policy's choices, and the sum of its scores, on reports that owe nothing to the engine."""
    advisor, advice = haulwise.Advisor(MINE, policy), []
    trucks = advisor.mine.truck_names
    for turn in range(36):
        truck, now, loaded = trucks[turn % 9], 2.4 * turn, turn // 9 % 2 == 1
        if turn >= 3:
            earlier, phases = turn - 3, ("queuing_at_sink", "travelling_full", "loading", "travelling_empty")
            phase = phases[earlier % 2 + 2 * (earlier // 9 % 2 == 0)]
            advisor.report(trucks[earlier % 9], phase, now - 6, received=now)
        if turn == 22:
            advisor.report("B", "down", now - 6, received=now)
        advice.append(advisor.advise(truck, now, loaded=loaded))
        if turn == 20:
            advice.append(advisor.advise(truck, now + 2, redirect=True))
    return "".join(each.destination[0] for each in advice), sum(sum(each.scores.values()) for each in advice)


@pytest.mark.parametrize(
    ("name", "choices", "total"),
    [
        ("raw", "BABBABCACpmppmppmpBABABACCACpmmpmppmp", 126.573000),
        ("corrected", "BABCACBACpmppmpmmpBABCCACAACpmppmpmmp", 170.164220),
        ("projected", "AABCBCCBCpppppppppAAACBCAACCppmpppppp", 848.092421),
        ("linear-q", "ABAABCBACmpmmpppmpABAABCAACCmpmppmmpp", 306.796178),
    ],
)
def test_a_stored_policy_keeps_its_meaning(name, choices, total):
    """If this fails, users' files have changed too. Undo the change, or give the features a new version."""
    assert scripted_shift(STORED / f"{name}.json") == (choices, pytest.approx(total, rel=1e-7))


@pytest.mark.parametrize(("lag", "gain"), [(0, 0.003), (5, 0.01), (15, 0.035)])
def test_neural_beats_corrected_on_mine_a(lag, gain):
    corrected, neural = haulwise.run("mine-a", ["corrected", "neural"], {"telemetry.lag": lag}, 400).comparison.cells
    assert neural.minus(corrected).mean > gain * corrected.kpis["tph"].mean


@pytest.mark.parametrize("seed", range(8))
def test_neural_is_not_worse_than_corrected_on_an_unseen_mine(seed):
    corrected, neural = haulwise.run(random_mine(seed), ["corrected", "neural"], runs=10).comparison.cells
    difference = neural.minus(corrected)
    assert difference.mean > -difference.ci95


def test_neural_is_not_told_the_lag():
    def scores(lag):
        advisor = haulwise.Advisor("mine-a", "neural", {"telemetry.lag": lag})
        return [advisor.advise(truck, time).scores for time, truck in enumerate(advisor.mine.truck_names)]

    assert scores(0) == scores(15)


def test_linear_q_follows_its_shovels_when_they_are_reordered(lopsided_mine):
    agent = haulwise.train(lopsided_mine, "linear-q", budget=20, runs=1).policy
    reordered = lopsided_mine | {"shovels": dict(reversed(lopsided_mine["shovels"].items()))}
    summary = haulwise.run(reordered, agent, runs=5).summary
    assert summary["loads.near"][0] > 10 * summary["loads.far"][0]


@pytest.mark.parametrize(
    ("name", "weights", "settings", "reason"),
    [
        ("projected", {"w0": np.zeros((3, 2))}, {}, "w0 has shape"),
        ("projected", {"linear": np.zeros(3)}, {}, "3 linear weights"),
        ("projected", {"b1": np.array([1e300])}, {}, "weights beyond"),
        ("projected", {}, {"features_version": 3}, "version 3 of the features"),
        ("projected", {}, {"features": ["raw"]}, "does not have"),
        ("projected", {}, {"params": 3}, "not a table"),
        ("raw", {}, {"features": "corrected"}, "cannot be used|linear weights"),
        ("linear-q", {"shovels": np.zeros(2)}, {}, "one for each shovel"),
        ("linear-q", {}, {"shovels": ["A", "B", "D"]}, "has no weight for C"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_with_the_reason(name, weights, settings, reason, tmp_path):
    sound = TrainedPolicy.load(STORED / f"{name}.json")
    replace(sound, weights=sound.weights | weights, settings=sound.settings | settings).save(tmp_path / "p.json")
    with pytest.raises(InputError, match=reason):
        haulwise.run(MINE, tmp_path / "p.json", runs=1)


def test_a_damaged_file_is_refused_with_the_reason(tmp_path):
    text = (STORED / "raw.json").read_text()
    edited = json.loads(text)
    edited["weights"]["b0"][0] += 1
    reasons = {
        text[:200]: "damaged.*not valid JSON",
        json.dumps(edited): "checksum",
        "": "it is empty",
        f"```json\n{text}```": "near '```json'",
        text.replace('"version": 1', '"version": "1"', 1): "format version '1'",
    }
    for damaged, reason in reasons.items():
        (tmp_path / "p.json").write_text(damaged)
        with pytest.raises(InputError, match=reason):
            haulwise.run(MINE, tmp_path / "p.json", runs=1)
