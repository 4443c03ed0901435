"""The page of levers."""

from collections.abc import Mapping, Sequence
from typing import Any

from haulwise.charts import PALETTE, gather, plain
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.lever_study.tables import lever_grid, lever_notes
from haulwise.lever_study.worth import Worth
from haulwise.report.repeat import as_toml

GREY, BLUE, ORANGE, GREEN, RED = PALETTE[:5]


def lever_section(worths: Sequence[Worth], runs: int) -> Section:
    text = (
        f"Each gain is the mean difference over {runs:,} shifts with its 95 % interval. The mine meets the same random "
        "draws with the lever as without it. as-operated imitates the mine's own dispatching, predictive plays each "
        "queue forward, and static follows a fixed plan."
    )
    items: list[Chart | Grid] = [_gain_chart(worths), lever_grid(worths)]
    if notes := lever_notes(worths):
        items.append(Grid("Notes", ["Lever", "Note"], notes, labels=2))
    return Section("What each lever is worth", text, items)


def _kind(worth: Worth) -> tuple[str, str]:
    if not worth.like_for_like:
        return "off plan", GREY
    if not worth.detectable:
        return "not detectable", GREY
    if worth.weak:
        return "rests on a weak part of the twin", ORANGE
    return ("gain", BLUE) if worth.gain.mean > 0 else ("loss", RED)


def _gain_chart(worths: Sequence[Worth]) -> Chart:
    traces = []
    for label, colour in dict.fromkeys(map(_kind, worths)):
        alike = [worth for worth in worths if _kind(worth)[0] == label]
        gains = gather([worth.gain for worth in alike])
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": label,
                "y": [plain(worth.lever.name) for worth in alike],
                "x": gains.mean,
                "error_x": {"array": gains.ci95, "thickness": 1, "width": 3, "color": "#222"},
                "marker": {"color": colour},
            }
        )
    order = [plain(worth.lever.name) for worth in reversed(worths)]
    layout = {
        "barmode": "overlay",
        "height": 120 + 30 * len(worths),
        "showlegend": True,
        "xaxis": {"title": {"text": "Gain (t/h)"}},
        "yaxis": {"type": "category", "categoryorder": "array", "categoryarray": order, "ticksuffix": " "},
    }
    return Chart("Gain in throughput", traces, layout, wide=True)


def repeat_words(
    policy: str,
    settings: Mapping[str, Any],
    own: Mapping[str, Mapping[str, Any]],
    value: float | None,
    runs: int,
    seed: int,
) -> list[str]:
    words = ["haulwise", "levers", "scenario.toml", "-p", policy]
    for path, setting in settings.items():
        words += ["--set", f"{path}={as_toml(setting)}"]
    for name, keys in own.items():
        assignments = ", ".join(f"{path}={as_toml(getattr(each, '__name__', each))}" for path, each in keys.items())
        words += ["--lever", assignments if "=" in name else f"{name}: {assignments}"]
    if value is not None:
        words += ["--value", str(value)]
    return [*words, "--runs", str(runs), "--seed", str(seed)]
