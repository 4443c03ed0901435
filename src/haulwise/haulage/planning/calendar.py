"""The time that stands for a period: the scenario's own run, repeated until it is steady."""

import math
from collections.abc import Mapping
from typing import Any

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.energy import has_batteries
from haulwise.haulage.scenario.operations import MAX_HORIZON

LONG_ENOUGH = 2 * 1440  # minutes, over which the way that a run starts and ends hardly matters
Document = dict[str, Any]


def is_one_usual_shift(scenario: PlannedScenario) -> bool:
    """A twin was fitted to move, in one run from a standing start, what the mine moves in a usual shift."""
    return scenario.calibration is not None and not has_batteries(scenario)


def trucks_rostered(scenario: BuiltScenario) -> float:
    """The share of the time, on average. Shovels have only these hours in which to dig."""
    mine = scenario.layout.mine
    minutes = scenario.layout.rostered[: len(mine.trucks)]
    return float(minutes.mean() / mine.counted_minutes) if minutes.any() else 1.0


def steady(document: Document, scenario: PlannedScenario) -> Document:
    """The first repeat is the warm-up. The rest hold every stop that recurs, however seldom."""
    run = scenario.shift.horizon
    wanted = max([LONG_ENOUGH, *(min(stop.every or 0, MAX_HORIZON / 3) for stop in scenario.stops)])
    if is_one_usual_shift(scenario) or run > wanted:
        return document
    repeats = 1 + min(_runs_to_count(scenario, math.ceil(wanted / run)), 10_000 // scenario.shift.count - 1)

    def repeated(windows: list[Document]) -> list[Document]:
        within = [window for window in windows if window["start"] < run]
        return [
            window | {"start": window["start"] + k * run, "end": min(window["end"], run) + k * run}
            for k in range(repeats)
            for window in within
        ]

    def recurring(stop: Document) -> Document:
        """A twin's first shift has unrecorded time of its own, and a second stop gives that of the later shifts."""
        return stop if stop.get("every") or stop["kind"] == "unrecorded" else stop | {"every": max(run, 10)}

    stops = [stop for stop in document.get("stops", []) if stop.get("every") or stop["start"] < run]
    changed = {
        "shift": {"length": scenario.shift.length, "count": scenario.shift.count * repeats, "warm_up": run},
        "stops": [recurring(stop) for stop in stops],
        "hours": {unit: repeated(windows) for unit, windows in document.get("hours", {}).items()},
        "outages": repeated(document.get("outages", [])),
        "weather": repeated(document.get("weather", [])),
    }
    if scenario.roads.closures:
        changed["roads"] = document["roads"] | {"closures": repeated(document["roads"]["closures"])}
    return document | changed


def _runs_to_count(scenario: PlannedScenario, least: int) -> int:
    """If it can, they span whole turns of each recurring time off. Part of a turn would misstate the hours worked."""
    run, turns = scenario.shift.horizon, [stop.every for stop in scenario.stops if stop.every and stop.kind == "off"]
    choices = (runs for runs in range(least, 6 * least) if (runs + 1) * run <= MAX_HORIZON)
    return next((runs for runs in choices if all(runs * run % turn == 0 for turn in turns)), least)


def with_less_standby(stops: list[Document], scenario: PlannedScenario, loads: Mapping[str, float]) -> list[Document]:
    """A twin's shovel stands as long as it did in the export, unless its `loads` an hour need some of that time."""
    length, kept = scenario.shift.length, {}
    for name, shovel in scenario.shovels.items():
        standing = sum(stop.lasts for stop in scenario.stops if stop.of == [name] and stop.kind == "off") / length
        if standing and shovel.planned_share and name in loads:
            spare = 1 - loads[name] / (shovel.planned_share * _hauling_share(scenario))
            kept[name] = min(max(spare / standing, 0.0), 1.0)
    return [
        _shortened(stop, kept[stop["of"][0]], stops)
        if stop["kind"] in ("off", "unrecorded") and len(stop.get("of") or ()) == 1 and stop["of"][0] in kept
        else stop
        for stop in stops
    ]


def _hauling_share(scenario: PlannedScenario) -> float:
    """What a twin's shovels make in a shift, as a share of their pace over the hours that they are not stood down."""
    assert scenario.calibration is not None
    mine = scenario.layout.mine
    working = scenario.layout.rostered[len(mine.trucks) :][mine.shovels] / mine.counted_minutes
    at_pace = working @ [shovel.planned_share or 0.0 for shovel in scenario.shovels.values()]
    return min(60 * scenario.calibration.twins_loads_per_shift / scenario.shift.length / at_pace, 1.0)


def _shortened(stop: Document, kept: float, stops: list[Document]) -> Document:
    """Time that is unrecorded lies within a time off, and stays within it."""
    around = [
        other["start"]
        for other in stops
        if other["kind"] == "off" and other.get("of") == stop["of"] and other["start"] <= stop["start"]
    ]
    since = max(around, default=stop["start"])
    return stop | {"start": since + kept * (stop["start"] - since), "lasts": kept * stop["lasts"]}
