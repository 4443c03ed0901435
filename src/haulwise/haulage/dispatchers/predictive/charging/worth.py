"""What a level of charge is worth: the minutes of charging and waiting that a truck with it still has ahead.

It comes from relative value iteration for one truck. After each load that truck finds a bay free, or a wait, and
either charges to some level or works on. A minute in a bay also costs a price, for the trucks that it keeps out.
"""

from typing import NamedTuple

import numpy as np

from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, opening_faces, opening_places
from haulwise.kernel import Bundle, Floats2, Ints2

LEVELS = np.arange(101.0)
NEVER = 1e4  # minutes, for a level at which no shovel is in range
ROUNDS = 400
SETTLED = 1e-3  # minutes
WAITS = np.array([0.14, 0.47, 0.98, 2.41])  # times their mean, and equally likely: the quarters of an exponential


class Tradeoffs(NamedTuple):
    price: float  # of a minute in a bay, where the bays are as busy as they can be
    price_now: float  # the share of that which is charged for this visit, whose effect on others is also projected
    taken: float  # how much of the bays' load shows as a chance of finding them all taken
    delay: float  # the mean wait then, in visits for each bay
    short_hauls: float  # minutes, for being limited to the shortest haul
    push: float  # for each minute that other trucks would lose
    queue: float  # for each minute of an unusual queue at the shovels


class Worth(Bundle, forward=True):
    price_now: float
    push: float
    queue: float
    # These are by [fleet, percent], in minutes.
    working: Floats2  # ahead of a truck that sets off for a shovel
    patience: Floats2  # the longest wait at which it would still charge; negative if it would not even with none
    stay: Floats2  # that it would then spend in the bay
    nearest: Ints2  # [fleet, place]: the depot, or NOBODY
    onward: Floats2  # [fleet, place]: the mean drive to a shovel, with the charge that it takes counted as minutes


class _Round(NamedTuple):
    """Each haul that a fleet may make."""

    shares: np.ndarray
    used: np.ndarray  # percent
    needed: np.ndarray


def worth_of_charge(mine: PaperMine, tradeoffs: Tradeoffs) -> Worth:
    fleets, places = len(mine.gauges), mine.travel.shape[1]
    working, patience, stay = (np.zeros((fleets, len(LEVELS))) for _ in range(3))
    nearest, onward = np.full((fleets, places), NOBODY), np.zeros((fleets, places))
    served = [fleet for fleet in range(fleets) if np.isfinite(mine.service[fleet, mine.depots]).any()]
    rounds = {fleet: _rounds(mine, fleet) for fleet in served}
    load = min(sum(_load_on_bays(mine, fleet, rounds[fleet]) for fleet in served if mine.gauges[fleet].electric), 1.0)
    price = tradeoffs.price * load**4
    for fleet in served:
        nearest[fleet], onward[fleet] = _ways_by_depots(mine, fleet)
        own = load if mine.gauges[fleet].electric else min(_load_on_bays(mine, fleet, rounds[fleet]), 1.0)
        detour = _usual_detour(mine, fleet, nearest[fleet], onward[fleet])
        working[fleet], patience[fleet], stay[fleet] = _iterate(
            mine, fleet, rounds[fleet], tradeoffs, own, price, detour
        )
    return Worth(
        price_now=tradeoffs.price_now * price,
        push=tradeoffs.push,
        queue=tradeoffs.queue,
        working=working,
        patience=patience,
        stay=stay,
        nearest=nearest,
        onward=onward,
    )


def _shovel_shares(mine: PaperMine, fleet: int) -> np.ndarray:
    shares = np.isfinite(mine.service[fleet, mine.shovels]) * (mine.stations.share[mine.shovels] + 1e-9)
    return shares / max(shares.sum(), 1e-12)


def _rounds(mine: PaperMine, fleet: int) -> _Round:
    faces, places = opening_faces(mine), opening_places(mine)
    shares = _shovel_shares(mine, fleet)[:, None] * mine.dump_shares[faces]
    shovel, dump = np.nonzero(shares)
    back, out = (2 * fleet, places[dump], places[shovel]), (2 * fleet + 1, places[shovel], places[dump])
    used = mine.charge_used[back] + mine.charge_used[out] + mine.gauges[fleet].standing * typical_cycle(mine)
    needed = np.nan_to_num(mine.charge_needed[back], posinf=0) + mine.needed_from_face[fleet, faces[shovel]]
    return _Round(shares[shovel, dump], used, needed)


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
    return np.where((LEVELS > np.maximum(least, LEVELS[:, None])) & (LEVELS <= gauge.top), minutes, np.inf)


