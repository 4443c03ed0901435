"""Where everything stands at some moment, for a run that starts there and not at the beginning."""

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Bundle, Floats, Record, Table


class TruckPosition(Record):
    """What happens at `until` depends on the phase's stage.

    On the road, the truck reaches `place` and drives on to its station. In a bay, it leaves. Off the round, it sets off
    from `place` for its station, or asks for one if it has none. In a queue `until` is not used.
    """

    phase: int
    since: float  # orders a queue. Breaks that began before this count as taken
    until: float
    station: int  # that it is heading for or is at, or NOBODY
    place: int
    came_from: int  # the place that it last reported from
    face: int  # of its load, or NOBODY until it has been loaded
    shovel: int  # that loaded it
    tonnes: float  # aboard, or being loaded
    charge: float  # percent at `until`, or NaN if it is not known. A truck that is bound for a depot is filled there


class StationPosition(Record):
    down_until: float
    loads: int  # so far
    tonnes: float  # dumped at it, or dumped from it


class PastFeed(Record):
    """A load that is still in a crusher's blend window."""

    time: float
    station: int
    face: int
    tonnes: float


class Position(Bundle, forward=True):
    now: float
    # A position that was worked out from late reports lies in the past. No orders are given until the present.
    first_order_at: float
    shown: bool  # the dispatcher's picture starts as this position
    trucks: Table[TruckPosition]
    stations: Table[StationPosition]
    feeds: Table[PastFeed]  # the oldest first
    material_tonnes: Floats  # dumped so far


def parked(mine: PaperMine, places: np.ndarray, now: float = 0.0) -> Position:
    """Every truck is empty and about to ask for a shovel, and nothing has been moved. Fill in what differs."""
    trucks = TruckPosition.table(
        len(mine.trucks),
        phase=slots.HOLD,
        since=now,
        until=now,
        station=NOBODY,
        place=places,
        came_from=places,
        face=NOBODY,
        charge=np.nan,
    )
    return Position(
        now=now,
        shown=True,
        trucks=trucks,
        stations=StationPosition.table(len(mine.stations)),
        feeds=PastFeed.table(0),
        material_tonnes=np.zeros(len(mine.material_names)),
    )


def check_position(mine: PaperMine, position: Position, places: int) -> None:
    """Compiled code checks nothing, so whatever it could not start from is refused here."""
    sizes = len(position.trucks), len(position.stations), len(position.material_tonnes)
    if sizes != (len(mine.trucks), len(mine.stations), len(mine.material_names)):
        raise ValueError("the position is of another mine")
    if not 0 <= position.now < mine.horizon:
        raise ValueError(f"the position is at minute {position.now:g}, which is outside the run")
    in_bays = np.zeros(len(mine.stations), int)
    for name, truck, paper in zip(mine.truck_names, position.trucks, mine.trucks, strict=True):
        if problem := _problem_with(mine, truck, paper.fleet, position.now, places):
            raise ValueError(f"{name} {problem}")
        if slots.STAGE[truck.phase] == slots.IN_BAY:
            in_bays[truck.station] += 1
    if (overfull := in_bays > mine.stations.bays).any():
        raise ValueError(f"{mine.station_names[overfull.argmax()]} has more trucks in its bays than it has bays")
    feeds = position.feeds
    if not np.isin(feeds.station, np.flatnonzero(mine.stations.blend_window)).all():
        raise ValueError("a feed is of a station with no blend window")
    if not np.isin(feeds.face, range(len(mine.faces))).all():
        raise ValueError("a feed is from no face")
    if not (np.diff(feeds.time, append=position.now) >= 0).all():
        raise ValueError("the feeds must be in order of time, and none after the position's")


def _problem_with(mine: PaperMine, truck: TruckPosition, fleet: int, now: float, places: int) -> str | None:
    if truck.phase not in range(slots.COUNT):
        return "is in no phase"
    slot, loaded = slots.SLOTS[truck.phase], truck.face != NOBODY
    in_the_round = slot.stage != slots.OFF_THE_ROUND
    if truck.place not in range(places) or truck.came_from not in range(mine.travel.shape[1]):
        return "is at no place"
    if not truck.since <= now or (slot.stage != slots.IN_QUEUE and not now <= truck.until):
        return "must have begun its phase by the position's time, and not yet have ended it"
    if loaded and (truck.face not in range(len(mine.faces)) or truck.shovel not in mine.shovels):
        return "has a load from no face or no shovel"
    if in_the_round and slot.loaded != loaded:
        return f"cannot be {slot.name} {'with' if loaded else 'without'} a load"
    if truck.station == NOBODY:
        return (
            "needs a station, or a place that it can ask from"
            if in_the_round or truck.place >= mine.travel.shape[1]
            else None
        )
    if truck.station not in (mine.dumps if loaded else (*mine.shovels, *mine.depots)) or np.isinf(
        mine.service[fleet, truck.station]
    ):
        return "is bound for a station that cannot serve it"
    return None
