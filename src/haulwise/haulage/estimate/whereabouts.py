"""Reads from the picture where each unit is likely to be. Projections and rollouts both start from this."""

import math

from haulwise.haulage import slots
from haulwise.haulage.dispatch.picture import Picture, SeenTruck, has_newer_order
from haulwise.haulage.dispatch.request import drive_time
from haulwise.haulage.model.paper_mine import PaperMine, is_dump
from haulwise.kernel import kernel

UNKNOWN_REPAIR = 60.0  # minutes, for a station that is down though it has no breakdowns on paper
OVERDUE_DRIVE = 0.15  # of its trip: what a truck that should have arrived is taken to have left
SILENCE = 5.0  # minutes after an order with no word, beyond which a truck's silence says nothing
NO_DELAY = 0.01  # minutes


@kernel
def known_until(picture: Picture) -> float:
    """Reports sent before this have mostly arrived, so a truck that has sent none has not moved on."""
    trusted_silence = SILENCE if picture.delay < NO_DELAY else 0.0
    return min(picture.now - picture.delay, picture.heard + trusted_silence)


def is_away(seen: SeenTruck) -> bool:
    """Whether its last word is that it has left the round, as for a repair."""
    return bool(slots.AWAY[seen.phase]) and seen.since > -math.inf and not has_newer_order(seen)


@kernel
def stage_of(seen: SeenTruck) -> int:
    """Of a truck that is bound for a station. One that is delayed before it gets there is still on its way."""
    stage = slots.STAGE[seen.phase]
    return slots.ON_THE_ROAD if has_newer_order(seen) or stage == slots.OFF_THE_ROUND else stage


@kernel
def present_trip(picture: Picture, mine: PaperMine, seen: SeenTruck, fleet: int, station: int) -> tuple[float, float]:
    """When a truck that is on its way to `station` set off, and its expected minutes of driving."""
    if seen.ordered == station:
        return max(seen.ordered_at, seen.since) + seen.held, seen.drive
    # The dispatcher did not send it there, so only its report tells of the trip.
    start, end = max(seen.place, 0), picture.stations[station].place
    drive = drive_time(picture, mine, fleet, is_dump(mine, station), start, end)
    return seen.since, drive if drive < math.inf else 0.0


@kernel
def usual_repair(mine: PaperMine, station: int) -> float:
    return mine.stations[station].repair if mine.stations[station].repair > 0 else UNKNOWN_REPAIR


@kernel
def repaired_at(picture: Picture, mine: PaperMine, station: int, known: float) -> float:
    """For a station that was still down at `known`. The longer a repair has overrun, the longer it has to go."""
    repair, since = usual_repair(mine, station), picture.stations[station].since
    return max(since + repair, known + max(repair, known - since) / 2)
