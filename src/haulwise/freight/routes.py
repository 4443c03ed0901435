"""How each type of aircraft gets from one airfield to another, with fuel stops where its range needs them."""

import numpy as np

from haulwise.freight.scenario import DAY, HOUR, FreightScenario
from haulwise.kernel import Bundle, Floats, Floats2, Floats3, Ints, Ints3

# Times are sums of floats, so they are compared with this much grace, in minutes or steps.
GRACE = 1e-7


class Routes(Bundle):
    """Arrays of three dimensions are [type, from, to]. Times are infinite where there is no way."""

    km: Floats2  # [from, to], direct
    minutes: Floats3  # flying, and the turnaround before each take-off
    flying: Floats3
    next_stop: Ints3
    turnaround: Floats  # [type]
    payload: Floats
    base: Ints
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
    for kind, aircraft in enumerate(types):
        direct = np.ceil(km * HOUR / aircraft.speed * ticks - GRACE) / ticks
        direct[km > (aircraft.range or np.inf)] = np.inf
        minutes[kind], flying[kind], next_stop[kind] = _quickest(direct, aircraft.turnaround)
    duty = scenario.duty
    dawn, dusk = duty.window if duty else (0, np.inf)
    return Routes(
        km=km,
        minutes=minutes,
        flying=flying,
        next_stop=next_stop,
        turnaround=[each.turnaround for each in types],
        payload=[each.payload for each in types],
        base=[places.find(each.base) for each in types],
        dawn=dawn,
        dusk=dusk,
        max_duty=min(HOUR * duty.max_duty, dusk - dawn, DAY) if duty else np.inf,
        max_flying=HOUR * duty.max_flying if duty else np.inf,
    )


def _quickest(direct: np.ndarray, turnaround: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Floyd and Warshall's method, keeping the flying time and the first stop of each route."""
    count = len(direct)
    minutes, flying = direct + turnaround * (1 - np.eye(count)), direct.copy()
    next_stop = np.tile(np.arange(count), (count, 1))
    if np.isfinite(direct).all():  # no way round is quicker than the direct one
        return minutes, flying, next_stop
    for stop in range(count):
        start, end = np.nonzero(minutes[:, stop, None] + minutes[stop] < minutes - GRACE)
        minutes[start, end] = minutes[start, stop] + minutes[stop, end]
        flying[start, end] = flying[start, stop] + flying[stop, end]
        next_stop[start, end] = next_stop[start, stop]
    return minutes, flying, next_stop


def round_trip(table: np.ndarray, routes: Routes, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
    """[type, order]: `minutes` or `flying` from base, through both ends of each order, and back."""
    kind, base = np.arange(len(routes.base))[:, None], routes.base[:, None]
    return table[kind, base, origin] + table[kind, origin, destination] + table[kind, destination, base]
