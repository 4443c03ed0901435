"""One line of a roster."""

from typing import NamedTuple


class Duty(NamedTuple):
    unit: str
    status: str  # "works" or "down"; or "route", which only gives distances, a lift or a depth
    start: float  # minutes into the run
    end: float
    face: str | None = None
    dump: str | None = None
    share: float | None = None  # of the shovel's loads in this time
    trucks: float | None = None  # how many of a fleet
    full_distance: float | None = None  # metres from the face to the dump
    empty_distance: float | None = None  # and back
    like: str | None = None  # the fleet, shovel or dump that a new unit resembles
    lift: float | None = None  # metres from the face up to the dump
    deeper: float | None = None  # metres by which the face is lower than the scenario has it
    timed: bool = True  # if not, the row says who works and where, and the scenario says when

    @property
    def gives_a_route(self) -> bool:
        return bool(self.full_distance or self.empty_distance) or self.lift is not None
