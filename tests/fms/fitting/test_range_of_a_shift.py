"""A mine whose shifts have from 10 to 16 trucks, which a twin's usual shift does not show."""

import re

import polars as pl
import pytest
from mines import changed

import haulwise


@pytest.mark.slow
def test_with_no_roster_the_range_holds_the_mines_own_shifts(pit, tmp_path):
    (fleet,) = pit["fleets"]
    shifts = [
        haulwise.cycles(
            changed(pit, fleets={fleet: {"count": 10 + day % 7}}), "stale", 1, seed=day, start=f"2025-03-{day:02} 07:00"
        )
        for day in range(1, 15)
    ]
    pl.concat(shifts).write_csv(tmp_path / "cycles.csv")
    twin = haulwise.calibrate(tmp_path / "cycles.csv").scenario
    answer = haulwise.run(twin, ["as-operated"], runs=100, jobs=1).answer
    low, high = (float(each.replace(",", "")) for each in re.search(r"between (\S+) and (\S+) t", answer).groups())
    tonnes = [shift["Payload (t)"].sum() for shift in shifts]
    assert sum(low < each < high for each in tonnes) >= 12
    assert high - low < 2 * (max(tonnes) - min(tonnes))
