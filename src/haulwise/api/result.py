"""What `run` returns: the comparison as tables, JSON and pages."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise import __version__
from haulwise.contract.world import AnimatedWorld
from haulwise.errors import InputError, suggest
from haulwise.experiment.differences import PAIRINGS, across_settings, between_settings, described
from haulwise.experiment.reach import least_reaching
from haulwise.experiment.runner import Experiment, Series
from haulwise.experiment.verdict import verdict
from haulwise.experiment.worlds import world_of
from haulwise.scenarios.documents import Document
from haulwise.tables.files import check_output
from haulwise.tables.jsonable import jsonable
from haulwise.workers.threads import interruptibly

if TYPE_CHECKING:
    import polars as pl


class Result:
    def __init__(self, document: Document, experiment: Experiment) -> None:
        self.document, self.experiment = document, experiment
        found = experiment.comparison()
        self.comparison = replace(found, recommendation=experiment.world.recommend(found) or least_reaching(found))
        self.name = self.comparison.cells[0].scenario.name

    def __repr__(self) -> str:
        return f"<Result: {self.answer}>"

    @property
    def answer(self) -> str:
        """What was found under the settings that a sweep recommends, or else under the last."""
        comparison = self.comparison
        on_policies = self.experiment.world.answer(comparison, verdict(comparison, comparison.focus))
        return f"{comparison.recommendation.sentence} {on_policies}" if comparison.recommendation else on_policies

    @property
    def findings(self) -> list[str]:
        comparison, world = self.comparison, self.experiment.world
        on_the_choice = comparison.recommendation.findings if comparison.recommendation else ()
        return [*on_the_choice, *between_settings(comparison, world), *world.findings(comparison), *comparison.notes]

    @property
    def recommended(self) -> dict[str, Any] | None:
        """The `policy` and `settings` that a sweep recommends. None if it recommends none, or none is enough."""
        choice = self.comparison.recommendation
        if choice is None or not choice.suffices:
            return None
        return {"policy": choice.cell.policy, "settings": dict(choice.cell.settings)}

    @cached_property
    def summary(self) -> "pl.DataFrame":
        """One row per cell: each KPI's mean, its `_ci95` half-width, and the paired differences, such as `vs_first`."""
        import polars as pl

        headline, rows = self.comparison.headline.name, []
        for entry, cell in zip(self._entries, self.comparison.cells, strict=True):
            paired = {
                name: entry[name] or dict.fromkeys(("mean", "ci95", "wins")) for name in PAIRINGS if name in entry
            }
            figures = {headline: entry["kpis"][headline], **paired, **entry["kpis"]}
            rows.append(self._labels(cell.policy, cell.settings) | _as_columns(figures))
        return pl.DataFrame(rows, infer_schema_length=None)

    @cached_property
    def _entries(self) -> list[dict[str, Any]]:
        comparison = self.comparison
        return jsonable(
            [
                described(cell, group[0]) | across_settings(comparison, cell)
                for group in comparison.groups
                for cell in group
            ]
        )

    @cached_property
    def runs(self) -> "pl.DataFrame":
        """One row per run."""
        return self._rows().collect()

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        comparison = self.comparison
        return jsonable(
            {
                "scenario": self.name,
                "seed": comparison.seed,
                "runs": comparison.runs,
                "headline": comparison.headline.name,
                "results": self._entries,
                "recommended": self.recommended,
                "answer": self.answer,
                "findings": self.findings,
                "version": __version__,
            }
        )

    def write(self, path: str | Path) -> None:
        """One row per run, as .csv, .parquet or .xlsx. A workbook has the means on a second sheet."""
        from haulwise.tables.write import write_table, write_workbook

        if Path(path).suffix.lower() == ".xlsx":
            check_output(path)
            write_workbook({"Runs": self.runs, "Means": self._means()}, path)
        else:
            write_table(self._rows(), path)

    def write_means(self, path: str | Path) -> None:
        """The means alone, under plain headings, as .csv, .parquet or .xlsx."""
        from haulwise.tables.write import write_table

        write_table(self._means(), path, sheet="Means")

    def report(self, path: str | Path) -> None:
        """One page that opens with no network."""
        from haulwise.report.brief import comparison_brief
        from haulwise.report.comparison import comparison_sections
        from haulwise.report.page import write_page
        from haulwise.report.repeat import inputs_section

        world, comparison = self.experiment.world, self.comparison
        policies = self.experiment.trials[0].policies
        overview, details = comparison_sections(comparison, world.POLICY_NOUN)
        inputs = inputs_section(comparison, self.document, policies, world.options)
        sections = [*overview, *world.sections(comparison), details, inputs]
        write_page(path, self.name, self.answer, self.findings, sections, comparison_brief(comparison, world, policies))

    def events(self, policy: str | None = None) -> "pl.DataFrame":
        """The log of run 0 under the last combination of settings, by default for the last policy."""
        series = self._final_series(policy)
        log = self.experiment.world.events
        return interruptibly(partial(log, series.trial.scenario, series.policy, self.comparison.seed))

    def write_events(self, path: str | Path, policy: str | None = None) -> None:
        from haulwise.tables.write import write_table

        write_table(self.events(policy), path, sheet="Events")

    def replay(self, path: str | Path, policy: str | None = None) -> None:
        """The same run as `events`, animated."""
        from haulwise.report.page import write_replay

        animate = check_animated(self.document, "--start" in self.experiment.world.options).replay
        series = self._final_series(policy)
        scenario, settings, seed = series.trial.scenario, series.trial.settings, self.comparison.seed
        replay = interruptibly(partial(animate, scenario, series.policy, seed))
        named = f", with {self.comparison.groups[-1][0].setting}" if settings else ""
        which = f"Run 1 of {self.comparison.runs:,} from seed {seed}{named}."
        write_replay(path, replace(replay, text=f"{which} {replay.text}"))

    def _final_series(self, policy: str | None) -> Series:
        by_label = {series.policy.label: series for series in self.experiment.groups[-1]}
        if policy is not None and policy not in by_label:
            raise InputError(f"{policy} was not among the policies. {suggest(policy, by_label)}")
        return by_label[policy or self.comparison.policies[-1]]

    def _labels(self, policy: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The columns that say which cell a row belongs to."""
        labels: dict[str, Any] = {"policy": policy}
        for path, value in settings.items():
            labels[path] = value if isinstance(value, int | float | str) else json.dumps(jsonable(value))
        return labels

    def _means(self) -> "pl.DataFrame":
        from haulwise.report.means import means_table

        return means_table(self.comparison, self.experiment.world.POLICY_NOUN)

    def _rows(self) -> "pl.LazyFrame":
        import polars as pl

        tables = []
        for series in self.experiment.series:
            labels = self._labels(series.policy.label, series.trial.settings)
            columns = [pl.lit(value).alias(name) for name, value in labels.items()]
            tables.append(pl.concat(part.table() for part in series.parts).select(*columns, pl.all()))
        return pl.concat(tables, how="diagonal_relaxed")


def _as_columns(figures: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"tph": {"mean": 1, "ci95": 2}} becomes the columns `tph` and `tph_ci95`."""
    columns: dict[str, Any] = {}
    for key, value in figures.items():
        name = prefix if key == "mean" else f"{prefix}_{key}".removeprefix("_")
        columns |= _as_columns(value, name) if isinstance(value, Mapping) else {name: value}
    return columns


def check_animated(document: Document, from_mid_shift: bool = False) -> AnimatedWorld:
    if from_mid_shift:
        raise InputError("A run from mid-shift has no animation. Use its report, or its events.")
    world = world_of(document.kind)
    if not isinstance(world, AnimatedWorld):
        raise InputError(f"A {document.kind} scenario has no animation. Use its report, or its events.")
    return world
