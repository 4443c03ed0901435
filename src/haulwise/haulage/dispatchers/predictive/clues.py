"""Corrects a projection with what no report has said yet. A request is never late, and silence tells something too."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.whereabouts import known_until, usual_repair
from haulwise.haulage.model.paper_mine import NOBODY, SHOVEL, PaperMine
from haulwise.kernel import Bools, Bundle, Floats, kernel
from haulwise.kernel.intrinsics import seldom

UNDER_WAY = 0.6  # of a loading: how far on the truck under a shovel is taken to be, at most
UNRELIABLE = 0.1  # the share of reports lost, from which a shovel's own say little of its queue


class Clues(Bundle, forward=True):
    deserted_at: Floats  # [station]: when a truck last gave up waiting there
    loads_give_away: Bools  # [station]: it is a shovel whose trucks give away when they have been loaded


def blank_clues(mine: PaperMine) -> Clues:
    telling = (mine.stations.loss > UNRELIABLE) | (mine.faces.only_dump == NOBODY).any()
    return Clues(
        deserted_at=np.full(len(mine.stations), -math.inf), loads_give_away=telling & (mine.stations.kind == SHOVEL)
    )


@kernel
def is_deserted(picture: Picture, clues: Clues, station: int) -> bool:
    """Whether a truck has given up on it so lately that its own report of the breakdown may not have arrived."""
    return clues.deserted_at[station] > known_until(picture)


@kernel
def note_desertion(picture: Picture, mine: PaperMine, request: Request, clues: Clues) -> None:
    """For a truck that gave up waiting. On a site, it may have waited at another shovel than it was sent to."""
    left = picture.trucks[request.truck].ordered
    if left == NOBODY or mine.stations[left].first_peer != NOBODY:
        return
    if picture.now < picture.stations[left].closes and not picture.stations[left].down:
        clues.deserted_at[left] = picture.now


@kernel
def free_by_clues(picture: Picture, mine: PaperMine, clues: Clues, fleet: int, station: int, haul: float) -> float:
    """The earliest that it can be done with those that it is serving. `haul` is from there until a load is dumped."""
    free = 0.0
    if seldom(is_deserted(picture, clues, station)) and not picture.stations[station].down:
        free = clues.deserted_at[station] + usual_repair(mine, station) / 2
    if clues.loads_give_away[station]:
        # No truck in its line has been heard of since, so none had been loaded by this time.
        if mine.faces[picture.stations[station].face].only_dump == NOBODY:
            unloaded_at = picture.now  # it would have asked for a dump
        else:
            unloaded_at = known_until(picture) - haul  # it would have reported from the dump
        free = max(free, unloaded_at - UNDER_WAY * min(mine.service[fleet, station], picture.now))
    return free
