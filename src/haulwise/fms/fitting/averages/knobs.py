"""The figures of a scenario that a dashboard's averages can set. Each knob scales some of them, in place."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from haulwise.fms.fitting.figures import ScenarioKeys, rounded

Knob = Callable[[ScenarioKeys, float], None]

# Each phase: the table that holds its time, and its key there.
PHASES = {
    "travelling_empty": ("routes", "empty"),
    "spotting_at_source": ("shovels", "spot"),
    "wait_for_load": ("shovels", "wait"),
    "loading": ("shovels", "load"),
    "travelling_full": ("routes", "full"),
    "spotting_at_sink": ("dumps", "spot"),
    "wait_for_dump": ("dumps", "wait"),
    "dumping": ("dumps", "dump"),
}
# What is assumed where an average calls for a disturbance that the scenario lacks.
_PROCESS_DELAYS = ("fleets", "process_delay", {"chance": 0.4, "lasts": {"mean": 8, "cv": 0.6}})
_SHOVEL_STOPS = ("shovels", "breakdown", {"every": 600, "lasts": {"mean": 60, "cv": 0.5}})
_ASSUMED = {
    "availability": ("fleets", "breakdown", {"every": 700, "lasts": {"mean": 110, "cv": 0.5}}),
    "utilization": _PROCESS_DELAYS,
    "tph": _PROCESS_DELAYS,
    "hang_time": _SHOVEL_STOPS,
    "queue_at_source": _SHOVEL_STOPS,
    "queue_at_sink": ("dumps", "blockage", {"every": 60, "lasts": {"mean": 7, "cv": 0.5}}),
}


def _tables(document: ScenarioKeys, kind: str) -> Iterable[dict[str, Any]]:
    if kind == "routes":
        return [route for routes in document["routes"].values() for route in routes.values()]
    return document[kind].values()


def _scaled(value: Any, factor: float) -> Any:
    if not isinstance(value, dict):
        return rounded(value * factor)
    if "mean" in value:
        return value | {"mean": _scaled(value["mean"], factor)}
    return {fleet: _scaled(time, factor) for fleet, time in value.items()}


def _knob(kind: str, key: str, *parts: str) -> Knob:
    def turn(document: ScenarioKeys, factor: float) -> None:
        for table in _tables(document, kind):
            if key not in table:
                continue
            if parts:
                table[key] = table[key] | {part: _scaled(table[key][part], factor) for part in parts}
            else:
                table[key] = _scaled(table[key], factor)

    return turn


def _spread(document: ScenarioKeys, factor: float) -> None:
    document["cv"] = round(min(document.get("cv", 0.25) * factor, 1), 3)


_DELAYS = _knob("fleets", "process_delay", "lasts")
KNOBS: dict[str, list[Knob]] = {phase: [_knob(*where)] for phase, where in PHASES.items()} | {
    "availability": [_knob("fleets", "breakdown", "every")],
    "utilization": [_DELAYS],
    "tph": [_DELAYS],
    "hang_time": [_knob("shovels", "breakdown", "every")],
    # Queues grow with the spread of times, and depend on whether downtime comes in long stops or short ones.
    "queue_at_source": [_knob("shovels", "breakdown", "every", "lasts"), _spread],
    "queue_at_sink": [_knob("dumps", "blockage", "every")],
}


def plain_mine(trucks: int, shovels: int, payload: float, averages: Mapping[str, float]) -> ScenarioKeys:
    """Shovels that are all alike, and one dump with bays enough."""
    names = [f"SH-{number + 1}" for number in range(shovels)]
    dumping = averages.get("dumping", 1)
    tipping = averages.get("spotting_at_sink", 0) + averages.get("wait_for_dump", 0) + dumping
    cycle = sum(averages.get(phase, 0) for phase in PHASES)
    route = {"empty": averages["travelling_empty"], "full": averages["travelling_full"]}
    return {
        "kind": "haulage",
        "name": "",
        "shift": {"length": 720, "warm_up": 60},
        "fleets": {"trucks": {"count": trucks, "payload": payload}},
        "shovels": {name: {} for name in names},
        "dumps": {"dump": {"bays": math.ceil(trucks * tipping / cycle), "dump": dumping}},
        "routes": {"dump": {name: dict(route) for name in names}},
    }


def spelt_out(document: ScenarioKeys, averages: Mapping[str, float]) -> ScenarioKeys:
    """Gives each shovel its defaults, and each average something to turn."""
    defaults = document.pop("shovel_defaults", {})
    document["shovels"] = {name: defaults | own for name, own in document["shovels"].items()}
    wanted: list[tuple[str, str, Any]] = [
        (*PHASES[name], value) for name, value in averages.items() if name in PHASES and PHASES[name][0] != "routes"
    ]
    wanted += [_ASSUMED[name] for name in averages if name in _ASSUMED]
    for kind, key, value in wanted:
        for table in _tables(document, kind):
            table.setdefault(key, value)
    return document
