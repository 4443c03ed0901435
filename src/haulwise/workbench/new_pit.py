"""A simple pit, from a short form and the equipment library."""

import math
from collections.abc import Mapping
from typing import Any

from haulwise.haulage.scenario.library import LOADERS, TRUCKS, matched_loader
from haulwise.workbench.forms import Field, FieldError

USUAL_SPEED = 25  # km/h, and
STANDING = 5  # minutes in a cycle: for a first guess at the fleet
STEEPEST = 0.15  # over a whole haul

_TRUCKS = {name: f"{truck.payload:g} t, {truck.gross_power:,g} kW" for name, truck in TRUCKS.items()}
_LOADERS = {
    name: f"{name.replace('-', ' ').capitalize()}: {loader.bucket:g} t a pass" for name, loader in LOADERS.items()
}

FIELDS = (
    Field("name", "Name", "text", "My quarry", required=True),
    Field("tonnes", "Tonnes needed in a shift", "number", None, "Your target.", "t", required=True, least=1, most=5e6),
    Field("hours", "Shift length", "number", 10, unit="h", required=True, least=1, most=24),
    Field("meal", "Meal break", "number", 30, "For everyone, in mid-shift.", "min", most=180),
    Field("truck", "Truck", "choice", "40t", required=True, options=_TRUCKS),
    Field("trucks", "Trucks that you have", "whole", None, "Leave it empty for a new pit.", least=1, most=1000),
    Field("loader", "Loader", "choice", options={"": "One that suits the truck", **_LOADERS}),
    Field("loaders", "Loaders", "whole", 1, required=True, least=1, most=50),
    Field(
        "km",
        "Haul distance",
        "number",
        None,
        "One way, from the face to the crusher.",
        "km",
        required=True,
        least=0.05,
        most=100,
    ),
    Field(
        "lift",
        "Lift",
        "number",
        0,
        "From the face up to the crusher. Downhill is negative.",
        "m",
        least=-2000,
        most=2000,
    ),
    Field("bays", "Trucks that can tip at once", "whole", 1, required=True, least=1, most=20),
    Field("rate", "Crusher capacity", "number", None, "Leave it empty for no limit.", "t/h", least=1),
    Field("availability", "Truck availability", "number", 90, "The time not broken down.", "%", least=20, most=100),
    Field("loader_availability", "Loader availability", "number", 95, unit="%", least=20, most=100),
)


def new_pit(given: Mapping[str, Any]) -> dict[str, Any]:
    minutes, payload, lift = 60 * given["hours"], TRUCKS[given["truck"]].payload, given["lift"] or 0
    if abs(lift) > STEEPEST * 1000 * given["km"]:
        gradient = f"{abs(lift) / given['km'] / 10:.0f} %"
        raise FieldError(f"That lift is a gradient of {gradient} all the way, which no haul road has.", "lift")
    loads_each = minutes / (120 * given["km"] / USUAL_SPEED + STANDING)
    count = given["trucks"] or min(math.ceil(given["tonnes"] / payload / loads_each), 1000)
    loaders = [f"Loader {number}" for number in range(1, given["loaders"] + 1)]
    loader = {"model": given["loader"] or matched_loader(payload), "availability": given["loader_availability"]}
    meal = {"kind": "meal", "start": (minutes - (given["meal"] or 0)) / 2, "lasts": given["meal"], "every": minutes}
    return {
        "kind": "haulage",
        "name": given["name"],
        "shift": {"length": minutes},
        "fleets": {"haul": _filled(count=count, model=given["truck"], availability=given["availability"])},
        "shovels": {name: _filled(**loader) for name in loaders},
        "dumps": {
            "Crusher": _filled(
                bays=given["bays"], spot=0.5, dump=1, rate=given["rate"], pocket=given["rate"] and 2 * payload
            )
        },
        "routes": {"Crusher": {name: {"km": given["km"], "lift": lift} for name in loaders}},
        "targets": {"Crusher": given["tonnes"]},
        "stops": [meal] if given["meal"] else [],
    }


def _filled(**keys: Any) -> dict[str, Any]:
    return {name: value for name, value in keys.items() if value is not None}
