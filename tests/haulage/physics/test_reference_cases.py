"""Speeds, times and energy against makers' figures and other simulators.

Cases 8 to 10 are results of HeavyTruckSimulator, after Lindgren et al. 2022 (Energies 15, 4871).
"""

import numpy as np
import pytest
from mines import kpis

from haulwise.haulage.physics.driving import Terrain, efforts, trace
from haulwise.haulage.physics.profile import route_profile
from haulwise.haulage.physics.truck import GRAVITY, KMH, WHEEL_SHARE, truck_of
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.geography import Roads, Route

PROFILE_P = [
    {"metres": 200, "speed_limit": 25},
    {"metres": 1500, "gradient": 10, "speed_limit": {"empty": 40, "full": 50}},
    {"metres": 800, "speed_limit": 50},
]
ULTRA_CLASS = {"payload": 320, "empty_mass": 250, "rotating_mass": 57, "max_rimpull": 746, "retarding_power": 3300}
DIESEL = ULTRA_CLASS | {"wheel_power": 2000, "idle_fuel": 50, "running_fuel": 50, "fuel_per_kwh": 0.253 / 0.885}


def on_a_ramp(keys, gradient, rolling=2, loaded=True, trolley=False):
    """The km/h and the litres an hour that it settles at."""
    truck = truck_of(Fleet(count=1, **keys))
    route = Route(profile=[{"metres": 3000, "gradient": gradient}], rolling_resistance=rolling, trolley=trolley)
    terrain = Terrain([route_profile(route, True, Roads())])
    (effort,) = efforts(truck, terrain, truck.payload * loaded, flying=True)
    return 3000 / effort.seconds * KMH, truck.running_draw + 3600 * effort.draw / effort.seconds


def one_load(keys, rolling, trolley=False, **tables):
    """The KPIs for each load of one truck on profile P, over a long run."""
    route = {"profile": PROFILE_P, "rolling_resistance": rolling, "trolley": trolley}
    mine = {
        "kind": "haulage",
        "cv": 0,
        "shift": {"length": 20_000},
        "fleets": {"T": {"count": 1, **keys}},
        "shovels": {"A": {"load": 0.01}},
        "dumps": {"tip": {"dump": 0}},
        "routes": {"tip": {"A": route}},
        **tables,
    }
    found = kpis(mine)
    return 60 * found["minutes.travelling_full"], 60 * found["minutes.travelling_empty"], found


@pytest.mark.parametrize(
    ("keys", "gradient", "rolling", "speed", "tolerance"),
    [
        ({"payload": 37, "empty_mass": 31.1, "wheel_power": WHEEL_SHARE * 313}, 12.5, 2.5, 8.05, 0.15),  # Volvo A40D
        ({"model": "230t", "payload": 226}, 10, 2, 12.9, 0.1),  # Cat 793
        ({"model": "230t", "payload": 226, "battery": {"capacity": 1000, "mass": 0}}, 10, 2, 12, 0.1),  # on a battery
    ],
)
def test_a_loaded_truck_climbs_as_its_maker_says(keys, gradient, rolling, speed, tolerance):
    assert on_a_ramp(keys, gradient, rolling)[0] == pytest.approx(speed, rel=tolerance)


def test_a_trolley_line_about_doubles_the_speed_of_a_cat_795():
    truck = {"payload": 320, "empty_mass": 250, "wheel_power": WHEEL_SHARE * 2536, "trolley_power": 0.885 * 4500}
    assert 1.7 < on_a_ramp(truck, 10, trolley=True)[0] / on_a_ramp(truck, 10)[0] < 2.1


@pytest.mark.parametrize(("trolley", "litres"), [(False, 400), (True, 30)])
def test_a_komatsu_830e_burns_what_copper_mountain_measured(trolley, litres):
    truck = {"model": "230t", "payload": 226, "wheel_power": WHEEL_SHARE * 1865, "trolley_power": 3000}
    assert on_a_ramp(truck, 10, trolley=trolley)[1] == pytest.approx(litres, rel=0.2)


def test_a_steady_climb_follows_from_the_arithmetic():
    keys = {"payload": 230, "empty_mass": 170, "wheel_power": 1800, "retarding_power": 2500}
    keys |= {"idle_fuel": 0, "fuel_per_kwh": 3.6 / 0.35 / 36}
    speed, burn = on_a_ramp(keys, 10)
    seconds = 3000 / speed * KMH
    assert (speed, seconds, burn * seconds / 3600) == pytest.approx((13.8, 785, 112), rel=0.01)
    assert on_a_ramp(keys, -10)[0] == pytest.approx(28.7, rel=0.01)


def test_profile_p_takes_as_long_as_in_minehaulsim():
    full, empty, _ = one_load({"payload": 227, "empty_mass": 165, "wheel_power": 1680, "retarding_power": 1428}, 2)
    assert (full, empty) == pytest.approx((538, 249), rel=0.05)


def test_profile_p_on_diesel():
    full, empty, found = one_load(DIESEL, 1.4)
    assert (full, empty, found["fuel_per_load"]) == pytest.approx((590, 241, 102.5), rel=0.03)
    assert found["co2"] == pytest.approx(found["fuel"] * 0.0027)


def test_profile_p_under_a_trolley_line():
    full, _, found = one_load(DIESEL | {"trolley_power": 3940}, 1.4, trolley=True)
    from_the_line = found["electricity"] / found["loads"]
    assert (full, found["fuel_per_load"], from_the_line) == pytest.approx((356.5, 23.5, 299), rel=0.03)


def test_profile_p_on_a_battery():
    keys = ULTRA_CLASS | {"wheel_power": 3940, "battery": {"capacity": 1000, "auxiliaries": 50, "loss": 0.03}}
    truck, route = truck_of(Fleet(count=1, **keys)), Route(profile=PROFILE_P, rolling_resistance=1.4)
    up, down = (trace(truck, route_profile(route, loaded, Roads()), 320 * loaded)[-1] for loaded in (True, False))
    assert (up.seconds, down.seconds, up.draw + down.draw) == pytest.approx((350, 239, 322), rel=0.03)


@pytest.mark.parametrize("seed", range(20))
def test_work_at_the_wheels_is_the_lift_and_the_rolling_loss(seed):
    """From rest to rest, on any profile, whatever the truck does on the way."""
    rng = np.random.default_rng(seed)
    lines = [
        {"metres": rng.choice([0, 1, 7, 60, 900]).item(), "gradient": rng.uniform(-14, 14)}
        | {"speed_limit": rng.uniform(8, 70), "rolling_resistance": rng.uniform(1, 5)}
        for _ in range(rng.integers(1, 30))
    ]
    truck = truck_of(Fleet(count=1, model=rng.choice(["40t", "140t", "360t"]).item(), rotating_mass=rng.uniform(0, 9)))
    profile = route_profile(Route(profile=[*lines, {"metres": 3}]), True, Roads())
    (effort,) = efforts(truck, Terrain([profile]), truck.payload)
    metres_of_lift = sum(10 * each.km * (each.gradient + each.rolling_resistance) for each in profile)
    assert effort.wheel_kwh - effort.braking_kwh == pytest.approx(truck.mass(True) * GRAVITY * metres_of_lift / 3600)
    points = trace(truck, profile, truck.payload)
    assert points[-1].speed == pytest.approx(0, abs=1e-3)
    assert (points.speed[1:] * KMH <= np.array([each.full_limit for each in profile])[points.stretch[1:]] + 1e-6).all()
