"""Draws the charts and tables that every world's pages use, as plain Plotly figures that import nothing heavy."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from textwrap import wrap
from typing import TYPE_CHECKING, Any
from zlib import crc32

from haulwise.contract.figures import Chart, Grid
from haulwise.contract.results import Estimate

if TYPE_CHECKING:
    import polars as pl

Y_TITLE_LETTERS = 32  # on a line, which then fits beside any chart
_STYLES = {"bars": {"type": "bar"}, "points": {"mode": "markers"}, "lines": {"mode": "lines+markers"}}

PALETTE = (
    *("#7f7f7f", "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#6a3d9a", "#8c564b", "#b5a800"),
    *("#1b2a49", "#f4a6a0", "#7bc8a4", "#a0522d", "#c5b0d5", "#17becf", "#ffd27f", "#b2182b", "#4d9221", "#bdbdbd"),
)
# The policies of one world all differ, and those that are usually run together differ most.
POLICY_COLOURS = {
    **{"static": "#7f7f7f", "stale": "#0072b2", "corrected": "#e69f00", "predictive": "#009e73"},
    **{"as-operated": "#1b2a49", "lp": "#d55e00", "neural": "#6a3d9a", "linear-q": "#cc79a7", "nearest": "#56b4e9"},
    **{"mix": "#8c564b", "rollout": "#b2182b", "random": "#bdbdbd", "shortest-queue": "#b5a800"},
    **{"least-truck-wait": "#f4a6a0", "least-shovel-wait": "#c5b0d5"},
    **{"greedy": "#7f7f7f", "lookahead": "#009e73", "mcts": "#0072b2", "greedy-mcts": "#e69f00"},
    **{"first-come": "#7f7f7f", "competitive": "#e69f00", "assignment": "#0072b2"},
}
OTHER_COLOURS = ("#17becf", "#e7298a", "#66a61e", "#ffd27f", "#5254d9", "#7bc8a4", "#a6761d", "#ff6f61", "#00555a")


def frame_grid(title: str, frame: "pl.DataFrame", number: Callable[[float], str]) -> Grid:
    """The columns before the first that holds numbers are its labels."""

    def text(value: Any) -> str:
        if isinstance(value, float):
            return number(value)
        return "" if value is None else str(value)

    labels = next((k for k, kind in enumerate(frame.dtypes) if kind.is_numeric()), frame.width)
    return Grid(title, frame.columns, [list(map(text, row)) for row in frame.rows()], labels)


def plain(text: object) -> str:
    """Text that Plotly will show as it is, and not read as tags."""
    return escape(str(text), quote=False)


def colours(policies: Sequence[str]) -> dict[str, str]:
    """Each policy's colour follows from its name, and so is the same on every page.

    Only where two policies that are not built in would clash on one page does the later take another.
    """
    found: dict[str, str] = {}
    for name in policies:
        if name in POLICY_COLOURS:
            found[name] = POLICY_COLOURS[name]
        else:
            first = crc32(name.encode()) % len(OTHER_COLOURS)
            choices = OTHER_COLOURS[first:] + OTHER_COLOURS[:first]
            found[name] = next((colour for colour in choices if colour not in found.values()), choices[0])
    return found


def series_chart(
    title: str,
    x: Sequence[Any],
    series: Mapping[str, Estimate],
    colour: Mapping[str, str],
    x_title: str,
    y_title: str,
    style: str = "bars",
    wide: bool = False,
) -> Chart:
    """Means with error bars, as "bars", "points" or "lines". Each estimate holds one value per x."""
    by_category = style != "lines" or any(isinstance(value, str) for value in x)
    traces = [
        {
            "name": plain(name),
            "x": [plain(value) for value in x] if by_category else list(x),
            "y": list(values.mean),
            "error_y": {"array": list(values.ci95), "thickness": 1, "width": 2, "color": "#444"},
            "marker": {"color": colour[name]},
            **_STYLES[style],
        }
        for name, values in series.items()
    ]
    layout = {
        "xaxis": {"title": {"text": plain(x_title)}, "type": "category" if by_category else "linear"},
        "yaxis": {"title": {"text": "<br>".join(map(plain, wrap(y_title, Y_TITLE_LETTERS)))}},
        "scattermode": "group" if style == "points" else "overlay",
    }
    return Chart(title, traces, layout, wide)


def gather(estimates: Sequence[Estimate]) -> Estimate:
    """Single estimates as one series."""
    return Estimate([each.mean for each in estimates], [each.ci95 for each in estimates])
