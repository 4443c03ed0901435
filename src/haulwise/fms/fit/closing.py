"""Runs the draft on the shifts that it came from, and adjusts the few figures that no record gives directly.

Each step changes the document in place.
"""

import numpy as np
import polars as pl

from haulwise.fms.fit.figures import Document, rounded
from haulwise.fms.fit.period import Period
from haulwise.fms.fit.replays import LOADS, POLICY, Replays, steady
from haulwise.fms.forecast import play
from haulwise.fms.shifts import DAY
from haulwise.haulage import slots
from haulwise.haulage.kpis import Ledger
from haulwise.kernel.streams import TRAINING_SEEDS


def close(document: Document, period: Period) -> None:
    replays = Replays(period)
    replays.set_up(document)
    ledgers = replays.play(document) if period.locked else _match_queues(document, replays)
    if not {"queue", "empty"} <= period.export.measured:
        for _ in range(2):
            _stretch_return_trips(document, replays, ledgers)
            replays.set_up(document)
            ledgers = replays.play(document)
    _match_loads(document, replays, ledgers)
    breaks_down = any("breakdown" in fleet for fleet in document["fleets"].values())
    for _ in range(2):
        if any(stop["kind"] == "shift_change" for stop in document.get("stops", [])):
            _match_shift_change(document)
        elif breaks_down and not period.fragment:
            _match_breakdowns(document, period)
    if breaks_down:
        replays.set_up(document, blind=True)
        ledgers = replays.play(document)
        factor = _breakdown_factor(ledgers, replays.excess(ledgers))
        document["calibration"]["breakdowns_within_hours"] = round(factor, 2)


def _match_queues(document: Document, replays: Replays) -> list[Ledger]:
    """Records show where a truck ended up, and not how it was steered away from queues on its way there.

    So the weight on backlog is set by the queues that come of it, and the likings by the shares of loads.
    """
    habits, real = document["as_operated"], dict(replays.cycles["shovel"].value_counts().rows())
    queue = replays.real_queue() if "queue" in replays.period.export.measured else None
    for _ in range(5):
        ledgers = replays.play(document, rough=True)
        made = dict.fromkeys(real, 0.0)
        for ledger in ledgers:
            for shovel, loads in zip(ledger.mine.station_names, ledger.shovels.loads.mean(axis=0), strict=False):
                made[shovel] += loads
        scale = max(sum(made.values()), 1) / replays.cycles.height
        for shovel, loads in real.items():
            step = 1.5 * np.log((loads * scale + 5) / (made[shovel] + 5))
            habits["liking"][shovel] = round(habits["liking"][shovel] + float(np.clip(step, -1, 1)), 2)
        if queue is not None:
            simulated = replays.minutes(ledgers, slots.QUEUING_AT_SOURCE) / replays.loads(ledgers)
            # A queue answers weakly: it takes about a tenfold weight to halve it.
            factor = float(np.clip(((simulated + 0.05) / (queue + 0.05)) ** 3, 0.4, 2.5))
            habits["backlog"] = rounded(min(max(habits["backlog"], 0.005) * factor, 2), 3)
    return replays.play(document)


def _stretch_return_trips(document: Document, replays: Replays, ledgers: list[Ledger]) -> None:
    """Where queues or trips were not recorded, only their sum is known. The queues that emerge leave the rest."""
    share = replays.share_of_cycle(ledgers, slots.TRAVELLING_EMPTY, slots.PROCESS_DELAY)
    factor = float(np.clip(1 + replays.excess(ledgers) / max(share, 0.05), 0.5, 1.5))
    delays = [fleet.get(key) for fleet in document["fleets"].values() for key in ("process_delay", "enroute_delay")]
    times = [delay["lasts"] for delay in delays if delay]
    times += [route["empty"] for routes in document["routes"].values() for route in routes.values()]
    for time in times:
        time["mean"] = rounded(time["mean"] * factor)
    record = document["calibration"]
    for route in (route for routes in record.get("routes", {}).values() for route in routes.values()):
        route |= {"empty": rounded(route["empty"] * factor, 3)} if "empty" in route else {}
    if line := record.get("empty_by_distance"):
        line |= {key: rounded(value * factor) for key, value in line.items()}


