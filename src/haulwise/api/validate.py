"""Tests a scenario against a period that it was not fitted to."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from haulwise.api.calibrate import Files, paths_of
from haulwise.api.policies import read_policy
from haulwise.contract.documents import Source
from haulwise.contract.plan import Progress
from haulwise.contract.seeds import check_seed
from haulwise.errors import InputError, check_whole
from haulwise.experiment.workers import workers
from haulwise.fms import scorecard, validation_page
from haulwise.fms.export import Export, read_export
from haulwise.fms.forecast import open_twin
from haulwise.fms.mapping import read_mapping
from haulwise.fms.shifts import Rota
from haulwise.fms.validation import ShiftCheck, check_shift, rolling_twins
from haulwise.tables.jsonable import jsonable

MAX_RUNS = 100_000


class Validation:
    def __init__(self, name: str, checks: Sequence[ShiftCheck], export: Export, blind: bool, method: str) -> None:
        self.name, self.checks, self.blind, self.method = name, checks, blind, method
        self.summary = scorecard.summarise(checks)
        self.answer, findings = scorecard.verdict(checks, self.summary, blind)
        self.findings = [*findings, *export.doubts]
        self._rows = {"rows_read": export.rows_read, "rows_used": export.cycles.height}

    def __repr__(self) -> str:
        return f"<Validation: {self.answer}>"

    @cached_property
    def shifts(self) -> pl.DataFrame:
        """One row per shift: each measure observed and predicted, the baselines, and the miss by cause."""
        rows = [entry | {"start": check.start} for entry, check in zip(self._entries(), self.checks, strict=True)]
        return pl.json_normalize(rows, separator="_", infer_schema_length=None)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        shovels = [
            {"shovel": shovel} | {name: figure._asdict() for name, figure in figures.items()}
            for shovel, figures in scorecard.by_shovel(self.checks).items()
        ]
        return jsonable(
            {"scenario": self.name, "blind": self.blind, "shifts": self._entries(), "shovels": shovels}
            | {"summary": self.summary, **self._rows, "answer": self.answer, "findings": self.findings}
        )

    def write(self, path: str | Path) -> None:
        from haulwise.tables.write import write_table

        write_table(self.shifts, path, sheet="Shifts")

    def report(self, path: str | Path) -> None:
        from haulwise.report.page import write_page

        sections = validation_page.sections(self.checks, scorecard.by_shovel(self.checks), self.summary, self.method)
        write_page(path, f"Validation of {self.name}", self.answer, self.findings, sections)

    def _entries(self) -> list[dict[str, Any]]:
        return [
            {"start": check.start}
            | {name: figure._asdict() for name, figure in check.figures.items()}
            | {"baselines": check.baselines or None, "miss": check.miss, "fitted_shifts": check.fitted_shifts}
            for check in self.checks
        ]


def validate(
    scenario: Source,
    exports: Files,
    *,
    blind: bool = False,
    rolling: bool = False,
    policy: Any = None,
    runs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    mapping: str | Path | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Validation:
    """Predict each shift of the exports from its roster alone.

    blind: withhold the downtime too.
    rolling: refit before each day, to the days before it.
    policy: the dispatcher; by default `as-operated`, or `static` for a scenario that has none.
    mapping, reading: as for `calibrate`.
    """
    check_seed(seed)
    if runs is not None:
        check_whole("runs", runs, 1, MAX_RUNS)
    given = open_twin(scenario)
    site, rota = read_mapping(mapping, **reading), None
    if fit := given.scenario.calibration:
        length = round(given.scenario.shift.length)
        rota = Rota((fit.first_shift.hour * 60 + fit.first_shift.minute) % length, length)
        known = {"crushers": (*site.crushers, *fit.crushers), "timezone": site.timezone or fit.timezone}
        site = site.model_copy(update=known)
    export = read_export(paths_of(exports), site, rota, draft_folder=Path())
    if not any(shovel in given.scenario.shovels for shovel in export.cycles["shovel"].unique()):
        named = export.cycles["shovel"][0]
        raise InputError(f"None of the export's shovels, such as {named}, is in the scenario. Are they of one mine?")
    whole = export.shifts.filter("whole")["shift"].to_list()
    runs = runs or max(50, min(500, 3_000_000 // export.cycles.height))
    checks: list[ShiftCheck] = []
    with workers(jobs) as pool:
        for twin, shifts in rolling_twins(given, export, site.delays) if rolling else [(given, whole)]:
            chosen = read_policy(policy or twin.usual_policy, "haulage")
            for check in pool.map(partial(check_shift, twin, export, k, blind, chosen, seed, runs) for k in shifts):
                checks.append(check)
                if progress:
                    progress(len(checks) / len(whole))
    method = validation_page.method(blind, rolling, chosen.label, runs, seed)
    return Validation(given.scenario.name, checks, export, blind, method)
