"""What one run moves. The interval of the mean is far narrower, and is easily taken for a forecast's range."""

from collections.abc import Iterator

from scipy.special import ndtri

from haulwise.contract.results import Comparison
from haulwise.haulage.results.misfit import variance_of_tonnes

FEWEST_RUNS = 20


def range_of_one_run(comparison: Comparison) -> Iterator[str]:
    """Only where nothing is compared, so that the question is how much the mine will move."""
    if len(comparison.groups) > 1 or len(comparison.focus) > 1 or comparison.runs < FEWEST_RUNS:
        return
    (cell,) = comparison.focus
    shift, tph = cell.scenario.shift, cell.kpis["tph"].mean
    if not tph or not cell.headlines.std():
        return
    by_chance = float(cell.headlines.var(ddof=1)) / tph**2
    loads = cell.kpis["loads"].mean / shift.count
    reach = ndtri(0.95) * variance_of_tonnes(by_chance, cell.scenario.calibration, loads, shift.count) ** 0.5
    mean = tph * shift.counted_minutes / 60
    yield (
        f"In {shift.counted} the mine moves {mean:,.0f} t on average, and between {max(mean * (1 - reach), 0):,.0f} "
        f"and {mean * (1 + reach):,.0f} t nine times in ten."
    )
