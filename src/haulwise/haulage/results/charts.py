"""The haulage part of a report: where the time goes, each shovel and dump, and the shift hour by hour."""

from collections.abc import Sequence
from dataclasses import replace

from haulwise.charts import colours, gather, plain, series_chart
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.contract.results import Cell, Comparison
from haulwise.haulage import slots
from haulwise.haulage.results.answer.best_fleet import fleet_sweep
from haulwise.haulage.results.answer.charts import conditions, gain_sections, plan_sections
from haulwise.haulage.results.energy_charts import energy_sections
from haulwise.haulage.results.kpis import slots_in_use
from haulwise.sweep_charts import kpi_chart

# Greens and blues are work, oranges and reds are waiting, purples are delays and greys are downtime.
SLOT_COLOURS = (
    *("#9ecae1", "#e6550d", "#a1d99b", "#fdd0a2", "#31a354", "#3182bd", "#fd8d3c", "#c7e9c0", "#fdae6b", "#006d2c"),
    *("#525252", "#bcbddc", "#d6616b", "#9e9ac8", "#ad494a", "#969696", "#756bb1", "#e7ba52", "#de9ed6", "#ce6dbd"),
    *("#7b4173", "#252525", "#e8e8e8", "#c9c2b2", "#ffd92f", "#17becf", "#d7191c"),
)


def sections(comparison: Comparison) -> list[Section]:
    group = comparison.focus
    caption = conditions(group)
    found = [_fleet_size(comparison)] if fleet_sweep(comparison) else []
    found += [*gain_sections(comparison), *plan_sections(comparison)]
    found += [
        time_usage(group, caption),
        stations(group, caption),
        *_targets(group, caption),
        through_the_shift(group, caption),
        *energy_sections(comparison, group, caption),
    ]
    return found


def _by_name(group: Sequence[Cell], key: str, names: Sequence[str], title: str, x_title: str, y_title: str) -> Chart:
    series = {cell.policy: gather([cell.kpis[f"{key}.{name}"] for name in names]) for cell in group}
    return series_chart(title, names, series, colours(list(series)), x_title, y_title, wide=len(names) > 12)


def _fleet_size(comparison: Comparison) -> Section:
    match_factor = next(kpi for kpi in comparison.kpis if kpi.name == "match_factor")
    text = "Below 1 the shovels wait for trucks, and above 1 the trucks queue. Breakdowns and delays raise that point."
    return Section("Fleet size", text, [kpi_chart(comparison, match_factor)])


def time_usage(group: Sequence[Cell], caption: str) -> Section:
    used = [
        slot
        for slot in slots_in_use(group[0].scenario)
        if slots.STAGE[slot] != slots.OFF_THE_ROUND
        or any(cell.kpis[f"share.{slots.SLOTS[slot].name}"].mean for cell in group)
    ]
    traces, rows = [], []
    for slot in used:
        name, label, code = slots.SLOTS[slot].name, slots.SLOTS[slot].label, slots.SLOTS[slot].code
        shares = gather([cell.kpis[f"share.{name}"] for cell in group])
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": label,
                "y": [plain(cell.policy) for cell in group],
                "x": shares.mean,
                "error_x": {"array": shares.ci95, "thickness": 1, "width": 2, "color": "#222"},
                "marker": {"color": SLOT_COLOURS[slot]},
            }
        )
        rows.append([label, str(code or ""), *(cell.kpis[f"minutes.{name}"].text(2) for cell in group)])
    layout = {
        "barmode": "stack",
        "height": 210 + 40 * len(group),
        "xaxis": {"title": {"text": "Share of truck time (%)"}, "range": [0, 101]},
        "yaxis": {"autorange": "reversed", "type": "category"},
    }
    grid = Grid("Minutes a load", ["Slot", "Code", *(cell.policy for cell in group)], rows, labels=2)
    return Section("Time usage", caption, [Chart("Where a truck's time goes", traces, layout, wide=True), grid])


def stations(group: Sequence[Cell], caption: str) -> Section:
    shovels, dumps = list(group[0].scenario.shovels), list(group[0].scenario.dumps)
    counted = group[0].scenario.shift.counted
    charts = [
        _by_name(group, "loads", shovels, "Loads at each shovel", "Shovel", f"Loads in {counted}"),
        _by_name(group, "queue", shovels, "Queue at each shovel", "Shovel", "Queue (min a load)"),
        _by_name(group, "hang_time", shovels, "Hang time of each shovel", "Shovel", "Hang time (min a load)"),
        _by_name(group, "idle", shovels, "Idle time of each shovel", "Shovel", "Idle (% of the run)"),
    ]
    if len(dumps) > 1:
        charts.append(_by_name(group, "tonnes", dumps, "Tonnes at each dump", "Dump", f"Tonnes in {counted}"))
        charts.append(_by_name(group, "queue", dumps, "Queue at each dump", "Dump", "Queue (min a load)"))
    return Section("Shovels and dumps" if len(dumps) > 1 else "Shovels", caption, charts)


def _targets(group: Sequence[Cell], caption: str) -> list[Section]:
    scenario, charts = group[0].scenario, []
    if scenario.targets:
        chart = _by_name(group, "target", list(scenario.targets), "Targets", "Target", "Attained (%)")
        line = {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": 100,
            "y1": 100,
            "line": {"dash": "dash", "width": 1},
        }
        charts.append(replace(chart, layout={**chart.layout, "shapes": [line]}, wide=True))
    if crushers := [name for name, dump in scenario.dumps.items() if dump.blend]:
        charts.append(_by_name(group, "in_spec", crushers, "Blend", "Crusher", "Time in specification (%)"))
    return [Section("Targets and blend", caption, charts)] if charts else []


def through_the_shift(group: Sequence[Cell], caption: str) -> Section:
    edges = group[0].scenario.layout.trace_edges / 60
    series = {cell.policy: cell.profiles["trace"] for cell in group}
    hours = ((edges[1:] + edges[:-1]) / 2).tolist()
    chart = series_chart(
        "Throughput",
        hours,
        series,
        colours(list(series)),
        "Hours since the start",
        "Throughput (t/h)",
        "lines",
        wide=True,
    )
    return Section("Hour by hour", caption, [chart])
