"""A schedule's timeline and map."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import polars as pl

from haulwise.charts import PALETTE, plain
from haulwise.contract.figures import Chart
from haulwise.freight.planning.flights import Flight
from haulwise.freight.planning.problem import Problem

MOST_LABELS = 60


def _colour(aircraft: int) -> str:
    return PALETTE[1 + aircraft % (len(PALETTE) - 1)]


def timeline(problem: Problem, legs: pl.DataFrame) -> Chart:
    scenario, clock = problem.scenario, problem.book.clock
    fleet = [plain(name) for name in scenario.fleet]
    units = [f"{plain(name)} closed" for name in scenario.airfields] + fleet
    traces = []
    for number, name in enumerate(scenario.fleet):
        own = legs.filter(pl.col("aircraft") == name).to_dicts()
        text = [
            f"{plain(leg['from'])} to {plain(leg['to'])}, {leg['departs']:%a %H:%M} to {leg['arrives']:%H:%M}"
            f"<br>{leg['kg']:,g} kg<br>loads {plain(leg['load'] or 'nothing')}"
            f"<br>unloads {plain(leg['unload'] or 'nothing')}"
            for leg in own
        ]
        marker = {"color": _colour(number), "opacity": [1 if leg["kg"] else 0.35 for leg in own]}
        traces.append(_bars([(fleet[number], leg["departs"], leg["arrives"]) for leg in own], text, marker))
    stopped = [
        (units[unit], clock(max(start, problem.start)), clock(min(end, problem.end)))
        for unit, start, end in problem.week.stoppages.tolist()
        if start < problem.end and end > problem.start
    ]
    hatched = {
        "color": "#fff",
        "line": {"color": "#b2182b", "width": 1},
        "pattern": {"shape": "/", "fgcolor": "#b2182b"},
    }
    traces.insert(0, _bars(stopped, ["closed or grounded"] * len(stopped), hatched))
    flying = set(legs["aircraft"])
    aircraft_rows = [plain(name) for name in scenario.fleet if name in flying]
    rows = list(dict.fromkeys(aircraft_rows + [row for row, _, _ in stopped]))
    layout: dict[str, Any] = {
        "xaxis": {"type": "date", "title": {"text": "Local time"}, "tickformat": "%a %d %b<br>%H:%M", "showgrid": True},
        "yaxis": {"type": "category", "categoryarray": rows, "autorange": "reversed", "automargin": True},
        "barmode": "overlay",
        "showlegend": False,
        "height": 130 + 28 * max(len(rows), 3),
    }
    key = "pale legs are flown empty"
    if problem.start < problem.week.now < problem.end:
        now = str(clock(problem.week.now))
        line = {"type": "line", "x0": now, "x1": now, "yref": "paper", "y0": 0, "y1": 1, "line": {"dash": "dot"}}
        layout["shapes"] = [line]
        key += "; the dotted line is now"
    return Chart(f"Timeline ({key})", traces, layout, wide=True)


def _bars(spans: Sequence[tuple[str, Any, Any]], text: Sequence[str], marker: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "bar",
        "orientation": "h",
        "y": [row for row, _, _ in spans],
        "base": [str(start) for _, start, _ in spans],
        "x": [(end - start) / timedelta(milliseconds=1) for _, start, end in spans],
        "hovertext": text,
        "hoverinfo": "text",
        "marker": marker,
    }


def route_map(problem: Problem, flights: Sequence[Flight]) -> Chart:
    places = problem.scenario.places
    traces: list[dict[str, Any]] = []
    x, y = places.drawn.round(2).T.tolist()
    for number, name in enumerate(problem.scenario.fleet):
        lanes = {(each.origin, each.destination) for each in flights if each.aircraft == number}
        if lanes:
            xs, ys = [], []
            for origin, destination in sorted(lanes):
                xs += [x[origin], x[destination], None]  # None breaks the line
                ys += [y[origin], y[destination], None]
            line = {"color": _colour(number), "width": 1}
            traces.append({"name": plain(name), "x": xs, "y": ys, "mode": "lines", "line": line, "hoverinfo": "name"})
    traces.append(
        {
            "x": x,
            "y": y,
            "text": [plain(name) for name in places.names],
            "hovertext": [plain(label) for label in places.labels],
            "mode": "markers+text" if len(x) <= MOST_LABELS else "markers",
            "textposition": "top center",
            "marker": {"color": "#1c2430", "size": 7},
            "hoverinfo": "text",
            "showlegend": False,
        }
    )
    layout = {
        "xaxis": {"title": {"text": "km east"}, "zeroline": False},
        "yaxis": {"title": {"text": "km north"}, "scaleanchor": "x", "zeroline": False},
        "height": 720,
        "showlegend": True,
    }
    return Chart("Map (double-click an aircraft to see it alone)", traces, layout, wide=True)
