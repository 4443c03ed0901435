"""Finds figures that no mine has, and names the unit that they were probably given in."""

from collections.abc import Iterator
from typing import NamedTuple

from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.quantities import Duration

MOST_WARNINGS = 5


class Bounds(NamedTuple):
    unit: str
    least: float
    most: float
    mistakes: dict[str, float]  # each unit that people use instead, and its size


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


def implausible_figures(scenario: HaulageScenario) -> list[str]:
    warnings = []
    for key, figure, (unit, least, most, mistakes) in _figures(scenario):
        value = figure.mean if isinstance(figure, Duration) else figure
        if value is not None and not least <= value <= most:
            likely = next((each for each, size in mistakes.items() if least <= value * size <= most), None)
            advice = f" If that is {likely}, write {value * mistakes[likely]:.3g}." if likely else ""
            warnings.append(f"Check {key}: {value:,g} {unit} can hardly be right.{advice}")
    if len(warnings) > MOST_WARNINGS:
        warnings[MOST_WARNINGS:] = [f"{len(warnings) - MOST_WARNINGS} more figures look as wrong."]
    return warnings


def _figures(scenario: HaulageScenario) -> Iterator[tuple[str, Duration | float | None, Bounds]]:
    yield "shift.length", scenario.shift.length, SHIFT
    for name, fleet in scenario.fleets.items():
        yield f"fleets.{name}.payload", fleet.payload.mean, PAYLOAD
        if fleet.speed:
            yield f"fleets.{name}.speed", max(*fleet.speed.empty, *fleet.speed.full), SPEED
    for name, shovel in scenario.shovels.items():
        yield f"shovels.{name}.pass_time", shovel.pass_time, PASS
        yield f"shovels.{name}.bucket", shovel.bucket, BUCKET
        yield f"shovels.{name}.dig_rate", shovel.dig_rate, DIG_RATE
        yield f"shovels.{name}.spot", shovel.spot, MANOEUVRE
        yield f"shovels.{name}.load", max((each.mean for each in shovel.load.values()), default=None), LOADING
    for name, dump in scenario.dumps.items():
        yield f"dumps.{name}.spot", dump.spot, MANOEUVRE
        yield f"dumps.{name}.dump", dump.dump, MANOEUVRE
    for origin, routes in scenario.routes.items():
        for end, route in routes.items():
            for key, bounds in (("empty", TRIP), ("full", TRIP), ("empty_km", HAUL), ("full_km", HAUL)):
                yield f"routes.{origin}.{end}.{key}", getattr(route, key), bounds
    if lengths := [each.metres for each in scenario.roads.segments if each.metres is not None]:
        yield "the longest of roads.segments", max(lengths), Bounds("metres", 30, float("inf"), {"kilometres": 1000})
