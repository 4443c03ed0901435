"""Flying on the open square: whole steps, one shipment to a plane, and empty planes may turn in the air."""

import math

from haulwise.freight.engine.common import (
    announce,
    call_off,
    count_delivered,
    count_loaded,
    dequeue,
    distance,
    note,
    put,
    send,
)
from haulwise.freight.engine.state import MOVE, NOWHERE, STAY, Event, Plane, Run, Sky, Spot, Status
from haulwise.freight.routes import GRACE
from haulwise.kernel import kernel
from haulwise.kernel.streams import uniform


@kernel
def whole_steps(steps: float) -> float:
    """What is left of the last step is lost, and landing takes a step even from no distance."""
    return max(float(math.ceil(steps - GRACE)), 1.0)


@kernel
def scatter(run: Run, spot: Spot) -> None:
    square = len(run.streams) - 1
    spot.x = run.side * uniform(run.streams, square)
    spot.y = run.side * uniform(run.streams, square)
    spot.airfield = NOWHERE


@kernel
def create_shipment(run: Run, slot: int) -> None:
    scatter(run, run.sky.shipments[slot].pickup)
    scatter(run, run.sky.shipments[slot].drop)
    announce(run, slot)


@kernel
def head_for(run: Run, plane: Plane, target: Spot, shipment: int) -> None:
    put(plane.to, target)
    plane.leg = distance(plane.at, target)
    plane.due = run.sky.now + whole_steps(plane.leg / plane.speed)
    plane.flying = True
    note(run, Event.DEPARTS, plane.number, shipment, plane.at, target, plane.due)


@kernel
def _coincide(spot: Spot, other: Spot) -> bool:
    return spot.x == other.x and spot.y == other.y


@kernel
def steer(run: Run, plane: Plane) -> None:
    """An empty plane follows its order."""
    fetching = plane.order >= 0 and not plane.detour
    target = run.sky.shipments[plane.order].pickup if fetching else plane.goal
    if plane.order == STAY or (not fetching and _coincide(target, plane.at)):
        if plane.flying:
            note(run, Event.LANDS, plane.number, -1, plane.at, plane.at, 0.0)
        plane.flying, plane.due = False, math.inf
    elif not (plane.flying and _coincide(target, plane.to)):
        head_for(run, plane, target, run.sky.shipments[plane.order].number if plane.order >= 0 else -1)


@kernel
def fly_on(run: Run, plane: Plane, steps: float) -> None:
    tally = run.tally[0]
    flown = min(steps * plane.speed, plane.leg)
    tally.flown += flown
    if plane.idle:
        tally.flown_empty += flown
        if plane.order == MOVE or _is_outrun(run.sky, plane):
            tally.repositioning += steps
    if flown > 0:
        share = flown / plane.leg
        plane.at.x += share * (plane.to.x - plane.at.x)
        plane.at.y += share * (plane.to.y - plane.at.y)
        plane.leg -= flown


@kernel
def _is_outrun(sky: Sky, plane: Plane) -> bool:
    """Whether another plane will get to its shipment first."""
    if sky.shipments[plane.order].wanted > 1:
        for other in sky.planes:
            first = other.due < plane.due or (other.due == plane.due and other.number < plane.number)
            if other.order == plane.order and first:
                return True
    return False


@kernel
def land(run: Run, plane: Plane) -> None:
    sky = run.sky
    put(plane.at, plane.to)
    plane.flying, plane.due = False, math.inf
    note(run, Event.LANDS, plane.number, -1, plane.at, plane.at, 0.0)
    if plane.cargo:
        slot = sky.manifests[plane.number, 0]
        plane.cargo, plane.idle = 0, True
        count_delivered(run, plane, sky.shipments[slot])
        create_shipment(run, slot)
    elif plane.order == MOVE:
        send(sky, plane, STAY)
    elif plane.detour:
        plane.detour = False
    elif plane.order >= 0:
        slot = plane.order
        shipment = sky.shipments[slot]
        call_off(sky, slot)
        dequeue(sky, slot, Status.ABOARD)
        sky.manifests[plane.number, 0] = slot
        plane.cargo, plane.idle = 1, False
        count_loaded(run, plane, shipment)
        head_for(run, plane, shipment.drop, shipment.number)
        put(plane.free, shipment.drop)
        plane.free_at = plane.due
