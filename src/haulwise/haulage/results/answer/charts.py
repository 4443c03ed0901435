"""The parts of a report that say where a gain comes from, and whether the plan is kept."""

from collections.abc import Sequence
from dataclasses import replace

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.contract.results import Cell, Comparison, Estimate
from haulwise.haulage.model.mine_plan import TOLERANCE
from haulwise.haulage.results.answer.gain import baseline, headline_group, minutes_saved, winner
from haulwise.haulage.results.judging import delivered, due


def conditions(group: Sequence[Cell]) -> str:
    """The sentence that says which settings a section shows."""
    return f"{group[0].scenario.describe(group[0].settings)}." if group[0].settings else ""


def gain_sections(comparison: Comparison) -> list[Section]:
    group = headline_group(comparison)
    best = winner(comparison, group)
    saved = minutes_saved(best, baseline(group)) if best else {}
    if not (best and saved):
        return []
    chart = series_chart(
        f"Minutes a load that {best.policy} saves against {baseline(group).policy}",
        [part.capitalize() for part in saved],
        {best.policy: gather(list(saved.values()))},
        colours(comparison.policies),
        "",
        "Saved (min a load)",
        wide=True,
    )
    text = f"{conditions(group)} These intervals take no credit for the pairing of runs, so they err wide."
    return [Section("Where the gain comes from", text.strip(), [chart])]


def plan_sections(comparison: Comparison) -> list[Section]:
    group = headline_group(comparison)
    has_a_mix = any(kpi.name == "off_plan" and kpi.main for kpi in comparison.kpis)
    if not has_a_mix or not all("off_plan" in cell.kpis and cell.kpis["tonnes"].mean for cell in group):
        return []
    text = (
        f"{conditions(group)} Off plan is the share of all tonnes that would have to change shovel, dump or material "
        f"to match the plan's mix. A dispatcher is ranked only within {TOLERANCE:g} %."
    )
    return [Section("The plan", text.strip(), [_plan_gap_chart(group), _share_grid(group)])]


def _plan_gap_chart(group: Sequence[Cell]) -> Chart:
    series = {}
    for cell in group:
        scale = 100 / cell.kpis["tonnes"].mean
        series[cell.policy] = Estimate(scale * (delivered(cell) - due(cell)), scale * cell.profiles["plan_gaps"].ci95)
    names, y_title = group[0].scenario.plan.names, "Above plan (% of all tonnes)"
    chart = series_chart("Tonnes against the plan", names, series, colours(list(series)), "", y_title, wide=True)
    return replace(chart, layout={**chart.layout, "showlegend": True})


def _share_grid(group: Sequence[Cell]) -> Grid:
    scenario, mine = group[0].scenario, group[0].scenario.layout.mine
    first = min(group, key=lambda cell: cell.kpis["off_plan"].mean)
    planned = dict(zip(scenario.plan.lines.tolist(), 100 * due(first) / first.kpis["tonnes"].mean, strict=True))
    lines = [
        ("Shovel" if k in mine.shovels else "Dump", name, f"tonnes.{name}") for k, name in enumerate(mine.station_names)
    ]
    lines += [("Material", name, f"material.{name}") for name in mine.material_names]
    if group[0].kpis["rehandle"].mean:
        lines += [("Source", "the pit", "ex_pit"), ("Source", "stockpiles", "rehandle")]
    rows = []
    for line, (kind, name, key) in enumerate(lines):
        if key in group[0].kpis:
            shares = [f"{100 * cell.kpis[key].mean / cell.kpis['tonnes'].mean:.1f}" for cell in group]
            rows.append([kind, name, f"{planned[line]:.1f}" if line in planned else "", *shares])
    return Grid("Share of all tonnes (%)", ["", "", "Plan", *(cell.policy for cell in group)], rows, labels=2)
