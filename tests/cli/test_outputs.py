"""What commands print and write."""

import json
from pathlib import Path

import polars as pl
import pytest
import tomli_w
from mines import clockwork

from haulwise.cli.terminal import print_frame

ORDERS = "from,to,weight,ready\nPABE,PAFA,100,2027-06-07 08:00\n"


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("run m.toml --roster in.csv --out in.csv", "in.csv"),
        ("run alaska --set shipments.orders=in.csv --events sub/../in.csv", "in.csv"),
        ("run m.toml --set roads.file=in.csv --set routes={} --out in.csv", "in.csv"),
        ("cycles m.toml -p in.csv --out in.csv", "in.csv"),
        ("plan alaska --set shipments.orders=in.csv --out in.csv", "in.csv"),
        ("plan alaska --posted in.csv --now 2027-06-07T09:00 --out in.csv", "in.csv"),
        ("plan phosphate --state in.csv --out in.csv", "in.csv"),
        ("calibrate in.csv --set-aside in.csv", "in.csv"),
        ("calibrate averages.toml -o m.toml", "m.toml"),
        ("validate m.toml in.csv --out in.csv", "in.csv"),
        ("latency in.csv --mapping m.toml -o m.toml", "m.toml"),
        ("train m.toml -o m.toml", "m.toml"),
        ("train m.toml -p in.csv -o in.csv", "in.csv"),
        ("import m.toml -o m.toml", "m.toml"),
    ],
)
def test_no_command_writes_over_a_file_that_it_reads(haulwise, tmp_path, line, kept):
    (tmp_path / "sub").mkdir()
    (tmp_path / "in.csv").write_text(ORDERS)
    (tmp_path / "m.toml").write_text(tomli_w.dumps(clockwork()))
    (tmp_path / "averages.toml").write_text('scenario = "m.toml"\naverages.loading = 3')
    before = (tmp_path / kept).read_bytes()
    status, _, err = haulwise(line)
    assert status == 2
    assert "is one of the files to read" in err
    assert (tmp_path / kept).read_bytes() == before


def test_two_outputs_cannot_share_a_name(haulwise):
    assert "two outputs" in haulwise("run mine-a --out r.csv --events r.csv")[2]


def test_a_planner_that_prints_does_not_spoil_the_json(haulwise, tmp_path):
    (tmp_path / "own.py").write_text("def chatty(chain, state):\n    return print('hi') or {}")
    assert json.loads(haulwise("plan phosphate --set days=2 -p own.py:chatty --runs 2 --json")[1])["runs"] == 2


def test_empty_columns_are_not_printed(capsys):
    print_frame("Orders", pl.DataFrame({"order": ["A", "B"], "due": None, "note": ["", None], "late": [0, None]}))
    assert capsys.readouterr().out.split()[:3] == ["Orders", "order", "late"]


def test_an_export_cannot_run_off_the_calendar(haulwise):
    assert "in a year from" in haulwise("cycles mine-a -o c.xlsx --start 9999-12-31T20:00")[2]


def test_show_can_be_repeated_and_keeps_a_file_that_was_edited(haulwise, tmp_path):
    file = tmp_path / "my.toml"
    for _ in range(2):
        assert haulwise("show mine-a -o my.toml")[0] == 0
    assert list(tmp_path.iterdir()) == [file]
    original = file.read_text(encoding="utf-8")
    assert original == haulwise("show mine-a")[1]
    for edit, kept in (("# corrected", "my.old.toml"), ("# corrected again", "my.old-2.toml")):
        file.write_text(original + edit, encoding="utf-8")
        assert kept in haulwise("show mine-a -o my.toml")[2]
        assert (tmp_path / kept).read_text(encoding="utf-8") == original + edit


def test_a_plan_keeps_the_workbook_that_it_changes(haulwise, tmp_path):
    for days, files in ((1, 1), (1, 1), (2, 2)):
        haulwise(f"plan phosphate -p greedy --runs 2 --set days={days} --out plan.xlsx")
        assert len(list(tmp_path.iterdir())) == files


@pytest.mark.parametrize("options", [f"--out {'long' * 70}.csv", "--out open-in-excel.csv", "--runs 2000000 -o r.xlsx"])
def test_an_output_that_cannot_be_written_is_refused_before_the_run(haulwise, tmp_path, monkeypatch, options):
    def locked(path, *arguments, **keywords):
        if path.name == "open-in-excel.csv":
            raise PermissionError(13, "Permission denied")
        return really_open(path, *arguments, **keywords)

    (tmp_path / "open-in-excel.csv").touch()
    really_open = Path.open
    monkeypatch.setattr(Path, "open", locked)
    monkeypatch.setattr("haulwise.experiment.runner.Experiment.extend", lambda *_: pytest.fail("it ran"))
    status, _, err = haulwise(f"run mine-a {options}")
    assert (status, options.split()[-1] in err) == (2, True)
    assert [each.name for each in tmp_path.iterdir()] == ["open-in-excel.csv"]


def test_an_output_that_fails_late_costs_neither_the_results_nor_the_other_files(haulwise, tmp_path):
    (tmp_path / "own.py").write_text(
        "import os\ndef blocks(picture, mine, request):\n    os.makedirs('r.csv', exist_ok=True)\n    return 0"
    )
    status, out, err = haulwise("run mine-a -p own.py:blocks --runs 2 --out r.csv --events e.csv --json")
    assert (status, json.loads(out)["runs"]) == (2, 2)
    assert "r.csv is a folder" in err
    assert (tmp_path / "e.csv").exists()
