"""`study`, as users type it."""

import json

import polars as pl
import pytest

QUICK = "study mine-a --lag 0,10 --runs 3 --set shift.length=120"


def test_it_prints_its_tables_and_a_verdict_on_each_hypothesis(haulwise):
    status, out, _ = haulwise(QUICK)
    assert status == 0
    assert out.startswith("Mine A: means of 3 shifts with 95 % intervals, seed 0")
    assert all(title in out for title in ("Every dispatcher at every lag", "Paired differences", "Irregular telemetry"))
    assert [line[:5] for line in out.splitlines() if "supported: " in line] == [f"H{k} is" for k in range(1, 6)]
    assert "Add --report study.html" in out


def test_its_json_table_and_page_agree(haulwise, tmp_path):
    status, out, _ = haulwise(f"{QUICK} -p random --seed 4 --json -o study.csv --report study.html")
    result = json.loads(out)
    assert (status, result["runs"], result["seed"]) == (0, 3, 4)
    table = pl.read_csv(tmp_path / "study.csv")
    cells = [(cell["policy"], cell["settings"]["telemetry.lag"]) for cell in result["results"]]
    assert table.select("policy", "telemetry.lag").rows() == cells
    assert table["tph"].to_list() == pytest.approx([cell["kpis"]["tph"]["mean"] for cell in result["results"]])
    assert (len(cells), cells[-1]) == (2 * 9, ("random", 10))
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert all(verdict["evidence"] in page for verdict in result["hypotheses"].values())
    assert "-p random --set shift.length=120 --runs 3 --seed 4" in page


@pytest.mark.parametrize(
    ("options", "reason"),
    [("--lag 5", "at least two"), ("--set cv=0.1,0.2", "sweeps only the lag"), ("--report s.pdf", "must end in .html")],
)
def test_bad_input_gets_a_sentence_and_status_2(haulwise, options, reason):
    status, out, err = haulwise(f"study mine-a {options}")
    assert (status, out) == (2, "")
    assert reason in err
