"""Flying among airfields: legs with turnarounds, several shipments to a plane, duty, weather and breakdowns."""

import math

from haulwise.freight.engine.common import count_delivered, count_loaded, note, put, send
from haulwise.freight.engine.jobs import book, can_get_home, end_of_duty, forecast, release, top_up, weight_aboard
from haulwise.freight.engine.state import MOVE, STAY, Event, Plane, Run, Sky, Status
from haulwise.freight.fuel import NO_WAY, next_landing, reach_at_take_off, trip
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import HOUR, URGENT
from haulwise.kernel import kernel, rare
from haulwise.kernel.streams import exponential


@kernel
def occupy(sky: Sky, plane: Plane, minutes: float) -> None:
    if minutes > 0:
        plane.busy = True
        plane.idle = False
        plane.due = sky.now + minutes


@rare
def take_off(run: Run, plane: Plane, bound_for: int) -> bool:
    """Start the turnaround and the next leg toward an airfield, if fuel, weather and duty allow."""
    sky, routes, tally = run.sky, run.sky.routes, run.tally[0]
    here = plane.at.airfield
    load = weight_aboard(sky, sky.manifests[plane.number, : plane.cargo])
    reach = reach_at_take_off(routes, plane.kind, here, load, plane.reach)
    there = next_landing(routes, plane.kind, here, bound_for, load, reach)
    if there == NO_WAY:
        return False
    minutes, flying = routes.minutes[plane.kind, here, there], routes.flying[plane.kind, here, there]
    on_duty = sky.now + minutes <= end_of_duty(sky, plane) + GRACE and flying <= plane.flying_left + GRACE
    if sky.closed[here] or sky.closed[there] or not on_duty:
        return False
    put(plane.to, sky.airfields[there])
    plane.duty_ends = end_of_duty(sky, plane)
    plane.flying = plane.busy = True
    plane.idle = False
    plane.due = sky.now + minutes
    plane.flying_left -= flying
    run.sound_for[plane.number] -= flying
    plane.reach = reach - routes.km[here, there]
    tally.cost += flying * routes.per_minute[plane.kind] + (0.0 if plane.has_flown else routes.per_day[plane.kind])
    plane.has_flown = True
    tally.airborne += flying
    tally.flown += routes.km[here, there]
    if plane.cargo == plane.booked:
        tally.flown_empty += routes.km[here, there]
    note(run, Event.DEPARTS, plane.number, -1, plane.at, plane.to, plane.due)
    return True


@rare
def finish(run: Run, plane: Plane) -> None:
    """A plane's leg, cargo handling or repair is over."""
    if plane.flying:
        put(plane.at, plane.to)
        note(run, Event.LANDS, plane.number, -1, plane.at, plane.at, 0.0)
    elif plane.broken:
        note(run, Event.REPAIRED, plane.number, -1, plane.at, plane.at, 0.0)
    plane.flying = plane.busy = plane.broken = False
    plane.due = math.inf


@rare
def work(run: Run, plane: Plane) -> None:
    """A plane on the ground does what its manifest asks, until it is busy, held or idle."""
    sky = run.sky
    plane.held = plane.broken
    while not plane.busy and not plane.held:
        first = sky.shipments[sky.manifests[plane.number, 0] if plane.cargo else 0]  # not used if it has no cargo
        if plane.cargo and not plane.booked and first.terms.destination == plane.at.airfield:
            _unload(run, plane)
        elif run.sound_for[plane.number] <= 0:
            _break_down(run, plane)
        elif not plane.cargo:
            break
        elif plane.booked and first.terms.origin != plane.at.airfield:
            if not take_off(run, plane, first.terms.origin):
                release(sky, plane)
        elif not _load(run, plane) and plane.cargo:
            plane.held = not take_off(run, plane, first.terms.destination)
    plane.idle = not plane.busy and not plane.cargo and sky.now < end_of_duty(sky, plane)
    plane.held = plane.held or not (plane.busy or plane.idle)
    forecast(sky, plane)


