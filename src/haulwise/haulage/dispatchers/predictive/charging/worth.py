"""What a level of charge is worth: the minutes of charging and waiting that a truck with it still has ahead.

It comes from relative value iteration for one truck. After each load that truck finds a bay free, or a wait, and
either charges to some level or works on. A minute in a bay also costs a price, for the trucks that it keeps out.
"""

from typing import NamedTuple

import numpy as np

from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, opening_faces, opening_places, travel_class_of
from haulwise.kernel import Bundle, Floats, Floats2, Ints2

LEVELS = np.arange(101.0)
NEVER = 1e7  # minutes, for a level at which no shovel is in range
MOST_LOAD = 2.0  # times what the bays can serve
NEAR = 2.0  # minutes further than the nearest depot
ROUNDS = 400
SETTLED = 1e-3  # minutes
WAITS = np.array([0.14, 0.47, 0.98, 2.41])  # times their mean, and equally likely: the quarters of an exponential


class Tradeoffs(NamedTuple):
    price: float  # of a minute in a bay, where the trucks need all the bays' time
    price_now: float  # the share of that which is charged for this visit, whose effect on others is also projected
    taken: float  # how much of the bays' load shows as a chance of finding them all taken
    delay: float  # the mean wait then, in visits for each bay
    short_hauls: float  # minutes, for being limited to the shortest haul
    push: float  # for each minute that other trucks would lose
    queue: float  # for each minute of an unusual queue at the shovels
    in_breaks: float  # of a minute in a bay during a break, which other trucks could also have had for nothing


class Worth(Bundle, forward=True):
    price_now: Floats  # [fleet]
    push: float
    queue: float
    in_breaks: float
    # These are by [fleet, percent], in minutes.
    working: Floats2  # ahead of a truck that sets off for a shovel
    patience: Floats2  # the longest detour and wait at which it would still charge
    stay: Floats2  # that it would then spend in the bay
    nearest: Ints2  # [fleet, place]: the depot, or NOBODY
    onward: Floats2  # [fleet, place]: the mean drive to a shovel, with the charge that it takes counted as minutes
    detours: Floats2  # [fleet, place]: what going by that depot adds to it


class _Round(NamedTuple):
    """Each haul that a fleet may make."""

    shares: np.ndarray
    used: np.ndarray  # percent
    needed: np.ndarray
    ends: np.ndarray  # the place of its dump


def worth_of_charge(mine: PaperMine, tradeoffs: Tradeoffs) -> Worth:
    fleets, places = len(mine.gauges), mine.travel.shape[1]
    working, patience, stay = by_level = np.zeros((3, fleets, len(LEVELS)))
    nearest, onward, detours = np.full((fleets, places), NOBODY), *np.zeros((2, fleets, places))
    served = [fleet for fleet in range(fleets) if np.isfinite(mine.service[fleet, mine.depots]).any()]
    rounds = {fleet: _rounds(mine, fleet) for fleet in served}
    loads = {fleet: _load_on_bays(mine, fleet, rounds[fleet]) for fleet in served}
    prices = np.zeros(fleets)
    for fleet in served:
        # Battery fleets share the chargers, and the others the fuel stations.
        rivals = [other for other in served if mine.gauges[other].electric == mine.gauges[fleet].electric]
        load = min(sum(loads[other] for other in rivals), MOST_LOAD)
        prices[fleet] = tradeoffs.price * load**4
        nearest[fleet], onward[fleet] = _ways_by_depots(mine, fleet)
        detours[fleet] = _detours(mine, fleet, nearest[fleet], onward[fleet])
        by_level[:, fleet] = _iterate(mine, fleet, rounds[fleet], tradeoffs, load, prices[fleet], detours[fleet])
    return Worth(
        price_now=tradeoffs.price_now * prices,
        push=tradeoffs.push,
        queue=tradeoffs.queue,
        in_breaks=tradeoffs.in_breaks,
        working=working,
        patience=patience,
        stay=stay,
        nearest=nearest,
        onward=onward,
        detours=detours,
    )


def _shovel_shares(mine: PaperMine, fleet: int) -> np.ndarray:
    shares = np.isfinite(mine.service[fleet, mine.shovels]) * (mine.stations.share[mine.shovels] + 1e-9)
    return shares / max(shares.sum(), 1e-12)


def _rounds(mine: PaperMine, fleet: int) -> _Round:
    faces, places = opening_faces(mine), opening_places(mine)
    shares = _shovel_shares(mine, fleet)[:, None] * mine.dump_shares[faces]
    shovel, dump = np.nonzero(shares)
    back = travel_class_of(fleet, False), places[dump], places[shovel]
    out = travel_class_of(fleet, True), places[shovel], places[dump]
    used = mine.charge_used[back] + mine.charge_used[out] + mine.gauges[fleet].standing * typical_cycle(mine)
    needed = np.nan_to_num(mine.charge_needed[back], posinf=0) + mine.needed_from_face[fleet, faces[shovel]]
    return _Round(shares[shovel, dump], used, needed, places[dump])


def _own_depots(mine: PaperMine, fleet: int) -> np.ndarray:
    return np.array(mine.depots)[np.isfinite(mine.service[fleet, mine.depots])]


