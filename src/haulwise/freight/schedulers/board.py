"""What the matching schedulers share: giving the orders, and sending spare planes where they will be wanted."""

import math

from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.common import move, send
from haulwise.freight.engine.jobs import travel_time
from haulwise.freight.engine.state import STAY, Plane, Sky
from haulwise.freight.orders import Order, may_carry
from haulwise.freight.schedulers.matching import Matching, new_matching, solve
from haulwise.freight.schedulers.patience import MOST_WEIGHED, overdue
from haulwise.kernel import Bundle, kernel, rare


class Board(Bundle):
    """The memory of `assignment`, which the others build on."""

    patience: float
    matching: Matching


def new_board(setting: Setting, patience: float) -> Board:
    shipments = min(setting.most_waiting, MOST_WEIGHED)
    return Board(patience=patience, matching=new_matching(len(setting.planes), shipments))


@kernel
def pressure(sky: Sky, place: int, patience: float) -> float:
    """The time that it is worth flying further to serve an overdue shipment, which soon outweighs all else."""
    late = overdue(sky, place, patience)
    return min(late, 1e6) + sky.trip if late else 0.0


@rare
def give_orders(sky: Sky, matching: Matching) -> None:
    solve(matching)
    for plane in sky.planes:
        if plane.idle:
            place = matching.chosen[plane.number]
            send(sky, plane, sky.waiting[place] if place >= 0 else STAY)


@rare
def reposition(sky: Sky) -> None:
    """Each post, the best first, gets the nearest spare plane."""
    for post in sky.posts:
        best, soonest = -1, math.inf
        for plane in sky.planes:
            if plane.idle and plane.order == STAY:
                time = travel_time(sky, plane, plane.at, post)
                if time < soonest:
                    best, soonest = plane.number, time
        if best < 0:
            return
        move(sky, sky.planes[best], post)


@rare
def meet_bookings(sky: Sky) -> None:
    """The nearest spare plane leaves for a booked order before it is ready, if leaving then would be too late."""
    for terms in sky.booked[: sky.bookings]:
        best, soonest = -1, math.inf
        for plane in sky.planes:
            if plane.idle and plane.order == STAY and _could_lift(sky, plane, terms):
                time = sky.routes.minutes[plane.kind, plane.at.airfield, terms.origin]
                if time < soonest:
                    best, soonest = plane.number, time
        if best >= 0 and terms.ready <= sky.now + soonest + sky.trip:
            trip = terms.loading + sky.routes.minutes[sky.planes[best].kind, terms.origin, terms.destination]
            last_loading = min(terms.load_by, min(terms.due, sky.dusk) - trip)
            if max(terms.ready, sky.now + soonest) <= last_loading < terms.ready + soonest:
                move(sky, sky.planes[best], sky.airfields[terms.origin])


@kernel
def _could_lift(sky: Sky, plane: Plane, terms: Order) -> bool:
    return terms.weight <= sky.routes.payload[plane.kind] and may_carry(sky.routes, plane.kind, plane.number, terms)
