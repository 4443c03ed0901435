"""What a plane among airfields can take on: payload, windows, closures and its pilot's hours all have a say."""

import math
from typing import NamedTuple

from haulwise.freight.engine.common import dequeue, distance, enqueue, put
from haulwise.freight.engine.square import whole_steps
from haulwise.freight.engine.state import MAX_ABOARD, Plane, Sky, Spot, Status
from haulwise.freight.fuel import round_trip, trip
from haulwise.freight.orders import Order, may_carry
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import HOUR, LOW, URGENT
from haulwise.kernel import Ints, kernel, rare


class Trial(NamedTuple):
    """What would come of flying a manifest."""

    ends: float
    flying_left: float
    reach: float
    allowed: bool  # it keeps to the windows, the payload, the closures and the pilot's hours


@kernel
def last_delivery(terms: Order) -> float:
    """An order with a penalty may be late, until that has used up its revenue."""
    if not terms.penalty:
        return terms.due
    return terms.due + HOUR * terms.revenue / terms.penalty if terms.revenue else math.inf


@kernel
def travel_time(sky: Sky, plane: Plane, start: Spot, end: Spot) -> float:
    """Not rounded up to whole steps."""
    if sky.on_square:
        return distance(start, end) / plane.speed
    return sky.routes.minutes[plane.kind, start.airfield, end.airfield]


@kernel
def time_to_pickup(sky: Sky, plane: Plane, place: int) -> float:
    """How soon a plane could load `sky.waiting[place]`, after the work it has. Infinite if it cannot take it."""
    pickup = sky.shipments[sky.waiting[place]].pickup
    if sky.on_square:
        return plane.free_at - sky.now + whole_steps(distance(plane.free, pickup) / plane.speed)
    if plane.held or not _can_take(sky, plane, place):
        return math.inf
    return plane.free_at - sky.now + sky.routes.minutes[plane.kind, plane.free.airfield, pickup.airfield]


@rare
def _can_take(sky: Sky, plane: Plane, place: int) -> bool:
    alone = sky.waiting[place : place + 1]
    return _try_manifest(
        sky, plane, alone, plane.free.airfield, plane.free_at, plane.flying_then, plane.reach_then
    ).allowed


@kernel
def end_of_duty(sky: Sky, plane: Plane) -> float:
    return min(plane.duty_ends, sky.now + sky.routes.max_duty, sky.dusk)


@rare
def route_is_open(sky: Sky, kind: int, here: int, there: int) -> bool:
    while here != there and not sky.closed[here]:
        here = sky.routes.next_stop[kind, here, there]
    return not sky.closed[here]


@kernel
def can_get_home(sky: Sky, plane: Plane, here: int, time: float, flying_left: float, reach: float) -> bool:
    way = trip(sky.routes, plane.kind, here, sky.routes.base[plane.kind], 0.0, reach)
    over = time + way.minutes
    return over < math.inf and over <= end_of_duty(sky, plane) + GRACE and way.flying <= flying_left + GRACE


@rare
def could_ever_fly(sky: Sky, terms: Order) -> bool:
    """Whether some plane can take an order, and fly it from its base and back in one duty."""
    routes = sky.routes
    for plane in sky.planes:
        fits = terms.weight <= routes.payload[plane.kind] + GRACE and terms.volume <= routes.volume[plane.kind] + GRACE
        if fits and may_carry(routes, plane.kind, plane.number, terms):
            way = round_trip(routes, plane.kind, terms.origin, terms.destination, terms.weight)
            duty = way.minutes + terms.loading + terms.unloading
            if duty < routes.max_duty + GRACE and way.flying < routes.max_flying + GRACE:
                return True
    return False


@kernel
def weight_aboard(sky: Sky, manifest: Ints) -> float:
    weight = 0.0
    for slot in manifest:
        if sky.shipments[slot].status == Status.ABOARD:
            weight += sky.shipments[slot].terms.weight
    return weight


