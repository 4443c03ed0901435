"""What was found about a feed's delay, in sentences, tables and charts."""

from typing import Any

import polars as pl

from haulwise.charts import PALETTE, plain
from haulwise.contract.figures import Brief, Chart, Grid, Listing, Section
from haulwise.fms.latency.measure import Measured

MOST_ROWS = 60
_TITLES = {
    "p50": "Median",
    "p90": "90 %",
    "p95": "95 %",
    "p99": "99 %",
    "skew": "Clock ahead",
    "mean_delay": "Mean delay",
}


def _minutes(value: float) -> str:
    return f"{60 * value:z.1f} s" if abs(value) < 1 else f"{value:,.1f} min"


def describe(found: Measured) -> tuple[str, list[str]]:
    delay, counts = found.delay, found.counts
    answer = (
        f"Half of the {counts['rows_used']:,} reports arrived within {_minutes(delay['p50'])}, "
        f"95 % within {_minutes(delay['p95'])} and 99 % within {_minutes(delay['p99'])}."
    )
    findings = [f"Set aside, {reason}: {count:,} rows." for reason, count in counts["set_aside"].items()]
    findings += found.notes
    if found.clock_offset:
        findings.append(
            f"Received times run {found.clock_offset / 60:+g} h from event times, as if in another time zone. "
            "That was taken off every delay; --clock-offset 0 keeps it."
        )
    if found.bursts.height:
        longest = _minutes(found.bursts["minutes"].max())  # type: ignore[arg-type]
        findings.append(
            f"Bursts, in which most reports were far later than usual: {found.bursts.height}, the longest {longest}."
        )
    if found.gaps.height:
        unit, _, minutes = found.gaps.sort("minutes").row(-1)
        findings.append(
            f"Gaps, in which a unit fell silent: {found.gaps.height:,}, the longest {_minutes(minutes)} ({unit})."
        )
    skewed = found.by_unit.filter(pl.col("skew") != 0).sort(pl.col("skew").abs(), descending=True)
    for unit, skew in skewed.select("unit", "skew").head(5).rows():
        way = "ahead" if skew > 0 else "behind, or its link is that much slower"
        findings.append(f"The clock of {unit} is {_minutes(abs(skew))} {way}.")
    if "refresh" in found.telemetry:
        findings.append(f"Reports arrive in batches, every {_minutes(found.telemetry['refresh'])}.")
    if "dropout" in found.telemetry:
        findings.append(f"{100 * found.telemetry['dropout']:.1f} % of regular reports never arrived.")
    return answer, findings


def brief(found: Measured) -> Brief:
    first, last = found.span
    return Brief(
        f"The reports are from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}.",
        ["The delay is measured, not simulated. It holds for as long as the network stays as it was then."],
        ["To see what this delay costs in tonnes, price it in a scenario of the mine."],
    )


def delay_grids(found: Measured) -> list[Grid]:
    return [
        _grid("Minutes of delay, by unit", found.by_unit, worst_by="p95"),
        _grid("Minutes of delay, by hour of the day", found.by_hour, worst_by="p95"),
    ]


def _outage_grids(found: Measured) -> list[Grid]:
    tables = {"Bursts": found.bursts, "Gaps": found.gaps}
    return [_grid(title, table, worst_by="minutes") for title, table in tables.items() if table.height]


def _grid(title: str, table: pl.DataFrame, worst_by: str) -> Grid:
    if table.height > MOST_ROWS:
        title = f"{title}: the worst {MOST_ROWS} of {table.height:,}"
        table = table.sort(worst_by, descending=True).head(MOST_ROWS)
    header = [_TITLES.get(name, name.replace("_", " ").capitalize()) for name in table.columns]
    return Grid(title, header, [list(map(_cell_text, row)) for row in table.rows()])


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z,.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def sections(found: Measured, toml: str) -> list[Section]:
    def layout(x_title: str, **x_axis: Any) -> dict[str, Any]:
        return {"xaxis": {"title": {"text": x_title}, **x_axis}, "yaxis": {"title": {"text": "Delay (min)"}}}

    def spread(title: str, table: pl.DataFrame, key: str, x_title: str) -> Chart:
        x = [plain(each) for each in table[key]]
        traces = [
            {"name": _TITLES[name], "x": x, "y": table[name].to_list(), "mode": "markers", "marker": {"color": colour}}
            for name, colour in zip(("p50", "p95", "p99"), PALETTE[1:], strict=False)
        ]
        return Chart(title, traces, layout(x_title, type="category"), wide=key == "unit")

    curve = {
        "name": "Delay",
        "x": list(range(100)),
        "y": found.curve[:100].tolist(),
        "mode": "lines",
        "line": {"color": PALETTE[1]},
    }
    charts = [
        Chart("Delay by percentile", [curve], layout("Share of reports (%)") | {"showlegend": False}),
        spread("By hour", found.by_hour, "hour", "Hour of the day"),
        spread("By unit", found.by_unit.sort("p95").tail(200).sort("unit"), "unit", "Unit"),
    ]
    return [
        Section("Delay", "", [*charts, *delay_grids(found), *_outage_grids(found)]),
        Section("For a scenario", "", [Listing("telemetry.toml", toml)]),
    ]
