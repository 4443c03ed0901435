"""Sets the export's tonnes beside the twin's from each point of a shift to its end, for forecasts from mid-shift.

The fit matches whole shifts. A mine may still start more slowly and finish faster than its twin, and vary more.
"""

import numpy as np
import polars as pl

from haulwise.fms.fitting.adjusting.reruns import AS_OPERATED
from haulwise.fms.fitting.figures import ScenarioKeys
from haulwise.fms.fitting.period import Period
from haulwise.fms.forecasting.forecast import Twin
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.results.misfit import widening
from haulwise.kernel.streams import TRAINING_SEEDS

STEPS = 12
RUNS = 100
FEWEST_SHIFTS = 3


def rest_of_shift(document: ScenarioKeys, period: Period) -> list[tuple[float, float]]:
    """The rows of `Calibration.rest_of_shift`."""
    if period.shifts < FEWEST_SHIFTS:
        return []
    points = np.linspace(0, period.length, STEPS + 1)
    real, twin = _in_export(period, points), _in_twin(document, points)
    factors = (real.mean(axis=0) + 1) / (twin.mean(axis=0) + 1)
    real_spread, twin_spread = (each.std(axis=0, ddof=1) / (each.mean(axis=0) + 1) for each in (real, twin))
    spreads = np.sqrt(((widening(period.shifts) * real_spread) ** 2 - twin_spread**2).clip(min=0))
    return list(zip(factors.clip(0.5, 2).round(3).tolist(), spreads.clip(max=1).round(3).tolist(), strict=True))


def _in_export(period: Period, points: np.ndarray) -> np.ndarray:
    """[shift, step]: the tonnes dumped from each point but the last, until the last."""
    loads = period.cycles.select("payload", time=pl.col("dumped").fill_null(pl.col("loaded")))
    if period.added:
        loads = pl.concat([loads, _lost_loads(period)])
    loads = loads.drop_nulls().sort("time")
    starts = period.export.shifts.filter("whole")["start"].to_numpy()
    by_then = np.append(0, loads["payload"].cum_sum())[np.searchsorted(loads["time"], starts[:, None] + points)]
    return by_then[:, -1:] - by_then[:, :-1]


def _lost_loads(period: Period) -> pl.DataFrame:
    """Each was dumped as its truck began the first cycle that the shift records."""
    firsts = period.cycles.unique(["truck", "shift"], keep="first")
    began = pl.col("assigned").fill_null(pl.col("loaded") - period.cycles["empty"].mean())
    return firsts.select(pl.col("payload") * period.export.lost_at_shift_change, time=began)


def _in_twin(document: ScenarioKeys, points: np.ndarray) -> np.ndarray:
    """[run, step], likewise. A forecast counts a shift from its first minute, so this has no warm-up."""
    scenario = Twin(document | {"shift": {"length": points[-1]}}).scenario
    played = Simulator(scenario.layout, rule_for(scenario, AS_OPERATED)).play(TRAINING_SEEDS, range(RUNS))
    by_then = np.array(
        [np.interp(points, scenario.layout.trace_edges, np.append(0, run.cumsum())) for run in played.trace]
    )
    return by_then[:, -1:] - by_then[:, :-1]
