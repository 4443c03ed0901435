"""The parts of a report that every world shares."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from haulwise.contract.figures import Chart, Grid, Section
from haulwise.contract.naming import in_words
from haulwise.contract.results import UNKNOWN, Cell, Comparison, Estimate, Group, Kpi
from haulwise.sweep_charts import INK, MOST_BARS, charted, kpi_chart, level_of, policy_chart


def comparison_sections(comparison: Comparison, policy_noun: str) -> tuple[list[Section], Section]:
    """The sections that open a report, and the table of every KPI."""
    headline, *others = (kpi for kpi in comparison.kpis if kpi.main or kpi is comparison.headline)
    charts = [_with_ceiling(policy_chart(comparison, headline.label, headline.title, level_of(headline)), comparison)]
    if len(comparison.swept) > 1:
        charts.insert(0, kpi_chart(comparison, headline))
    method = (
        f"A thin line on a chart, or a ± in a table, is a 95 % interval. Every {policy_noun} and setting meets the "
        "same random events, so the difference between two is known much more sharply than either figure."
    )
    if comparison.best(comparison.focus).ceiling:
        method += f" No {policy_noun} can pass the ceiling."
    overview = [Section(headline.label, method, [*charts, *_difference_charts(comparison)])]
    if others:
        overview.append(Section("Main KPIs", "", [kpi_chart(comparison, kpi) for kpi in others]))
    # A sweep's table is long, so it follows all the charts.
    home = len(overview) - 1 if len(comparison.groups) > MOST_BARS else 0
    overview[home] = replace(
        overview[home], items=[*overview[home].items, summary_grid(comparison, policy_noun=policy_noun)]
    )
    return overview, Section("Every KPI", "", kpi_grids(comparison))


def _difference_charts(comparison: Comparison) -> Iterator[Chart]:
    y_title = f"Difference in {comparison.headline.title.lower()}"

    def from_first_policy(group: Group, cell: Cell) -> Estimate:
        return cell.minus(group[0])

    def from_step_before(_: Group, cell: Cell) -> Estimate:
        before = comparison.step_before(cell)
        return cell.minus(before) if before else UNKNOWN

    if len(comparison.policies) > 1:
        title = f"Paired difference from {comparison.policies[0]}"
        yield policy_chart(comparison, title, y_title, from_first_policy, skip=1)
    if comparison.swept:
        yield policy_chart(comparison, "Paired difference from the setting before", y_title, from_step_before)


def _with_ceiling(chart: Chart, comparison: Comparison) -> Chart:
    ceilings = [comparison.best(group).ceiling for group in charted(comparison)]
    heights = [ceiling.mean for ceiling in ceilings if ceiling]
    if len(heights) < len(ceilings):
        return chart
    if chart.traces[0].get("type") == "bar":
        style = {"mode": "markers", "marker": {"symbol": "line-ew-open", "size": 60, "color": INK}}
    else:
        style = {"mode": "lines", "line": {"dash": "dash", "color": INK}}
    trace = {"name": "ceiling", "x": chart.traces[0]["x"], "y": heights, **style}
    return replace(chart, traces=[*chart.traces, trace])


def summary_grid(comparison: Comparison, extra: Sequence[Kpi] = (), policy_noun: str = "policy") -> Grid:
    """The headline, its paired differences, and any `extra` KPIs, by setting and policy."""
    headline, swept, origin = comparison.headline, comparison.swept, comparison.groups[0]
    paired = len(comparison.policies) > 1
    # A gain means little without how far it strays from the plan, so that always stands beside it.
    off_plan = [kpi for kpi in comparison.kpis if kpi.name == "off_plan" and kpi.main]
    extra = list(dict.fromkeys([*off_plan, *extra]))
    header = [*map(origin[0].scenario.axis_title, swept), policy_noun.capitalize(), headline.title]
    if paired:
        header += [f"Against {comparison.policies[0]}", "Wins"]
    if swept:
        header.append(f"Against {origin[0].named(swept)}" if len(swept) == 1 else "Against the first settings")
    header += [kpi.title for kpi in extra]
    rows = []
    for group in comparison.groups:
        settings = [in_words(group[0].settings[path]) for path in swept]
        for cell, at_origin in zip(group, origin, strict=True):
            row = [*settings, _policy_label(comparison, cell), cell.kpis[headline.name].text(headline.decimals)]
            if paired:
                row += _against_first(cell, group[0], headline)
            if swept:
                row.append("" if cell is at_origin else _difference(cell, at_origin, headline))
            rows.append(row + [cell.kpis.get(kpi.name, UNKNOWN).text(kpi.decimals) for kpi in extra])
        if ceiling := comparison.best(group).ceiling:
            row = [*settings, "(ceiling)", _ceiling_text(ceiling, headline.decimals)]
            rows.append(row + [""] * (len(header) - len(row)))
    return Grid("Results", header, rows, labels=len(swept) + 1)


def _policy_label(comparison: Comparison, cell: Cell) -> str:
    choice = comparison.recommendation
    return f"{cell.policy} (best)" if choice and choice.suffices and choice.cell is cell else cell.policy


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
    """Every KPI beside its target. A long sweep shows the settings of its answer, and its two ends."""
    groups = comparison.groups
    if len(groups) > MOST_BARS:
        groups = [comparison.focus, *(end for end in (groups[0], groups[-1]) if end is not comparison.focus)]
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
