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
    y_title = f"Difference in {comparison.headline.title.lower()}"
    return chart_by_setting(comparison, title, y_title, skip=1, measure=Cell.minus)


def _with_ceiling(chart: Chart, comparison: Comparison) -> Chart:
    ceilings = [comparison.best(group).ceiling for group in comparison.groups]
    heights = [ceiling.mean for ceiling in ceilings if ceiling]
    if len(heights) < len(ceilings):
        return chart
    if chart.traces[0].get("type") == "bar":
        style = {"mode": "markers", "marker": {"symbol": "line-ew-open", "size": 60, "color": "#1c2430"}}
    else:
        style = {"mode": "lines", "line": {"dash": "dash", "color": "#1c2430"}}
    trace = {"name": "ceiling", "x": chart.traces[0]["x"], "y": heights, **style}
    return replace(chart, traces=[*chart.traces, trace])


def summary_grid(comparison: Comparison, extra: Sequence[Kpi] = ()) -> Grid:
    """The headline, its paired difference, and any `extra` KPIs, by setting and policy."""
    headline = comparison.headline
    paired = len(comparison.policies) > 1
    # A gain means little without how far it strays from the plan, so that always stands beside it.
    off_plan = [kpi for kpi in comparison.kpis if kpi.name == "off_plan"]
    extra = list(dict.fromkeys([*off_plan, *extra]))
    header = [*comparison.swept, "Policy", headline.title]
    if paired:
        header += [f"Against {comparison.policies[0]}", "Wins"]
    header += [kpi.title for kpi in extra]
    rows = []
    for group in comparison.groups:
        settings = [str(group[0].settings[path]) for path in comparison.swept]
        for cell in group:
            row = [*settings, cell.policy, cell.kpis[headline.name].text(headline.decimals)]
            if paired:
                row += _against_first(cell, group[0], headline)
            rows.append(row + [cell.kpis.get(kpi.name, UNKNOWN).text(kpi.decimals) for kpi in extra])
        if ceiling := comparison.best(group).ceiling:
            row = [*settings, "(ceiling)", _ceiling_text(ceiling, headline.decimals)]
            rows.append(row + [""] * (len(header) - len(row)))
    return Grid("Results", header, rows, labels=len(comparison.swept) + 1)


def _ceiling_text(ceiling: Estimate, decimals: int) -> str:
    differs_by_run = ceiling.ci95 > 1e-9 * abs(ceiling.mean)
    return ceiling.text(decimals) if differs_by_run else f"{ceiling.mean:,.{decimals}f}"


def _against_first(cell: Cell, first: Cell, kpi: Kpi) -> list[str]:
    """The paired difference, and the share of runs won."""
    if cell is first:
        return ["" if cell.keeps_plan else "(off plan)", ""]
    return [_difference(cell, first, kpi), f"{cell.wins(first):.0%}"]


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
    text = estimate.text(kpi.decimals)
    margins = []  # positive on the right side of a bound
    if kpi.above is not None:
        margins.append(estimate.mean - kpi.above)
    if kpi.below is not None:
        margins.append(kpi.below - estimate.mean)
    if not margins or math.isnan(estimate.mean):
        return text
    if abs(min(margins)) <= estimate.ci95:
        return f"{text} (too close to call)"
    return f"{text} (met)" if min(margins) > 0 else f"{text} (missed)"
