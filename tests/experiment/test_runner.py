import numpy as np
import polars as pl
import pytest
from scipy import stats

import haulwise
from haulwise import release
from haulwise.experiment import runner
from haulwise.scenarios.settings import parse_settings

SWEEP = {"policies": ["static", "corrected"], "settings": {"telemetry.lag": [0, 15]}, "runs": 1100}


@pytest.fixture(scope="module")
def result():
    return haulwise.run("mine-a", **SWEEP, jobs=1)


def test_results_do_not_depend_on_threads(result):
    other = haulwise.run("mine-a", **SWEEP, jobs=3)
    assert other.runs.equals(result.runs)
    assert other.to_dict() == result.to_dict()


def test_a_run_depends_only_on_the_seed_and_its_number(result):
    few = haulwise.run("mine-a", ["static"], runs=5).runs["tph"]
    assert few.equals(result.runs["tph"][:5])
    assert not few.equals(haulwise.run("mine-a", ["static"], runs=5, seed=1).runs["tph"])


def test_intervals_are_students(result):
    late = result.runs.filter(pl.col("telemetry.lag") == 15)
    static, corrected = (late.filter(policy=policy)["tph"].to_numpy() for policy in SWEEP["policies"])
    row = result.summary.row(3, named=True)
    for name, test in [("tph", stats.ttest_1samp(corrected, 0)), ("vs_first", stats.ttest_rel(corrected, static))]:
        low, high = test.confidence_interval()
        assert (row[name] - row[f"{name}_ci95"], row[name] + row[f"{name}_ci95"]) == pytest.approx((low, high))
    assert row["vs_first_wins"] == np.mean(corrected > static)


def test_equal_policies_are_not_ranked():
    answer = haulwise.run("mine-a", ["stale", "corrected"], runs=20).answer
    assert "no detectable difference between stale and corrected" in answer


def test_precision_adds_runs_until_it_is_reached():
    result = haulwise.run("mine-a", ["static", "corrected"], precision="0.2%")
    width, level = result.summary["vs_first_ci95"][1], result.summary["tph"][0]
    assert 0.0015 * level < width <= 0.002 * level


def test_an_interrupted_sweep_resumes(tmp_path, result, monkeypatch):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        haulwise.run("mine-a", **SWEEP, checkpoint=tmp_path, progress=interrupt)
    simulated, simulate = [], runner.simulate_part
    monkeypatch.setattr(runner, "simulate_part", lambda *task: simulated.append(task) or simulate(*task))
    resumed = haulwise.run("mine-a", **SWEEP, checkpoint=tmp_path)
    assert len(simulated) == 3  # of 8 parts
    assert resumed.runs.equals(result.runs)
    assert resumed.to_dict() == result.to_dict()
    haulwise.run("mine-a", **SWEEP | {"settings": SWEEP["settings"] | {"cv": 0.1}}, checkpoint=tmp_path)
    assert len(simulated) == 3 + 8


def test_damaged_parts_of_a_checkpoint_are_run_again(tmp_path, result, capsys):
    haulwise.run("mine-a", **SWEEP, checkpoint=tmp_path)
    summaries, rows = sorted(tmp_path.glob("*-0-*.npz")), sorted(tmp_path.glob("*-0-*.parquet"))
    summaries[0].write_bytes(b"")
    summaries[1].write_bytes(summaries[1].read_bytes()[:500])
    rows[2].write_bytes(b"")
    rows[3].write_bytes(rows[3].read_bytes()[:-200] + bytes(200))
    assert haulwise.run("mine-a", **SWEEP, checkpoint=tmp_path).runs.equals(result.runs)
    assert "of 4,400 shifts are already done" in capsys.readouterr().err


def test_a_checkpoint_from_another_commit_is_not_used(tmp_path, monkeypatch, capsys):
    sweep = {"settings": {"telemetry.lag": range(5)}, "runs": 2, "checkpoint": tmp_path}
    haulwise.run("mine-a", "static", **sweep)
    monkeypatch.setattr(runner, "engine_identity", lambda: "after git pull")
    haulwise.run("mine-a", "static", **sweep)
    assert capsys.readouterr().err.splitlines()[-1].startswith("Starting afresh")


def test_the_stamp_follows_the_source_but_not_its_line_endings(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "PACKAGE", tmp_path)
    stamps = []
    for text in (b"a = 1\n", b"a = 1\r\n", b"a = 2\n"):
        (tmp_path / "engine.py").write_bytes(text)
        stamps.append(release._stamp_source())
    assert stamps[0] == stamps[1] != stamps[2]


def test_rows_beyond_the_memory_limit_go_to_disk(result, monkeypatch):
    monkeypatch.setattr(runner, "BYTES_IN_MEMORY", 1_000_000)
    assert haulwise.run("mine-a", **SWEEP).runs.equals(result.runs)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,2.5,x", [1, 2.5, "x"]),
        ("20..22", [20, 21, 22]),
        ("0..0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("0, 5..15:5", [0, 5, 10, 15]),
        ('[1, 2],{a = "x,y"}', [[1, 2], {"a": "x,y"}]),
    ],
)
def test_settings_as_typed(text, values):
    assert parse_settings([f"key={text}"]) == {"key": values}
