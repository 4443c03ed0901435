"""How each type of aircraft gets from one airfield to another, with fuel stops where its range needs them."""

from typing import Any

import numpy as np

from haulwise.freight.scenario import DAY, HOUR, FreightScenario
from haulwise.kernel import Bools, Bundle, Floats, Floats2, Floats3, Ints, Ints3

# Times are sums of floats, so they are compared with this much grace, in minutes or steps.
GRACE = 1e-7


class Routes(Bundle, forward=True):
    """Arrays of three dimensions are [type, from, to]. Times are infinite where there is no way."""

    km: Floats2  # [from, to], direct
    minutes: Floats3  # flying, and the turnaround before each take-off
    flying: Floats3
    next_stop: Ints3
    turnaround: Floats  # [type]
    payload: Floats
    volume: Floats
    barred_goods: Ints  # a bit for each kind
    per_minute: Floats  # the cost of flying
    per_day: Floats
    per_night: Floats
    base: Ints
    pace: float  # the fleet's usual minutes for a km
    range: Floats  # [type]: km between fuellings
    lift: Floats  # kg of cargo and fuel, besides the reserve
    burn: Floats  # kg for each km
    sells_fuel: Bools  # [airfield]
    km_to_fuel: Floats2  # [type, airfield]
    fuel_limits: bool  # a load, or an airfield with no fuel, may call for other stops than `next_stop`
    dawn: float  # a day's duty lies between dawn and dusk, in minutes from midnight
    dusk: float  # this and the limits are infinite without duty rules
    max_duty: float
    max_flying: float


def routes_of(scenario: FreightScenario) -> Routes:
    places, types = scenario.places, list(scenario.aircraft.values())
    km = places.km
    ticks = 1 if places.on_globe else 60_000  # whole minutes, or the milliseconds that a workbook can hold
    minutes, flying = np.zeros((2, len(types), *km.shape))
    next_stop = np.zeros(minutes.shape, int)
    sells_fuel = np.array([each.fuel for each in scenario.airfields.values()])
    ranges, lift = np.array([each.range or np.inf for each in types]), np.array([each.lift for each in types])
    burn = np.array([(each.burn or 1) / each.speed for each in types])
    km_to_fuel = np.zeros((len(types), len(km)))
    for kind, aircraft in enumerate(types):
        usable = np.array([scenario.unusable(aircraft, airfield) is None for airfield in range(len(km))])
        km_to_fuel[kind] = km[:, usable & sells_fuel].min(axis=1)
        fuel_needed = km_to_fuel[kind, :, None] + km + km_to_fuel[kind]
        direct = np.ceil(km * HOUR / aircraft.speed * ticks - GRACE) / ticks
        direct[(fuel_needed > min(ranges[kind], lift[kind] / burn[kind])) | ~np.outer(usable, usable)] = np.inf
        np.fill_diagonal(direct, 0)
        stops = np.flatnonzero(usable & sells_fuel)
        minutes[kind], flying[kind], next_stop[kind] = _quickest(direct, aircraft.turnaround, stops)
    duty = scenario.duty
    dawn, dusk = duty.window if duty else (0, np.inf)
    return Routes(
        km=km,
        minutes=minutes,
        flying=flying,
        next_stop=next_stop,
        turnaround=[each.turnaround for each in types],
        payload=[each.payload for each in types],
        volume=[each.volume or np.inf for each in types],
        barred_goods=[scenario.goods_bits(each.barred_goods) for each in types],
        per_minute=[each.hourly_cost / HOUR for each in types],
        per_day=[each.daily_cost for each in types],
        per_night=[each.night_cost for each in types],
        pace=HOUR / np.mean([each.speed for each in types]),
        range=ranges,
        lift=lift,
        burn=burn,
        sells_fuel=sells_fuel,
        km_to_fuel=km_to_fuel,
        fuel_limits=bool(np.isfinite(lift).any() or not sells_fuel.all()),
        base=[scenario.base_of(each) for each in types],
        dawn=dawn,
        dusk=dusk,
        max_duty=min(HOUR * duty.max_duty, dusk - dawn, DAY) if duty else np.inf,
        max_flying=HOUR * duty.max_flying if duty else np.inf,
    )


def _quickest(direct: np.ndarray, turnaround: float, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Floyd and Warshall's method, keeping the flying time and the first stop of each route."""
    count = len(direct)
    minutes, flying = direct + turnaround * (1 - np.eye(count)), direct.copy()
    next_stop = np.tile(np.arange(count), (count, 1))
    if np.isfinite(direct).all():  # no way round is quicker than the direct one
        return minutes, flying, next_stop
    for stop in stops:
        start, end = np.nonzero(minutes[:, stop, None] + minutes[stop] < minutes - GRACE)
        minutes[start, end] = minutes[start, stop] + minutes[stop, end]
        flying[start, end] = flying[start, stop] + flying[stop, end]
        next_stop[start, end] = next_stop[start, stop]
    return minutes, flying, next_stop


def no_routes() -> Routes:
    """For the open square."""
    by_type = ("turnaround", "payload", "volume", "barred_goods", "per_minute", "per_day", "per_night", "base")
    empty: dict[str, Any] = dict.fromkeys((*by_type, "range", "lift", "burn", "sells_fuel"), ())
    empty |= dict.fromkeys(("km", "km_to_fuel"), np.zeros((0, 0)))
    return Routes(**empty, **dict.fromkeys(("minutes", "flying", "next_stop"), np.zeros((0, 0, 0))))
