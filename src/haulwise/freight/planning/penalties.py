"""What a tour costs besides its flying: lateness, cargo that rides about, and changes to what was posted."""

import math

from haulwise.freight.planning.week import Week, airfield_of, order_of, unloads
from haulwise.freight.routes import GRACE
from haulwise.kernel import Ints, kernel

SAME_TIME = 0.5  # minutes within which a flight still keeps its posted time


@kernel
def charge_for_departure(week: Week, loadings: Ints, departs: float) -> None:
    """Half of the cost of retiming is for an order's departure, and half for its arrival."""
    for stop in loadings:
        job = week.jobs[order_of(stop)]
        job.departs = departs
        if abs(departs - job.posted_departure) > SAME_TIME:
            week.penalty += week.retiming / 2 * job.posted


@kernel
def charge_for_delivery(week: Week, number: int, which: int, landed: float, unloaded: float) -> None:
    order, job = week.orders[which], week.jobs[which]
    week.penalty += job.haste * (unloaded - order.ready)
    if unloaded > job.promised + GRACE:
        week.penalty += job.if_late + job.per_minute_late * (unloaded - job.promised)
    if len(week.stoppages) and not job.aboard:
        week.penalty += week.riding * _minutes_riding(week, number, which, landed)
    if job.posted:
        shift = abs(landed - job.posted_arrival)
        cost = week.shifting * shift
        if shift > SAME_TIME:
            cost += week.retiming / 2
        if job.posted_tour != number:
            cost += week.moving
        week.penalty += job.posted * cost


@kernel
def _minutes_riding(week: Week, number: int, which: int, landed: float) -> float:
    """For how long an order could have been at its destination, had that not been closed."""
    order, kind = week.orders[which], week.tours[number].kind
    trip = week.routes.minutes[kind, order.origin, order.destination] - week.routes.turnaround[kind]
    soonest, minutes = week.jobs[which].departs + trip, 0.0
    for index in range(week.first_stoppage[order.destination], week.first_stoppage[order.destination + 1]):
        closure = week.stoppages[index]
        minutes += max(min(closure.end, landed) - max(closure.start, soonest), 0.0)
    return minutes


@kernel
def posted_arrival(week: Week, number: int, stops: Ints, place: int) -> float:
    """Of what is unloaded from `place` on, at that airfield."""
    arrive = -math.inf
    if not week.moving:  # nothing has been posted
        return arrive
    for later in range(place, len(stops)):
        job = week.jobs[order_of(stops[later])]
        if not unloads(stops[later]) or airfield_of(week, stops[later]) != airfield_of(week, stops[place]):
            break
        if job.posted_tour == number and not job.haste:
            arrive = max(arrive, job.posted_arrival)
    return arrive
