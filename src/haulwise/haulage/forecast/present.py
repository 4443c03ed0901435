"""All that a forecast is told: the picture, the tonnes so far, and when units that are out are expected back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from haulwise.haulage.dispatch.picture import ERRANDS, Picture, blank_picture, set_clock
from haulwise.haulage.model.paper_mine import PaperMine


@dataclass(frozen=True)
class Present:
    """Times are minutes of the scenario's run. A line is a station, or a material counted on from the last station."""

    mine: PaperMine
    picture: Picture  # a copy, which nothing else changes
    shift: tuple[float, float]  # its start and end
    run_start: float  # on the caller's clock
    asked_at: float  # when a truck last asked where to go
    so_far: np.ndarray  # [line]: the tonnes that were counted
    unseen_until: float  # nothing was counted before this
    shovels: Mapping[str, int]  # that loaded each loaded truck
    back_at: Mapping[str, float]  # of units that are out, where it is not left to their usual repair times
    notes: Sequence[str]  # what is assumed
    earlier: np.ndarray = field(default_factory=lambda: np.zeros((1, 1)))  # [sample, line]: before `unseen_until`

    @property
    def now(self) -> float:
        return self.picture.now

    def tonnes_before(self, runs: range) -> np.ndarray:
        """[run, line]: all that the shift has moved until now."""
        return self.so_far + self.earlier[np.array(runs) % len(self.earlier)]


def copied_for(mine: PaperMine, picture: Picture, trucks: Sequence[str]) -> Picture:
    """The picture of these `trucks`, for a mine that may have other trucks and another calendar."""
    copy, rows = blank_picture(mine, 0.0), {name: row for row, name in enumerate(trucks)}
    kept = [row for row, name in enumerate(mine.truck_names) if name in rows]
    taken = [rows[mine.truck_names[row]] for row in kept]
    np.asarray(copy.trucks)[kept] = np.asarray(picture.trucks)[taken]
    copy.trucks.halt[:] = mine.trucks.first_halt
    if len(copy.gauges) and len(picture.gauges):
        np.asarray(copy.gauges)[kept] = np.asarray(picture.gauges)[taken]
        np.asarray(copy.errands).reshape(-1, ERRANDS)[kept] = np.asarray(picture.errands).reshape(-1, ERRANDS)[taken]
    copy.stations.down[:], copy.stations.since[:] = picture.stations.down, picture.stations.since
    copy.stations.fed_at[:] = picture.stations.fed_at
    if copy.feed.shape == picture.feed.shape:  # a setting may have added an element
        copy.feed[:] = picture.feed
    copy.heard, copy.delay = picture.heard, picture.delay
    set_clock(copy, mine, picture.now)
    return copy
