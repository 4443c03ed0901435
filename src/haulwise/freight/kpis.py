"""The figures of a run, each defined once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from haulwise.contract.results import Kpi
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.state import Run, Tally
from haulwise.freight.scenario import HOUR, FreightScenario

WAITS = ("wait_mean", "wait_p95", "wait_max")
_LOADED = Tally.columns().index("loaded")


def definitions(scenario: FreightScenario, has_revenue: bool) -> list[tuple[Kpi, Callable[[Any], Any]]]:
    """Each is worked out from a dictionary of the runs' tallies and waits."""
    unit, per_unit = ("steps", 1.0) if scenario.on_square else ("h", HOUR)

    def share(part: str, whole: str) -> Callable[[Any], Any]:
        return lambda runs: 100 * runs[part] / runs[whole]

    def scaled(name: str, divisor: float = 1) -> Callable[[Any], Any]:
        return lambda runs: runs[name] / divisor

    everywhere = [
        (Kpi("deliveries", "Deliveries", main=True), scaled("deliveries")),
        (Kpi("wait_mean", "Mean wait", unit, 2, main=True), scaled("wait_mean", per_unit)),
        (Kpi("wait_p95", "95th percentile wait", unit, main=scenario.on_square), scaled("wait_p95", per_unit)),
        (Kpi("wait_max", "Worst wait", unit, main=True), scaled("wait_max", per_unit)),
        (Kpi("empty_share", "Flown empty", "%"), share("flown_empty", "flown")),
        (Kpi("waiting_share", "Planes waiting", "%", 2), share("standing", "working")),
        (Kpi("repositioning_share", "Planes repositioning", "%", 2), share("repositioning", "working")),
    ]
    among_airfields = [
        (Kpi("orders", "Orders"), scaled("appeared")),
        (Kpi("missed", "Missed", main=True), scaled("missed")),
        (Kpi("late", "Late"), scaled("late")),
        (Kpi("urgent", "Urgent deliveries"), scaled("urgent")),
        (Kpi("tonnes", "Delivered", "t"), scaled("weight", 1000)),
        (Kpi("flying_hours", "Flying", "h", main=True), scaled("airborne", HOUR)),
    ]
    money = [
        (Kpi("profit", "Profit", "", 0, main=True), lambda runs: runs["revenue"] - runs["penalties"] - runs["cost"]),
        (Kpi("revenue", "Revenue", "", 0), scaled("revenue")),
        (Kpi("penalties", "Penalties", "", 0), scaled("penalties")),
        (Kpi("cost", "Cost of the aircraft", "", 0), scaled("cost")),
    ]
    if scenario.on_square:
        return everywhere
    return [*(money if has_revenue else []), *everywhere, *among_airfields]


def outcome(run: Run) -> tuple[float, ...]:
    """A finished run's tally, then its waits. The worst counts shipments still waiting, so none starves unseen."""
    sky = run.sky
    tally = np.asarray(run.tally).item()  # a tuple, which is far quicker to read than a record
    waits = np.sort(run.waits[: tally[_LOADED]])
    worst = sky.now - np.asarray(sky.shipments)["appeared"][sky.waiting[0]] if sky.queue else np.nan
    if not len(waits):
        return *tally, np.nan, np.nan, worst
    p95 = waits[int(np.ceil(0.95 * len(waits))) - 1]
    return *tally, waits.mean(), p95, np.fmax(waits[-1], worst)


def figures(setting: Setting, outcomes: list[tuple[float, ...]]) -> dict[str, np.ndarray]:
    runs = dict(zip((*Tally.columns(), *WAITS), np.array(outcomes, float).T, strict=True))
    with np.errstate(invalid="ignore"):
        return {kpi.name: formula(runs) for kpi, formula in definitions(setting.scenario, setting.has_revenue)}
