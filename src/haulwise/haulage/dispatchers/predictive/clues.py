"""Corrects a projection with what no report has said yet. A request is never late, and silence tells something too."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.projection import Projection
from haulwise.haulage.estimate.whereabouts import known_until, usual_repair
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Bundle, Floats, Ints, kernel, rare
from haulwise.kernel.intrinsics import seldom

UNDER_WAY = 0.6  # of a loading: how far on the truck under a shovel is taken to be, at most
UNRELIABLE = 0.1  # the share of reports lost, from which a shovel's own say little of its queue


class Clues(Bundle, forward=True):
    last_deserted: float
    deserted_at: Floats  # [station]: when a truck last gave up waiting there
    shovels_to_infer: Ints  # the shovels whose trucks give away when they have been loaded


def blank_clues(mine: PaperMine) -> Clues:
    shovels = np.array(mine.shovels)
    shovels_to_infer = (mine.stations.loss[shovels] > UNRELIABLE) | (mine.faces.only_dump == NOBODY).any()
    return Clues(
        last_deserted=-math.inf,
        deserted_at=np.full(len(mine.stations), -math.inf),
        shovels_to_infer=shovels[shovels_to_infer],
    )


@kernel
def is_deserted(picture: Picture, clues: Clues, station: int) -> bool:
    """Whether a truck has given up on it so lately that its own report of the breakdown may not have arrived."""
    return clues.deserted_at[station] > known_until(picture)


@kernel
def heed_clues(
    picture: Picture, mine: PaperMine, request: Request, clues: Clues, projection: Projection, hauls: Floats
) -> None:
    """`hauls` has the minutes from each shovel until its load is dumped."""
    if seldom(request.redirect or clues.last_deserted > known_until(picture)):
        _heed_desertions(picture, mine, request, clues, projection)
    for shovel in clues.shovels_to_infer:
        # No truck in its line has been heard of since, so none had been loaded by this time.
        if mine.faces[picture.stations[shovel].face].only_dump == NOBODY:
            unloaded_at = picture.now  # it would have asked for a dump
        else:
            unloaded_at = known_until(picture) - hauls[shovel]  # it would have reported from the dump
        line = projection.lines[shovel]
        line.free = max(line.free, unloaded_at - UNDER_WAY * min(mine.service[request.fleet, shovel], picture.now))


@rare
def _heed_desertions(picture: Picture, mine: PaperMine, request: Request, clues: Clues, projection: Projection) -> None:
    left = picture.trucks[request.truck].ordered
    # On a site it may have waited at another shovel than it was sent to.
    gave_up = request.redirect and left != NOBODY and mine.stations[left].first_peer == NOBODY
    if gave_up and picture.now < picture.stations[left].closes and not picture.stations[left].down:
        clues.deserted_at[left] = clues.last_deserted = picture.now
    for station in range(len(mine.stations)):
        if is_deserted(picture, clues, station) and not picture.stations[station].down:
            repaired = clues.deserted_at[station] + usual_repair(mine, station) / 2
            projection.lines[station].free = max(projection.lines[station].free, repaired)
