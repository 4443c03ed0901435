"""The table of levers: as text for the terminal and the page, and as numbers for a workbook."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from haulwise.contract.figures import Grid
from haulwise.lever_study.worth import Worth, ranks

if TYPE_CHECKING:
    import polars as pl


def standing(worth: Worth) -> list[str]:
    """What keeps a gain from being taken as it stands."""
    marks = {"off plan": not worth.like_for_like, "not detectable": not worth.detectable, "weak": bool(worth.weak)}
    return [mark for mark, applies in marks.items() if applies]


def lever_grid(worths: Sequence[Worth]) -> Grid:
    """Without the columns that no lever has a figure for."""
    columns = {
        "Rank": [str(rank or "") for rank in ranks(worths)],
        "Lever": [worth.lever.name for worth in worths],
        "Gain (t/h)": [worth.gain.text(0, "+") for worth in worths],
        "Gain (%)": [f"{100 * worth.share:+z.1f}" for worth in worths],
        "Mt a year": [f"{worth.mt_a_year:+z.2f}" for worth in worths],
        "Off plan (%)": ["" if math.isnan(worth.off_plan.mean) else f"{worth.off_plan.mean:.1f}" for worth in worths],
        "Cost a tonne": [worth.cost_per_tonne.text(3, "+") for worth in worths],
        "Payback (years)": [_years(worth.payback) for worth in worths],
        "Caution": [", ".join(standing(worth)) for worth in worths],
    }
    shown = {title: texts for title, texts in columns.items() if title == "Rank" or set(texts) - {"", "n/a"}}
    return Grid("Levers", list(shown), list(zip(*shown.values(), strict=True)), labels=2)


def _years(payback: float) -> str:
    if math.isnan(payback):
        return ""
    return "never" if math.isinf(payback) else f"{payback:,.1f}"


def lever_notes(worths: Sequence[Worth]) -> list[tuple[str, str]]:
    """Each lever that has any, with its remarks and why it is weak."""
    notes = [(worth.lever.name, " ".join([*worth.remarks, *worth.weak])) for worth in worths]
    return [(name, text) for name, text in notes if text]


def lever_frame(worths: Sequence[Worth]) -> "pl.DataFrame":
    import polars as pl

    notes = dict(lever_notes(worths))
    rows = [
        {
            "Rank": rank,
            "Lever": worth.lever.name,
            "Gain (t/h)": worth.gain.mean,
            "Gain ± (t/h)": worth.gain.ci95,
            "Gain (%)": 100 * worth.share,
            "Gain (Mt a year)": worth.mt_a_year,
            "Off plan (%)": worth.off_plan.mean,
            "Change in cost a tonne": worth.cost_per_tonne.mean,
            "Change in cost a tonne ±": worth.cost_per_tonne.ci95,
            "Price": math.nan if worth.lever.price is None else float(worth.lever.price),
            "Benefit a year": worth.benefit.mean,
            "Payback (years)": worth.payback if math.isfinite(worth.payback) else math.nan,
            "Caution": ", ".join(standing(worth) + (["never pays back"] if math.isinf(worth.payback) else [])),
            "Notes": notes.get(worth.lever.name, ""),
        }
        for worth, rank in zip(worths, ranks(worths), strict=True)
    ]
    return pl.DataFrame(rows, schema_overrides={"Rank": pl.Int64}).fill_nan(None)
