"""Finds figures that no mine has, and names the unit that they were probably given in."""

from collections.abc import Iterator
from typing import NamedTuple

from haulwise.haulage.build.road_files import FRACTION
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.geography import Route, SegmentKeys
from haulwise.haulage.scenario.library import TRUCKS, scaled_truck
from haulwise.haulage.scenario.quantities import Duration

MOST_WARNINGS = 5


class Bounds(NamedTuple):
    unit: str
    least: float
    most: float
    mistakes: dict[str, float]  # each unit that people use instead, and its size


Figure = tuple[str, Duration | float | None, Bounds]  # with its key

_IN_SECONDS = {"seconds": 1 / 60}
_MASSES = {"kilograms": 0.001, "pounds": 0.00045359237}
PASS = Bounds("minutes", 0, 4, _IN_SECONDS)
MANOEUVRE = Bounds("minutes", 0, 20, _IN_SECONDS)
LOADING = Bounds("minutes", 0, 45, _IN_SECONDS)
TRIP = Bounds("minutes", 0, 240, _IN_SECONDS)
SHIFT = Bounds("minutes", 25, float("inf"), {"hours": 60})
PAYLOAD = Bounds("tonnes", 0, 700, _MASSES)
BUCKET = Bounds("tonnes", 0, 200, _MASSES)
DIG_RATE = Bounds("t/h", 0, 30_000, {"kg/h": 0.001, "tonnes a day": 1 / 24})
HAUL = Bounds("km", 0, 150, {"metres": 0.001})
SPEED = Bounds("km/h", 0, 130, {"metres a minute": 0.06})
EMPTY_MASS = Bounds("tonnes", 0, 600, _MASSES)
POWER = Bounds("kW", 20, 15_000, {"MW": 1000, "watts": 0.001})
CHARGER = POWER._replace(most=100_000)
BATTERY = Bounds("kWh", 20, 20_000, {"MWh": 1000})
FORCE = Bounds("kN", 20, 4000, {"kilograms of force": 0.00981, "newtons": 0.001})
ACCELERATION = Bounds("m/s²", 0, 3, {"km/h a second": 1 / 3.6})
SLOPE = Bounds("%", FRACTION, 100, {"a fraction": 100})
ROAD = Bounds("metres", 30, float("inf"), {"kilometres": 1000})
HORSEPOWER = 0.7457  # kW
OVERLOAD = 1.2  # times the rated payload, which makers allow no load to pass


def implausible_figures(scenario: HaulageScenario) -> list[str]:
    warnings = [*_warnings(_figures(scenario)), *_horsepowers(scenario), *_overloads(scenario)]
    if len(warnings) > MOST_WARNINGS:
        warnings[MOST_WARNINGS:] = [f"{len(warnings) - MOST_WARNINGS} more figures look as wrong."]
    return warnings


def implausible_truck(name: str, fleet: Fleet) -> list[str]:
    """Of its physics alone, which may be why it cannot climb a road."""
    return list(_warnings(_truck_figures(f"fleets.{name}", fleet)))


def _warnings(figures: Iterator[Figure]) -> Iterator[str]:
    for key, figure, (unit, least, most, mistakes) in figures:
        value = figure.mean if isinstance(figure, Duration) else figure
        if value is not None and not least <= value <= most:
            likely = next((each for each, size in mistakes.items() if least <= value * size <= most), None)
            advice = f" If that is {likely}, write {_rounded(value * mistakes[likely])}." if likely else ""
            yield f"Check {key}: {value:,g} {unit} can hardly be right.{advice}"


def _rounded(figure: float) -> str:
    return f"{figure:.0f}" if figure >= 100 else f"{figure:.3g}"


