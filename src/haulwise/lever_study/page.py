"""The page of levers."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from haulwise.charts import PALETTE, gather, plain
from haulwise.contract.figures import Brief, Chart, Grid, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell
from haulwise.haulage.dispatchers import DISPATCHERS
from haulwise.haulage.results.answer.caveats import CORRECT_FIRST, basis, misses
from haulwise.lever_study.tables import lever_grid, lever_notes
from haulwise.lever_study.worth import Worth
from haulwise.policies.catalogue import explained
from haulwise.report.repeat import as_toml

GREY, BLUE, ORANGE, GREEN, RED = PALETTE[:5]


def lever_brief(today: Cell, worths: Sequence[Worth], runs: int) -> Brief:
    scenario, gains = today.scenario, [worth for worth in worths if worth.is_a_gain]
    covers = f"Each gain is the mean over {runs:,} simulations of {scenario.shift.period}, with the lever and without."
    sureness, advice = [], ["Do not spend on any of these levers for tonnes."]
    if gains:
        best, *others = gains
        sureness = [f'The average gain from "{best.lever.name}" is {best.gain.span(0, "+")} t/h, with 95 % confidence.']
        sureness += best.weak
        advice = [f'Look first at "{best.lever.name}", which is worth {best.mt_a_year:.2f} Mt a year at that rate.']
        if others:
            advice.append(f'Next is "{others[0].lever.name}", at {others[0].mt_a_year:.2f} Mt.')
        if paying := [worth for worth in gains if math.isfinite(worth.payback)]:
            quickest = min(paying, key=lambda worth: worth.payback)
            advice.append(
                f'Of those with a price, "{quickest.lever.name}" pays back soonest: in {quickest.payback:,.1f} years.'
            )
        else:
            advice.append("Weigh each against its price.")
    used = [today.policy, *(worth.cell.policy for worth in worths)]
    policies = explained([Policy(name, name.partition(":")[0]) for name in used], DISPATCHERS.summaries)
    return Brief(covers, [*sureness, *basis(scenario)], [CORRECT_FIRST] if misses(scenario) else advice, policies)


def lever_section(worths: Sequence[Worth]) -> Section:
    text = (
        "A thin line on the chart, or a ± in the table, is a 95 % interval. The mine meets the same random events with "
        "the lever as without it."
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
