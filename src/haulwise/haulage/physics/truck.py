"""A fleet's truck as the physics knows it, with whatever its keys leave out taken from the library."""

import math
from dataclasses import dataclass

import numpy as np

from haulwise.haulage.scenario.energy import Battery
from haulwise.haulage.scenario.fleets import Fleet, Speeds
from haulwise.haulage.scenario.library import TRUCKS, TruckClass, scaled_truck

GRAVITY = 9.81
KMH = 3.6  # in a metre a second
SPEED_STEP = 0.1 / KMH
SPEEDS = SPEED_STEP * np.arange(1501)  # m/s, at which forces are tabulated

WHEEL_SHARE = 0.79  # of an engine's gross power
FULL_LOAD_FUEL = 0.23  # L for each gross kWh
IDLE_FUEL = (386, 2983), (10, 25)  # L/h, by gross kW
RUNNING_FUEL = 1.5  # times the idle burn, for the fans and pumps of a truck that is moving
AUXILIARY_SHARE = 0.025  # of gross power, in a battery truck
ACCELERATION = 0.5, 0.35  # m/s², empty and full
BRAKING = 0.5, 0.5


@dataclass(frozen=True)
class Truck:
    """Masses are tonnes, forces kN and speeds m/s. Pairs are empty and full."""

    payload: float
    empty_mass: float
    rotating_mass: float
    wheel_power: float  # kW
    rimpull: np.ndarray  # [under a trolley line, speed step]
    retarder: np.ndarray  # [speed step]
    top_speed: tuple[float, float]
    acceleration: tuple[float, float]
    braking: tuple[float, float]
    speeds: Speeds | None  # the fleet's own table
    has_physics: bool  # its times come from all this, and not from that table
    takes_trolley: bool
    drive_efficiency: float
    battery: Battery | None
    # What it draws on is litres of fuel, or kWh from its battery.
    capacity: float
    idle_draw: float  # an hour
    running_draw: float  # an hour, before any work at the wheels
    fuel_per_kwh: float

    def mass(self, loaded: bool) -> float:
        return self.empty_mass + self.payload if loaded else self.empty_mass


def truck_of(fleet: Fleet) -> Truck:
    usual = TRUCKS[fleet.model] if fleet.model else scaled_truck(fleet.payload.mean)
    battery = fleet.battery
    diesel_mass = usual.empty_mass + (battery.added_mass(usual.payload) if battery else 0.0)
    empty_mass = fleet.empty_mass or diesel_mass
    traction = fleet.max_rimpull or usual.traction * GRAVITY * (empty_mass + usual.payload)
    wheel_power = fleet.wheel_power or fleet.power_factor * WHEEL_SHARE * usual.gross_power
    own_rimpull = _forces(fleet.rimpull, wheel_power, fleet.max_rimpull or (math.inf if fleet.rimpull else traction))
    if fleet.rimpull:
        wheel_power, traction = float((own_rimpull * SPEEDS).max()), own_rimpull[0]
    top_speed = fleet.top_speed.both if fleet.top_speed else (usual.top_speed, usual.top_speed)
    idle_draw, running_draw, fuel_per_kwh = _draws(fleet, usual, wheel_power)
    return Truck(
        payload=fleet.payload.mean,
        empty_mass=empty_mass,
        rotating_mass=fleet.rotating_mass,
        wheel_power=wheel_power,
        rimpull=np.array([own_rimpull, np.maximum(own_rimpull, _forces(None, fleet.trolley_power or 0.0, traction))]),
        retarder=_forces(
            fleet.retarder, fleet.retarding_power or usual.retarding_power, math.inf if fleet.retarder else traction
        ),
        top_speed=(top_speed[0] / KMH, top_speed[1] / KMH),
        acceleration=fleet.acceleration.both if fleet.acceleration else ACCELERATION,
        braking=fleet.braking.both if fleet.braking else BRAKING,
        speeds=fleet.speed,
        has_physics=fleet.has_physics,
        takes_trolley=fleet.trolley_power is not None,
        drive_efficiency=fleet.drive_efficiency,
        battery=battery,
        capacity=battery.capacity if battery else fleet.tank or usual.tank,
        idle_draw=idle_draw,
        running_draw=running_draw,
        fuel_per_kwh=fuel_per_kwh,
    )


def _forces(curve: list[tuple[float, float]] | None, power: float, most: float) -> np.ndarray:
    """At each of SPEEDS. A truck can always change down, so it has at least the force of any higher speed."""
    if curve:
        speeds, forces = np.transpose(curve)
        available = np.maximum.accumulate(np.interp(SPEEDS * KMH, speeds, forces, right=0.0)[::-1])[::-1]
    else:
        available = power / SPEEDS.clip(min=1e-9)
    return available.clip(max=most)


def _draws(fleet: Fleet, usual: TruckClass, wheel_power: float) -> tuple[float, float, float]:
    """An hour standing, an hour moving, and litres for each kWh at the wheels."""
    if fleet.battery:
        given = fleet.battery.auxiliaries
        auxiliaries = AUXILIARY_SHARE * usual.gross_power if given is None else given
        return auxiliaries, auxiliaries, 0.0
    smallest = min(1.0, usual.gross_power / IDLE_FUEL[0][0])
    idle = smallest * float(np.interp(usual.gross_power, *IDLE_FUEL)) if fleet.idle_fuel is None else fleet.idle_fuel
    running = RUNNING_FUEL * idle if fleet.running_fuel is None else fleet.running_fuel
    per_kwh = fleet.fuel_per_kwh
    if per_kwh is None:
        per_kwh = max(FULL_LOAD_FUEL / WHEEL_SHARE - running / wheel_power, FULL_LOAD_FUEL)
    return fleet.fuel_factor * idle, fleet.fuel_factor * running, fleet.fuel_factor * per_kwh
