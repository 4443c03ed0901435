import json
from pathlib import Path

import polars as pl

EXAMPLE = Path(__file__).parents[2] / "examples" / "mine-b-schedule.csv"


def test_the_example_schedule_gives_json_a_workbook_and_a_page(haulwise, tmp_path, page):
    first_quarter = [",".join(line.split(",")[:3]) for line in EXAMPLE.read_text().splitlines()]
    (tmp_path / "schedule.csv").write_text("\n".join(first_quarter))
    code, out, _ = haulwise("plan mine-b --schedule schedule.csv --runs 2 --json -o plan.xlsx --report plan.html")
    fleet = json.loads(out)["tables"]["Fleet"]
    assert (code, [(row["start"], row["fleet"]) for row in fleet]) == (
        0,
        [("2028-01-01T00:00:00", "T290"), ("2028-01-01T00:00:00", "T180")],
    )
    assert pl.read_excel(tmp_path / "plan.xlsx")["trucks"].to_list() == [row["trucks"] for row in fleet]
    page.goto((tmp_path / "plan.html").as_uri())
    assert f"needs {sum(row['trucks'] for row in fleet)} trucks on a shift" in page.inner_text("body")


def test_a_mine_with_no_schedule_is_told_to_give_one(haulwise):
    code, _, error = haulwise("plan mine-a")
    assert (code, "--schedule FILE" in error) == (2, True)
