"""A change that a controller wants to try, and the scenario and present that it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from haulwise.errors import InputError, suggest
from haulwise.haulage.build.units import numbered
from haulwise.haulage.estimate.whereabouts import is_away
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.geography import Closure, Roads
from haulwise.haulage.scenario.operations import Outage

MOST_ADDED = 50  # trucks in a fleet


@dataclass(frozen=True)
class WhatIf:
    """Each change begins now. A time is the minute at which it ends, and may be infinite."""

    down: Mapping[str, float] = field(default_factory=dict)  # for a unit that is out already, when it will be back
    trucks: Mapping[str, int] = field(default_factory=dict)  # added to a fleet, or parked if negative
    closed: Mapping[tuple[str, str], float] = field(default_factory=dict)  # the roads between these places
    through_meals: bool = False  # relief crews keep everything working

    def __bool__(self) -> bool:
        return bool(self.down or self.trucks or self.closed or self.through_meals)

    def plus(self, other: "WhatIf") -> "WhatIf":
        trucks = {name: self.trucks.get(name, 0) + other.trucks.get(name, 0) for name in (*self.trucks, *other.trucks)}
        through_meals = self.through_meals or other.through_meals
        return WhatIf({**self.down, **other.down}, trucks, {**self.closed, **other.closed}, through_meals)

    def later(self, minutes: float) -> "WhatIf":
        """The same, on a clock that is so far ahead."""
        down = {name: until + minutes for name, until in self.down.items()}
        return replace(self, down=down, closed={road: until + minutes for road, until in self.closed.items()})


def units_out(present: Present) -> list[str]:
    """Trucks that are away, and stations that are down."""
    mine, picture = present.mine, present.picture
    trucks = zip(mine.truck_names, picture.trucks, strict=True)
    away = [name for name, seen in trucks if is_away(seen)]
    down = [name for name, is_down in zip(mine.station_names, picture.stations.down, strict=True) if is_down]
    return list(dict.fromkeys([*down, *away, *present.back_at]))


def with_trucks_added(scenario: PlannedScenario, what_if: WhatIf) -> PlannedScenario:
    fleets = dict(scenario.fleets)
    for name, change in what_if.trucks.items():
        if name not in fleets:
            raise InputError(f"There is no fleet called {name}. {suggest(name, fleets)}")
        if change > MOST_ADDED:
            raise InputError(f"At most {MOST_ADDED} trucks can be added to {name}, not {change:,}.")
        fleets[name] = fleets[name].model_copy(update={"count": fleets[name].count + max(change, 0)})
    return scenario.changed(fleets=fleets) if any(change > 0 for change in what_if.trucks.values()) else scenario


def applied(scenario: PlannedScenario, present: Present, what_if: WhatIf) -> tuple[PlannedScenario, Present]:
    if not what_if:
        return scenario, present
    mine, now, end = present.mine, present.now, present.shift[1]
    units, out = numbered([*mine.truck_names, *mine.station_names]), units_out(present)
    for name in what_if.down.keys() - units.keys():
        raise InputError(f"There is no truck, shovel or dump called {name}. {suggest(name, units)}")
    if not all(until > now for until in (*what_if.down.values(), *what_if.closed.values())):
        raise InputError("A what-if begins now, so it must end later. Check its time.")
    changed = with_trucks_added(scenario, what_if)
    down = {**what_if.down, **dict.fromkeys(_trucks_to_park(present, what_if, out), end)}
    changed = changed.changed(
        outages=[Outage(of=[name], start=now, end=min(until, end)) for name, until in down.items() if name not in out],
        roads=_with_closures(scenario, what_if, now, end),
        stops=[stop for stop in scenario.stops if not (what_if.through_meals and stop.kind == "meal")],
    )
    try:
        _ = changed.layout
    except ValueError as error:
        raise InputError(f"That cannot be tried: {error}") from None
    back_at = {**present.back_at, **{name: until for name, until in down.items() if name in out}}
    return changed, replace(present, back_at=back_at)


def _trucks_to_park(present: Present, what_if: WhatIf, out: list[str]) -> list[str]:
    """The last of each fleet that are at work. Each finishes its round first."""
    mine, parked = present.mine, []
    for name, change in what_if.trucks.items():
        members = (mine.truck_names[k] for k in (mine.trucks.fleet == mine.fleet_names.index(name)).nonzero()[0])
        working = [truck for truck in members if truck not in out and truck not in what_if.down]
        if -change > len(working):
            raise InputError(f"{name} has {len(working)} trucks at work, so {-change:,} cannot be parked.")
        parked += working[change:] if change < 0 else []
    return parked


def _with_closures(scenario: PlannedScenario, what_if: WhatIf, now: float, end: float) -> Roads:
    roads = scenario.roads
    if not what_if.closed:
        return roads
    if not roads.is_network:
        raise InputError("This scenario has routes and no roads, so none can be closed. Try the shovel down instead.")
    closures = [Closure(between=road, start=now, end=min(until, end)) for road, until in what_if.closed.items()]
    return roads.model_copy(update={"closures": [*roads.closures, *closures]})