def _visits(mine: PaperMine, fleet: int) -> np.ndarray:
    """[from percent, to percent]: minutes in a bay, averaged over its depots. Infinite where none offers that."""
    gauge, stations = mine.gauges[fleet], _own_depots(mine, fleet)
    depots, bays = stations - mine.depots.start, mine.stations.bays[stations]
    plugs_in = ~mine.depot_figures.swaps[depots]
    filling = np.average(mine.filling[fleet, depots] * plugs_in[:, None], axis=0, weights=bays)
    minutes = np.average(mine.depot_figures.fixed[depots], weights=bays) + filling - filling[:, None]
    least = LEVELS[:, None] if plugs_in.any() else np.floor(gauge.top) - 1
    return np.where((np.maximum(least, LEVELS[:, None]) < LEVELS) & (gauge.top >= LEVELS), minutes, np.inf)


def _load_on_bays(mine: PaperMine, fleet: int, rounds: _Round) -> float:
    """The share of its depots' time that the fleet would take up."""
    gauge, stations = mine.gauges[fleet], _own_depots(mine, fleet)
    loads_a_visit = (gauge.top - (2 * gauge.bottom + gauge.top) / 3) / max(rounds.shares @ rounds.used, 1e-3)
    # A load can use only the depots near its dump, and shares them with the other loads that end near them.
    empty = mine.travel[travel_class_of(fleet, False)]
    drives = np.abs(empty[np.ix_(rounds.ends, opening_places(mine)[stations])])  # [haul, depot]
    near = drives <= drives.min(axis=1, keepdims=True) + NEAR
    rates = mine.stations.bays[stations] / mine.service[fleet, stations]
    offered = near * rates / (near @ rates)[:, None]  # the share of each haul's visits
    visits_a_minute = 1 / ((rounds.shares @ offered) ** 2 / rates).sum()
    between_visits = loads_a_visit * (1.25 * typical_cycle(mine) + mine.fleets[fleet].between_loads)
    trucks = mine.fleets[fleet].count * mine.fleets[fleet].availability
    return float(trucks / (between_visits + mine.service[fleet, stations].mean()) / visits_a_minute)


def _ways_by_depots(mine: PaperMine, fleet: int) -> tuple[np.ndarray, np.ndarray]:
    """[place]: its nearest depot, and its mean minutes to a shovel."""
    places, stations, gauge = opening_places(mine), _own_depots(mine, fleet), mine.gauges[fleet]
    drives = mine.stretch * np.abs(mine.travel[travel_class_of(fleet, False)])
    minutes_a_point = mine.service[fleet, stations].min() / (gauge.top - gauge.bottom)
    to_shovels = (drives + minutes_a_point * mine.charge_used[travel_class_of(fleet, False)])[:, places[mine.shovels]]
    shares = np.isfinite(to_shovels) * _shovel_shares(mine, fleet)
    onward = (np.nan_to_num(to_shovels, posinf=0) * shares).sum(axis=1) / np.maximum(shares.sum(axis=1), 1e-12)
    to_depots = drives[:, places[stations]]
    return np.where(np.isfinite(to_depots).any(axis=1), stations[to_depots.argmin(axis=1)], NOBODY), onward


def _detours(mine: PaperMine, fleet: int, nearest: np.ndarray, onward: np.ndarray) -> np.ndarray:
    """[place]: how much longer it is to a shovel by way of the nearest depot."""
    depots = opening_places(mine)[nearest]
    drives = mine.stretch * np.abs(mine.travel[travel_class_of(fleet, False), np.arange(len(nearest)), depots])
    return np.where(nearest == NOBODY, NEVER, drives + onward[depots] - onward)


def _iterate(
    mine: PaperMine, fleet: int, rounds: _Round, tradeoffs: Tradeoffs, load: float, price: float, detours: np.ndarray
) -> tuple[np.ndarray, ...]:
    gauge, visits, stations = mine.gauges[fleet], _visits(mine, fleet), _own_depots(mine, fleet)
    in_range = (LEVELS[:, None] >= rounds.needed.clip(max=int(gauge.top))) @ rounds.shares
    limited = np.where(in_range > 0, tradeoffs.short_hauls * (1 - in_range), NEVER)
    after = (LEVELS[:, None] - rounds.used).clip(gauge.bottom, gauge.top)  # [level, haul]
    taken = min(tradeoffs.taken * load, 0.98)
    waits = WAITS * tradeoffs.delay * mine.pace[fleet, stations].mean()
    visit_costs, working = (1 + price) * visits, limited
    extras = detours[rounds.ends, None] + np.append(0, waits)  # [haul, wait]
    chances = np.append(1 - taken, np.full(len(waits), taken / len(waits)))
    for _ in range(ROUNDS):
        charging = (visit_costs + working).min(axis=1)
        works_on, charges = (np.interp(after, LEVELS, each.clip(max=NEVER))[:, :, None] for each in (working, charging))
        ahead = np.minimum(works_on, charges + extras) @ chances @ rounds.shares
        change = limited + ahead - ahead[int(gauge.top)] - working
        working = working + change / 2  # half steps, since rounds that repeat exactly would make whole ones swing
        if np.abs(change[int(gauge.bottom) : int(gauge.top)]).max() < SETTLED:
            break
    stay = np.take_along_axis(visits, (visit_costs + working).argmin(axis=1)[:, None], axis=1)[:, 0]
    return working, (working - charging).clip(min=-NEVER), np.nan_to_num(stay, posinf=0)
