"""Refuses figures that no mine has, warns of unusual ones, and names the unit that they were probably given in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from haulwise.contract.schema import Problem, refuse
from haulwise.haulage.build import bounds
from haulwise.haulage.build.bounds import Bounds
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.geography import Way
from haulwise.haulage.scenario.library import TRUCKS, scaled_truck
from haulwise.haulage.scenario.quantities import ByLoad, Duration

MOST_WARNINGS = 5
HORSEPOWER = 0.7457  # kW
OVERLOAD = 1.2  # times the rated payload, which makers allow no load to pass

Path = tuple[str | int, ...]
Given = Duration | ByLoad | float | None
Row = tuple[str, str, Given, Bounds]  # a key, what its reader calls it, and its figure


class Figure(NamedTuple):
    path: Path
    called: str
    value: float
    bounds: Bounds

    @property
    def text(self) -> str:
        return f"{self.value:,.10g} {self.bounds.unit}"

    @property
    def advice(self) -> str:
        for unit, size in self.bounds.mistakes.items():
            if self.bounds.is_usual(meant := self.value * size):
                return f" If that is {unit}, write {meant:.{'0f' if meant >= 100 else '3g'}}."
        return ""


def refuse_impossible_figures(scenario: HaulageScenario) -> None:
    problems = [
        Problem(each.path, f"{each.called} is {each.text}, which no mine has.{each.advice or ' Correct it.'}")
        for each in _figures(scenario)
        # A twin's times were measured, and a shovel with one load may well have had a freak one.
        if not each.bounds.is_possible(each.value) and not (scenario.calibration and each.bounds.unit == "minutes")
    ]
    if problems:
        refuse(problems)


def unusual_figures(scenario: HaulageScenario) -> list[str]:
    warnings = [*_warnings(_figures(scenario)), *_horsepowers(scenario), *_overloads(scenario)]
    if len(warnings) > MOST_WARNINGS:
        warnings[MOST_WARNINGS:] = [f"{len(warnings) - MOST_WARNINGS} more figures look as wrong."]
    return warnings


def unusual_truck(name: str, fleet: Fleet) -> list[str]:
    """It may be why the truck cannot climb a road."""
    return list(_warnings(_of(("fleets", name), f"the {name} fleet", _fleet_rows(fleet))))


def _warnings(figures: Iterable[Figure]) -> Iterator[str]:
    for each in figures:
        if not each.bounds.is_usual(each.value):
            yield f"Check {each.called}: {each.text} is very unusual.{each.advice}"


def _of(path: Path, owner: str, rows: Iterable[Row]) -> Iterator[Figure]:
    for key, called, given, limits in rows:
        value = given.mean if isinstance(given, Duration) else max(given.both) if isinstance(given, ByLoad) else given
        if value:
            yield Figure((*path, key), f"the {called} of {owner}", value, limits)


def _figures(scenario: HaulageScenario) -> Iterator[Figure]:
    yield from _of(("shift",), "a shift", [("length", "length", scenario.shift.length, bounds.SHIFT)])
    for name, fleet in scenario.fleets.items():
        yield from _of(("fleets", name), f"the {name} fleet", _fleet_rows(fleet))
    for name, shovel in scenario.shovels.items():
        loading = max((each.mean for each in shovel.load.values()), default=None)
        rows: list[Row] = [
            ("pass_time", "time for a pass", shovel.pass_time, bounds.PASS),
            ("bucket", "bucket", shovel.bucket, bounds.BUCKET),
            ("dig_rate", "dig rate", shovel.dig_rate, bounds.DIG_RATE),
            ("spot", "spotting time", shovel.spot, bounds.MANOEUVRE),
            ("load", "loading time", loading, bounds.LOADING),
        ]
        yield from _of(("shovels", name), name, rows)
    for name, dump in scenario.dumps.items():
        rows = [
            ("spot", "spotting time", dump.spot, bounds.MANOEUVRE),
            ("dump", "tipping time", dump.dump, bounds.MANOEUVRE),
        ]
        yield from _of(("dumps", name), name, rows)
    for name, charger in scenario.chargers.items():
        rows = [("power", "power", charger.power, bounds.CHARGER)]
        yield from _of(("chargers", name), f"the charger {name}", rows)
    limit = scenario.electricity.charging_limit
    yield from _of(("electricity",), "the mine", [("charging_limit", "charging limit", limit, bounds.GRID)])
    yield from _route_figures(scenario)
    yield from _road_figures(scenario)


def _fleet_rows(fleet: Fleet) -> Iterator[Row]:
    yield "payload", "payload", fleet.payload.mean, bounds.PAYLOAD
    yield "speed", "speed", max(*fleet.speed.empty, *fleet.speed.full) if fleet.speed else None, bounds.SPEED
    yield "empty_mass", "empty mass", fleet.empty_mass, bounds.EMPTY_MASS
    for power in ("wheel_power", "retarding_power", "trolley_power"):
        yield power, power.replace("_", " "), getattr(fleet, power), bounds.POWER
    yield "battery", "battery capacity", fleet.battery.capacity if fleet.battery else None, bounds.BATTERY
    yield "max_rimpull", "greatest rimpull", fleet.max_rimpull, bounds.FORCE
    for curve in ("rimpull", "retarder"):
        greatest = max((force for _, force in getattr(fleet, curve) or ()), default=None)
        yield curve, f"greatest force on the {curve} curve", greatest, bounds.FORCE
    yield "top_speed", "top speed", fleet.top_speed, bounds.SPEED
    yield "acceleration", "acceleration", fleet.acceleration, bounds.ACCELERATION
    yield "braking", "braking", fleet.braking, bounds.ACCELERATION


def _route_figures(scenario: HaulageScenario) -> Iterator[Figure]:
    for origin, routes in scenario.routes.items():
        for end, route in routes.items():
            rows: list[Row] = [
                ("empty", "empty travel time", route.empty, bounds.TRIP),
                ("full", "loaded travel time", route.full, bounds.TRIP),
                ("km", "length", route.km, bounds.HAUL),
                ("empty_km", "empty length", route.empty_km, bounds.HAUL),
                ("full_km", "loaded length", route.full_km, bounds.HAUL),
                *_way_rows(route),
            ]
            yield from _of(("routes", origin, end), f"the haul from {end} to {origin}", rows)


def _road_figures(scenario: HaulageScenario) -> Iterator[Figure]:
    """Those of a file are checked as it is read."""
    roads, segments = scenario.roads, scenario.roads.segments
    for k, segment in enumerate(segments):
        yield from _of(("roads", "segments", k), f"the road from {segment.start} to {segment.end}", _way_rows(segment))
    ways = [*segments, *(route for routes in scenario.routes.values() for route in routes.values())]
    gradients = [*(each.gradient for each in segments), *(line.gradient for way in ways for line in way.profile)]
    rows: list[Row] = [
        ("rolling_resistance", "rolling resistance", roads.rolling_resistance, bounds.RESISTANCE),
        ("segments", "longest stretch", max((each.metres or 0 for each in segments), default=0), bounds.LONGEST_ROAD),
        ("segments", "steepest gradient", max(map(abs, gradients), default=0), bounds.STEEPEST_GRADIENT),
    ]
    yield from _of(("roads",), "the roads", rows)


def _way_rows(way: Way) -> Iterator[Row]:
    yield "rolling_resistance", "rolling resistance", way.rolling_resistance, bounds.RESISTANCE
    if way.profile:
        most = max(line.rolling_resistance or 0 for line in way.profile)
        yield "profile", "greatest rolling resistance", most, bounds.RESISTANCE


def _overloads(scenario: HaulageScenario) -> Iterator[str]:
    for name, fleet in scenario.fleets.items():
        payload = fleet.payload.mean
        if fleet.model and not fleet.as_recorded and payload > OVERLOAD * TRUCKS[fleet.model].payload:
            yield (
                f"Check the payload of the {name} fleet: {payload:g} t is far more than a {fleet.model} truck "
                "may carry."
            )


def _horsepowers(scenario: HaulageScenario) -> Iterator[str]:
    """A figure in hp is only a third too large, so it is judged against the truck's class."""
    for name, fleet in scenario.fleets.items():
        usual = (TRUCKS[fleet.model] if fleet.model else scaled_truck(fleet.payload.mean)).gross_power
        if fleet.wheel_power and not fleet.battery and 1.15 * usual < fleet.wheel_power <= 2 * usual:
            yield (
                f"Check the wheel power of the {name} fleet: {fleet.wheel_power:,g} kW is more than the {usual:,.0f} "
                f"kW of a typical engine of its size. If that is hp, write {HORSEPOWER * fleet.wheel_power:.0f}. The "
                "wheels get about four fifths of an engine's power."
            )
