"""The period on paper: tonnes over payload, times a cycle in which each truck goes back the way that it came."""

from typing import NamedTuple

import numpy as np

from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, FULL_CLASSES, PaperMine, opening_places

ROUNDS = 200  # of sharing the work among fleets


class Digs(NamedTuple):
    """Each array is by dig: a shovel at one of its faces."""

    shovel: np.ndarray
    face: np.ndarray
    place: np.ndarray


class Textbook(NamedTuple):
    trucks: np.ndarray  # [fleet, dig]: in a cycle at any moment, which is truck hours for each hour of the period
    loads: np.ndarray  # [fleet, dig]: an hour
    driving: float  # of those trucks, how many are on the road


def digs_of(mine: PaperMine) -> Digs:
    firsts = mine.stations.first_posting[: mine.shovel_count + 1]
    postings = np.asarray(mine.postings)[: firsts[-1]]
    return Digs(np.repeat(np.arange(mine.shovel_count), np.diff(firsts)), postings["face"], postings["place"])


def _minutes(mine: PaperMine, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[fleet, dig]: of driving, and in bays. They are infinite where the fleet cannot work."""
    digs, dumps, fleets = digs_of(mine), opening_places(mine)[mine.dumps], np.arange(len(mine.fleets))
    travel, shares = np.abs(mine.travel[: mine.travel_class_count]), rates / rates.sum(axis=1, keepdims=True)
    full = travel[FULL_CLASSES][np.ix_(fleets, digs.place, dumps)]
    empty = travel[EMPTY_CLASSES][np.ix_(fleets, dumps, digs.place)].transpose(0, 2, 1)
    # Where no way leads straight back, it is taken to be as long as the way out.
    there_and_back = full + np.where(np.isfinite(empty), empty, full)
    driving = (np.where(shares > 0, there_and_back, 0.0) * shares).sum(axis=2)
    return driving, mine.service[:, digs.shovel] + mine.service[:, mine.dumps] @ shares.T


def textbook(mine: PaperMine, rates: np.ndarray, counts: np.ndarray) -> Textbook:
    """`rates` is t/h by [dig, dump].

    Fleets share the work in proportion to `counts`, or as nearly so as the shovels that can load them allow.
    """
    driving, in_bays = _minutes(mine, rates)
    minutes = driving + in_bays
    usable, payloads = np.isfinite(minutes), mine.fleets.payload[:, None]
    wanted = np.maximum(counts / counts.sum(), 1e-9)
    weights = wanted.copy()
    for _ in range(ROUNDS if len(counts) > 1 else 1):
        shares = usable * weights[:, None]
        loads = rates.sum(axis=1) * shares / shares.sum(axis=0) / payloads
        trucks = loads * np.where(usable, minutes, 0.0) / 60
        weights *= (wanted / np.maximum(trucks.sum(axis=1) / trucks.sum(), 1e-12)).clip(0.5, 2)
        weights = np.maximum(weights / weights.max(), 1e-30)
    return Textbook(trucks, loads, float((loads * np.where(usable, driving, 0.0)).sum()) / 60)
