"""Generic classes of truck and loader. The figures are typical of their size, and are no maker's."""

from typing import NamedTuple

MATCHED_PASSES = 4


class TruckClass(NamedTuple):
    payload: float  # t
    empty_mass: float  # t
    gross_power: float  # kW
    top_speed: float  # km/h
    retarding_power: float  # kW
    tank: float  # L
    traction: float = 0.25  # the most rimpull, as a share of its loaded weight


class LoaderClass(NamedTuple):
    bucket: float  # tonnes a pass
    pass_seconds: float


TRUCKS = {
    "40t": TruckClass(40, 35, 386, 70, 660, 480, traction=0.35),
    "90t": TruckClass(90, 72, 895, 65, 1090, 1310),
    "140t": TruckClass(140, 100, 1080, 55, 1750, 1890),
    "180t": TruckClass(180, 130, 1420, 54, 2000, 3200),
    "230t": TruckClass(230, 160, 1976, 60, 2770, 4350),
    "290t": TruckClass(290, 231, 2014, 64, 4030, 4540),
    "360t": TruckClass(360, 261, 2983, 68, 4500, 5700),
}

# From the smallest bucket.
LOADERS = {
    "100t-excavator": LoaderClass(11, 25),
    "wheel-loader": LoaderClass(21, 42),
    "250t-shovel": LoaderClass(27, 28),
    "400t-shovel": LoaderClass(38, 30),
    "large-wheel-loader": LoaderClass(39, 42),
    "600t-shovel": LoaderClass(50, 32),
    "rope-shovel": LoaderClass(100, 33),
}


def nearest_truck(payload: float) -> str:
    return min(TRUCKS, key=lambda name: max(TRUCKS[name].payload / payload, payload / TRUCKS[name].payload))


def scaled_truck(payload: float) -> TruckClass:
    """The nearest class, made larger or smaller to carry this payload."""
    truck = TRUCKS[nearest_truck(payload)]
    sizes = ("payload", "empty_mass", "gross_power", "retarding_power", "tank")
    return truck._replace(**{size: getattr(truck, size) * payload / truck.payload for size in sizes})


def matched_loader(payload: float) -> str:
    """The smallest that fills the truck in four passes. Wheel loaders are slower, and are used only when named."""
    diggers = [name for name in LOADERS if "wheel" not in name]
    return next((name for name in diggers if MATCHED_PASSES * LOADERS[name].bucket >= payload), diggers[-1])