@rare
def _try_manifest(sky: Sky, plane: Plane, manifest: Ints, here: int, time: float, flying: float, reach: float) -> Trial:
    """Fetch what is not aboard, then deliver it all."""
    routes, kind = sky.routes, plane.kind
    load, weight, volume, allowed = weight_aboard(sky, manifest), 0.0, 0.0, True
    for delivering in (False, True):
        for slot in manifest:
            terms = sky.shipments[slot].terms
            if delivering or sky.shipments[slot].status != Status.ABOARD:
                there = terms.destination if delivering else terms.origin
                way = trip(routes, kind, here, there, load, reach)
                time, flying, reach = time + way.minutes, flying - way.flying, way.reach
                allowed = allowed and (sky.closures == 0 or route_is_open(sky, kind, here, there))
                if delivering:
                    time = max(time, terms.unload_from)
                    weight += terms.weight
                    volume += terms.volume
                    allowed = allowed and time <= last_delivery(terms) + GRACE
                else:
                    allowed = allowed and time <= terms.load_by + GRACE and may_carry(routes, kind, plane.number, terms)
                load += -terms.weight if delivering else terms.weight
                time += terms.unloading if delivering else terms.loading
                here = there
    fits = weight <= routes.payload[kind] + GRACE and volume <= routes.volume[kind] + GRACE
    return Trial(time, flying, reach, allowed and fits and can_get_home(sky, plane, here, time, flying, reach))


@rare
def forecast(sky: Sky, plane: Plane) -> None:
    """Work out where and when a plane will be idle."""
    manifest = sky.manifests[plane.number, : plane.cargo]
    start = plane.to if plane.flying else plane.at
    time = plane.due if plane.busy and not plane.broken else sky.now
    trial = _try_manifest(sky, plane, manifest, start.airfield, time, plane.flying_left, plane.reach)
    plane.free_at, plane.flying_then, plane.reach_then = trial.ends, trial.flying_left, trial.reach
    put(plane.free, sky.shipments[manifest[-1]].drop if plane.cargo else start)


@rare
def book(sky: Sky, plane: Plane, slot: int) -> None:
    """Add a shipment where it delays the plane least, if that is allowed and it is not out of the way."""
    manifest, count, terms = sky.manifests[plane.number], plane.cargo, sky.shipments[slot].terms
    if count == MAX_ABOARD:
        return
    here = plane.at.airfield
    best, limit = -1, math.inf
    if count:  # it may add no more time than flying it alone would take
        alone = sky.routes.minutes[plane.kind, terms.origin, terms.destination] + terms.loading + terms.unloading
        limit = (
            _try_manifest(sky, plane, manifest[:count], here, sky.now, plane.flying_left, plane.reach).ends
            + alone
            + GRACE
        )
    manifest[count] = slot
    for place in range(count, -1, -1):
        trial = _try_manifest(sky, plane, manifest[: count + 1], here, sky.now, plane.flying_left, plane.reach)
        if trial.allowed and trial.ends < limit:
            best, limit = place, trial.ends
        if place:
            manifest[place], manifest[place - 1] = manifest[place - 1], slot
    # The trials left it at the front. Slide it to its place, or off the end.
    for place in range(best if best >= 0 else count):
        manifest[place], manifest[place + 1] = manifest[place + 1], slot
    if best >= 0:
        plane.cargo += 1
        plane.booked += 1
        dequeue(sky, slot, Status.BOOKED)


@rare
def top_up(sky: Sky, plane: Plane, airfield: int) -> None:
    """Book whatever else at an airfield can ride along: the most urgent first, then the oldest."""
    room = sky.routes.payload[plane.kind] + GRACE
    for slot in sky.manifests[plane.number, : plane.cargo]:
        room -= sky.shipments[slot].terms.weight
    for priority in range(URGENT, LOW - 1, -1):
        place = 0
        while place < sky.queue:
            slot = sky.waiting[place]
            terms = sky.shipments[slot].terms
            if terms.origin == airfield and terms.priority == priority and terms.weight <= room:
                book(sky, plane, slot)
            if sky.shipments[slot].status == Status.WAITING:
                place += 1
            else:
                room -= terms.weight


@rare
def release(sky: Sky, plane: Plane) -> None:
    """Offer again what a plane had booked but has not loaded."""
    manifest, kept = sky.manifests[plane.number], 0
    for slot in manifest[: plane.cargo]:
        if sky.shipments[slot].status == Status.ABOARD:
            manifest[kept] = slot
            kept += 1
        else:
            enqueue(sky, slot)
    plane.cargo, plane.booked = kept, 0