@kernel
def _load(run: Run, plane: Plane) -> bool:
    """Take aboard what is booked, and whatever else here can ride along. False if there is nothing to load."""
    sky = run.sky
    top_up(sky, plane, plane.at.airfield)
    if not plane.booked:
        return False
    minutes = 0.0
    for slot in sky.manifests[plane.number, : plane.cargo]:
        if sky.shipments[slot].status == Status.BOOKED:
            sky.shipments[slot].status = Status.ABOARD
            minutes += sky.shipments[slot].terms.loading
            count_loaded(run, plane, sky.shipments[slot])
    plane.booked = 0
    plane.duty_ends = end_of_duty(sky, plane)
    occupy(sky, plane, minutes)
    return True


@kernel
def _unload(run: Run, plane: Plane) -> None:
    sky, tally, manifest = run.sky, run.tally[0], run.sky.manifests[plane.number]
    shipment = sky.shipments[manifest[0]]
    if sky.now < shipment.terms.unload_from:
        plane.busy, plane.due = True, shipment.terms.unload_from
        return
    plane.cargo -= 1
    for place in range(plane.cargo):
        manifest[place] = manifest[place + 1]
    count_delivered(run, plane, shipment)
    if sky.now > shipment.terms.due + GRACE:
        tally.late += 1
        tally.penalties += shipment.terms.penalty * (sky.now - shipment.terms.due) / HOUR
    if shipment.terms.priority == URGENT:
        tally.urgent += 1
    tally.weight += shipment.terms.weight
    tally.revenue += shipment.terms.revenue
    occupy(sky, plane, shipment.terms.unloading)


@kernel
def _break_down(run: Run, plane: Plane) -> None:
    """The fault is found on the ground. What is aboard stays there."""
    release(run.sky, plane)
    plane.broken = plane.held = True
    occupy(run.sky, plane, run.repair * exponential(run.streams, plane.number))
    run.sound_for[plane.number] = run.breaks_every * exponential(run.streams, plane.number)
    note(run, Event.BREAKS_DOWN, plane.number, -1, plane.at, plane.at, 0.0)


@rare
def obey(run: Run) -> bool:
    """Idle planes follow their orders. True if one must be asked again, because another plane took its shipment."""
    sky, ask_again = run.sky, False
    for plane in sky.planes:
        order = plane.order
        send(sky, plane, STAY)
        if plane.idle and order >= 0:
            if sky.shipments[order].status != Status.WAITING:
                ask_again = True
                continue
            book(sky, plane, order)
            if plane.booked:
                top_up(sky, plane, sky.shipments[order].terms.origin)
        elif plane.idle and order == MOVE:
            _reposition(run, plane)
        if order != STAY:
            work(run, plane)
    if not ask_again:
        for plane in sky.planes:
            if plane.idle:
                _head_home_in_time(run, plane)
    return ask_again


@kernel
def _reposition(run: Run, plane: Plane) -> None:
    sky, here, there = run.sky, plane.at.airfield, plane.goal.airfield
    way = trip(sky.routes, plane.kind, here, there, 0.0, plane.reach)
    if here != there and can_get_home(
        sky, plane, there, sky.now + way.minutes, plane.flying_left - way.flying, way.reach
    ):
        take_off(run, plane, there)


@kernel
def _head_home_in_time(run: Run, plane: Plane) -> None:
    """An idle plane leaves for its base in time to end its duty there."""
    sky, base = run.sky, run.sky.routes.base[plane.kind]
    leave = (
        min(plane.duty_ends, sky.dusk) - trip(sky.routes, plane.kind, plane.at.airfield, base, 0.0, plane.reach).minutes
    )
    plane.due = math.inf
    if plane.at.airfield == base:
        return
    if leave > sky.now + GRACE:
        plane.due = leave
    else:
        take_off(run, plane, base)
        forecast(sky, plane)
