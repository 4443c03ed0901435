"""Where the best dispatcher's gain over the first comes from, and what else bears it out."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from haulwise.contract.results import Cell, Comparison, Estimate
from haulwise.haulage import slots
from haulwise.haulage.model.mine_plan import TOLERANCE
from haulwise.haulage.results.answer.today import today_in, todays_group
from haulwise.wording import listed, percent

# A truck's time for each load, but for its breakdowns and breaks, which no dispatcher changes.
PARTS = {
    "empty travel": (slots.TRAVELLING_EMPTY,),
    "loaded travel": (slots.TRAVELLING_FULL,),
    "queues at shovels": (slots.QUEUING_AT_SOURCE,),
    "queues at dumps": (slots.QUEUING_AT_SINK, slots.WAIT_FOR_DUMP),
    "spotting, loading and dumping": (*slots.SERVICE_AT_SOURCE, slots.SPOTTING_AT_SINK, slots.DUMPING),
    "waits on the road": (slots.ROAD_WAIT,),
    "holds and stops": (slots.HOLD, slots.PROCESS_DELAY, slots.INTERACTION_STOP, slots.EMERGENCY_STOP),
}
# Where there are depots. A meal that is taken at one is booked to the charging.
AT_DEPOTS = {
    "queues at depots": (slots.QUEUING_AT_DEPOT,),
    "charging, refuelling and meals": (slots.CHARGING, slots.REFUEL, slots.MEAL),
    "strandings": (slots.STRANDED,),
}
WORTH_SAYING = 0.05  # minutes a load
WORTH_CHECKING = 0.2  # minutes a load saved in empty travel
BORNE_OUT = 0.75  # of the twin's saving in empty travel, that the export must show


def headline_group(comparison: Comparison) -> Sequence[Cell]:
    """The combination of settings whose gain the answer gives first."""
    return todays_group(comparison) or comparison.focus


def baseline(group: Sequence[Cell]) -> Cell:
    """Today's dispatching, or else the first policy."""
    return today_in(group) or group[0]


def winner(comparison: Comparison, group: Sequence[Cell]) -> Cell | None:
    """The best that keeps to the plan, if it is detectably ahead of the baseline."""
    best = comparison.best(group)
    gain = best.minus(baseline(group))
    return best if best.keeps_plan and gain.mean > 0 and gain.detectable else None


def all_rehandle(comparison: Comparison) -> str:
    """What must follow an answer whose gain takes no more out of the pit."""
    group = headline_group(comparison)
    first, best = baseline(group), winner(comparison, group)
    if best is None or not first.kpis["ex_pit"].mean > best.kpis["ex_pit"].mean:
        return ""
    fall = 1 - best.kpis["ex_pit"].mean / first.kpis["ex_pit"].mean
    return f" But the gain is all rehandle: tonnes out of the pit fall by {percent(fall)}."


def shovel_shares(cell: Cell) -> np.ndarray:
    tonnes = np.array([cell.kpis[f"tonnes.{name}"].mean for name in cell.scenario.shovels])
    return tonnes / max(tonnes.sum(), 1e-9)


def share_moved(cell: Cell, first: Cell) -> float:
    """The share of the tonnes that comes from other shovels than it does under `first`."""
    return float(np.abs(shovel_shares(cell) - shovel_shares(first)).sum() / 2)


def minutes_saved(cell: Cell, first: Cell) -> dict[str, Estimate]:
    """For each load, by part of the cycle. The intervals take no credit for the pairing of runs, so they err wide."""
    saved = {}
    for part, its_slots in (PARTS | AT_DEPOTS if cell.scenario.depots else PARTS).items():
        names = [f"minutes.{slots.SLOTS[slot].name}" for slot in its_slots]
        names = [name for name in names if name in first.kpis]
        mean = sum(first.kpis[name].mean - cell.kpis[name].mean for name in names)
        if names and not math.isnan(mean):
            half_widths = [each.kpis[name].ci95 for each in (first, cell) for name in names]
            saved[part] = Estimate(mean, math.hypot(*half_widths))
    return saved


def sources_of_gain(comparison: Comparison) -> Iterator[str]:
    group = headline_group(comparison)
    first, best = baseline(group), winner(comparison, group)
    if best is None or not first.kpis["loads"].mean:
        return
    saved = {part: minutes.mean for part, minutes in minutes_saved(best, first).items()}
    ranked = sorted(saved, key=lambda part: -abs(saved[part]))
    gained = [f"{saved[part]:.2f} in {part}" for part in ranked if saved[part] >= WORTH_SAYING]
    lost = [f"{-saved[part]:.2f} in {part}" for part in ranked if saved[part] <= -WORTH_SAYING]
    if gained:
        opening = "In" if group is comparison.focus else f"{first.scenario.describe(first.settings)}, in"
        sentence = f"{opening} minutes a load, {best.policy} saves {listed(gained)}"
        yield sentence + (f", and loses {listed(lost)}." if lost else ".")
    usual_payload, payload = (cell.kpis["tonnes"].mean / cell.kpis["loads"].mean for cell in (first, best))
    if payload > 1.002 * usual_payload:
        yield f"Large trucks make more of its loads, which are {percent(payload / usual_payload - 1)} heavier."
    if payload < 0.998 * usual_payload:
        lighter = percent(1 - payload / usual_payload)
        yield f"Small trucks take more of the short trips, so its loads are {lighter} lighter, which offsets some."
    if first.kpis["rehandle"].mean and first.kpis["ex_pit"].mean:
        ex_pit, rehandle = (best.kpis[name].mean / first.kpis[name].mean - 1 for name in ("ex_pit", "rehandle"))
        yield f"Tonnes out of the pit change by {percent(ex_pit, '+')}, and rehandle by {percent(rehandle, '+')}."
    yield from _check_from_export(first, best, saved["empty travel"])


def _check_from_export(first: Cell, best: Cell, saved: float) -> Iterator[str]:
    record = first.scenario.calibration
    if not (record and record.empty_travel and first.policy == "as-operated"):
        return
    if 100 * share_moved(best, first) > 2 * TOLERANCE:  # the check keeps every face's loads as they were
        return
    recorded = round(record.empty_travel.recorded, 1)
    afresh = round(record.empty_travel.paired_afresh, 1)
    opening = "The export alone gives a check"
    if saved >= WORTH_CHECKING:
        borne_out = recorded - afresh >= BORNE_OUT * saved
        opening = f"The export alone {'bears out' if borne_out else 'supports only part of'} the saving in travel"
    yield (
        f"{opening}, with no simulation. Pairing each quarter-hour's trucks and faces afresh, on routes that were "
        f"driven and at their mean times, cuts its empty travel from {recorded:.1f} to {afresh:.1f} minutes a load. "
        f"That saves {recorded - afresh:.1f}, and {best.policy} saves {saved:.1f} in the twin."
    )
