"""Files of each kind that has a second version. As for the first, mend the reader and never rewrite the files."""

from pathlib import Path

import polars as pl
import pytest

import haulwise

FIRST, STORED = (Path(__file__).with_name(f"version-{number}") for number in (1, 2))


@pytest.mark.parametrize("posted", ["posted.xlsx", "posted.csv"])
def test_a_posted_schedule_keeps_its_delay_and_the_cargo_that_it_sets_down(posted):
    given = {"orders": FIRST / "orders.csv", "posted": STORED / posted, "changes": STORED / "changes.csv"}
    legs = haulwise.plan(FIRST / "alaska.toml", now="2027-06-14 09:30", **given).tables["Legs"]
    columns = ["aircraft", "from", "to", "departs", "arrives", "load", "unload", "reported"]
    assert (
        legs.select(columns).rows() == pl.read_csv(STORED / "posted.csv", try_parse_dates=True).select(columns).rows()
    )
