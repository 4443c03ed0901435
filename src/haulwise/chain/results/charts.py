"""The chain's part of a page: where the ore went, and profit, stocks, digging and grades along the way."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from haulwise.chain.model import TONNE_TOLERANCE, Chain
from haulwise.chain.results.grades import grade_headings
from haulwise.charts import plain
from haulwise.contract.figures import Chart, Section
from haulwise.contract.results import Estimate
from haulwise.kernel import Floats

Profiles = Mapping[str, Mapping[str, Estimate]]  # [policy][profile]
_NODE_COLOURS = {
    "mines": "#8c6d46",
    "piles": "#b59a6a",
    "processes": "#5f7f9a",
    "clients": "#5a9367",
    "ships": "#1b2a49",
}
_MOST_DIAGRAMS = 5


def sections(chain: Chain, profiles: Profiles, colour: Mapping[str, str]) -> list[Section]:
    scenario = chain.scenario

    def over_time(title: str, profile: str, y_title: str, node: int | None, levels: Mapping[str, float]) -> Chart:
        """Of one pile or mine, or with no `node` of the whole chain. `levels` are drawn across it."""
        span = (0, max(levels.values())) if levels else (-np.inf, np.inf)
        traces = []
        for label, each in profiles.items():
            line = each[profile]
            if node is not None:
                line = Estimate(line.mean[:, node], line.ci95[:, node])
            traces += _with_interval(label, line, colour[label], span)
        axes = {"xaxis": axis("Days gone"), "yaxis": axis(y_title) | {"rangemode": "tozero"}}
        return Chart(title, traces, axes | level_lines(levels), wide=node is None)

    diagrams = [
        flow_diagram(chain, f"Tonnes moved under {label}", each["moved"].mean)
        for label, each in list(profiles.items())[-_MOST_DIAGRAMS:]
    ]
    stocks = [
        over_time(name, "stock", "Stock (t)", pile, levels={"capacity": chain.pile_capacity[pile]})
        for pile, name in enumerate(scenario.piles)
    ]
    depths = [
        over_time(name, "depth", "Dug so far (t)", mine, levels=_layer_ends(chain, mine))
        for mine, name in enumerate(scenario.mines)
    ]
    return [
        Section(
            "Flows", "The mean of a run. A process sends on less than it takes, by its yield and its waste.", diagrams
        ),
        Section(
            "Profit over time",
            "Lines are means, and bands their 95 % intervals.",
            [over_time("Discounted profit so far", "profit", "Profit ($)", node=None, levels={})],
        ),
        Section("Stocks", items=stocks),
        Section("Layers dug", "A layer opens once the one above it is gone.", depths),
        Section(
            "Grades against windows",
            "Bars are buyers' windows. Points are the mean grades delivered, and whiskers a run's lowest and highest.",
            [_grades(chain, element, profiles, colour) for element in range(len(scenario.elements))],
        ),
    ]


def flow_diagram(chain: Chain, title: str, tonnes: Floats) -> Chart:
    """Of the tonnes on each route."""
    used, nodes = np.flatnonzero(tonnes > TONNE_TOLERANCE), chain.places[: len(chain.names)]
    links = {"source": chain.route_source[used], "target": chain.route_target[used], "value": tonnes[used]}
    trace = {
        "type": "sankey",
        "valueformat": ",.0f",
        "valuesuffix": " t",
        "node": {
            "label": [plain(name) for _, name in nodes],
            "color": [_NODE_COLOURS[table] for table, _ in nodes],
            "pad": 10,
            "line": {"width": 0},
        },
        "link": links,
    }
    return Chart(title, [trace], {"margin": {"l": 10, "r": 10, "t": 10, "b": 20}}, wide=True)


def axis(title: str) -> dict[str, Any]:
    return {"title": {"text": plain(title)}}


def _with_interval(label: str, line: Estimate, colour: str, span: tuple[float, float]) -> list[dict[str, Any]]:
    width = np.nan_to_num(line.ci95)
    return band(
        label, list(range(len(line.mean))), line.mean, np.clip([line.mean - width, line.mean + width], *span), colour
    )


def band(label: str, x: list[Any], line: Floats, span: np.ndarray, colour: str) -> list[dict[str, Any]]:
    """A range as a shape, out along its top and back along its bottom, and then a line."""
    low, high = span
    shared = {"name": plain(label), "legendgroup": plain(label), "mode": "lines"}
    outline = {"x": [*x, *x[::-1]], "y": [*high, *low[::-1]], "line": {"width": 0}}
    shading = {"fill": "toself", "fillcolor": colour, "opacity": 0.2, "hoverinfo": "skip", "showlegend": False}
    return [shared | outline | shading, shared | {"x": x, "y": list(line), "line": {"color": colour}}]


def _layer_ends(chain: Chain, mine: int) -> dict[str, float]:
    ends = chain.layer_tonnes[chain.first_layer[mine] : chain.first_layer[mine + 1]].cumsum()
    return {f"end of layer {number}": end for number, end in enumerate(ends, start=1)}


def level_lines(levels: Mapping[str, float]) -> dict[str, Any]:
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": "#999", "dash": "dot", "width": 1}}
    label = {"textposition": "start", "yanchor": "top", "font": {"size": 11, "color": "#666"}}
    return {"shapes": [line | {"y0": y, "y1": y, "label": label | {"text": plain(text)}} for text, y in levels.items()]}


def _grades(chain: Chain, element: int, profiles: Profiles, colour: Mapping[str, str]) -> Chart:
    scenario = chain.scenario
    name, places = scenario.elements[element], np.arange(len(chain.price))
    grades = {label: np.asarray(each["grades"].mean)[..., element] for label, each in profiles.items()}
    low, high = chain.grade_min[:, element], chain.grade_max[:, element]
    seen = np.concatenate([low, high, *(each.ravel() for each in grades.values())])
    seen = seen[np.isfinite(seen) & (seen > 0)] if (seen[np.isfinite(seen)] > 0).any() else np.ones(1)
    beyond = 0.15 * np.ptp(seen) + 0.01 * seen.max()  # an open window runs past all else
    low, high = np.maximum(low, seen.min() - beyond), np.minimum(high, seen.max() + beyond)
    traces: list[dict[str, Any]] = [
        {"type": "bar", "name": "window", "x": places, "base": low, "y": high - low, "marker": {"color": "#dfe8df"}}
    ]
    for k, (label, (lowest, mean, highest)) in enumerate(grades.items()):
        whiskers = {"array": highest - mean, "arrayminus": mean - lowest, "thickness": 1, "width": 2}
        beside = places + 0.7 * ((k + 0.5) / len(grades) - 0.5)
        points = {"name": plain(label), "x": beside, "y": mean, "mode": "markers", "marker": {"color": colour[label]}}
        traces.append(points | {"error_y": whiskers})
    clients = {"tickvals": places, "ticktext": [plain(client) for client in chain.names[chain.first_buyer :]]}
    return Chart(
        name, traces, {"xaxis": clients, "yaxis": axis(grade_headings(scenario)[element])}, wide=len(places) > 6
    )
