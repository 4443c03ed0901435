"""Measures telemetry delay and, given a scenario, what it costs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Brief, Grid, Section
from haulwise.contract.plan import Progress
from haulwise.contract.results import UNKNOWN, Cell, Estimate, estimate
from haulwise.errors import InputError
from haulwise.fms.fitting.scenario_text import scenario_text
from haulwise.fms.latency import page
from haulwise.fms.latency.measure import Measured, measure, read_times
from haulwise.fms.reading.mapping import read_mapping
from haulwise.scenarios.documents import Source, open_document
from haulwise.tables.files import check_output, keeping_old, replacing
from haulwise.tables.jsonable import jsonable
from haulwise.wording import counted, listed

Costs = dict[str, dict[str, Estimate]]  # by dispatcher: tonnes in a whole shift with no delay, with it, and lost to it

ALREADY_IN = (
    "as-operated was fitted to what the mine did with this delay, so it already includes it. It is not charged for it "
    "again, and the export cannot say what it would move with none."
)


class Latency:
    """Delays are in minutes."""

    def __init__(self, found: Measured, costs: Costs, brief: Brief, per: str = "", caveats: Sequence[str] = ()) -> None:
        """`per` says what time the costs are for: "a shift"."""
        self.found = found
        self.costs = costs
        self.brief = brief
        self.per = per
        self.telemetry = found.telemetry
        self.by_unit = found.by_unit
        self.by_hour = found.by_hour
        self.bursts = found.bursts
        self.gaps = found.gaps
        self.answer, findings = page.describe(found)
        self.findings = [*_cost_findings(costs, per), *findings, *caveats]

    def __repr__(self) -> str:
        return f"<Latency: {self.answer}>"

    @property
    def text(self) -> str:
        """The `[telemetry]` table, to put in a scenario."""
        return scenario_text({"telemetry": self.telemetry}, [self.answer, "Times are minutes."])

    @property
    def cost_grid(self) -> Grid:
        rows = [[policy, *(figure.text() for figure in each.values())] for policy, each in self.costs.items()]
        return Grid(f"Tonnes {self.per}", ["Dispatcher", "With no delay", "With this delay", "Lost"], rows)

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
            lost = {policy: gather([each["tonnes_lost"]]) for policy, each in self.costs.items()}
            chart = series_chart("Tonnes lost to delay", [""], lost, colours(list(lost)), "", f"Tonnes {self.per}")
            chart = replace(chart, layout={**chart.layout, "showlegend": True})
            text = "Each pair of runs meets the same random events. A ± is a 95 % interval."
            sections.insert(0, Section("What it costs", text, [chart, self.cost_grid]))
        cost = _cost_findings(self.costs, self.per)  # it is the answer that a manager wants first
        answer = " ".join([*cost, self.answer])
        write_page(path, "Telemetry delay", answer, self.findings[len(cost) :], sections, self.brief)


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
        return Latency(found, {}, page.brief(found))
    from haulwise.api.run import run
    from haulwise.experiment.verdict import not_like_for_like
    from haulwise.haulage.results import delay_cost
    from haulwise.haulage.results.answer.caveats import CORRECT_FIRST, basis, export_warnings, misses
    from haulwise.policies.catalogue import explained

    document = open_document(scenario).require("haulage", "Pricing delay")
    sweep = delay_cost.with_telemetry({}, [delay_cost.NO_DELAY, found.telemetry])
    result = run(document, policies or None, sweep, runs, seed, jobs=jobs, progress=progress)
    prompt_cells, late_cells = result.comparison.groups
    mine = prompt_cells[0].scenario
    hours = delay_cost.hours_counted(mine, per="shift")
    costs: Costs = {}
    caveats = list(not_like_for_like(late_cells))
    dispatchers = result.experiment.trials[0].policies
    for policy, prompt, late in zip(dispatchers, prompt_cells, late_cells, strict=True):
        if delay_cost.already_includes_delay(policy):
            costs[policy.label] = _cost(UNKNOWN, _tonnes(prompt, hours), UNKNOWN)
            if ALREADY_IN not in caveats:
                caveats.append(ALREADY_IN)
        else:
            lost = delay_cost.tonnes_lost(prompt.headlines, late.headlines, hours)
            costs[policy.label] = _cost(_tonnes(prompt, hours), _tonnes(late, hours), lost)
    measured, best = page.brief(found), result.comparison.best(late_cells).policy
    simulated = f"{counted(result.comparison.runs, 'simulation')} of {mine.shift.period} in {mine.name}"
    brief = Brief(
        f"{measured.covers} The cost is from {simulated}.",
        [*measured.sureness, "Each cost is given with its 95 % interval.", *basis(mine)],
        [CORRECT_FIRST] if misses(mine) else [_advice(best, costs[best]["tonnes_lost"], mine.shift.each)],
        explained(dispatchers, result.experiment.world.POLICIES),
    )
    return Latency(found, costs, brief, mine.shift.each, [*caveats, *export_warnings(mine)])


def _tonnes(cell: Cell, hours: float) -> Estimate:
    return estimate(hours * cell.headlines)


def _advice(best: str, lost: Estimate, per: str) -> str:
    """`best` is the dispatcher that moves most with the delay as it is."""
    if lost is UNKNOWN:
        return "To price faster telemetry, add a dispatcher that was not fitted with this delay."
    if lost.mean > lost.ci95:
        return f"Under {best}, spend no more on faster telemetry than {lost.text()} t {per} is worth."
    return f"Under {best}, do not buy faster telemetry for tonnes, since it gains nothing detectable."


def _cost(without_delay: Estimate, with_delay: Estimate, lost: Estimate) -> dict[str, Estimate]:
    return {"tonnes_without_delay": without_delay, "tonnes": with_delay, "tonnes_lost": lost}


def _cost_findings(costs: Costs, per: str) -> list[str]:
    priced = {policy: cost["tonnes_lost"] for policy, cost in costs.items() if cost["tonnes_lost"] is not UNKNOWN}
    losses = [f"{lost.text()} t {per} under {policy}" for policy, lost in priced.items() if lost.detectable]
    if unhurt := [policy for policy, lost in priced.items() if not lost.detectable]:
        losses.append(f"nothing detectable under {' or '.join(unhurt)}")
    return [f"This delay costs {listed(losses)}."] if losses else []
