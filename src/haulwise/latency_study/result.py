"""What `study` returns: its verdicts, tables, JSON and page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise import __version__
from haulwise.contract.figures import Brief, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison
from haulwise.experiment.differences import described
from haulwise.experiment.verdict import not_like_for_like
from haulwise.experiment.worlds import world_of
from haulwise.haulage.results.answer.caveats import caveats
from haulwise.haulage.scenario import LAG
from haulwise.latency_study.design import POLICIES
from haulwise.latency_study.grids import KPIS
from haulwise.latency_study.hypotheses import Verdict, answer, verdicts
from haulwise.latency_study.measurements import QUESTIONS, WITHOUT_QUEUES, Measurements
from haulwise.report.brief import comparison_brief
from haulwise.report.repeat import as_toml, repeat_section
from haulwise.scenarios.documents import Document
from haulwise.tables.jsonable import jsonable

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class Study:
    name: str
    document: Document
    settings: Mapping[str, Any]
    measurements: Measurements

    def __repr__(self) -> str:
        return f"<Study: {self.answer}>"

    @property
    def answer(self) -> str:
        cells = self.measurements.main[self.measurements.lags[-1]]
        return " ".join([answer(self.measurements), *not_like_for_like(list(cells.values()))])

    @property
    def findings(self) -> list[str]:
        """What must be said of a calibrated twin."""
        return caveats(self.measurements.main[self.measurements.lags[-1]]["stale"].scenario)

    @property
    def hypotheses(self) -> dict[str, Verdict]:
        return verdicts(self.measurements)

    @property
    def summary(self) -> "pl.DataFrame":
        """One row for each lag and policy: the main KPIs, each with its `_ci95` half-width."""
        import polars as pl

        rows = []
        for lag, cells in self.measurements.main.items():
            for policy, cell in cells.items():
                row = {"policy": policy, "telemetry.lag": lag}
                for name in KPIS:
                    row[name], row[f"{name}_ci95"] = cell.kpis[name]
                rows.append(row)
        return pl.DataFrame(rows)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        found = self.measurements
        lags = found.lags
        informed = [policy for policy in found.policies if policy not in WITHOUT_QUEUES]
        return jsonable(
            {
                "scenario": self.name,
                "seed": found.seed,
                "runs": found.runs,
                "headline": "tph",
                "answer": self.answer,
                "findings": self.findings,
                "hypotheses": {name: verdict._asdict() for name, verdict in self.hypotheses.items()},
                "results": [
                    described(cells[policy], cells[found.policies[0]])
                    | {"policy": policy, "settings": {"telemetry.lag": lag}}
                    for lag, cells in found.main.items()
                    for policy in found.policies
                ],
                "differences": [
                    {"lag": lag, "policy": a, "minus": b, "wins": cells[a].wins(cells[b])}
                    | cells[a].minus(cells[b])._asdict()
                    for lag, cells in found.main.items()
                    for _, a, b in QUESTIONS
                ],
                "value_of_information": [
                    {"lag": lag, "policy": policy, "percent": found.percent_gain(lag, policy, "mix")._asdict()}
                    for lag in lags
                    for policy in informed
                ],
                "cross_deployment": {name: _rows(matrix, "set_for", "lag") for name, matrix in found.cross.items()},
                "against_lag": _rows(found.curve, "lag", "policy"),
                "irregular": _rows(found.irregular, "telemetry", "policy"),
                "learning_check": _rows(found.learning, "lag", "episodes"),
                "training_seeds": _rows(
                    {lag: dict(enumerate(found.seeds[lag], found.seed)) for lag in lags}, "lag", "seed"
                ),
                "weights": [{"lag": lag, "weights": found.weights[lag]} for lag in lags],
                "mix_shares": found.mix_shares,
                "version": __version__,
            }
        )

    def write(self, path: str | Path) -> None:
        """The summary, as .csv, .parquet or .xlsx."""
        from haulwise.tables.write import write_table

        write_table(self.summary.lazy(), path, sheet="Study")

    def report(self, path: str | Path) -> None:
        """One page that opens with no network."""
        from haulwise.latency_study.page import study_sections
        from haulwise.report.page import write_page

        sections = [*study_sections(self.measurements), self._inputs()]
        write_page(path, f"{self.name}: latency study", self.answer, self.findings, sections, self._brief())

    def _brief(self) -> Brief:
        """That of the same dispatchers and lags under `run`."""
        found, world = self.measurements, world_of("haulage")
        groups = []
        for lag, cells in found.main.items():
            settings = {LAG: lag}
            groups.append([replace(cell, policy=name, settings=settings) for name, cell in cells.items()])
        kpis = world.kpis(groups[0][0].scenario)
        comparison = Comparison(groups, kpis, found.seed, found.runs, noun=found.shift.noun)
        return comparison_brief(comparison, world, [Policy(name, name.partition(":")[0]) for name in found.policies])

    def _inputs(self) -> Section:
        found = self.measurements
        words = ["haulwise", "study", "scenario.toml", "--lag", ",".join(f"{lag:g}" for lag in found.lags)]
        for policy in found.policies:
            if policy not in POLICIES:
                words += ["-p", policy]
        for path, value in self.settings.items():
            words += ["--set", f"{path}={as_toml(value)}"]
        words += ["--runs", str(found.runs), "--seed", str(found.seed)]
        return repeat_section(words, self.document)


def _rows(table: Mapping[Any, Mapping[Any, Cell]], outer: str, inner: str) -> list[dict[str, Any]]:
    return [
        {outer: first, inner: second, "tph": cell.kpis["tph"]._asdict()}
        for first, cells in table.items()
        for second, cell in cells.items()
    ]
