"""Fits a scenario to an export."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from haulwise.errors import InputError
from haulwise.fms.fitting import likeness, likeness_report
from haulwise.fms.fitting.adjusting.burn import set_burn
from haulwise.fms.fitting.adjusting.later_shifts import match_later_shifts
from haulwise.fms.fitting.adjusting.rest_of_shift import rest_of_shift
from haulwise.fms.fitting.adjusting.steps import adjust
from haulwise.fms.fitting.adjusting.usual_shift import check_usual_shift
from haulwise.fms.fitting.draft import draft_scenario
from haulwise.fms.fitting.period import Period
from haulwise.fms.forecasting.forecast import Twin
from haulwise.fms.reading.export import Export
from haulwise.haulage.scenario.fleets import MAX_TRUCKS

FEWEST_LOADS = 10
MOST = {"truck": MAX_TRUCKS, "shovel": 200, "fleet": 50}


class Fit(NamedTuple):
    document: dict[str, Any]
    notes: list[str]  # on how it was fitted
    likeness: list[likeness.FigurePair]  # its usual shift beside the export's
    misses: list[str]  # which are among the document's warnings too


def fit_scenario(export: Export, delay_kinds: Mapping[str, str], name: str) -> Fit:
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
    fit = _fit(Period(export, delay_kinds), name)
    if fit.misses and fit.document["as_operated"].get("locked"):
        # Trucks may keep to one shovel in a shift but change it between shifts, which no single static plan can copy.
        steered = _fit(Period(export, delay_kinds, may_lock=False), name)
        return min(fit, steered, key=_missed)
    return fit


def _missed(fit: Fit) -> tuple[int, int]:
    """How many figures of the whole mine it misses and then, to break a tie, how many in all."""
    missed = [pair for pair in fit.likeness if pair.missed]
    return sum(pair.of == "mine" for pair in missed), len(missed)


def _fit(period: Period, name: str) -> Fit:
    document = draft_scenario(period, name)
    real = adjust(document, period)
    match_later_shifts(document)
    period.notes += set_burn(document, period)
    if period.shifts < 2:
        period.notes.append("One shift cannot show how shifts differ, so forecasts will look surer than they are.")
    document["calibration"]["rest_of_shift"] = rest_of_shift(document, period)
    twin, unrecorded = check_usual_shift(document, period)
    pairs = list(likeness.pairs(real, twin))
    if misses := likeness_report.warnings(pairs, unrecorded):
        document["calibration"]["warnings"] = [*misses, *document["calibration"].get("warnings", [])]
    period.notes += Twin(document).scenario.remarks
    if unrecorded >= 0.01:
        period.notes.append(
            f"The export says nothing of {unrecorded * period.length:.0f} minutes of each truck's shift. The twin "
            "books them as unrecorded. They may hide loads that it lost, so do not count them as time to be saved."
        )
    return Fit(document, period.notes, pairs, misses)
