"""The page of a latency study."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Chart, Section
from haulwise.contract.results import Cell, Estimate
from haulwise.latency_study import grids
from haulwise.latency_study.measurements import AGENT, Measurements
from haulwise.latency_study.verdict_charts import DIFFERENCE, LAG, verdict_sections

THROUGHPUT = "Throughput (t/h)"
LAG_COLOURS = ("#9ecae1", "#3182bd", "#08306b", "#6a51a3", "#a50f15", "#fb6a4a")
IN_MECHANISM = ("static", "stale", "corrected", AGENT, "predictive", "neural")

CellTable = Mapping[Any, Mapping[str, Cell]]  # by a chart's x, and then by policy


def study_sections(found: Measurements) -> list[Section]:
    method = (
        "Each claim links to its chart. A thin line on a chart, or a ± in a table, is a 95 % interval, and a claim is "
        f"supported only where its intervals say so. Every dispatcher meets the same random events. {AGENT} is trained "
        "afresh for each lag, on other runs. predictive and neural are never told the lag."
    )
    bars = []
    for name in ("tph", "queue_at_source", "cycle_time"):
        with_unit, _ = grids.KPIS[name]
        title = with_unit.partition(" (")[0]
        bars.append(_chart(found, found.main, title, LAG, with_unit, _kpi(name), wide=name == "tph"))
    return [
        *verdict_sections(found, method),
        _against_lag(found),
        Section("The dispatchers", "", [*bars, grids.results_grid(found), grids.differences_grid(found)]),
        Section(
            "The value of information",
            "mix sends trucks to working shovels at random, so a gain over it comes from knowing the queues.",
            [grids.information_grid(found), grids.shares_grid(found)],
        ),
        Section(
            "Set for the wrong lag",
            "The agent is trained at one lag and run at another, and the rule counts back over the wrong time.",
            [
                *(_matrix(found, policy) for policy in found.cross),
                *(grids.mismatch_grid(found, each) for each in found.cross),
            ],
        ),
        _irregular(found),
        _learning(found),
        _mechanism(found),
    ]


def _kpi(name: str) -> Callable[[Cell, Mapping[str, Cell]], Estimate]:
    return lambda cell, _: cell.kpis[name]


def _over_corrected(cell: Cell, cells: Mapping[str, Cell]) -> Estimate:
    return cell.minus(cells["corrected"])


def _chart(
    found: Measurements,
    cells: CellTable,
    title: str,
    x_title: str,
    y_title: str,
    measure: Callable[[Cell, Mapping[str, Cell]], Estimate],
    style: str = "bars",
    without: Sequence[str] = (),
    wide: bool = False,
) -> Chart:
    policies = [policy for policy in next(iter(cells.values())) if policy not in without]
    series = {policy: gather([measure(group[policy], group) for group in cells.values()]) for policy in policies}
    x = [f"{key:g}" if style != "lines" and not isinstance(key, str) else key for key in cells]
    return series_chart(title, x, series, colours(found.policies), x_title, y_title, style, wide)


def _against_lag(found: Measurements) -> Section:
    charts = [
        _chart(found, found.curve, "Throughput", LAG, THROUGHPUT, _kpi("tph"), "lines"),
        _chart(
            found, found.curve, "Paired difference from corrected", LAG, DIFFERENCE, _over_corrected, "lines",
            without=("static", "mix", "stale", "corrected"),
        ),
    ]  # fmt: skip
    return Section("Throughput against lag", "", charts)


def _irregular(found: Measurements) -> Section:
    text = (
        f"The same mean delay, arriving in other ways. corrected counts back over that mean, and {AGENT} is the one "
        "trained at that lag."
    )
    titles = "Paired difference from corrected", "Telemetry", DIFFERENCE
    chart = _chart(found, found.irregular, *titles, _over_corrected, without=("stale", "corrected"), wide=True)
    return Section("Irregular telemetry", text, [chart, grids.irregular_grid(found)])


def _matrix(found: Measurements, policy: str) -> Chart:
    cells = [[found.cross[policy][assumed][true].kpis["tph"] for true in found.lags] for assumed in found.lags]
    means = [
        cell.kpis["tph"].mean for matrix in found.cross.values() for row in matrix.values() for cell in row.values()
    ]
    names = [f"{lag:g}" for lag in found.lags]
    trace = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": [[cell.mean for cell in row] for row in cells],
        "text": [[cell.text() for cell in row] for row in cells],
        "texttemplate": "%{text}",
        "zmin": min(means),
        "zmax": max(means),
        "colorscale": [[0, "#f7fcf5"], [1, "#238b45"]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    layout = {
        "xaxis": {"title": {"text": "True lag (min)"}, "type": "category"},
        "yaxis": {"title": {"text": f"{grids.set_for(policy)} (min)"}, "type": "category", "autorange": "reversed"},
    }
    return Chart(f"{policy}: throughput (t/h)", [trace], layout)


def _learning(found: Measurements) -> Section:
    stages = found.learning[found.lags[0]]
    series = {
        grids.lag_name(lag): gather([cell.kpis["tph"] for cell in cells.values()])
        for lag, cells in found.learning.items()
    }
    colour = {name: LAG_COLOURS[k % len(LAG_COLOURS)] for k, name in enumerate(series)}
    chart = series_chart(
        "Learning check", list(stages), series, colour, "Episodes of training", THROUGHPUT, "lines", wide=True
    )
    text = (
        f"The weights are frozen during training and run for {len(next(iter(stages.values())).headlines):,} held-out "
        "runs. The agent keeps their average over the second half. Its features overlap, so no one weight means much."
    )
    tables = [grids.learning_grid(found), grids.seeds_grid(found), grids.weights_grid(found)]
    return Section(f"Does {AGENT} learn?", text, [chart, *tables])


def _mechanism(found: Measurements) -> Section:
    lag, colour = found.lags[-1], colours(found.policies)
    cells = {policy: found.main[lag][policy] for policy in IN_MECHANISM}
    scenario = cells["static"].scenario
    shovels, edges = list(scenario.shovels), scenario.layout.trace_edges / 60

    def by_shovel(key: str, title: str, y_title: str) -> Chart:
        series = {policy: gather([cell.kpis[f"{key}.{name}"] for name in shovels]) for policy, cell in cells.items()}
        return series_chart(title, shovels, series, colour, "Shovel", y_title, wide=len(shovels) > 12)

    traces = {policy: cell.profiles["trace"] for policy, cell in cells.items()}
    hours = ((edges[1:] + edges[:-1]) / 2).tolist()
    charts = [
        by_shovel("loads", "Loads at each shovel", f"Loads in {found.shift.counted}"),
        by_shovel("queue", "Queue at each shovel", "Queue (min a load)"),
        by_shovel("idle", "Idle time of each shovel", "Idle (% of the run)"),
        series_chart("Hour by hour", hours, traces, colour, "Hours since the start", THROUGHPUT, "lines"),
    ]
    return Section("Where the tonnes go", f"{scenario.describe({'telemetry.lag': lag})}.", charts)
