"""A simulated mine's haul cycles, as a fleet-management system would export them."""

from datetime import datetime
from typing import Any

import polars as pl

from haulwise.errors import InputError, check_whole
from haulwise.experiment.policies import read_policy
from haulwise.fms.forecasting.forecast import open_twin
from haulwise.fms.simulated_export import simulated_cycles
from haulwise.scenarios.documents import Source
from haulwise.seeds import check_seed

MAX_TRUCK_HOURS = 2_000_000
YEARS = range(1900, 3000)  # a workbook holds no earlier date


def cycles(
    scenario: Source, policy: Any = None, runs: int = 14, seed: int = 0, start: datetime | str = "2025-01-06 06:00"
) -> pl.DataFrame:
    """One row per load. The runs follow each other from `start`, under `as-operated` or `static` by default."""
    twin = open_twin(scenario)
    truck_minutes_a_run = len(twin.scenario.layout.mine.trucks) * twin.scenario.shift.horizon
    most_runs = max(1, int(MAX_TRUCK_HOURS * 60 / truck_minutes_a_run))
    check_whole("runs", runs, 1, most_runs)
    check_seed(seed)
    try:
        first = datetime.fromisoformat(start) if isinstance(start, str) else start
    except ValueError:
        raise InputError(f"The start should look like 2025-01-06 06:00, not {start}.") from None
    if first.year not in YEARS:
        raise InputError(f"The start should be in a year from {YEARS[0]} to {YEARS[-1]}, not {start}.")
    return simulated_cycles(twin.scenario, read_policy(policy or twin.usual_policy, "haulage"), seed, runs, first)
