"""Runs the draft on the shifts that it came from, and adjusts the few figures that no record gives directly."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from haulwise.contract.policy import Policy
from haulwise.fms.fit.draft import Period
from haulwise.fms.fit.figures import mean_of, rounded
from haulwise.fms.forecast import Twin, play, scenario_for
from haulwise.fms.rosters import reduce_to_roster
from haulwise.haulage import slots
from haulwise.kernel.streams import TRAINING_SEEDS

Document = dict[str, Any]
POLICY = Policy("as-operated", "as-operated")
MOST_SHIFTS = 10  # spread over the period
LOADS = 100_000  # simulated for each trial, which measures loads to about 0.1 %


def close(document: Document, period: Period) -> Document:
    whole = period.export.shifts.filter("whole")
    shifts = whole[np.unique(np.linspace(0, whole.height - 1, MOST_SHIFTS).round().astype(int))]
    cycles = period.cycles.filter(pl.col("shift").is_in(shifts["shift"].implode()))
    measured, runs = period.export.measured, int(np.clip(LOADS // cycles.height, 2, 100))
    rosters = {
        blind: [reduce_to_roster(period.export, shift, period.truck_gap, blind) for shift in shifts["shift"]]
        for blind in (False, True)
    }

    def replay(document: Document, blind: bool = False) -> np.ndarray:
        """Loads and queue, each as a multiple of the mine's own."""
        twin = Twin(_steady(document))
        ledgers = [
            play(scenario_for(twin, roster, blind), POLICY, TRAINING_SEEDS + k, range(runs))
            for k, roster in enumerate(rosters[blind])
        ]
        loads = max(sum(ledger.shovels.loads.sum() for ledger in ledgers), 1)
        queue = sum(ledger.minutes(slots.QUEUING_AT_SOURCE).sum() for ledger in ledgers) / loads
        return np.array([loads / runs / cycles.height, queue / max(mean_of(cycles["queue"]), 0.01)])

    if "queue" in measured:
        document = _solve(document, _alertness, lambda trial: replay(trial)[1], 0.02, (0.02, 8))
    if {"queue", "empty"} <= measured:
        document = _solve(document, _approach, lambda trial: replay(trial)[0], 0.001, (0.2, 2.5))
    else:
        document = _solve(document, _return_trips, lambda trial: replay(trial)[0], 0.001, (0.3, 2))
    if any("breakdown" in fleet for fleet in document["fleets"].values()):
        document = _solve(document, _breakdowns, lambda trial: replay(trial, blind=True)[0], 0.002, (0.4, 2.5))
    if any(stop["kind"] == "shift_change" for stop in document.get("stops", [])):
        target = document["calibration"]["loads_per_shift"]
        document = _solve(document, _shift_change, lambda trial: usual_loads(trial) / target, 0.002, (0.05, 2))
    return document


def usual_loads(document: Document) -> float:
    scenario = Twin(_steady(document)).scenario
    runs = int(np.clip(2 * LOADS // document["calibration"]["loads_per_shift"], 20, 500))
    return float(play(scenario, POLICY, TRAINING_SEEDS, range(runs)).loads.mean())


def _steady(document: Document) -> Document:
    """Drift changes no mean to speak of, and only adds noise."""
    return document | {"drift": {}}


def _solve(
    document: Document,
    adjust: Callable[[Document, float], None],
    ratio: Callable[[Document], float],
    tolerance: float,
    bounds: tuple[float, float],
) -> Document:
    """The secant method, on the logarithm of a factor, until `ratio` is 1."""

    def trial(step: float) -> tuple[float, float, Document]:
        changed = {
            key: value if key in ("shovels", "dumps") else copy.deepcopy(value) for key, value in document.items()
        }
        adjust(changed, float(np.exp(step)))
        return step, float(np.log(max(ratio(changed), 1e-9))), changed

    trials = [trial(0.0)]
    while abs(trials[-1][1]) > tolerance and len(trials) < 5:
        step = 0.3
        if len(trials) > 1:
            (near, near_miss, _), (far, far_miss, _) = sorted(trials, key=lambda each: abs(each[1]))[:2]
            step = near - near_miss * (far - near) / ((far_miss - near_miss) or 1e-9)
        step = float(np.clip(step, *np.log(bounds)))
        if any(abs(step - each[0]) < 1e-3 for each in trials):
            break
        trials.append(trial(step))
    return min(trials, key=lambda each: abs(each[1]))[2]


def _alertness(document: Document, factor: float) -> None:
    """Records show where a truck ended up, and not how well it was steered away from queues on the way."""
    habits = document["as_operated"]
    habits["backlog"] = rounded(habits["backlog"] * factor, 3)


def _approach(document: Document, factor: float) -> None:
    document["calibration"]["approach"] = rounded(document["calibration"]["approach"] * factor)


def _return_trips(document: Document, factor: float) -> None:
    """Where queues or trips were not recorded, only their sum is known. The queues that emerge leave the rest."""
    for fleet in document["fleets"].values():
        for delay in filter(None, (fleet.get("process_delay"), fleet.get("enroute_delay"))):
            delay["lasts"]["mean"] = rounded(delay["lasts"]["mean"] * factor)
    for routes in document["routes"].values():
        for route in routes.values():
            route["empty"]["mean"] = rounded(route["empty"]["mean"] * factor)
    for routes in document["calibration"].get("routes", {}).values():
        for route in routes.values():
            route |= {"empty": rounded(route["empty"] * factor)} if "empty" in route else {}


def _breakdowns(document: Document, factor: float) -> None:
    """A stop shows only if a load follows it in the same shift, so long ones are undercounted."""
    for fleet in document["fleets"].values():
        if "breakdown" in fleet:
            fleet["breakdown"]["every"] = rounded(fleet["breakdown"]["every"] * factor, 3)


def _shift_change(document: Document, factor: float) -> None:
    for stop in document["stops"]:
        if stop["kind"] == "shift_change":
            lasts = round(min(stop["lasts"] * factor, stop["every"] / 2.5), 1)
            stop |= {"start": round(stop["every"] - lasts, 1) if stop["start"] else 0, "lasts": lasts}
            if "stagger" in stop:
                stop["stagger"] = min(stop["stagger"], 2 * lasts)
