"""The settings that add a truck or a shovel to a mine, or change its times, and leave all else as it was."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice
from typing import Any

import numpy as np

from haulwise.haulage.plan.source import tph_as_operated
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.geography import SegmentKeys
from haulwise.haulage.scenario.quantities import Duration
from haulwise.lever_study.lever import Mine, Settings, path


def scaled(duration: Duration, factor: float) -> dict[str, Any]:
    return duration.model_dump(exclude_unset=True) | {"mean": duration.mean * factor}


def segments_by_path(scenario: HaulageScenario) -> dict[str, SegmentKeys]:
    """Those that the scenario lists. No setting reaches those of a roads file."""
    return {f"roads.segments[{number}]": each for number, each in enumerate(scenario.roads.segments, start=1)}


def more_trucks(mine: Mine, added: Mapping[str, int]) -> Settings:
    """`added` is by fleet. Where trucks have calendars of their own, the new ones copy those of trucks that work."""
    scenario, layout = mine.scenario, mine.scenario.layout
    settings: Settings = {}
    models: dict[str, str] = {}
    for number, (name, fleet) in enumerate(scenario.fleets.items()):
        if not added.get(name):
            continue
        settings[path("fleets", name, "count")] = fleet.count + added[name]
        trucks = np.flatnonzero(layout.mine.trucks.fleet == number)
        names = [layout.mine.truck_names[truck] for truck in trucks]
        if fleet.names or _has_own_calendar(mine, names):
            new = unused_names(mine, f"{name} extra", added[name])
            settings[path("fleets", name, "names")] = [*names, *new, *fleet.names[fleet.count :]]
            # Evenly through the fleet by hours worked, so that one new truck is like the median truck.
            by_hours = [names[k] for k in np.argsort(layout.rostered[trucks], kind="stable")]
            models |= {each: by_hours[int((k + 0.5) / len(new) * len(names))] for k, each in enumerate(new)}
    return settings | _same_calendars(mine, models)


def second_shovel(mine: Mine, name: str, new: str, liking: float = 0.0) -> Settings:
    """A copy of a shovel at the same face. The two share its part of the plan, so the mix of ground stays the same.

    `liking` is added to how much the mine's own dispatching likes each of them.
    """
    scenario = mine.scenario
    shovel, own = scenario.shovels[name], dict(mine.document.contents["shovels"][name])
    if shovel.planned_share is not None:
        own["planned_share"] = shovel.planned_share / 2
    if shovel.planned_trucks:
        own["planned_trucks"] = {fleet: trucks / 2 for fleet, trucks in shovel.planned_trucks.items()}
    copy = {key: value for key, value in own.items() if key != "site"}
    if not shovel.faces:
        copy["place"] = shovel.place or shovel.site or name
    settings: Settings = {path("shovels", name): own, path("shovels", new): copy}

    def shared(tonnes: Mapping[str, float]) -> dict[str, float]:
        return {**tonnes, **dict.fromkeys((name, new), tonnes[name] / 2)} if name in tonnes else dict(tonnes)

    if scenario.targets:
        settings["targets"] = shared(scenario.targets)
    if habits := scenario.as_operated:
        settings["as_operated.liking"] = habits.liking | dict.fromkeys((name, new), habits.liking.get(name, 0) + liking)
        if not scenario.targets:
            settings["as_operated.tph"] = shared(habits.tph or tph_as_operated(scenario))
    return settings | _same_calendars(mine, {new: name})


def unused_names(mine: Mine, stem: str, wanted: int) -> list[str]:
    scenario = mine.scenario
    taken = {*scenario.layout.mine.station_names, *scenario.faces, *scenario.fleets}
    taken |= {name for fleet in scenario.fleets.values() for name in fleet.names}
    names = (stem if k == 1 else f"{stem} {k}" for k in count(1))
    return list(islice((name for name in names if name not in taken), wanted))


def _has_own_calendar(mine: Mine, units: Iterable[str]) -> bool:
    named = {*mine.scenario.hours, *(name for stop in mine.scenario.stops for name in stop.of or ())}
    return not named.isdisjoint(units)


def _same_calendars(mine: Mine, models: Mapping[str, str]) -> Settings:
    """Gives each new unit the hours and planned stops that name its model. Outages are bad luck, and are not copied."""
    scenario, contents = mine.scenario, mine.document.contents
    if not _has_own_calendar(mine, models.values()):
        return {}

    def copies(names: Sequence[str]) -> list[str]:
        return [new for new, model in models.items() if model in names]

    hours = {new: contents["hours"][model] for new, model in models.items() if model in scenario.hours}
    written = contents.get("stops", [])
    stops = [
        keys | {"of": new} for keys, stop in zip(written, scenario.stops, strict=True) if (new := copies(stop.of or ()))
    ]
    return {"hours": contents.get("hours", {}) | hours, "stops": [*written, *stops]}
