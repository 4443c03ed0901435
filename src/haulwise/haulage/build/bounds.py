"""What each kind of figure usually is, what it can be at all, and the units that people mistake it for."""

from math import inf
from typing import NamedTuple

from haulwise.haulage.build.road_files import FRACTION


class Bounds(NamedTuple):
    unit: str
    usual: tuple[float, float]  # beyond these a figure gets a warning
    possible: tuple[float, float]  # and beyond these it is refused
    mistakes: dict[str, float]  # each unit that people use instead, and its size

    def is_usual(self, figure: float) -> bool:
        return self.usual[0] <= figure <= self.usual[1]

    def is_possible(self, figure: float) -> bool:
        return self.possible[0] <= figure <= self.possible[1]


_IN_SECONDS = {"seconds": 1 / 60}
_MASSES = {"kilograms": 0.001, "pounds": 0.00045359237}
_POWERS = {"MW": 1000, "watts": 0.001}
_IN_PERCENT = {"a fraction": 100.0}

PASS = Bounds("minutes", (0, 4), (0, 10), _IN_SECONDS)
MANOEUVRE = Bounds("minutes", (0, 20), (0, 44), _IN_SECONDS)
LOADING = Bounds("minutes", (0, 45), (0, 100), _IN_SECONDS)
TRIP = Bounds("minutes", (0, 240), (0, 720), _IN_SECONDS)
SHIFT = Bounds("minutes", (25, inf), (13, inf), {"hours": 60})
PAYLOAD = Bounds("tonnes", (0, 700), (0, 1500), _MASSES)
EMPTY_MASS = Bounds("tonnes", (0, 600), (0, 1500), _MASSES)
BUCKET = Bounds("tonnes", (0, 200), (0, 500), _MASSES)
DIG_RATE = Bounds("t/h", (0, 30_000), (0, 50_000), {"kg/h": 0.001, "tonnes a day": 1 / 24})
SPEED = Bounds("km/h", (0, 130), (0, 200), {"metres a minute": 0.06})
POWER = Bounds("kW", (20, 15_000), (10, 50_000), _POWERS)
CHARGER = Bounds("kW", (20, 100_000), (10, 200_000), _POWERS)
GRID = Bounds("kW", (20, 500_000), (10, 2_000_000), _POWERS)
BATTERY = Bounds("kWh", (20, 20_000), (10, 100_000), {"MWh": 1000, "watt-hours": 0.001})
FORCE = Bounds("kN", (20, 4000), (0, 10_000), {"kilograms of force": 0.00981, "newtons": 0.001})
ACCELERATION = Bounds("m/s²", (0, 3), (0, inf), {"km/h a second": 1 / 3.6})  # a huge one means "at once"
HAUL = Bounds("km", (0, 150), (0, 300), {"metres": 0.001})
LONGEST_ROAD = Bounds("metres", (30, 150_000), (15, 300_000), {"kilometres": 1000})
STEEPEST_GRADIENT = Bounds("%", (FRACTION, 100), (0, 100), _IN_PERCENT)
RESISTANCE = Bounds("%", (FRACTION, 100), (0.15, 100), _IN_PERCENT)
