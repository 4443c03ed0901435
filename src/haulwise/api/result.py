"""What `run` returns: the comparison as tables, JSON and pages."""

import json
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise import __version__
from haulwise.contract.world import AnimatedWorld
from haulwise.errors import InputError, suggest
from haulwise.experiment.runner import Experiment, Series
from haulwise.experiment.verdict import verdict
from haulwise.experiment.worlds import world_of
from haulwise.scenarios.documents import Document
from haulwise.tables.jsonable import jsonable
from haulwise.workers.threads import interruptibly

if TYPE_CHECKING:
    import polars as pl


class Result:
    def __init__(self, document: Document, experiment: Experiment) -> None:
        self.document, self.experiment = document, experiment
        self.comparison = experiment.comparison()
        self.name = self.comparison.cells[0].scenario.name

    def __repr__(self) -> str:
        return f"<Result: {self.answer}>"

    @property
    def answer(self) -> str:
        """The finding in a sentence. Unless it says otherwise, it is for the last combination of settings."""
        return self.experiment.world.answer(self.comparison, verdict(self.comparison, self.comparison.groups[-1]))

    @property
    def findings(self) -> list[str]:
        return [*self.experiment.world.findings(self.comparison), *self.comparison.notes]

    @cached_property
    def summary(self) -> "pl.DataFrame":
        """One row per cell: each KPI's mean, its `_ci95` half-width, and the paired difference `vs_first`."""
        import polars as pl

        headline = self.comparison.headline.name
        rows = []
        for entry, cell in zip(self.to_dict()["results"], self.comparison.cells, strict=True):
            row = self._labels(cell.policy, cell.settings)
            paired = entry["vs_first"] or dict.fromkeys(("mean", "ci95", "wins"))
            headline_first = {headline: entry["kpis"][headline], "vs_first": paired, **entry["kpis"]}
            for name, figures in headline_first.items():
                for key, value in figures.items():
                    row[name if key == "mean" else f"{name}_{key}"] = value
            rows.append(row)
        return pl.DataFrame(rows, infer_schema_length=None)

    @cached_property
    def runs(self) -> "pl.DataFrame":
        """One row per run."""
        return self._rows().collect()

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        comparison = self.comparison
        results = [cell.to_dict(group[0]) for group in comparison.groups for cell in group]
        return jsonable(
            {
                "scenario": self.name,
                "seed": comparison.seed,
                "runs": comparison.runs,
                "headline": comparison.headline.name,
                "results": results,
                "answer": self.answer,
                "findings": self.findings,
                "version": __version__,
            }
        )

    def write(self, path: str | Path) -> None:
        """One row per run, as .csv, .parquet or .xlsx."""
        from haulwise.tables.write import write_table

        write_table(self._rows(), path, sheet="Runs")

    def report(self, path: str | Path) -> None:
        """One page that opens with no network."""
        from haulwise.report.comparison import comparison_sections
        from haulwise.report.page import write_page
        from haulwise.report.repeat import inputs_section

        world, comparison = self.experiment.world, self.comparison
        overview, details = comparison_sections(comparison, world.RUN_NOUN)
        inputs = inputs_section(comparison, self.document, self.experiment.trials[0].policies)
        write_page(
            path, self.name, self.answer, self.findings, [*overview, *world.sections(comparison), details, inputs]
        )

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

        animate = check_animated(self.document).replay
        series = self._final_series(policy)
        write_replay(path, interruptibly(partial(animate, series.trial.scenario, series.policy, self.comparison.seed)))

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

    def _rows(self) -> "pl.LazyFrame":
        import polars as pl

        tables = []
        for series in self.experiment.series:
            labels = self._labels(series.policy.label, series.trial.settings)
            columns = [pl.lit(value).alias(name) for name, value in labels.items()]
            tables.append(pl.concat(part.table() for part in series.parts).select(*columns, pl.all()))
        return pl.concat(tables, how="diagonal_relaxed")


def check_animated(document: Document) -> AnimatedWorld:
    world = world_of(document.kind)
    if not isinstance(world, AnimatedWorld):
        raise InputError(f"A {document.kind} scenario has no animation. Use its report, or its events.")
    return world
