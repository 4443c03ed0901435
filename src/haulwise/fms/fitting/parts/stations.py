"""Times at shovels and dumps. No queue is fitted: only how long a truck held a bay, or a bay stood blocked."""

from typing import Any

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import duration, mean_of, present, rounded
from haulwise.fms.reading.holds import TIPPING
from haulwise.spans import merged

BLOCKED = 2.0  # minutes at a free bay, beyond which it was not really free
CHOKED = 20.0  # the same, for a crusher whose ordinary waits are not recorded apart
OPEN_DUMP = 20  # bays, where there is no sign of trucks waiting for each other
SELDOM = 0.15  # of the visits that chance would bring
ENOUGH = 10  # loads, to trust a figure of their own


def fit_shovel(loads: pl.DataFrame, cycles: pl.DataFrame, measured: set[str]) -> dict[str, Any]:
    keys = {name: duration(loads[name]) for name in ("spot", "wait") if mean_of(loads[name]) > 0}
    if "spot" not in keys and "queue" in measured:
        spot = _unrecorded_spotting(loads)
        if spot:
            keys["spot"] = {"mean": rounded(spot)}
    sample = loads["loading"] if mean_of(loads["loading"]) > 0 else cycles["loading"]
    keys["load"] = duration(sample)
    fleets = dict(cycles["fleet"].value_counts(normalize=True).sort("fleet").rows())
    if len(fleets) > 1:
        own = {fleet: loads.filter(fleet=fleet)["loading"] for fleet in fleets}
        # It does not load a fleet that hardly came to it, and by chance alone would have come many times.
        by_chance = {fleet: share * loads.height for fleet, share in fleets.items()}
        able = [fleet for fleet, due in by_chance.items() if len(own[fleet]) > SELDOM * due or due < 1.5 * ENOUGH]
        keys["load"] = {fleet: duration(own[fleet] if own[fleet].count() >= ENOUGH else sample) for fleet in able}
        keys |= present(fleets=able if len(able) < len(fleets) else None)
    if "loading" not in measured:  # an inferred time shows no spread, so it takes the scenario's
        loading_times = keys["load"].values() if len(fleets) > 1 else [keys["load"]]
        for time in (keys.get("spot", {}), *loading_times):
            if not time.get("cv"):
                time.pop("cv", None)
    return keys


def _unrecorded_spotting(loads: pl.DataFrame) -> float:
    """A truck that queued follows the one before by the shovel's whole time per truck."""
    spare = pl.col("loaded").diff() - pl.col("service")
    queued = loads.sort("loaded").select(spare.filter(pl.col("queue") > 0.1)).to_series()
    typical = mean_of(queued.filter(queued < 3 * (queued.median() or 0)))  # type: ignore[operator]
    return typical if len(queued) >= ENOUGH and typical > 0.05 else 0.0


def fit_dump(loads: pl.DataFrame, everywhere: pl.DataFrame, measured: set[str]) -> tuple[dict[str, Any], pl.Series]:
    """Its keys, and the lengths of its blockages."""
    blocked = pl.Series("minutes", dtype=pl.Float64)
    keys: dict[str, Any] = {"bays": OPEN_DUMP}
    keys |= {
        key: duration(loads[name])
        for key, name in (("spot", "dump_spot"), ("wait", "dump_wait"))
        if mean_of(loads[name]) > 0
    }
    keys["dump"] = duration(loads["dumping"] if mean_of(loads["dumping"]) > 0 else everywhere["dumping"])
    visits = loads.select("at_dump", "dumped", "payload", tipping=pl.sum_horizontal(TIPPING)).drop_nulls()
    if "dump_queue" not in measured or visits.height < ENOUGH:
        return keys, blocked
    arrived, left, tonnes, tipping = visits.sort("dumped", "at_dump").to_numpy().T
    began = left - tipping
    keys["bays"] = _bays(began, left)
    # The bay that a truck took was last freed by the truck that left `bays` places before it.
    freed = np.r_[np.full(keys["bays"], -np.inf), left][: len(left)]
    idle = (began - np.maximum(arrived, freed)).clip(0, 60)
    if "dump_wait" in measured:  # so any other time at a free bay is a blockage
        # A blockage shows only once the next truck has come, so the usual time between trucks is added to each.
        return keys, _blockages(began, idle, BLOCKED) + min(float(np.median(np.diff(left))), BLOCKED)
    factor = 1.0
    if loads["dump_kind"][0] == "crusher":
        blocked = _blockages(began, idle, CHOKED)
        usual = idle <= CHOKED
        waited = float((began - arrived).clip(0, 60)[usual].mean()) if usual.any() else 0
        idle = idle[usual]
        if len(idle) > 3 * ENOUGH and idle.mean() > 0.5:
            keys["rate"], explained = _crushing_rate(arrived, left, tonnes, waited)
            factor = min((waited - explained) / idle.mean(), 1)
    if len(idle) and factor * idle.mean() > 0.02:
        keys["wait"] = duration(pl.Series(idle), factor)
    return keys, blocked


def _crushing_rate(arrived: np.ndarray, left: np.ndarray, tonnes: np.ndarray, waited: float) -> tuple[float, float]:
    """The t/h that it kept up at its best, and the mean wait that this limit alone would have caused."""
    fed = np.cumsum(tonnes)
    rate = float(np.quantile((fed[ENOUGH:] - fed[:-ENOUGH]) / (left[ENOUGH:] - left[:-ENOUGH]).clip(1), 0.9))
    arrived = np.sort(arrived)
    for _ in range(50):
        ahead = (fed - tonnes) / rate
        wait = float(np.mean(np.maximum.accumulate(arrived - ahead) + ahead - arrived))  # Lindley's recursion
        if wait <= waited:
            break
        rate *= 1.03
    return rounded(60 * rate, 3), wait


def _bays(began: np.ndarray, left: np.ndarray) -> int:
    """How many trucks tip at once, leaving out overlaps so rare or so brief that they are errors of the clock."""
    moments = began + 0.25 * (left - began)
    together = np.searchsorted(np.sort(began), moments, "right") - np.searchsorted(left, moments, "right")
    return int(np.clip(np.quantile(together, 0.98, method="lower"), 1, OPEN_DUMP))


def _blockages(began: np.ndarray, idle: np.ndarray, least: float) -> pl.Series:
    """The lengths of the spells in which trucks stood at a free bay. Those that overlap are one."""
    waits = np.column_stack([began - idle, began])
    starts, ends = merged(waits[idle > least]).T
    return pl.Series("minutes", ends - starts)
