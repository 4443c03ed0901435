"""`calibrate`, `validate` and `latency`, as users type them."""

import json
import tomllib
from datetime import datetime, timedelta

import polars as pl
import pytest
import tomli_w

from haulwise import calibrate, cycles, run

# Small, so that it is quick to fit.
PIT = {
    "kind": "haulage",
    "name": "Pit",
    "shift": {"length": 720},
    "fleets": {"T": {"count": 6, "payload": 200}},
    "shovels": {"EX1": {"load": 3}, "EX2": {"load": 4}},
    "dumps": {"Tip": {"dump": 1, "bays": 2}},
    "routes": {"Tip": {"EX1": {"empty": 8, "full": 12}, "EX2": {"empty": 10, "full": 14}}},
}


@pytest.fixture(scope="module")
def loads():
    """Four shifts from 06:00 on 10 March."""
    return cycles(PIT, "static", runs=4, start="2025-03-10 06:00")


@pytest.fixture(scope="module")
def twin(loads, tmp_path_factory):
    path = tmp_path_factory.mktemp("twin") / "cycles.csv"
    loads.write_csv(path)
    return calibrate(path, name="Pit").text


@pytest.fixture
def files(tmp_path, loads, twin):
    """The export, the twin that was fitted to it, the true mine, and two later shifts."""
    loads.write_csv(tmp_path / "cycles.csv")
    (tmp_path / "twin.toml").write_text(twin, encoding="utf-8")
    (tmp_path / "pit.toml").write_text(tomli_w.dumps(PIT))
    cycles(PIT, "static", runs=2, seed=1, start="2025-03-20 06:00").write_csv(tmp_path / "later.csv")
    return tmp_path


@pytest.fixture
def reports(files):
    """Three units report every minute, and every report is ten minutes late."""
    sent = [(f"T-{k % 3}", datetime(2025, 3, 10, 6) + timedelta(seconds=20 * k)) for k in range(300)]
    rows = [(unit, time, time + timedelta(minutes=10)) for unit, time in sent]
    pl.DataFrame(rows, ["Unit", "Event Time", "Received Time"], orient="row").write_csv(files / "reports.csv")
    return files


def test_calibrate_shows_how_it_read_the_export_and_writes_nothing_unasked(haulwise, files, loads):
    before = set(files.iterdir())
    status, out, _ = haulwise("calibrate cycles.csv")
    assert status == 0
    assert "Time Full loaded its heading" in " ".join(out.split())
    assert f"Fitted to {loads.height:,} loads by 6 trucks and 2 shovels, in 4 shifts from 2025-03-10" in out
    assert out.endswith("Add -o my-mine.toml to keep the scenario.\n")
    assert set(files.iterdir()) == before


def test_calibrate_writes_the_scenario_and_the_rows_that_it_set_aside(haulwise, files, loads):
    pl.concat([loads, loads.tail(1)]).write_csv(files / "cycles.csv")
    status, out, err = haulwise("calibrate cycles.csv -o new.toml --name North --set-aside aside.csv --json")
    result = json.loads(out)
    assert status == 0
    assert (result["rows_read"], result["rows_used"]) == (loads.height + 1, loads.height)
    assert result["set_aside"] == {"repeated load": 1}
    assert err.endswith("Wrote new.toml\nWrote aside.csv\n")
    assert pl.read_csv(files / "aside.csv").select("row", "reason").rows() == [(loads.height + 2, "repeated load")]
    scenario = tomllib.loads((files / "new.toml").read_text(encoding="utf-8"))
    assert scenario["name"] == "North"
    assert scenario["shovels"]["EX2"]["load"]["mean"] == pytest.approx(4, rel=0.05)


def test_validate_prints_each_shift_and_writes_its_table_and_page(haulwise, files):
    status, out, _ = haulwise("validate twin.toml later.csv --runs 20 -o shifts.csv --report check.html")
    answer = "Over 2 shifts that it had not seen, the twin missed loads per shift by"
    assert status == 0
    assert all(text in out for text in ("2025-03-20 06:00", "2025-03-20 18:00", "Shovel EX2", answer))
    assert answer in (files / "check.html").read_text(encoding="utf-8")
    shifts = pl.read_csv(files / "shifts.csv")
    assert shifts["loads_observed"].sum() == pl.read_csv(files / "later.csv").height
    assert shifts["loads_predicted"].to_list() == pytest.approx(shifts["loads_observed"].to_list(), rel=0.06)


def test_validate_can_split_one_export_and_needs_no_scenario_then(haulwise, files):
    status, out, _ = haulwise("validate cycles.csv --split 2025-03-11 --blind --runs 10 --json")
    result = json.loads(out)
    assert (status, result["blind"]) == (0, True)
    tested = [(shift["start"], shift["fitted_shifts"]) for shift in result["shifts"]]
    assert tested == [("2025-03-11T06:00:00", 2), ("2025-03-11T18:00:00", 2)]
    assert [each["shovel"] for each in result["shovels"]] == ["EX1", "EX2"]


def test_latency_prints_the_delay_and_no_cost_without_a_scenario(haulwise, reports):
    status, out, _ = haulwise("latency reports.csv")
    assert status == 0
    assert all(text in out for text in ("by unit", "by hour", "Half of the 300 reports arrived within 10.0 min"))
    assert "Tonnes a shift" not in out
    assert out.endswith("Add -o telemetry.toml for the matching [telemetry] table.\n")


def test_latency_prices_the_delay_and_writes_its_table_and_page(haulwise, reports):
    status, out, _ = haulwise("latency reports.csv pit.toml -p stale --runs 5 -o late.toml --report late.html --json")
    (cost,) = json.loads(out)["costs"]
    prompt, late = run(PIT, ["stale"], {"telemetry.lag": [0, 10]}, runs=5).summary["tonnes"]
    assert (status, cost["policy"]) == (0, "stale")
    assert cost["tonnes_lost"]["mean"] == pytest.approx(prompt - late)
    assert tomllib.loads((reports / "late.toml").read_text(encoding="utf-8")) == {"telemetry": {"lag": 10}}
    assert "What it costs" in (reports / "late.html").read_text(encoding="utf-8")


def test_latency_does_not_charge_as_operated_for_a_delay_that_it_includes(haulwise, reports):
    status, out, _ = haulwise("latency reports.csv --scenario twin.toml -p as-operated --runs 3")
    row = next(line.split() for line in out.splitlines() if line.strip().startswith("as-operated"))
    assert (status, row[1], row[-1]) == (0, "n/a", "n/a")
    assert "already includes it" in out


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("calibrate missing.csv", "there is no such file"),
        ("calibrate reports.csv --time-unit fortnights", "unknown unit fortnights"),
        ("calibrate cycles.csv -o twin.csv", "must end in .toml"),
        ("validate later.csv", "Give a scenario before later.csv"),
        ("validate mine-a later.csv", "None of the export's shovels"),
        ("validate cycles.csv --split 2030-01-01", "leaves no shift to test"),
        ("validate twin.toml later.csv --split 2025-03-20 --rolling", "Give one of them"),
        ("latency cycles.csv", "has no column for"),
        ("latency reports.csv -p stale", "Add --scenario"),
        ("latency reports.csv outback", "is for haulage"),
    ],
)
def test_bad_input_gets_a_sentence_and_status_2(haulwise, reports, line, reason):
    before = set(reports.iterdir())
    status, out, err = haulwise(line)
    assert (status, out) == (2, "")
    assert reason in err
    assert set(reports.iterdir()) == before
