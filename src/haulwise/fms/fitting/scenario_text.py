"""Writes a fitted scenario as TOML that an engineer can read and change."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from textwrap import wrap
from typing import Any

WIDTH = 116

_BY_NAME = ("fleets", "shovels", "dumps", "routes")  # tables of tables, each of which gets a heading
_COMMENTS = {
    "cv": "The spread of any time that does not give its own.",
    "dispatch": "Each shovel's loads follow its shares under `dumps`, so dispatchers choose only shovels.",
    "fleets": "`count` is how many trucks work a usual shift. `process_delay` and `enroute_delay` are the time that no "
    "phase accounts for, before and after assignment. `breakdown` is those of the delay file, or else every long "
    "stop, whatever its cause.",
    "roads": "In km/h, fitted to the travel times. `approach` is the slower road at each end of a route. Each fleet's "
    "`model` is the nearest class to the truck `as_recorded`, and `power_factor` fits its power. Change its `model` "
    "or `payload` to try another truck.",
    "shovels": "`dumps` are percentages of its loads. They are of its `material`, but for those under `materials`, and "
    "`rehandle` is the share dug from stockpiles. The static plan is `planned_share`, the loads an hour that it "
    "made while working, or `planned_trucks`. No queue is given, as queues emerge.",
    "dumps": "`wait` is time at a free bay before tipping, and `blockage` is any longer stop.",
    "routes": "Between each dump and each shovel, averaged over the faces that it dug. Routes that no truck drove are "
    "estimated from the roads, or from how far their ends are from other places. A time that has a `predicted` beside "
    "it changes in step with the physics.",
    "places": "For the map.",
    "traffic": "Stops on the road, from the time that loaded trucks lost. The rate is per minute of travel.",
    "drift": "How much each kind of time differs from shift to shift, as a share of its mean.",
    "stops": "The usual shift. `unrecorded` is time of which the export says nothing: it may hold loads that were "
    "lost, so it is no saving to be had. Later shifts of a run may have less of it, as repairs carry over into them. "
    "`off` is the part of a shift that a shovel misses on average, in turn. A roster replaces the `off` times.",
    "as_operated": "How the mine's own dispatching picks shovels, in log odds. Run it with -p as-operated.",
    "calibration": "For rosters, validation and reports: the period that was fitted, its routes face by face, and "
    "its roads for the map.",
}


def scenario_text(document: Mapping[str, Any], preamble: Sequence[str], explain: bool = True) -> str:
    comments = _COMMENTS if explain else {}
    lines = [line for paragraph in preamble for line in _comment(paragraph)]
    for key, value in document.items():
        if not isinstance(value, dict | list):
            lines += [*_comment(comments.get(key, "")), *_pairs({key: value})]
            continue
        lines += ["", *_comment(comments.get(key, ""))]
        if isinstance(value, list):
            blocks = [[f"[[{key}]]", *_pairs(each)] for each in value]
        elif key in _BY_NAME:
            blocks = [[f"[{key}.{_key(name)}]", *_pairs(each)] for name, each in value.items()]
        else:
            own = {name: each for name, each in value.items() if name not in ("heights", "routes")}
            blocks = [[f"[{key}]", *_pairs(own)]]
            if "heights" in value:
                blocks.append([f"[{key}.heights]", *_pairs(value["heights"])])
            blocks += [[f"[{key}.routes.{_key(name)}]", *_pairs(row)] for name, row in value.get("routes", {}).items()]
        lines.append("\n\n".join("\n".join(block) for block in blocks))
    return "\n".join(lines).lstrip() + "\n"


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in wrap("".join(each if each.isprintable() else " " for each in text), WIDTH)]


def _pairs(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        line = f"{_key(key)} = {_value(value)}"
        if len(line) > WIDTH and isinstance(value, dict) and "empty_km" not in value:  # a route keeps to one line
            yield from (f"{_key(key)}.{pair}" for pair in _pairs(value))
        elif len(line) > WIDTH and isinstance(value, list):
            across = 3 if isinstance(value[0], list) else 10
            rows = (", ".join(map(_value, value[first : first + across])) for first in range(0, len(value), across))
            yield f"{_key(key)} = [\n" + "".join(f"  {row},\n" for row in rows) + "]"
        else:
            yield line


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        if value.keys() == {"mean"}:
            return _value(value["mean"])
        pairs = ", ".join(f"{_key(key)} = {_value(each)}" for key, each in value.items())
        return "{ " + pairs + " }" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, datetime):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
