"""Runs the draft on the shifts that it came from, and adjusts the few figures that no record gives directly.

Each step changes the document in place.
"""

from typing import Any

import numpy as np

from haulwise.fms.fitting.adjusting.habits import match_empty_travel, match_queue, match_shares
from haulwise.fms.fitting.adjusting.reruns import Reruns
from haulwise.fms.fitting.adjusting.usual_shift import UsualShiftAdjuster
from haulwise.fms.fitting.figures import ScenarioKeys, rounded
from haulwise.fms.fitting.likeness import UsualShift
from haulwise.fms.fitting.period import Period
from haulwise.fms.forecasting.forecast import as_exported, observed
from haulwise.fms.reading.loads.shifts import DAY
from haulwise.haulage import slots
from haulwise.haulage.results.ledger import Ledger
from haulwise.haulage.results.misfit import LASTING, POWERS, fit_misfit, widening


def adjust(document: ScenarioKeys, period: Period) -> UsualShift:
    """Gives the export's usual shift, which is what the twin's was brought to."""
    reruns = Reruns(period)
    reruns.set_up(document)
    if not period.locked:
        _match_habits(document, reruns)
    real = UsualShiftAdjuster(document, period).adjust()
    reruns.set_up(document)
    ledgers = reruns.play(document)
    _match_loads(document, reruns, ledgers)
    record = document["calibration"]
    record["misfit"] = _misfits(record, reruns, ledgers)
    ledgers = _match_blind_loads(document, reruns)
    record["misfit"] |= {f"{whose}_blind": each for whose, each in _misfits(record, reruns, ledgers).items()}
    return real


def _match_blind_loads(document: ScenarioKeys, reruns: Reruns) -> list[Ledger]:
    """Sets how often trucks break down when a roster withholds their downtime. Gives the last trial's ledgers."""
    record = document["calibration"]
    breaks_down = any("breakdown" in fleet for fleet in document["fleets"].values())
    for _ in range(3):
        reruns.set_up(document, blind=True)
        ledgers = reruns.play(document)
        if not breaks_down:
            break
        factor = _breakdown_factor(ledgers, reruns.excess(ledgers))
        rate = record.get("breakdowns_within_hours", 1) * factor
        record["breakdowns_within_hours"] = round(min(max(rate, 0.2), 8), 2)
        if factor < 1.6:  # so small a step is near enough to right
            break
    return ledgers


def _match_habits(document: ScenarioKeys, reruns: Reruns) -> None:
    """Rosters give every shovel's stops, so the queues that come of them show how the mine steers its trucks."""
    habits, real = document["as_operated"], dict(reruns.cycles["shovel"].value_counts().rows())
    measured = reruns.period.export.measured
    for _ in range(5):
        ledgers = reruns.play(document, rough=True)
        made = dict.fromkeys(real, 0.0)
        for ledger in ledgers:
            for shovel, loads in zip(ledger.mine.station_names, ledger.shovels.loads.mean(axis=0), strict=False):
                made[shovel] += loads
        match_shares(habits, real, made)
        loads = reruns.loads(ledgers)
        if "queue" in measured:
            match_queue(habits, reruns.real("queue"), reruns.minutes(ledgers, slots.QUEUING_AT_SOURCE) / loads)
        if reruns.period.pairing_matters:
            match_empty_travel(habits, reruns.real("empty"), reruns.minutes(ledgers, slots.TRAVELLING_EMPTY) / loads)


def _match_loads(document: ScenarioKeys, reruns: Reruns, ledgers: list[Ledger]) -> None:
    """Sets how long before its first load a truck is at work, and how the day's shifts differ in pace."""
    record, excess = document["calibration"], reruns.excess(ledgers)
    spells = sum(roster.spells.filter(kind="truck").height for roster in reruns.rosters)
    spare = excess * reruns.cycles.height * record["load_to_load"] / spells
    record["approach"] = rounded(float(np.clip(record["approach"] - spare, 0, 1.5 * record["load_to_load"])))

    shifts_a_day = DAY // reruns.period.length
    turns = (reruns.shifts["shift"].to_numpy() - reruns.period.export.shifts["shift"][0]) % shifts_a_day
    misses = np.log(reruns.shifts["loads"].to_numpy() / np.maximum([each.loads.mean() for each in ledgers], 1))
    # The extra 1 in the divisor shrinks the differences towards none where there are only a few days.
    lead = np.bincount(turns, misses - misses.mean(), shifts_a_day) / (np.bincount(turns, minlength=shifts_a_day) + 1)
    travelling = reruns.share_of_cycle(ledgers, slots.TRAVELLING_EMPTY, slots.TRAVELLING_FULL)
    record["pace"] = np.exp(lead / max(travelling, 0.3)).clip(0.8, 1.2).round(3).tolist()


def _misfits(record: ScenarioKeys, reruns: Reruns, ledgers: list[Ledger]) -> ScenarioKeys:
    pairs: dict[str, list[Any]] = {"mine": [], "shovels": []}
    for shift, ledger in zip(reruns.shifts["shift"], ledgers, strict=True):
        real, real_parts = observed(reruns.cycles.filter(shift=shift))
        made, parts = as_exported(ledger, record["stops_in_cycle"])
        pairs["mine"].append((real, made))
        pairs["shovels"] += [(real_parts[part], parts[part]) for part in sorted(real_parts) if part[0] == "shovels"]

    def misfit(whose: str, name: str) -> float:
        # The runs show most of how the mine's loads and cycles vary, and little of how its queues or its shovels do.
        figures = [(real[name], made[name]) for real, made in pairs[whose]]
        if whose == "mine" and name != "queue_at_source":
            return fit_misfit(figures, name, widen=widening(record["shifts"]), lasting=0)
        return fit_misfit(figures, name, widen=1, lasting=LASTING)

    return {whose: {name: misfit(whose, name) for name in POWERS} for whose in pairs}


def _breakdown_factor(ledgers: list[Ledger], excess: float) -> float:
    """By how much to multiply the rate of trucks' breakdowns to lose this share of loads."""
    lost = sum(each.minutes(slots.BREAKDOWN).sum() for each in ledgers) / sum(each.rostered.sum() for each in ledgers)
    # With one truck fewer the others queue less, so only part of its time is lost.
    return float(np.clip(1 + excess / max(0.75 * lost, 0.01), 0.4, 3))
