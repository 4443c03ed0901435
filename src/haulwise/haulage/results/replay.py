"""One run as data for its animation: where each truck was, and what the dispatcher had heard."""

from pathlib import Path
from typing import Any

import numpy as np

from haulwise.contract.figures import Replay
from haulwise.haulage import slots
from haulwise.haulage.engine.log import Log
from haulwise.haulage.model.paper_mine import PaperMine, has_gauge
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.charts import SLOT_COLOURS
from haulwise.haulage.results.pit_map import SCRIPT, pit_map
from haulwise.wording import counted

MOST_ENTRIES = 500_000


def animation(scenario: PlannedScenario, policy: str, log: Log) -> Replay:
    mine, shift = scenario.layout.mine, scenario.shift
    entries, reports = np.asarray(log.entries), np.asarray(log.reports)
    end = shift.horizon
    if len(entries) > MOST_ENTRIES:
        end = float(np.partition(entries["start"], MOST_ENTRIES)[MOST_ENTRIES])
    entries, reports = entries[entries["start"] < end], reports[reports["time"] < end]
    units = range(len(mine.trucks) + len(mine.stations))
    data = {
        "pit": pit_map(scenario),
        "trucks": mine.truck_names,
        "stations": mine.station_names,
        "slots": [
            {"name": slot.name, "label": slot.label, "colour": colour}
            for slot, colour in zip(slots.SLOTS, SLOT_COLOURS, strict=True)
        ],
        "charges": [_charges(mine, entries, reports, truck) for truck in range(len(mine.trucks))],
        "down": slots.DOWN,
        "stopped": slots.STOPPED,
        "end": end,
        "truth": [_truth(entries[entries["unit"] == unit]) for unit in units],
        "heard": [_heard(reports[reports["unit"] == unit], end) for unit in units],
    }
    script = Path(__file__).with_suffix(".js")
    return Replay(f"{scenario.name}: replay", _caption(scenario, policy, end), script, data, end, "min", 5, [SCRIPT])


def _caption(scenario: PlannedScenario, policy: str, end: float) -> str:
    mine, shift = scenario.layout.mine, scenario.shift
    if end < shift.horizon:
        covers = f"Only the first {end / 60:,.1f} hours of {shift.period} are shown, as the rest would not fit a page"
    else:
        covers = f"This is the whole of {shift.period}"
    delay = scenario.telemetry.mean_delay(scenario.cv)
    reports = f"are {delay:.3g} min late on average" if delay else "arrive at once"
    text = (
        f"{covers}. The {policy} dispatcher has {counted(len(mine.trucks), 'truck')}, whose reports {reports}. A dot "
        "is where a truck is. Its ring is where the dispatcher believes it is, and turns red when that is out of date."
    )
    if len(mine.gauges):
        text += " The bar under a dot is its charge or fuel, which turns red below what the longest round needs."
    return text


def _charges(mine: PaperMine, entries: np.ndarray, reports: np.ndarray, truck: int) -> dict[str, Any] | None:
    """Rows of time and percent: as it truly was, and as the dispatcher last heard."""
    if not has_gauge(mine, mine.trucks[truck].fleet):
        return None
    gauge, own, sent = (
        mine.gauges[mine.trucks[truck].fleet],
        entries[entries["unit"] == truck],
        reports[reports["unit"] == truck],
    )
    heard = sent[_in_order_heard(sent, mine.horizon)]
    truth = np.column_stack([np.append(0, own["end"]), np.append(sent["charge"][:1], own["charge"])])
    return {
        "truth": truth.round(2).tolist(),
        "heard": np.column_stack([heard["arrives"], heard["charge"]]).round(2).tolist(),
        "low": gauge.safe,
    }


def _in_order_heard(sent: np.ndarray, end: float) -> np.ndarray:
    """The rows of one unit's reports that changed the picture."""
    order = np.argsort(sent["arrives"], kind="stable")
    return order[(order == np.maximum.accumulate(order)) & (sent["arrives"][order] < end)]


def _truth(entries: np.ndarray) -> list[Any]:
    """Rows of start, end, slot, station, place, next place, and the share of that segment done at start and end."""
    driving = np.isin(entries["slot"], (slots.TRAVELLING_EMPTY, slots.TRAVELLING_FULL)) * (
        entries["end"] - entries["start"]
    )
    way = entries[["place", "to"]]
    leg = np.cumsum(np.append(False, way[1:] != way[:-1])) if len(entries) else np.zeros(0, int)
    totals, driven = np.bincount(leg, driving), np.cumsum(driving)
    before = np.append(0, np.cumsum(totals))[leg]
    shares = [(done - before) / np.maximum(totals[leg], 1e-9) for done in (driven - driving, driven)]
    columns = [entries[name] for name in ("start", "end", "slot", "station", "place", "to")]
    return list(zip(*(column.round(3).tolist() for column in (*columns, *shares)), strict=True))


def _heard(sent: np.ndarray, end: float) -> list[Any]:
    """Rows of arrival, phase, station, and when that stopped being true, for each report that changed the picture."""
    superseded = np.append(sent["time"][1:], 2 * end)
    order = _in_order_heard(sent, end)
    columns = sent["arrives"], sent["phase"], sent["station"], superseded
    return list(zip(*(column[order].round(3).tolist() for column in columns), strict=True))
