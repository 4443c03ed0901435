"""What happens among airfields whatever the planes do."""

import math

from haulwise.freight.engine.common import announce, note, put
from haulwise.freight.engine.jobs import could_ever_fly, last_delivery
from haulwise.freight.engine.state import Event, Run, Status
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import DAY
from haulwise.kernel import kernel, rare


@kernel
def next_outside_event(run: Run) -> float:
    appeared, time = run.tally[0].appeared, run.next_dawn
    if appeared < len(run.orders):
        time = min(time, run.orders[appeared].ready)
    if run.next_booking < len(run.bookings):
        time = min(time, run.bookings[run.next_booking])
    if run.next_edge < len(run.closure_edges):
        time = min(time, run.closure_edges[run.next_edge].time)
    return max(time, run.sky.now)


@rare
def outside_events(run: Run) -> None:
    """Days begin, airfields close and open, orders are booked and appear, and those whose time has passed are lost."""
    _begin_days(run)
    _close_and_open(run)
    _announce_orders(run)
    if len(run.bookings):
        _show_bookings(run)
    _drop_missed_orders(run)


@kernel
def _begin_days(run: Run) -> None:
    sky = run.sky
    while run.next_dawn <= sky.now:
        sky.dusk = run.next_dawn + sky.routes.dusk - sky.routes.dawn
        run.next_dawn += DAY
        for plane in sky.planes:
            plane.duty_ends, plane.flying_left = math.inf, sky.routes.max_flying
            plane.has_flown = False
            if plane.at.airfield != sky.routes.base[plane.kind]:
                run.tally[0].cost += sky.routes.per_night[plane.kind]


@kernel
def _close_and_open(run: Run) -> None:
    sky = run.sky
    while run.next_edge < len(run.closure_edges) and run.closure_edges[run.next_edge].time <= sky.now:
        edge = run.closure_edges[run.next_edge]
        sky.closed[edge.airfield] += edge.change
        sky.closures += edge.change
        run.next_edge += 1
        spot = sky.airfields[edge.airfield]
        # Closures may overlap, so only the first to start and the last to end are events.
        if edge.change > 0 and sky.closed[edge.airfield] == 1:
            note(run, Event.CLOSES, -1, -1, spot, spot, 0.0)
        elif edge.change < 0 and sky.closed[edge.airfield] == 0:
            note(run, Event.OPENS, -1, -1, spot, spot, 0.0)


@kernel
def _announce_orders(run: Run) -> None:
    sky, tally = run.sky, run.tally[0]
    while tally.appeared < len(run.orders) and run.orders[tally.appeared].ready <= sky.now:
        shipment = sky.shipments[tally.appeared]
        shipment.terms = run.orders[tally.appeared]
        put(shipment.pickup, sky.airfields[shipment.terms.origin])
        put(shipment.drop, sky.airfields[shipment.terms.destination])
        if not could_ever_fly(sky, shipment.terms):
            shipment.terms.load_by = -math.inf  # so that it is missed at once
        announce(run, tally.appeared)


@kernel
def _show_bookings(run: Run) -> None:
    sky = run.sky
    while run.next_booking < len(run.bookings) and run.bookings[run.next_booking] <= sky.now:
        run.next_booking += 1
    sky.bookings = 0
    for order in run.orders[run.tally[0].appeared :]:
        if order.ready > sky.now + run.longest_notice + GRACE or sky.bookings == len(sky.booked):
            break
        if order.ready - order.notice <= sky.now:
            sky.booked[sky.bookings] = order
            sky.bookings += 1


@kernel
def _drop_missed_orders(run: Run) -> None:
    sky, tally = run.sky, run.tally[0]
    kept = 0
    for slot in sky.waiting[: sky.queue]:
        shipment = sky.shipments[slot]
        if min(shipment.terms.load_by, last_delivery(shipment.terms)) + GRACE < sky.now:
            shipment.status = Status.GONE
            tally.missed += 1
            note(run, Event.MISSED, -1, shipment.number, shipment.pickup, shipment.drop, 0.0)
        else:
            sky.waiting[kept] = slot
            kept += 1
    sky.queue = kept
