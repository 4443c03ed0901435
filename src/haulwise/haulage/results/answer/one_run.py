"""What one run moves. The interval of the mean is far narrower, and is easily taken for a forecast's range."""

from scipy.special import ndtri

from haulwise.contract.results import Cell, Comparison
from haulwise.haulage.results.misfit import variance_of_tonnes, widening

FEWEST_RUNS = 20


def range_of_one_run(comparison: Comparison) -> str:
    """Only where nothing is compared, so that the question is how much the mine will move."""
    if len(comparison.groups) > 1 or len(comparison.focus) > 1 or comparison.runs < FEWEST_RUNS:
        return ""
    (cell,) = comparison.focus
    shift, tph = cell.scenario.shift, cell.kpis["tph"].mean
    if not tph or not cell.headlines.std() or (variance := _variance(cell)) is None:
        return ""
    mean, reach = tph * shift.counted_minutes / 60, ndtri(0.95) * variance**0.5
    return (
        f" In {shift.counted} the mine moves {mean:,.0f} t on average, and between {max(mean * (1 - reach), 0):,.0f} "
        f"and {mean * (1 + reach):,.0f} t nine times in ten."
    )


def _variance(cell: Cell) -> float | None:
    """Of a run's tonnes, as a share of their mean. None if the scenario cannot say."""
    scenario, shifts = cell.scenario, cell.scenario.shift.count
    by_chance, record = float(cell.headlines.var(ddof=1)) / cell.kpis["tph"].mean ** 2, scenario.calibration
    variance = variance_of_tonnes(by_chance, record, cell.kpis["loads"].mean / shifts, shifts)
    if record is None or scenario.hours.keys() & {*scenario.fleets, *scenario.layout.mine.truck_names}:
        return variance
    # With no word of which trucks work, the twin runs its usual shift. The mine's own shifts differ by far more.
    if record.shift_spread is None:
        return None
    return max(variance, (record.shift_spread * widening(record.shifts, shifts)) ** 2 / max(shifts / 2, 1))