def _load_on_bays(mine: PaperMine, fleet: int, rounds: _Round) -> float:
    """The share of its depots' time that the fleet would take up."""
    gauge, stations = mine.gauges[fleet], _own_depots(mine, fleet)
    loads_a_visit = (gauge.top - (2 * gauge.bottom + gauge.top) / 3) / max(rounds.shares @ rounds.used, 1e-3)
    visits_a_minute = (mine.stations.bays[stations] / mine.service[fleet, stations]).sum()
    between_visits = loads_a_visit * (1.25 * typical_cycle(mine) + mine.fleets[fleet].between_loads)
    trucks = mine.fleets[fleet].count * mine.fleets[fleet].availability
    return float(trucks / (between_visits + mine.service[fleet, stations].mean()) / visits_a_minute)


def _ways_by_depots(mine: PaperMine, fleet: int) -> tuple[np.ndarray, np.ndarray]:
    """[place]: its nearest depot, and its mean minutes to a shovel."""
    places, stations, gauge = opening_places(mine), _own_depots(mine, fleet), mine.gauges[fleet]
    drives = mine.stretch * np.abs(mine.travel[2 * fleet])
    minutes_a_point = mine.service[fleet, stations].min() / (gauge.top - gauge.bottom)
    to_shovels = (drives + minutes_a_point * mine.charge_used[2 * fleet])[:, places[mine.shovels]]
    shares = np.isfinite(to_shovels) * _shovel_shares(mine, fleet)
    onward = (np.nan_to_num(to_shovels, posinf=0) * shares).sum(axis=1) / np.maximum(shares.sum(axis=1), 1e-12)
    to_depots = drives[:, places[stations]]
    return np.where(np.isfinite(to_depots).any(axis=1), stations[to_depots.argmin(axis=1)], NOBODY), onward


def _usual_detour(mine: PaperMine, fleet: int, nearest: np.ndarray, onward: np.ndarray) -> float:
    places = opening_places(mine)
    loads = _shovel_shares(mine, fleet) @ mine.dump_shares[opening_faces(mine)]
    dumps = places[loads > 0]
    depots = places[nearest[dumps]]
    detours = mine.stretch * np.abs(mine.travel[2 * fleet, dumps, depots]) + onward[depots] - onward[dumps]
    return float(loads[loads > 0] @ detours)


def _iterate(
    mine: PaperMine, fleet: int, rounds: _Round, tradeoffs: Tradeoffs, load: float, price: float, detour: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    gauge, visits, stations = mine.gauges[fleet], _visits(mine, fleet), _own_depots(mine, fleet)
    in_range = (LEVELS[:, None] >= rounds.needed) @ rounds.shares
    limited = np.where(in_range > 0, tradeoffs.short_hauls * (1 - in_range), NEVER)
    after = (LEVELS[:, None] - rounds.used).clip(gauge.bottom, gauge.top)  # [level, haul]
    taken = min(tradeoffs.taken * load, 0.98)
    waits = WAITS * tradeoffs.delay * mine.pace[fleet, stations].mean()
    visit_costs, ahead = detour + (1 + price) * visits, np.zeros(len(LEVELS))
    for _ in range(ROUNDS):
        working = limited + np.interp(after, LEVELS, ahead) @ rounds.shares
        charging = (visit_costs + working).min(axis=1)
        if_taken = np.minimum(working[:, None], charging[:, None] + waits).mean(axis=1)
        asking = (1 - taken) * np.minimum(working, charging) + taken * if_taken
        change = asking - asking[int(gauge.top)] - ahead
        ahead += change / 2  # half steps, since rounds that repeat exactly would make whole ones swing for ever
        if np.abs(change[int(gauge.bottom) : int(gauge.top)]).max() < SETTLED:
            break
    stay = np.take_along_axis(visits, (visit_costs + working).argmin(axis=1)[:, None], axis=1)[:, 0]
    return working, (working - charging).clip(min=-1), np.nan_to_num(stay, posinf=0)
