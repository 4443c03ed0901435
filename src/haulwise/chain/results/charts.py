"""The chain's part of a page: where the ore went, and profit, stocks, digging and grades along the way."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from haulwise.chain.model import Chain, Flows
from haulwise.charts import plain
from haulwise.contract.figures import Chart, Section
from haulwise.contract.results import Estimate

Profiles = Mapping[str, Mapping[str, Estimate]]  # [policy][profile]
_STAGE_COLOURS = ("#8c6d46", "#b59a6a", "#5f7f9a", "#5a9367")
_MOST_DIAGRAMS = 5


def sections(chain: Chain, profiles: Profiles, colour: Mapping[str, str], first_day: int = 0) -> list[Section]:
    scenario = chain.scenario

    def over_time(title: str, profile: str, y_title: str, node: int | None, levels: Mapping[str, float]) -> Chart:
        """Of one pile or mine, or with no `node` of the whole chain. `levels` are drawn across it."""
        span = (0, max(levels.values())) if levels else (-np.inf, np.inf)
        traces = []
        for label, each in profiles.items():
            line = each[profile]
            if node is not None:
                line = Estimate(line.mean[:, node], line.ci95[:, node])
            traces += _band(label, line, colour[label], first_day, span)
        axes = {"xaxis": _axis("Days gone"), "yaxis": _axis(y_title) | {"rangemode": "tozero"}}
        return Chart(title, traces, axes | _levels(levels), wide=node is None)

    diagrams = [
        flow_diagram(chain, f"Tonnes moved under {label}", *(each[stage].mean for stage in Flows._fields))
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
            "Bars are clients' windows. Points are the mean grades delivered, and whiskers a run's lowest and highest.",
            [_grades(chain, element, profiles, colour) for element in range(len(scenario.elements))],
        ),
    ]


def flow_diagram(chain: Chain, title: str, *stages: np.ndarray) -> Chart:
    groups = chain.scenario.names
    first_node = np.cumsum([0, *map(len, groups)])
    links: dict[str, list[Any]] = {"source": [], "target": [], "value": []}
    for stage, tonnes in enumerate(map(np.asarray, stages)):
        for source, target in np.argwhere(tonnes > 1e-3):
            links["source"].append(first_node[stage] + source)
            links["target"].append(first_node[stage + 1] + target)
            links["value"].append(tonnes[source, target])
    trace = {
        "type": "sankey",
        "valueformat": ",.0f",
        "valuesuffix": " t",
        "node": {
            "label": [plain(name) for group in groups for name in group],
            "color": [shade for group, shade in zip(groups, _STAGE_COLOURS, strict=True) for _ in group],
            "pad": 10,
            "line": {"width": 0},
        },
        "link": links,
    }
    return Chart(title, [trace], {"margin": {"l": 10, "r": 10, "t": 10, "b": 20}}, wide=True)


def _axis(title: str) -> dict[str, Any]:
    return {"title": {"text": plain(title)}}


def _band(label: str, line: Estimate, colour: str, first_day: int, span: tuple[float, float]) -> list[dict[str, Any]]:
    """The interval as a shape, out along its top and back along its bottom, and then the mean as a line."""
    days, width = np.arange(len(line.mean)) + first_day, np.nan_to_num(line.ci95)
    shared = {"name": plain(label), "legendgroup": plain(label), "mode": "lines"}
    edge = np.clip([*(line.mean + width), *(line.mean - width)[::-1]], *span)
    outline = {"x": [*days, *days[::-1]], "y": edge, "line": {"width": 0}}
    shading = {"fill": "toself", "fillcolor": colour, "opacity": 0.2, "hoverinfo": "skip", "showlegend": False}
    return [shared | outline | shading, shared | {"x": list(days), "y": list(line.mean), "line": {"color": colour}}]


def _layer_ends(chain: Chain, mine: int) -> dict[str, float]:
    ends = chain.layer_tonnes[chain.first_layer[mine] : chain.first_layer[mine + 1]].cumsum()
    return {f"end of layer {number}": end for number, end in enumerate(ends, start=1)}


def _levels(levels: Mapping[str, float]) -> dict[str, Any]:
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": "#999", "dash": "dot", "width": 1}}
    label = {"textposition": "start", "yanchor": "top", "font": {"size": 11, "color": "#666"}}
    return {"shapes": [line | {"y0": y, "y1": y, "label": label | {"text": text}} for text, y in levels.items()]}


def _grades(chain: Chain, element: int, profiles: Profiles, colour: Mapping[str, str]) -> Chart:
    scenario = chain.scenario
    name, places = scenario.elements[element], np.arange(len(scenario.clients))
    grades = {label: np.asarray(each["grades"].mean)[..., element] for label, each in profiles.items()}
    low, high = chain.grade_min[:, element], chain.grade_max[:, element]
    seen = np.concatenate([low, high, *(each.ravel() for each in grades.values())])
    high = np.minimum(high, 1.1 * seen[np.isfinite(seen)].max())  # an open window runs past all else
    traces: list[dict[str, Any]] = [
        {"type": "bar", "name": "window", "x": places, "base": low, "y": high - low, "marker": {"color": "#dfe8df"}}
    ]
    for k, (label, (lowest, mean, highest)) in enumerate(grades.items()):
        whiskers = {"array": highest - mean, "arrayminus": mean - lowest, "thickness": 1, "width": 2}
        beside = places + 0.7 * ((k + 0.5) / len(grades) - 0.5)
        points = {"name": plain(label), "x": beside, "y": mean, "mode": "markers", "marker": {"color": colour[label]}}
        traces.append(points | {"error_y": whiskers})
    unit = f" ({scenario.units[element]})" if scenario.units else ""
    clients = {"tickvals": places, "ticktext": [plain(client) for client in scenario.clients]}
    return Chart(name, traces, {"xaxis": clients, "yaxis": _axis(name + unit)}, wide=len(places) > 6)
