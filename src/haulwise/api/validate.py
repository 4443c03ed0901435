"""Tests a scenario against a period that it was not fitted to."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from haulwise.api.calibrate import Files, paths_of
from haulwise.contract.plan import Progress
from haulwise.errors import InputError, check_whole
from haulwise.experiment.policies import read_policy
from haulwise.fms.forecasting.forecast import Twin, open_twin
from haulwise.fms.reading.export import Export, read_export
from haulwise.fms.reading.loads.shifts import Rota
from haulwise.fms.reading.mapping import SiteMapping, read_mapping
from haulwise.fms.validating import page as validation_page
from haulwise.fms.validating import scorecard
from haulwise.fms.validating.routes import RouteCheck, check_routes, over_the_period, route_errors
from haulwise.fms.validating.validation import ShiftCheck, check_shift, rolling_twins, split_twin
from haulwise.haulage.results.answer.caveats import misses
from haulwise.scenarios.documents import Source, is_scenario_file
from haulwise.seeds import check_seed
from haulwise.tables.jsonable import jsonable
from haulwise.workers.pool import workers

MAX_RUNS = 100_000
LOADS = 3_000_000  # simulated in all, where the number of runs is not given


class Validation:
    def __init__(
        self,
        name: str,
        checks: Sequence[ShiftCheck],
        routes: Sequence[RouteCheck],
        export: Export,
        blind: bool,
        method: str,
        warnings: Sequence[str],
    ) -> None:
        self.name = name
        self.checks = checks
        self.blind = blind
        self.method = method
        self.parts = scorecard.by_part(checks)
        self.routes = over_the_period(routes)
        self.summary = scorecard.summarise(checks, self.parts) | route_errors(self.routes)
        self.answer, findings = scorecard.verdict(checks, self.parts, self.summary, blind)
        doubts = list(export.doubts)
        if export.lost_at_shift_change:
            doubts.append("The test leaves the lost loads out of the twin's shifts too, so it is like for like.")
        self.findings = list(dict.fromkeys([*findings, *warnings, *doubts, *export.remarks]))
        if export.set_aside.height:
            reasons = export.set_aside["reason"].value_counts().sort("reason").rows()
            self.findings.append(f"Rows set aside: {', '.join(f'{count:,} {reason}' for reason, count in reasons)}.")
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
        parts: dict[str, list[dict[str, Any]]] = {kind: [] for kind in self.parts}
        for kind, by_name in self.parts.items():
            for name, figures in by_name.items():
                measures = {measure: figure._asdict() for measure, figure in figures.items()}
                parts[kind].append({kind.removesuffix("s"): name, **measures})
        return jsonable(
            {
                "scenario": self.name,
                "blind": self.blind,
                "shifts": self._entries(),
                **parts,
                "routes": [route._asdict() for route in self.routes],
                "summary": self.summary,
                **self._rows,
                "answer": self.answer,
                "findings": self.findings,
            }
        )

    def write(self, path: str | Path) -> None:
        from haulwise.tables.write import write_table

        write_table(self.shifts, path, sheet="Shifts")

    def report(self, path: str | Path) -> None:
        from haulwise.report.page import write_page

        sections = validation_page.sections(self.checks, self.parts, self.routes, self.summary, self.method)
        brief = scorecard.brief(self.checks, self.parts, self.summary, self.blind)
        write_page(path, f"Validation of {self.name}", self.answer, self.findings, sections, brief)

    def _entries(self) -> list[dict[str, Any]]:
        return [
            {"start": check.start}
            | {name: figure._asdict() for name, figure in check.figures.items()}
            | {"baselines": check.baselines or None, "miss": check.miss, "fitted_shifts": check.fitted_shifts}
            for check in self.checks
        ]


def validate(
    scenario: Source | Files,
    exports: Files = (),
    *,
    blind: bool = False,
    rolling: bool = False,
    split: str | date | None = None,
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
    split: a date, or a date and time. A twin is fitted to the shifts before it, and tested on the rest.
        This needs no scenario, so the exports may come first.
    policy: the dispatcher; by default `as-operated`, or `static` for a scenario that has none.
    mapping, reading: as for `calibrate`.
    """
    check_seed(seed)
    if runs is not None:
        check_whole("runs", runs, 1, MAX_RUNS)
    if rolling and split is not None:
        raise InputError("--split fits once, and --rolling before each day. Give one of them.")
    given, paths = _twin_and_exports(scenario, exports, split is not None)
    export, delay_kinds = _read_for(given, paths, read_mapping(mapping, **reading))
    name = given.scenario.name if given else paths[0].stem
    whole = export.shifts.filter("whole")["shift"].to_list()
    twins: Iterable[tuple[Twin, list[int]]]
    if given is None or split is not None:
        when = _read_date(split)
        twins = [split_twin(export, when, delay_kinds, name)]
        refitted = f"The twin was fitted to the shifts before {when}."
    elif rolling:
        twins = rolling_twins(given, export, delay_kinds)
        refitted = "Each day's twin was fitted to earlier days only."
    else:
        twins = [(given, whole)]
        refitted = ""
    runs = runs or max(50, min(500, LOADS // export.cycles.height))
    checks: list[ShiftCheck] = []
    routes: list[RouteCheck] = []
    with workers(jobs) as pool:
        for twin, shifts in twins:
            chosen = read_policy(policy or twin.usual_policy, "haulage")
            tasks = (partial(check_shift, twin, export, shift, blind, chosen, seed, runs) for shift in shifts)
            for check in pool.map(tasks):
                checks.append(check)
                if progress:
                    progress(len(checks) / len(whole))
            routes += check_routes(twin, export, shifts)
    method = validation_page.method(blind, refitted, chosen.label, runs, seed)
    # The export in hand has its own doubts, so only a twin's misses are carried over.
    return Validation(name, checks, routes, export, blind, method, misses(twin.scenario))


def _twin_and_exports(scenario: Any, exports: Files, splitting: bool) -> tuple[Twin | None, list[Path]]:
    """With --split there need be no scenario, and then the first argument is an export too."""
    is_table = isinstance(scenario, str | Path) and Path(scenario).is_file() and not is_scenario_file(scenario)
    if splitting and (is_table or isinstance(scenario, list | tuple)):
        return None, [*paths_of(scenario), *(paths_of(exports) if exports else [])]
    if is_table and not exports:
        raise InputError(f"Give a scenario before {scenario}, or --split DATE to fit one to its earlier shifts.")
    return open_twin(scenario), paths_of(exports)


def _read_for(twin: Twin | None, paths: Sequence[Path], site: SiteMapping) -> tuple[Export, Mapping[str, str]]:
    """The export with the twin's own shifts and crushers, and the kinds of its delays."""
    rota = None
    if twin and (fit := twin.scenario.calibration):
        length = round(twin.scenario.shift.length)
        rota = Rota((fit.first_shift.hour * 60 + fit.first_shift.minute) % length, length)
        known = {
            "crushers": (*site.crushers, *fit.crushers),
            "timezone": site.timezone or fit.timezone,
            "add_lost_loads": fit.lost_loads_added,
        }
        site = site.model_copy(update=known)
    export = read_export(paths, site, rota, draft_folder=Path(), shovels=twin.scenario.shovels if twin else ())
    if twin and not any(shovel in twin.scenario.shovels for shovel in export.cycles["shovel"].unique()):
        named = export.cycles["shovel"][0]
        raise InputError(f"None of the export's shovels, such as {named}, is in the scenario. Are they of one mine?")
    return export, site.delays


def _read_date(split: str | date | None) -> datetime:
    try:
        return datetime.fromisoformat(str(split)).replace(tzinfo=None)
    except ValueError:
        raise InputError(f"--split should look like 2025-03-14 or 2025-03-14T08:00, not {split}.") from None
