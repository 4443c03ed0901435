"""The tables and charts of a validation."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from haulwise.charts import PALETTE, plain
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.fms.validating.routes import ENOUGH_LOADS, RouteCheck
from haulwise.fms.validating.scorecard import SCORED_ON, Parts
from haulwise.fms.validating.validation import BASELINES, MEASURES, Figure, ShiftCheck

_AXES = {
    "loads": "Loads",
    "tonnes": "Tonnes",
    "cycle_time": "Assignment to dump (min)",
    "queue_at_source": "Minutes a load",
}
_CAUSES = {
    "availability": "Availability",
    "travel": "Travel",
    "queues": "Queues",
    "holds": "Holds",
    "service": "Loading and dumping",
}


def _text(value: float | None, form: str) -> str:
    return "n/a" if value is None or math.isnan(value) else format(value, form)


def _label(check: ShiftCheck) -> str:
    return f"{check.start:%Y-%m-%d %H:%M}"


def shift_grid(checks: Sequence[ShiftCheck]) -> Grid:
    header = [
        "Shift",
        "Loads",
        "Predicted",
        "90 % interval",
        "Miss",
        "Assigned to dumped (min)",
        "Predicted",
        "Queue (min)",
        "Predicted",
    ]
    rows = []
    for check in checks:
        observed, predicted, low, high = check.figures["loads"]
        row = [_label(check), f"{observed:,}", f"{predicted:,.0f}", f"{low:,.0f} to {high:,.0f}"]
        times = [_text(value, ".1f") for name in ("cycle_time", "queue_at_source") for value in check.figures[name][:2]]
        rows.append([*row, f"{100 * (predicted / (observed or 1) - 1):+z.1f} %", *times])
    return Grid("By shift", header, rows)


def part_grid(parts: Parts) -> Grid:
    rows = []
    for kind, measure in SCORED_ON.items():
        for name, figures in parts[kind].items():
            figure = figures[measure]
            observed, predicted, low, high = figure
            miss = f"{100 * (predicted / observed - 1):+z.1f} %" if observed else "n/a"
            row = [f"{kind.removesuffix('s').capitalize()} {name}", measure, f"{observed:,.0f}", f"{predicted:,.0f}"]
            rows.append([*row, f"{low:,.0f} to {high:,.0f}", miss, "outside" if figure.missed else ""])
    header = ["", "Of", "Observed", "Predicted", "90 % interval", "Miss", ""]
    return Grid("By shovel, material and crusher, over the whole period", header, rows, labels=2)


def route_grid(routes: Sequence[RouteCheck], most: int | None = None) -> Grid:
    rows = []
    for face, dump, loads, seen, observed, predicted in routes[:most]:
        miss = f"{100 * (predicted / observed - 1):+z.1f} %" if observed and predicted else "n/a"
        times = _text(observed, ".1f"), _text(predicted, ".1f")
        rows.append([face, dump, "" if seen else "new", f"{loads:,}", *times, miss])
    title = "Loaded travel by route"
    if len(rows) < len(routes):
        title += f": the {len(rows)} busiest of {len(routes)} (--report has them all)"
    return Grid(title, ["Face", "Dump", "", "Loads", "Observed (min)", "Predicted", "Miss"], rows, labels=3)


def error_grid(summary: Mapping[str, Any]) -> Grid:
    loads, *others = [(f"Twin: {label.lower()}", summary[name]) for name, label in MEASURES.items()]
    baselines = [(BASELINES[name], each) for name, each in summary["baselines"].items()]
    entries = [loads, *baselines, *others]
    rows = [
        [
            label,
            _text(each["total_error"], "+z.1f"),
            _text(each["mean_error"], ".1f"),
            _text(each.get("coverage"), ".0%"),
        ]
        for label, each in entries
    ]
    return Grid("Errors", ["", "Whole period (%)", "Mean per shift (%)", "Inside the 90 % interval"], rows)


def method(blind: bool, refitted: str, policy: str, runs: int, seed: int) -> str:
    downtime = (
        "It is down where a shovel or crusher goes over an hour between loads, "
        "or a truck over two hours and twice the usual time."
    )
    sentences = [
        "Each shift is reduced to a roster. A unit works from its first load to its last.",
        "Downtime is withheld." if blind else downtime,
        "Faces and destinations are shares of each shovel's loads, and new routes come with their distances and lifts.",
        f"Nothing else gets through. Each shift is then simulated {runs:,} times under {policy}, with seed {seed}.",
    ]
    return " ".join([*sentences, refitted]).strip()


def sections(
    checks: Sequence[ShiftCheck], parts: Parts, routes: Sequence[RouteCheck], summary: Mapping[str, Any], method: str
) -> list[Section]:
    labels = [_label(check) for check in checks]
    baselines = [
        {
            "name": BASELINES[name],
            "x": labels,
            "y": [check.baselines[name] for check in checks],
            "mode": "lines+markers",
            "line": {"dash": "dot", "width": 1.5, "color": colour},
            "marker": {"size": 4},
        }
        for name, colour in zip(checks[0].baselines, (PALETTE[0], PALETTE[2]), strict=False)
    ]
    by_shift = [
        _chart(name, labels, [check.figures[name] for check in checks], "Shift", baselines if name == "loads" else [])
        for name in MEASURES
    ]
    charts = [("shovels", name) for name in MEASURES] + [("materials", "tonnes"), ("crushers", "loads")]
    by_part = [
        _chart(
            name, list(parts[kind]), [each[name] for each in parts[kind].values()], kind.removesuffix("s").capitalize()
        )
        for kind, name in charts
        if parts[kind]
    ]
    causes = [
        {
            "type": "bar",
            "name": label,
            "x": labels,
            "y": [check.miss[cause] for check in checks],
            "marker": {"color": colour},
        }
        for (cause, label), colour in zip(_CAUSES.items(), PALETTE[1:], strict=False)
    ]
    whole = [sum(check.miss.values()) for check in checks]
    causes.append(
        {"name": "Whole miss", "x": labels, "y": whole, "mode": "markers", "marker": {"color": "#111", "size": 9}}
    )
    layout = _layout("Shift", "Predicted less observed loads") | {"barmode": "relative"}
    return [
        Section(
            "Predicted against observed",
            "Bars are 90 % prediction intervals.",
            [*by_shift, error_grid(summary), shift_grid(checks)],
        ),
        Section(
            "Where each miss came from",
            "A bar above zero means that the twin lost less time to that cause than the mine did. Availability is the "
            "truck time that there was to haul in. Holds are the time that no phase accounts for.",
            [Chart("Miss in loads, by cause", causes, layout, wide=True)],
        ),
        Section("By shovel, material and crusher", "Over the whole period.", [*by_part, part_grid(parts)]),
        Section(
            "By route",
            f"Mean minutes of loaded travel. The chart has the routes of {ENOUGH_LOADS} loads or more, and the busier "
            "are larger. A new route is one that the twin was not fitted to.",
            [*_route_chart(routes), route_grid(routes)],
        ),
        Section("Method", method),
    ]


def _route_chart(routes: Sequence[RouteCheck]) -> list[Chart]:
    scored = [route for route in routes if route.loads >= ENOUGH_LOADS and route.observed and route.predicted]
    if not scored:
        return []
    ends = [0, 1.05 * max(max(route.observed or 0, route.predicted or 0) for route in scored)]
    traces: list[dict[str, Any]] = [
        {"name": "No miss", "x": ends, "y": ends, "mode": "lines", "line": {"color": "#999", "dash": "dot", "width": 1}}
    ]
    for name, seen, colour in (("Known routes", True, PALETTE[1]), ("New routes", False, PALETTE[2])):
        if own := [route for route in scored if route.seen == seen]:
            sizes = [6 + 14 * math.sqrt(route.loads / scored[0].loads) for route in own]
            traces.append(
                {
                    "name": name,
                    "x": [route.observed for route in own],
                    "y": [route.predicted for route in own],
                    "text": [plain(f"{route.face} to {route.dump}") for route in own],
                    "mode": "markers",
                    "marker": {"color": colour, "size": sizes},
                }
            )
    layout = {"xaxis": {"title": {"text": "Observed (min)"}}, "yaxis": {"title": {"text": "Predicted (min)"}}}
    return [Chart("Loaded travel, predicted against observed", traces, layout, wide=True)]


def _layout(x_title: str, y_title: str) -> dict[str, Any]:
    return {"xaxis": {"title": {"text": x_title}, "type": "category"}, "yaxis": {"title": {"text": y_title}}}


def _chart(name: str, x: Sequence[str], figures: Sequence[Figure], x_title: str, others: Sequence[Any] = ()) -> Chart:
    observed, predicted, low, high = (list(values) for values in zip(*figures, strict=True))
    shared = {"x": [plain(each) for each in x], "mode": "markers"}
    bars = {
        "array": [top - mean for top, mean in zip(high, predicted, strict=True)],
        "arrayminus": [mean - bottom for bottom, mean in zip(low, predicted, strict=True)],
        "thickness": 1.5,
        "width": 4,
    }
    traces = [
        *others,
        {**shared, "name": "Predicted", "y": predicted, "error_y": bars, "marker": {"color": PALETTE[1], "size": 8}},
        {**shared, "name": "Observed", "y": observed, "marker": {"color": "#111", "symbol": "x", "size": 8}},
    ]
    return Chart(f"{MEASURES[name]} by {x_title.lower()}", traces, _layout(x_title, _AXES[name]))