def _match_loads(document: Document, replays: Replays, ledgers: list[Ledger]) -> None:
    """Sets how long before its first load a truck is at work, and how the day's shifts differ in pace."""
    record, excess = document["calibration"], replays.excess(ledgers)
    spells = sum(roster.spells.filter(kind="truck").height for roster in replays.rosters)
    spare = excess * replays.cycles.height * record["load_to_load"] / spells
    record["approach"] = rounded(float(np.clip(record["approach"] - spare, 0, 1.5 * record["load_to_load"])))

    a_day = DAY // replays.period.length
    turns = (replays.shifts["shift"].to_numpy() - replays.period.export.shifts["shift"][0]) % a_day
    misses = np.log(replays.shifts["loads"].to_numpy() / np.maximum([each.loads.mean() for each in ledgers], 1))
    # One imaginary day on which the shifts were alike keeps a few real days from being taken too seriously.
    lead = np.bincount(turns, misses - misses.mean(), a_day) / (np.bincount(turns, minlength=a_day) + 1)
    travelling = replays.share_of_cycle(ledgers, slots.TRAVELLING_EMPTY, slots.TRAVELLING_FULL)
    record["pace"] = np.exp(lead / max(travelling, 0.3)).clip(0.8, 1.2).round(3).tolist()


def _breakdown_factor(ledgers: list[Ledger], excess: float) -> float:
    """By how much to multiply the rate of trucks' breakdowns to lose this share of loads."""
    lost = sum(each.minutes(slots.BREAKDOWN).sum() for each in ledgers) / sum(each.rostered.sum() for each in ledgers)
    # With one truck fewer the others queue less, so only part of its time is lost.
    return float(np.clip(1 + excess / max(0.75 * lost, 0.01), 0.5, 2))


def _usual_shifts(document: Document) -> Ledger:
    runs = int(np.clip(2 * LOADS // document["calibration"]["loads_per_shift"], 20, 500))
    return play(steady(document).scenario, POLICY, TRAINING_SEEDS, range(runs))


def _match_breakdowns(document: Document, period: Period) -> None:
    """A stop shows only if a load follows it in the same shift, so the rate that was counted is too low."""
    into = pl.col("dumped").fill_null(pl.col("loaded")) - pl.col("begins")
    # Work that runs on across shifts may dump a load in the shift after its own.
    counted = period.cycles.filter("whole", into % period.length >= document["shift"]["warm_up"])
    ledger = _usual_shifts(document)
    factor = _breakdown_factor([ledger], ledger.loads.mean() * period.shifts / max(counted.height, 1) - 1)
    for fleet in document["fleets"].values():
        if "breakdown" in fleet:
            fleet["breakdown"]["every"] = rounded(fleet["breakdown"]["every"] / factor, 3)


def _match_shift_change(document: Document) -> None:
    """Sets its length, so that a run with no roster makes the period's mean number of loads."""
    target, length = document["calibration"]["loads_per_shift"], document["shift"]["length"]
    made = max(_usual_shifts(document).loads.mean(), 1)
    changes = [stop for stop in document["stops"] if stop["kind"] == "shift_change"]
    stopped = sum(stop["lasts"] for stop in changes)
    factor = max(stopped + (length - stopped) * (1 - target / made), 1) / stopped
    for stop in changes:
        lasts = round(float(np.clip(stop["lasts"] * factor, 0.1, length / 2.5)), 1)
        stop |= {"start": round(length - lasts, 1) if stop["start"] else 0, "lasts": lasts}
        if "stagger" in stop:
            stop["stagger"] = min(stop["stagger"], 2 * lasts)