def _figures(scenario: HaulageScenario) -> Iterator[Figure]:
    yield "shift.length", scenario.shift.length, SHIFT
    for name, fleet in scenario.fleets.items():
        if fleet.speed:
            yield f"fleets.{name}.speed", max(*fleet.speed.empty, *fleet.speed.full), SPEED
        yield from _truck_figures(f"fleets.{name}", fleet)
    for name, shovel in scenario.shovels.items():
        yield f"shovels.{name}.pass_time", shovel.pass_time, PASS
        yield f"shovels.{name}.bucket", shovel.bucket, BUCKET
        yield f"shovels.{name}.dig_rate", shovel.dig_rate, DIG_RATE
        yield f"shovels.{name}.spot", shovel.spot, MANOEUVRE
        yield f"shovels.{name}.load", max((each.mean for each in shovel.load.values()), default=None), LOADING
    for name, dump in scenario.dumps.items():
        yield f"dumps.{name}.spot", dump.spot, MANOEUVRE
        yield f"dumps.{name}.dump", dump.dump, MANOEUVRE
    for name, charger in scenario.chargers.items():
        yield f"chargers.{name}.power", charger.power, CHARGER
    yield "electricity.charging_limit", scenario.electricity.charging_limit, CHARGER._replace(most=1e6)
    for origin, routes in scenario.routes.items():
        for end, route in routes.items():
            for key, bounds in (("empty", TRIP), ("full", TRIP), ("km", HAUL), ("empty_km", HAUL), ("full_km", HAUL)):
                yield f"routes.{origin}.{end}.{key}", getattr(route, key), bounds
    if lengths := [each.metres for each in scenario.roads.segments if each.metres is not None]:
        yield "the longest of roads.segments", max(lengths), ROAD
    yield from _road_figures(scenario)


def _truck_figures(key: str, fleet: Fleet) -> Iterator[Figure]:
    yield f"{key}.payload", fleet.payload.mean, PAYLOAD
    yield f"{key}.empty_mass", fleet.empty_mass, EMPTY_MASS
    for power in ("wheel_power", "retarding_power", "trolley_power"):
        yield f"{key}.{power}", getattr(fleet, power), POWER
    yield f"{key}.battery.capacity", fleet.battery.capacity if fleet.battery else None, BATTERY
    yield f"{key}.max_rimpull", fleet.max_rimpull, FORCE
    for curve in ("rimpull", "retarder"):
        yield f"{key}.{curve}", max((force for _, force in getattr(fleet, curve) or ()), default=None), FORCE
    for name, bounds in (("top_speed", SPEED), ("acceleration", ACCELERATION), ("braking", ACCELERATION)):
        if by_load := getattr(fleet, name):
            yield f"{key}.{name}", max(by_load.both), bounds


def _road_figures(scenario: HaulageScenario) -> Iterator[Figure]:
    """Those of a file are checked as it is read."""
    roads = scenario.roads
    ways: dict[str, Route | SegmentKeys] = {f"roads.segments[{k}]": way for k, way in enumerate(roads.segments, 1)}
    ways |= {f"routes.{origin}.{end}": way for origin, row in scenario.routes.items() for end, way in row.items()}
    yield "roads.rolling_resistance", roads.rolling_resistance or None, SLOPE
    gradients = [segment.gradient for segment in roads.segments]
    for key, way in ways.items():
        yield f"{key}.rolling_resistance", way.rolling_resistance or None, SLOPE
        if way.profile:
            most = max(line.rolling_resistance or 0 for line in way.profile)
            yield f"the rolling_resistance in {key}.profile", most or None, SLOPE
            gradients += [line.gradient for line in way.profile]
    yield "the steepest gradient", max(map(abs, gradients), default=0) or None, SLOPE


def _overloads(scenario: HaulageScenario) -> Iterator[str]:
    for name, fleet in scenario.fleets.items():
        payload = fleet.payload.mean
        if fleet.model and not fleet.as_recorded and payload > OVERLOAD * TRUCKS[fleet.model].payload:
            yield f"Check fleets.{name}.payload: {payload:g} t is far more than a {fleet.model} truck may carry."


def _horsepowers(scenario: HaulageScenario) -> Iterator[str]:
    """A figure in hp is only a third too large, so it is judged against the truck's class."""
    for name, fleet in scenario.fleets.items():
        usual = (TRUCKS[fleet.model] if fleet.model else scaled_truck(fleet.payload.mean)).gross_power
        if fleet.wheel_power and not fleet.battery and 1.15 * usual < fleet.wheel_power <= 2 * usual:
            yield (
                f"Check fleets.{name}.wheel_power: {fleet.wheel_power:,g} kW is more than the {usual:,.0f} kW of a "
                f"typical engine of its size. If that is hp, write {HORSEPOWER * fleet.wheel_power:.0f}. The wheels "
                "get about four fifths of an engine's power."
            )
