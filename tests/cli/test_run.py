"""The command line, as users type it."""

import json
import subprocess
import sys

import polars as pl
import pytest
import tomli_w
from mines import clockwork


def test_json_follows_the_sweep_and_then_the_policies(haulwise):
    status, out, _ = haulwise("run mine-a -p static -p corrected:assumed_lag=5 --lag 0,15 --runs 5 --seed 3 --json")
    result = json.loads(out)
    assert status == 0
    assert [result[key] for key in ("scenario", "seed", "runs", "headline")] == ["Mine A", 3, 5, "tph"]
    cells = [(cell["settings"]["telemetry.lag"], cell["policy"], cell["vs_first"]) for cell in result["results"]]
    assert [(lag, policy, paired and sorted(paired)) for lag, policy, paired in cells] == [
        (lag, *cell)
        for lag in (0, 15)
        for cell in [("static", None), ("corrected:assumed_lag=5", ["ci95", "mean", "wins"])]
    ]


def test_a_policy_that_prints_does_not_spoil_the_json(haulwise, tmp_path):
    (tmp_path / "own.py").write_text(
        "print('loading')\ndef chatty(picture, mine, request):\n    return print('hi') or 0"
    )
    assert json.loads(haulwise("run mine-a -p own.py:chatty --runs 1 --json")[1])["runs"] == 1


def test_what_show_prints_runs_like_the_built_in(haulwise, tmp_path):
    (tmp_path / "copy.toml").write_text(haulwise("show mine-b")[1], encoding="utf-8-sig", newline="\r\n")
    assert haulwise("run copy.toml -p static --runs 2") == haulwise("run mine-b -p static --runs 2")
    assert "mine-b" in haulwise("list")[1]


@pytest.mark.parametrize(
    ("name", "read"), [("r.csv", pl.read_csv), ("r.parquet", pl.read_parquet), ("r.xlsx", pl.read_excel)]
)
def test_out_has_a_row_for_each_run(haulwise, tmp_path, name, read):
    (tmp_path / "m.toml").write_text(tomli_w.dumps(clockwork()))
    haulwise(f"run m.toml -p static --set fleets.T.count=1..2 --runs 2 --out {name}")
    assert read(tmp_path / name).select("fleets.T.count", "run", "tonnes").rows() == [
        (1, 0, 600),
        (1, 1, 600),
        (2, 0, 1200),
        (2, 1, 1200),
    ]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["m.toml", name]


def test_a_name_never_becomes_a_formula(haulwise, tmp_path):
    (tmp_path / "m.toml").write_text(tomli_w.dumps(clockwork(fleets={"T": {"names": ["=1+1"]}})))
    for name, read, expected in [("e.csv", pl.read_csv, "'=1+1"), ("e.xlsx", pl.read_excel, "=1+1")]:
        haulwise(f"run m.toml -p static --runs 1 --events {name}")
        assert set(read(tmp_path / name)["unit"]) == {expected}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mine-z", "Did you mean mine-"),
        ("broken.toml", "broken.toml is not valid TOML"),
        ("mine-a --lag -1", "mine-a with telemetry.lag=-1: telemetry.lag should be greater than or equal to 0"),
        ("mine-a --lag 0 --set telemetry.lag=5", "set twice"),
        ("mine-a --set fleets.ATH.count=3", "Did you mean AHT?"),
        ("mine-a --set shovels.SH-1.load.cv=0", "cannot be set"),
        ("mine-a --set cv", "should look like"),
        ("mine-a --set fleets.AHT.count=1..999999999", "more than 10,000 values"),
        ("mine-a --runs 0", "runs must be a whole number from 1"),
        ("mine-a --seed -1", "The seed must be"),
        ("phosphate --runs 100000 --replay r.html", "has no animation"),
        ("mine-a --jobs 0", "jobs must be"),
        ("mine-a --precision fine", "The precision should be"),
        ("mine-a -p static -p stale --precision 1e-9", "Ask for less"),
        ("mine-a -p broken.toml", "not a policy file"),
        ("mine-a -p missing.py:rule", "There is no file missing.py"),
        ("mine-a --report r.pdf", "must end in .html"),
        ("mine-a --events nowhere/e.csv", "there is no folder nowhere"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(haulwise, tmp_path, arguments, message):
    (tmp_path / "broken.toml").write_text("kind = haulage")
    (kept := tmp_path / "kept.csv").write_text("earlier results")
    status, out, err = haulwise(f"run {arguments} --out kept.csv")
    assert (status, out) == (2, "")
    assert message in err
    assert kept.read_text() == "earlier results"


def test_help_imports_nothing_heavy():
    check = "import sys, haulwise.cli as c; c.application(); print({'numpy', 'polars', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_lags_in_quotes_are_ordered_as_numbers(haulwise):
    assert "Going from 5 to 15 minutes" in haulwise("run mine-a -p stale --lag '5',10,'15' --runs 2")[1]
