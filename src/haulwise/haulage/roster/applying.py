"""Rewrites a scenario's document so that its units work as a list of duties says."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.postings import post_shovels
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.scenario.quantities import LONGEST
from haulwise.spans import merged

_UNCHANGED = ("calibration", "routes")  # large, and replaced rather than changed
Windows = list[tuple[float, float]]


def rostered(
    document: dict[str, Any], scenario: BuiltScenario, duties: Sequence[Duty], book: RouteBook | None = None
) -> dict[str, Any]:
    """If any truck is listed as working, only those listed work, and likewise for shovels.

    The times at which a unit works replace the scenario's hours, standby and planned maintenance for it. What had to be
    assumed about routes is added to its notes. To apply many rosters quickly, keep the scenario's `book`.
    """
    worked = {key: value if key in _UNCHANGED else copy.deepcopy(value) for key, value in document.items()}
    if scenario.targets:  # a roster sets the length of the run, and they scale with it
        worked["target_period"] = scenario.target_minutes
    fleets = _trucks_by_fleet(scenario)
    for duty in duties:
        _add_if_new(worked, fleets, duty)
    trucks = {truck for names in fleets.values() for truck in names}
    hours = _new_hours(duties, fleets, groups=(trucks, set(worked["shovels"])))
    down = _windows([duty for duty in duties if duty.status == "down"], fleets)
    for fleet, names in fleets.items():
        worked["fleets"][fleet] |= {"count": len(names), "names": names}
    replaced = {*hours, *(fleet for fleet, names in fleets.items() if hours.keys() >= set(names))}
    kept = {unit: windows for unit, windows in worked.get("hours", {}).items() if unit not in replaced}
    worked["hours"] = kept | {unit: merged(windows).tolist() for unit, windows in hours.items()}
    worked["stops"] = [stop for stop in (_without(stop, replaced) for stop in worked.get("stops", [])) if stop]
    for unit, windows in down.items():
        for start, end in merged(windows).tolist():
            if unit in trucks:
                worked.setdefault("outages", []).append({"of": unit, "start": start, "end": end})
            else:
                worked["stops"].append({"kind": "maintenance", "of": unit, "start": start, "lasts": end - start})
    post_shovels(worked, book or RouteBook(scenario), duties)
    return worked


def _new_hours(duties: Sequence[Duty], fleets: dict[str, list[str]], groups: Iterable[set[str]]) -> dict[str, Windows]:
    """Of the units that are given times, and of those left off a list. The rest work as the scenario says."""
    works = [duty for duty in duties if duty.status == "works"]
    timed = _windows([duty for duty in works if duty.timed], fleets)
    hours = {unit: windows for unit, windows in _windows(works, fleets).items() if unit in timed}
    # Saying that one shovel is deeper does not say that the others stand.
    listed = _windows([duty for duty in works if duty.timed or duty.deeper is None], fleets).keys()
    working = listed | {duty.unit for duty in duties if duty.deeper is not None}
    for group in groups:
        if listed & group:
            hours |= {unit: [] for unit in sorted(group - working)}
    return hours


def _windows(duties: Sequence[Duty], fleets: dict[str, list[str]]) -> dict[str, Windows]:
    windows: dict[str, Windows] = defaultdict(list)
    for duty in duties:
        for unit in _units(duty, fleets):
            windows[unit].append((duty.start, min(duty.end, LONGEST)))
    return windows


def _trucks_by_fleet(scenario: BuiltScenario) -> dict[str, list[str]]:
    mine = scenario.layout.mine
    fleets: dict[str, list[str]] = {name: [] for name in mine.fleet_names}
    for name, fleet in zip(mine.truck_names, mine.trucks.fleet, strict=True):
        fleets[mine.fleet_names[fleet]].append(name)
    return fleets


def _add_if_new(worked: dict[str, Any], fleets: dict[str, list[str]], duty: Duty) -> None:
    if duty.unit in fleets and duty.trucks:
        names = fleets[duty.unit]
        names += [f"{duty.unit}-extra-{number + 1}" for number in range(len(names), int(duty.trucks))]
    elif duty.like in fleets and not any(duty.unit in names for names in fleets.values()):
        fleets[duty.like].append(duty.unit)
    for table in ("shovels", "dumps"):
        if duty.like in worked[table] and duty.unit not in worked[table]:
            worked[table][duty.unit] = copy.deepcopy(worked[table][duty.like])
            if table == "dumps":
                worked[table][duty.unit].pop("place", None)
            elif not worked[table][duty.unit].keys() & {"faces", "site"}:
                worked[table][duty.unit].setdefault("place", duty.like)
            if duty.like in (liking := worked.get("as_operated", {}).get("liking", {})):
                liking[duty.unit] = liking[duty.like]
    if duty.dump and duty.dump not in worked["dumps"]:
        worked["dumps"][duty.dump] = _usual_dump(list(worked["dumps"].values()))


def _usual_dump(dumps: list[dict[str, Any]]) -> dict[str, Any]:
    """A new dump is as roomy as any, and as slow as one that is no crusher and has been seen to keep trucks waiting."""
    usual = max(dumps, key=lambda dump: ("rate" not in dump, "wait" in dump, dump.get("bays", 1)))
    times = {key: usual[key] for key in ("spot", "wait", "dump") if key in usual}
    return times | {"bays": max(dump.get("bays", 1) for dump in dumps)}


def _units(duty: Duty, fleets: dict[str, list[str]]) -> list[str]:
    if duty.unit not in fleets:
        return [duty.unit]
    # Counted downtime takes the last trucks, and counted work the first.
    names = fleets[duty.unit] if duty.status == "works" else fleets[duty.unit][::-1]
    return names if duty.trucks is None else names[: int(duty.trucks)]


def _without(stop: dict[str, Any], replaced: set[str]) -> dict[str, Any] | None:
    if stop["kind"] not in ("maintenance", "off") or "of" not in stop:
        return stop
    others = [unit for unit in ([stop["of"]] if isinstance(stop["of"], str) else stop["of"]) if unit not in replaced]
    return stop | {"of": others} if others else None
