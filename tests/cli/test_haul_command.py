import json

import polars as pl
import pytest


def test_haul_leads_with_its_answer_and_writes_the_stretches(haulwise, tmp_path):
    (tmp_path / "ramp.csv").write_text("Length (m),Grade (%)\n200,0\n1500,10\n800,0")
    status, printed, _ = haulwise("haul ramp.csv --model 230t --payload 200")
    assert status == 0
    assert printed.startswith("The 230t takes ")
    assert "2.50 km with a lift of 150 m" in printed
    result = json.loads(haulwise("haul ramp.csv -m 230t --payload 200 --json --out rows.csv")[1])
    (total,) = result["tables"]["Hauls"]
    assert total["payload_t"] == 200
    assert pl.read_csv("rows.csv")["minutes"].sum() == pytest.approx(total["loaded_minutes"] + total["empty_minutes"])
    assert haulwise("haul ramp.csv -m 230t --out ramp.csv")[0] == 2


def test_list_has_the_models_and_says_whose_they_are_not(haulwise):
    printed = haulwise("list")[1]
    assert all(words in printed for words in ("290t", "rope-shovel", "no maker's"))
