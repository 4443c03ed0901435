"""How long hauls and round trips take on paper, with no queues."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import drive_time
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import kernel


@kernel
def haul_time(picture: Picture, mine: PaperMine, fleet: int, shovel: int, dump: int) -> float:
    """Expected minutes from leaving a shovel to having dumped. Infinite if the load may not go there."""
    seen = picture.stations[shovel]
    if not mine.may_dump[seen.face, dump]:
        return math.inf
    drive = drive_time(picture, mine, fleet, True, seen.place, picture.stations[dump].place)
    return mine.stretch * drive + mine.service[fleet, dump]


@kernel
def shortest_haul(picture: Picture, mine: PaperMine, fleet: int, shovel: int) -> float:
    minutes = math.inf
    for dump in range(mine.shovel_count, len(mine.stations)):
        minutes = min(minutes, haul_time(picture, mine, fleet, shovel, dump))
    return minutes


def opening_drives(mine: PaperMine) -> np.ndarray:
    """[travel_class, station, station]: expected minutes between them, where they stand at the start."""
    places = np.asarray(mine.postings)["place"][mine.stations.first_posting]
    return mine.stretch * np.abs(mine.travel[np.ix_(range(2 * len(mine.fleets)), places, places)])


def round_trips(mine: PaperMine) -> np.ndarray:
    """[fleet, shovel]: the minutes of the shortest, or infinity."""
    shovels, drives = mine.shovel_count, opening_drives(mine)
    faces = np.asarray(mine.postings)["face"][mine.stations.first_posting[:shovels]]
    hauls = np.where(mine.may_dump[faces], drives[1::2, :shovels] + mine.service[:, None], np.inf)
    return mine.service[:, :shovels] + hauls.min(axis=2) + drives[0::2, shovels:, :shovels].min(axis=1)


def typical_cycle(mine: PaperMine) -> float:
    """Averaged over fleets and shovels by how fast they load."""
    cycles = round_trips(mine)
    known = np.isfinite(cycles)
    return float(np.average(cycles[known], weights=1 / mine.service[:, : mine.shovel_count][known]))


def crushers(mine: PaperMine) -> np.ndarray:
    """[station]: whether it is a dump with a rate or a blend."""
    return np.isfinite(mine.stations.rate) | (mine.stations.blend_window > 0)


def bypasses(mine: PaperMine) -> np.ndarray:
    """[face, station]: whether a load sent this way could have gone to a crusher instead."""
    feeds_one = (mine.may_dump & crushers(mine)).any(axis=1) & (not mine.keep_dump_shares)
    return mine.may_dump & np.outer(feeds_one, ~crushers(mine))
