"""Converts an OpenMines configuration into a scenario."""

import json
from pathlib import Path
from typing import Any

import tomli_w

from haulwise.contract.documents import MAX_BYTES
from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.haulage.scenario import HaulageScenario
from haulwise.tables.files import check_input, replacing

CAVEAT = (
    "OpenMines' random events (truck faults, shovel stops, road jams and repairs, uneven payloads) are in its code and "
    "not in this file, so the scenario has none. Add breakdowns and a cv to bring some in."
)


def convert(source: Path, target: Path) -> str:
    check_input(source, "a configuration", MAX_BYTES)
    try:
        document = as_scenario(json.loads(source.read_bytes()))
    except KeyError as error:
        raise InputError(f"{source} is not an OpenMines configuration: it has no {error}.") from None
    except (ValueError, TypeError, ZeroDivisionError, RecursionError) as error:
        raise InputError(f"{source} is not an OpenMines configuration: {error}.") from None
    scenario = validated(HaulageScenario, document, str(source))
    with replacing(target) as draft:
        draft.write_text(f"# Converted from OpenMines. {CAVEAT}\n{tomli_w.dumps(document)}", encoding="utf-8")
    mine = scenario.layout.mine
    return f"{len(mine.trucks)} trucks, {mine.shovel_count} shovels and {len(scenario.dumps)} dumps. {CAVEAT}"


def as_scenario(config: dict[str, Any]) -> dict[str, Any]:
    park, sites, dumps, road = config["charging_site"], config["load_sites"], config["dump_sites"], config["road"]
    names = [site["name"] for site in sites]
    routes = {park["name"]: _named(names, [{"empty_km": km} for km in road["charging_to_load_road_matrix"]])}
    # Both matrices are indexed [load site][dump].
    full, empty = (list(zip(*road[key], strict=True)) for key in ("l2d_road_matrix", "d2l_road_matrix"))
    if not len(dumps) == len(full) == len(empty):
        raise ValueError("each road matrix needs a column for each dump site")
    for dump, outward, back in zip(dumps, full, empty, strict=True):
        routes[dump["name"]] = _named(
            names, [{"empty_km": b, "full_km": o} for o, b in zip(outward, back, strict=True)]
        )
    trucks = [
        {"count": fleet["count"], "payload": fleet["capacity"], "speed": fleet["speed"], "start": park["name"]}
        for fleet in park["trucks"]
    ]
    fleets = _named([fleet["type"] for fleet in park["trucks"]], trucks)
    shovels = [(site["name"], shovel) for site in sites for shovel in site["shovels"]]
    return {
        "kind": "haulage",
        "name": config["mine"]["name"],
        "cv": 0,
        "shift": {"length": config["sim_time"]},
        "fleets": fleets,
        "shovels": _named(
            [shovel["name"] for _, shovel in shovels],
            [{"site": site, "load": _loading_times(shovel, fleets)} for site, shovel in shovels],
        ),
        "dumps": _named([dump["name"] for dump in dumps], [_dump(dump["dumpers"]) for dump in dumps]),
        "routes": routes,
        "places": {place["name"]: place["position"] for place in (park, *sites, *dumps) if "position" in place},
    }


def _named(names: list[str], values: list[Any]) -> dict[str, Any]:
    """OpenMines lets two things share a name, and a table does not."""
    if len(names) != len(values):
        raise ValueError("each road matrix needs a row for each load site")
    unique = [f"{name} ({names[:k].count(name) + 1})" if name in names[:k] else name for k, name in enumerate(names)]
    return dict(zip(unique, values, strict=True))


def _loading_times(shovel: dict[str, Any], fleets: dict[str, Any]) -> dict[str, float]:
    """Not a dig rate, which would round differently. With no randomness many events tie, and the last digit decides."""
    return {name: fleet["payload"] / shovel["tons"] * shovel["cycle_time"] for name, fleet in fleets.items()}


def _dump(dumpers: list[dict[str, Any]]) -> dict[str, Any]:
    """Bays of different speeds become equal ones with the same capacity."""
    bays = sum(dumper["count"] for dumper in dumpers)
    return {"bays": bays, "dump": bays / sum(dumper["count"] / dumper["cycle_time"] for dumper in dumpers)}
