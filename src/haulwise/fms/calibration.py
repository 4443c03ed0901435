"""Fits a scenario to an export."""

from collections.abc import Mapping
from typing import Any

from haulwise.errors import InputError
from haulwise.fms.export import Export
from haulwise.fms.fit.closing import close
from haulwise.fms.fit.draft import draft_scenario
from haulwise.fms.fit.period import Period
from haulwise.haulage.scenario.equipment import MAX_TRUCKS

FEWEST_LOADS = 10
MOST = {"truck": MAX_TRUCKS, "shovel": 200, "fleet": 50}


def fit_scenario(export: Export, delay_kinds: Mapping[str, str], name: str) -> tuple[dict[str, Any], list[str]]:
    """The scenario's document, and notes on how it was fitted."""
    if export.cycles.height < FEWEST_LOADS:
        raise InputError(f"The export has {export.cycles.height} loads, and a fit needs {FEWEST_LOADS}. Export more.")
    for column, most in MOST.items():
        if (count := export.cycles[column].n_unique()) > most:
            raise InputError(
                f"The export names {count:,} {column}s, and the most is {most:,}. Check that the right column is read "
                f'as {column}, and if not name it in a --mapping file, as [columns] {column} = "...".'
            )
    if export.cycles["full"].is_null().all():
        raise InputError("No truck in the export makes two loads, so hauls cannot be timed. Export a longer period.")
    period = Period(export, delay_kinds)
    document = draft_scenario(period, name)
    close(document, period)
    if period.shifts < 2:
        period.notes.append("One shift cannot show how shifts differ, so forecasts will look surer than they are.")
    return document, period.notes
