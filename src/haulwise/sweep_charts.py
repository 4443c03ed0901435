"""Charts of a comparison across its settings: bars, lines or a heat map, with the best point marked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from haulwise.charts import colours, gather, plain, series_chart
from haulwise.contract.figures import Chart
from haulwise.contract.naming import in_words
from haulwise.contract.results import UNKNOWN, Cell, Comparison, Estimate, Group, Kpi

MOST_BARS = 4  # with more values of one setting, lines read better
INK = "#1c2430"
# For the lines of a second setting. None is a policy's colour, and more lines than these become a heat map.
SHADES = ("#67000d", "#c2185b", "#f0609e", "#f7b0c8")

Measure = Callable[[Group, Cell], Estimate]


def level_of(kpi: Kpi) -> Measure:
    return lambda _, cell: cell.kpis.get(kpi.name, UNKNOWN)


def charted(comparison: Comparison) -> Sequence[Group]:
    """The groups that a chart of policies shows: those along the axis, through the settings of the answer."""
    return comparison.along([comparison.axis]) if comparison.swept else comparison.groups[:1]


def kpi_chart(comparison: Comparison, kpi: Kpi) -> Chart:
    """Every policy along one swept setting; or, if several are swept, the leading policy over them all."""
    if len(comparison.swept) < 2:
        return policy_chart(comparison, kpi.label, kpi.title, level_of(kpi))
    leader, axis = comparison.leader, comparison.axis
    others = [path for path in comparison.swept if path != axis]
    lines = [[comparison.like(leader, group) for group in line] for line in comparison.lines_along([axis])]
    series = {line[0].named(others): gather([cell.kpis.get(kpi.name, UNKNOWN) for cell in line]) for line in lines}
    x, x_title = [_position(comparison, cell) for cell in lines[0]], leader.scenario.axis_title(axis)
    title = f"{kpi.label} under {leader.policy}"
    label, best = _best_point(comparison, [cell for line in lines for cell in line])
    if len(series) > len(SHADES):
        chart = _heat_map(title, x, series, x_title, kpi)
        return _marked(chart, label, _position(comparison, best), plain(best.named(others)))
    chart = series_chart(title, x, series, dict(zip(series, SHADES, strict=False)), x_title, kpi.title, "lines")
    return _marked(chart, label, _position(comparison, best), best.kpis.get(kpi.name, UNKNOWN).mean)


def policy_chart(comparison: Comparison, title: str, y_title: str, measure: Measure, skip: int = 0) -> Chart:
    """A series for each policy but the first `skip`."""
    groups, leader, choice = charted(comparison), comparison.leader, comparison.recommendation
    series = {
        policy: gather([measure(group, group[k]) for group in groups])
        for k, policy in enumerate(comparison.policies)
        if k >= skip
    }
    x, x_title, style = [""], "", "bars"
    if comparison.swept:
        axis = comparison.axis
        x, x_title = [_position(comparison, group[0]) for group in groups], leader.scenario.axis_title(axis)
        if choice or (comparison.is_numeric(axis) and len(groups) > MOST_BARS):
            style = "lines"
        if others := [path for path in comparison.swept if path != axis]:
            title += f", with {leader.named(others)}"
    chart = series_chart(title, x, series, colours(comparison.policies), x_title, y_title, style)
    if choice and leader.policy in series:
        label, _ = _best_point(comparison, [leader])
        return _marked(chart, label, _position(comparison, leader), measure(comparison.focus, leader).mean)
    return replace(chart, layout={**chart.layout, "showlegend": True})


def _position(comparison: Comparison, cell: Cell) -> Any:
    value = cell.settings[comparison.axis]
    return value if comparison.is_numeric(comparison.axis) else in_words(value)


def _best_point(comparison: Comparison, cells: Sequence[Cell]) -> tuple[str, Cell]:
    """The recommended cell, or else the one of these with the highest headline; and what the legend calls it."""
    if choice := comparison.recommendation:
        return "best" if choice.suffices else "nearest", choice.cell
    return f"highest {comparison.headline.label.lower()}", comparison.best(cells)


def _marked(chart: Chart, label: str, x: Any, y: Any) -> Chart:
    if chart.layout["xaxis"]["type"] == "category":
        x = plain(x)
    star = {"symbol": "star", "size": 17, "color": "#ffffff", "line": {"color": INK, "width": 1.5}}
    trace = {"name": label, "x": [x], "y": [y], "mode": "markers", "marker": star}
    return replace(chart, traces=[*chart.traces, trace], layout={**chart.layout, "showlegend": True})


def _heat_map(title: str, x: Sequence[Any], series: Mapping[str, Estimate], x_title: str, kpi: Kpi) -> Chart:
    """A row for each series. A square's mean and interval show when the pointer is on it."""
    trace = {
        "type": "heatmap",
        "x": list(map(plain, x)),
        "y": list(map(plain, series)),
        "z": [row.mean for row in series.values()],
        "text": [[Estimate(*each).text(kpi.decimals) for each in zip(*row, strict=True)] for row in series.values()],
        "hovertemplate": "%{x}, %{y}: %{text}<extra></extra>",
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": plain(kpi.title), "side": "right"}, "exponentformat": "none", "thickness": 14},
    }
    layout = {
        "xaxis": {"title": {"text": plain(x_title)}, "type": "category", "showgrid": False},
        "yaxis": {"type": "category", "showgrid": False},
    }
    return Chart(title, [trace], layout)
