"""What happens in the same way on the square and among airfields: orders, the queue, loading and the log."""

import math

from haulwise.freight.engine.state import MOVE, STAY, Event, Plane, Run, Shipment, Sky, Spot, Status
from haulwise.kernel import kernel, rare


@kernel
def put(spot: Spot, other: Spot) -> None:
    """Copy `other` into `spot`."""
    spot.x, spot.y, spot.airfield = other.x, other.y, other.airfield


@kernel
def distance(spot: Spot, other: Spot) -> float:
    return math.sqrt((spot.x - other.x) ** 2 + (spot.y - other.y) ** 2)


@kernel
def send(sky: Sky, plane: Plane, order: int) -> None:
    """Order a plane to a shipment's slot, or to STAY."""
    if plane.order >= 0:
        sky.shipments[plane.order].wanted -= 1
    if order >= 0:
        sky.shipments[order].wanted += 1
    plane.order, plane.detour = order, False


@kernel
def move(sky: Sky, plane: Plane, goal: Spot) -> None:
    send(sky, plane, MOVE)
    put(plane.goal, goal)


@kernel
def enqueue(sky: Sky, slot: int) -> None:
    """Put a shipment into the queue, in order of age."""
    place = sky.queue
    while place > 0 and sky.shipments[sky.waiting[place - 1]].number > sky.shipments[slot].number:
        sky.waiting[place] = sky.waiting[place - 1]
        place -= 1
    sky.waiting[place] = slot
    sky.queue += 1
    sky.shipments[slot].status = Status.WAITING


@kernel
def dequeue(sky: Sky, slot: int, status: int) -> None:
    kept = 0
    for place in range(sky.queue):
        if sky.waiting[place] != slot:
            sky.waiting[kept] = sky.waiting[place]
            kept += 1
    sky.queue = kept
    sky.shipments[slot].status = status


@kernel
def announce(run: Run, slot: int) -> None:
    """The shipment in this slot appears."""
    shipment, tally = run.sky.shipments[slot], run.tally[0]
    shipment.number, shipment.appeared, shipment.wanted = tally.appeared, run.sky.now, 0
    tally.appeared += 1
    enqueue(run.sky, slot)
    note(run, Event.APPEARS, -1, shipment.number, shipment.pickup, shipment.drop, 0.0)


@kernel
def count_loaded(run: Run, plane: Plane, shipment: Shipment) -> None:
    run.waits[run.tally[0].loaded] = run.sky.now - shipment.appeared
    run.tally[0].loaded += 1
    note(run, Event.LOADS, plane.number, shipment.number, shipment.pickup, shipment.drop, 0.0)


@kernel
def count_delivered(run: Run, plane: Plane, shipment: Shipment) -> None:
    shipment.status = Status.GONE
    run.tally[0].deliveries += 1
    note(run, Event.DELIVERS, plane.number, shipment.number, shipment.drop, shipment.drop, 0.0)


@kernel
def call_off(sky: Sky, slot: int) -> None:
    """Nobody need fly to this shipment any more."""
    for plane in sky.planes:
        if plane.order == slot:
            send(sky, plane, STAY)


@kernel
def note(run: Run, event: int, plane: int, shipment: int, at: Spot, to: Spot, until: float) -> None:
    if run.logged < len(run.log):
        # numba would compile `_write` again for each constant that it is given. Adding 0 makes them plain integers.
        _write(run, event + 0, plane + 0, shipment + 0, at, to, until)


@rare
def _write(run: Run, event: int, plane: int, shipment: int, at: Spot, to: Spot, until: float) -> None:
    entry = run.log[run.logged]
    entry.time, entry.until = run.sky.now, until
    entry.event, entry.plane, entry.shipment = event, plane, shipment
    put(entry.at, at)
    put(entry.to, to)
    run.logged += 1
