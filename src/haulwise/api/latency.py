"""Measures telemetry delay and, given a scenario, what it costs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Grid, Section
from haulwise.contract.plan import Progress
from haulwise.contract.results import UNKNOWN, Estimate
from haulwise.errors import InputError
from haulwise.fms.fitting.scenario_text import scenario_text
from haulwise.fms.latency import page
from haulwise.fms.latency.measure import Measured, measure, read_times
from haulwise.fms.reading.mapping import read_mapping
from haulwise.scenarios.documents import Source, open_document
from haulwise.tables.files import check_output, keeping_old, replacing
from haulwise.tables.jsonable import jsonable

Costs = dict[str, dict[str, Estimate]]  # by dispatcher: tonnes in a run with no delay, with it, and lost to it

ALREADY_IN = (
    "as-operated was fitted to what the mine did with this delay, so it already includes it. It is not charged for it "
    "again, and the export cannot say what it would move with none."
)


class Latency:
    """Delays are in minutes."""

    def __init__(self, found: Measured, costs: Costs, caveats: Sequence[str] = ()) -> None:
        self.found = found
        self.costs = costs
        self.telemetry = found.telemetry
        self.by_unit = found.by_unit
        self.by_hour = found.by_hour
        self.bursts = found.bursts
        self.gaps = found.gaps
        self.answer, findings = page.describe(found)
        self.findings = [*_cost_findings(costs), *findings, *caveats]

    def __repr__(self) -> str:
        return f"<Latency: {self.answer}>"

    @property
    def text(self) -> str:
        """The `[telemetry]` table, to put in a scenario."""
        return scenario_text({"telemetry": self.telemetry}, [self.answer, "Times are minutes."])

    @property
    def cost_grid(self) -> Grid:
        rows = [[policy, *(figure.text() for figure in each.values())] for policy, each in self.costs.items()]
        return Grid("Tonnes in a run", ["Dispatcher", "With no delay", "With this delay", "Lost"], rows)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        tables = {name: getattr(self, name).to_dicts() for name in ("by_unit", "by_hour", "bursts", "gaps")}
        costs = [
            {"policy": policy} | {name: figure._asdict() for name, figure in cost.items()}
            for policy, cost in self.costs.items()
        ]
        return jsonable(
            {
                **self.found.counts,
                "unit": "min",
                "delay": self.found.delay,
                "clock_offset": self.found.clock_offset,
                **tables,
                "telemetry": self.telemetry,
                "costs": costs,
                "answer": self.answer,
                "findings": self.findings,
            }
        )

    def write(self, path: str | Path) -> None:
        check_output(path, [".toml"])
        with keeping_old(), replacing(path) as draft:
            draft.write_text(self.text, encoding="utf-8")

    def report(self, path: str | Path) -> None:
        from haulwise.report.page import write_page

        sections = page.sections(self.found, self.text)
        if self.costs:
            lost = {"Lost": gather([each["tonnes_lost"] for each in self.costs.values()])}
            chart = series_chart(
                "Tonnes lost to delay", list(self.costs), lost, colours(["", "Lost"]), "Dispatcher", "Tonnes in a run"
            )
            sections.insert(
                0, Section("What it costs", "Each pair of runs meets the same random draws.", [chart, self.cost_grid])
            )
        write_page(path, "Telemetry delay", self.answer, self.findings, sections)


def latency(
    export: str | Path,
    scenario: Source | None = None,
    policies: Any = None,
    *,
    runs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    clock_offset: float | None = None,
    mapping: str | Path | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Latency:
    """Measure the delay from event to receipt in a table of reports, or in the live service's journal.

    scenario: a haulage scenario, in which to price the delay under each of `policies`.
    clock_offset: minutes by which the received times' clock is ahead of the events'. Found from the delays otherwise.
    mapping, reading: as for `calibrate`.
    """
    if policies and scenario is None:
        raise InputError("Dispatchers are compared in a scenario. Add --scenario, such as --scenario mine-a.")
    if clock_offset is not None and not abs(clock_offset) <= 24 * 60:
        raise InputError(f"The clock offset is in minutes, and at most a day, not {clock_offset}.")
    site = read_mapping(mapping, **reading)
    found = measure(read_times(Path(export), site), str(export), site.timezone, clock_offset)
    if scenario is None:
        return Latency(found, {})
    from haulwise.api.run import run
    from haulwise.experiment.verdict import not_like_for_like
    from haulwise.haulage.results import delay_cost
    from haulwise.haulage.results.answer.caveats import export_warnings

    document = open_document(scenario).require("haulage", "Pricing delay")
    sweep = delay_cost.with_telemetry({}, [delay_cost.NO_DELAY, found.telemetry])
    result = run(document, policies or None, sweep, runs, seed, jobs=jobs, progress=progress)
    prompt_cells, late_cells = result.comparison.groups
    mine = prompt_cells[0].scenario
    hours = delay_cost.hours_counted(mine, per="run")
    costs: Costs = {}
    caveats = list(not_like_for_like(late_cells))
    for policy, prompt, late in zip(result.experiment.trials[0].policies, prompt_cells, late_cells, strict=True):
        if delay_cost.already_includes_delay(policy):
            costs[policy.label] = _cost(UNKNOWN, prompt.kpis["tonnes"], UNKNOWN)
            if ALREADY_IN not in caveats:
                caveats.append(ALREADY_IN)
        else:
            lost = delay_cost.tonnes_lost(prompt.headlines, late.headlines, hours)
            costs[policy.label] = _cost(prompt.kpis["tonnes"], late.kpis["tonnes"], lost)
    return Latency(found, costs, [*caveats, *export_warnings(mine)])


def _cost(without_delay: Estimate, with_delay: Estimate, lost: Estimate) -> dict[str, Estimate]:
    return {"tonnes_without_delay": without_delay, "tonnes": with_delay, "tonnes_lost": lost}


def _cost_findings(costs: Costs) -> list[str]:
    losses = []
    for policy, cost in costs.items():
        lost = cost["tonnes_lost"]
        if lost is not UNKNOWN:
            losses.append(f"{policy} {lost.text()} t" if lost.detectable else f"{policy} nothing detectable")
    if not losses:
        return []
    return [f"In each run of the scenario, this delay costs {'; '.join(losses)}."]
