"""The parts of a report that every world shares."""

import math
from collections.abc import Sequence
from dataclasses import replace

from haulwise.charts import MOST_BARS, chart_by_setting, kpi_chart
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.contract.results import UNKNOWN, Cell, Comparison, Estimate, Kpi


def comparison_sections(comparison: Comparison, run_noun: str) -> tuple[list[Section], Section]:
    """The sections that open a report, and the table of every KPI."""
    headline, *others = (kpi for kpi in comparison.kpis if kpi.main or kpi is comparison.headline)
    charts = [_with_ceiling(kpi_chart(comparison, headline), comparison)]
    if len(comparison.policies) > 1:
        charts.append(_difference_chart(comparison))
    method = (
        f"Each figure is the mean of {comparison.runs:,} {run_noun}s with its 95 % interval. Policies meet the same "
        "random draws, so the difference between two is much sharper than either mean."
    )
    overview = [Section(headline.label, method, [*charts, summary_grid(comparison)])]
    if others:
        overview.append(Section("Main KPIs", "", [kpi_chart(comparison, kpi) for kpi in others]))
    return overview, Section("Every KPI", "", kpi_grids(comparison))


def _difference_chart(comparison: Comparison) -> Chart:
    title = f"Paired difference from {comparison.policies[0]}"
    return chart_by_setting(comparison, title, f"Difference in {comparison.headline.title.lower()}", 1, Cell.minus)


def _with_ceiling(chart: Chart, comparison: Comparison) -> Chart:
    ceilings = [comparison.best(group).ceiling for group in comparison.groups]
    if not all(ceilings):
        return chart
    style = {"mode": "markers", "marker": {"symbol": "line-ew-open", "size": 60, "color": "#1c2430"}}
    if chart.traces[0].get("type") != "bar":
        style = {"mode": "lines", "line": {"dash": "dash", "color": "#1c2430"}}
    trace = {"name": "ceiling", "x": chart.traces[0]["x"], "y": [top and top.mean for top in ceilings], **style}
    return replace(chart, traces=[*chart.traces, trace])


def summary_grid(comparison: Comparison, extra: Sequence[Kpi] = ()) -> Grid:
    """The headline, its paired difference, and any `extra` KPIs, by setting and policy."""
    kpi, swept, paired = comparison.headline, comparison.swept, len(comparison.policies) > 1
    # A gain means little without how far it strays from the plan, so that always stands beside it.
    extra = list(dict.fromkeys([*(each for each in comparison.kpis if each.name == "off_plan"), *extra]))
    header = [*swept, "Policy", kpi.title, *[f"Against {comparison.policies[0]}", "Wins"] * paired]
    rows = []
    for group in comparison.groups:
        first = group[0]
        values = [str(first.settings[path]) for path in swept]
        for cell in group:
            against = [_difference(cell, first, kpi), f"{cell.wins(first):.0%}"]
            if cell is first:
                against = ["" if cell.keeps_plan else "(off plan)", ""]
            figures = [cell.kpis.get(each.name, UNKNOWN).text(each.decimals) for each in extra]
            rows.append([*values, cell.policy, cell.kpis[kpi.name].text(kpi.decimals), *against * paired, *figures])
        if top := comparison.best(group).ceiling:
            bound = top.text(kpi.decimals) if top.ci95 > 1e-9 * abs(top.mean) else f"{top.mean:,.{kpi.decimals}f}"
            rows.append([*values, "(ceiling)", bound, *[""] * (2 * paired + len(extra))])
    return Grid("Results", [*header, *(each.title for each in extra)], rows, labels=len(swept) + 1)


def _difference(cell: Cell, first: Cell, kpi: Kpi) -> str:
    difference = cell.minus(first)
    text = difference.text(kpi.decimals, "+")
    if not cell.keeps_plan:
        return f"{text} (off plan)"
    return text if difference.detectable or math.isnan(difference.ci95) else f"{text} (no detectable difference)"


def kpi_grids(comparison: Comparison) -> list[Grid]:
    """Every KPI beside its target. A long sweep shows its two ends."""
    groups = comparison.groups if len(comparison.groups) <= MOST_BARS else [comparison.groups[0], comparison.groups[-1]]
    return [
        Grid(
            group[0].setting or group[0].scenario.name,
            ["KPI", "Target", *(cell.policy for cell in group)],
            [
                [kpi.title, _target(kpi), *(_against_target(cell.kpis[kpi.name], kpi) for cell in group)]
                for kpi in comparison.kpis
                if not kpi.detail and kpi.name in group[0].kpis
            ],
            labels=2,
        )
        for group in groups
    ]


def _target(kpi: Kpi) -> str:
    bounds = {"over": kpi.above, "under": kpi.below}
    return ", ".join(f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)


def _against_target(estimate: Estimate, kpi: Kpi) -> str:
    margins = [side * (estimate.mean - bound) for side, bound in ((1, kpi.above), (-1, kpi.below)) if bound is not None]
    if not margins or math.isnan(estimate.mean):
        return estimate.text(kpi.decimals)
    mark = "too close to call" if abs(min(margins)) <= estimate.ci95 else "met" if min(margins) > 0 else "missed"
    return f"{estimate.text(kpi.decimals)} ({mark})"
