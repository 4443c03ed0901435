"""Adds runs until the paired differences are as sharp as the user asked."""

import math

from haulwise.contract.plan import Progress
from haulwise.contract.results import Comparison
from haulwise.errors import InputError
from haulwise.experiment.runner import Experiment
from haulwise.workers.pool import Workers

FIRST_RUNS = 30  # fewer could look sharp by luck


def parse_precision(precision: str | float) -> tuple[float, bool]:
    """The half-width, and whether it is a share of the headline: "0.1%", or 5 in the headline's own unit."""
    text = str(precision).strip()
    try:
        width = float(text.removesuffix("%"))
    except ValueError:
        width = math.nan
    if not 0 < width < math.inf:
        raise InputError(f"The precision should be above zero, like 0.1% or 5, not {precision}.")
    return (width / 100, True) if text.endswith("%") else (width, False)


def sharpen(
    experiment: Experiment, precision: str | float, first_runs: int, workers: Workers, progress: Progress | None
) -> None:
    width, relative = parse_precision(precision)
    runs = max(first_runs, FIRST_RUNS)
    while runs > experiment.runs:
        experiment.extend(runs, workers, progress)
        excess = _times_too_wide(experiment.comparison(), width, relative)
        if excess > 1:
            needed = runs * excess * excess  # an interval narrows with the square root of the runs
            if needed > experiment.most_runs:
                raise InputError(
                    f"A precision of {precision} needs about {needed:,.0f} runs a cell, and the limit is "
                    f"{experiment.most_runs:,}. Ask for less."
                )
            runs = min(math.ceil(1.05 * needed), 10 * runs, experiment.most_runs)


def _times_too_wide(comparison: Comparison, width: float, relative: bool) -> float:
    """The widest interval over the one wanted. A policy on its own is judged by its mean."""
    worst = 0.0
    for first, *others in comparison.groups:
        headline = first.kpis[comparison.headline.name]
        widest = max((cell.minus(first).ci95 for cell in others), default=headline.ci95)
        wanted = width * abs(headline.mean) if relative else width
        if widest:
            worst = max(worst, widest / wanted if wanted else math.inf)
    return worst
