"""A gradient may be a ratio, wherever it is typed."""

from datetime import time

import pytest
import xlsxwriter
from mines import clockwork

import haulwise
from haulwise.scenarios.workbook.values import read_number

RATIOS = {"1:10": 10, "1 in 12.5": 8, "-1:20": -5, "1 IN 8": 12.5, "01:10:00": 10}


def climbs(result):
    return result.stretches.filter(way="loaded")["gradient"].to_list()


def test_in_a_profile_file(tmp_path):
    (tmp_path / "haul.csv").write_text("length,grade\n" + "".join(f"500,{ratio}\n" for ratio in RATIOS))
    assert climbs(haulwise.haul(tmp_path / "haul.csv", "290t")) == list(RATIOS.values())


def test_in_a_cell_that_the_spreadsheet_took_for_a_time(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "haul.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["length", 500, 500])
        sheet.write_column(0, 1, ["grade", 2])
        sheet.write_datetime(2, 1, time(1, 8), book.add_format({"num_format": "h:mm"}))
    assert climbs(haulwise.haul(tmp_path / "haul.xlsx", "290t")) == [2, 12.5]


def test_in_a_scenario_and_its_workbook():
    profile = [{"metres": 500, "gradient": ratio} for ratio in RATIOS]
    mine = clockwork(fleets={"T": {"model": "90t"}}, routes={"crusher": {"A": {"profile": profile}}})
    assert climbs(haulwise.haul(mine)) == list(RATIOS.values())
    assert {ratio: read_number(ratio, "%") for ratio in RATIOS} == RATIOS


@pytest.mark.parametrize("typed", ["1:0", "10:1", "1:10:30"])
def test_anything_else_is_refused(tmp_path, typed):
    (tmp_path / "haul.csv").write_text(f"length,grade\n500,{typed}\n")
    with pytest.raises(haulwise.InputError, match="row 2: grade should be a number"):
        haulwise.haul(tmp_path / "haul.csv", "290t")
