"""What a load is worth to the plan, the blend and the crushers, in minutes of a truck's time.

All are bounded, so that they can steer trucks but never stop them.
"""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.blending import Blending, blank_blending, blend_cost
from haulwise.haulage.estimate.prices import Prices, Tariff, blank_tariff, review_prices
from haulwise.haulage.estimate.trips import bypasses, typical_cycle
from haulwise.haulage.model.paper_mine import PaperMine, opening_places, parts_of
from haulwise.kernel import Bundle, Floats, Floats2, kernel, rare

REHANDLE = 0.15  # round trips that a load is worth less on a stockpile than in a crusher, however near the stockpile


class Steering(Bundle, forward=True):
    active: bool
    tariff: Tariff
    worth: Floats  # [line]: of a load towards each station, and then of each material
    blending: Blending
    bypass: Floats2  # [face, station]: the cost of taking a load there that a crusher could have had


def blank_steering(mine: PaperMine, prices: Prices | None, feed_crushers: bool = True) -> Steering:
    bypass = _bypass_costs(mine) if feed_crushers else np.zeros(mine.may_dump.shape)
    return Steering(
        active=prices is not None or mine.stations.blend_window.any() or bypass.any(),
        tariff=blank_tariff(mine, prices),
        worth=np.zeros(len(mine.stations) + len(mine.material_names)),
        blending=blank_blending(mine),
        bypass=bypass,
    )


def _bypass_costs(mine: PaperMine) -> np.ndarray:
    """A stockpile's shorter haul is no reason to go there, so its saving is charged back."""
    passes_by, places = bypasses(mine), opening_places(mine)
    if not passes_by.any():
        return np.zeros(passes_by.shape)
    hauls = np.where(mine.may_dump, mine.stretch * mine.travel[1][np.ix_(mine.faces.place, places)], np.inf)
    to_crusher = np.where(passes_by, np.inf, hauls).min(axis=1, keepdims=True)
    return np.where(passes_by, 2 * (to_crusher - hauls).clip(min=0) + REHANDLE * typical_cycle(mine), 0.0)


@kernel
def keep_prices_current(picture: Picture, mine: PaperMine, steering: Steering) -> None:
    if picture.now >= steering.tariff.review_due:
        review_prices(picture, mine, steering.tariff, steering.worth)


@kernel
def dump_cost(picture: Picture, mine: PaperMine, steering: Steering, face: int, dump: int, payload: float) -> float:
    cost = steering.bypass[face, dump] + _dump_price(mine, steering, face, dump)
    if mine.stations[dump].blend_window > 0:
        cost += blend_cost(picture, mine, steering.blending, face, dump, payload)
    return cost


@kernel
def _dump_price(mine: PaperMine, steering: Steering, face: int, dump: int) -> float:
    return (steering.tariff.outside if mine.untargeted[face, dump] else 0.0) - steering.worth[dump]


@kernel
def shovel_cost(picture: Picture, mine: PaperMine, steering: Steering, shovel: int) -> float:
    face, cost = picture.stations[shovel].face, -steering.worth[shovel]
    for part in parts_of(mine, face):
        cost -= mine.faces[part].share * steering.worth[len(mine.stations) + mine.faces[part].material]
    return cost


@rare
def plan_cost(picture: Picture, mine: PaperMine, steering: Steering, request: Request, station: int) -> float:
    """All that the plan's prices add to a candidate, for a dispatcher that does not look ahead to the dump itself."""
    if request.needs_dump:
        return _dump_price(mine, steering, request.face, station)
    cost = shovel_cost(picture, mine, steering, station)
    for face in parts_of(mine, picture.stations[station].face):
        by_shares, least = 0.0, math.inf
        for k in range(mine.faces[face].dump_count):
            dump = mine.dumps_of[face, k]
            price = _dump_price(mine, steering, face, dump)
            by_shares, least = by_shares + mine.dump_shares[face, dump] * price, min(least, price)
        cost += mine.faces[face].share * (by_shares if mine.keep_dump_shares else least)
    return cost
