"""How long hauls and round trips take on paper, with no queues."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import drive_time
from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, FULL_CLASSES, PaperMine, opening_faces, opening_places
from haulwise.kernel import kernel


@kernel
def haul_time(picture: Picture, mine: PaperMine, fleet: int, face: int, dump: int) -> float:
    """Expected minutes from leaving a face to having dumped."""
    drive = drive_time(picture, mine, fleet, True, mine.faces[face].place, picture.stations[dump].place)
    return mine.stretch * drive + mine.service[fleet, dump]


@kernel
def shortest_haul(picture: Picture, mine: PaperMine, fleet: int, shovel: int) -> float:
    face, minutes = picture.stations[shovel].face, math.inf
    for k in range(mine.faces[face].dump_count):
        minutes = min(minutes, haul_time(picture, mine, fleet, face, mine.dumps_of[face, k]))
    return minutes


def opening_drives(mine: PaperMine) -> np.ndarray:
    """[travel class, station, station]: expected minutes between them, where they stand at the start."""
    places = opening_places(mine)
    return mine.stretch * np.abs(mine.travel[np.ix_(np.arange(mine.travel_class_count), places, places)])


def round_trips(mine: PaperMine) -> np.ndarray:
    """[fleet, shovel]: the minutes of the shortest, or infinity."""
    drives = opening_drives(mine)
    to_dump = drives[FULL_CLASSES][:, mine.shovels] + mine.service[:, None]  # [fleet, shovel, station]
    shortest_out = np.where(mine.may_dump[opening_faces(mine)], to_dump, np.inf).min(axis=2)
    shortest_back = drives[EMPTY_CLASSES][:, mine.dumps].min(axis=1)[:, mine.shovels]
    return mine.service[:, mine.shovels] + shortest_out + shortest_back


def typical_cycle(mine: PaperMine) -> float:
    """Averaged over fleets and shovels by how fast they load."""
    cycles = round_trips(mine)
    known = np.isfinite(cycles)
    return float(np.average(cycles[known], weights=1 / mine.service[:, mine.shovels][known]))


def crushers(mine: PaperMine) -> np.ndarray:
    """[station]: whether it is a dump with a rate or a blend."""
    return np.isfinite(mine.stations.rate) | (mine.stations.blend_window > 0)


def bypasses(mine: PaperMine) -> np.ndarray:
    """[face, station]: whether a load sent this way could have gone to a crusher instead."""
    if mine.keep_dump_shares:  # the dispatcher has no choice of dump
        return np.zeros_like(mine.may_dump)
    feeds_one = (mine.may_dump & crushers(mine)).any(axis=1)
    return mine.may_dump & np.outer(feeds_one, ~crushers(mine))
