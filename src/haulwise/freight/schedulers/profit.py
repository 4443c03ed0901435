"""`assignment` and `lookahead` where orders earn revenue: the matching that earns most, less what it costs to fly.

A plane that nothing would pay stays where it is, while cargo gathers. An urgent order, or one with no revenue,
is flown whatever it costs.
"""

import math

import numpy as np

from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.jobs import time_to_pickup
from haulwise.freight.engine.state import Plane, Scheduler, Sky
from haulwise.freight.orders import Order
from haulwise.freight.scenario import DAY, HOUR, URGENT
from haulwise.freight.schedulers.board import Board, give_orders
from haulwise.freight.schedulers.matching import set_cost
from haulwise.freight.schedulers.patience import weighed
from haulwise.kernel import Bundle, Floats, Floats2, Floats3, Record, Table, entry, kernel

SOON = 4 * HOUR  # an order booked to be ready within this is worth allowing for
MUST_FLY = 100.0  # typical trips' costs
KG, REVENUE = range(2)


class ProfitWeights(Record):
    """Each adds a share of some sum of money to a pair's margin."""

    same_airfield: float  # of the revenue that could ride along for other airfields
    onward: float  # of what waits at the drop-off
    onward_booked: float  # of what is booked from there
    worth_waiting_for: float  # of what is booked from the pickup, if the deadline is far off
    homeward: float  # of the cost of ending farther from base
    deadline: float  # of the revenue, when it is due now; nothing when that is over a day away
    penalty: float  # of ten hours' penalty, likewise
    minutes: float  # of the cost of flying for as long as the job takes
    busy: float  # of a typical trip's cost, if the plane has other work first
    any_job: float  # of a typical trip's cost


class Earnings(Bundle):
    board: Board
    weights: Table[ProfitWeights]  # one row
    waiting: Floats2  # [airfield, KG or REVENUE]
    booked: Floats2
    on_lane: Floats3  # [from, to, KG or REVENUE]


def new_profit_seeker(setting: Setting, board: Board, weights: Floats) -> Scheduler:
    count = len(setting.airfields)
    sums = {"waiting": np.zeros((count, 2)), "booked": np.zeros((count, 2)), "on_lane": np.zeros((count, count, 2))}
    return Scheduler(seek_profit, Earnings(board=board, weights=weights.view(ProfitWeights.dtype), **sums))


@entry
def seek_profit(sky: Sky, memory: Earnings) -> None:
    matching = memory.board.matching
    matching.planes, matching.shipments = len(sky.planes), weighed(sky)
    _add_up(sky, memory)
    for place in range(matching.shipments):
        terms = sky.shipments[sky.waiting[place]].terms
        for plane in sky.planes:
            time = time_to_pickup(sky, plane, place)
            margin = _margin(sky, memory, plane, terms, time) if time < math.inf else -math.inf
            set_cost(matching, plane.number, place, -margin if margin > 0 else math.inf)
    give_orders(sky, matching)


@kernel
def _add(sums: Floats, terms: Order) -> None:
    sums[KG] += terms.weight
    sums[REVENUE] += terms.revenue


@kernel
def _add_up(sky: Sky, memory: Earnings) -> None:
    """Of the lanes, only those in use are cleared, since there may be a million."""
    for airfield in range(len(sky.airfields)):
        for column in (KG, REVENUE):
            memory.waiting[airfield, column] = memory.booked[airfield, column] = 0.0
    for slot in sky.waiting[: sky.queue]:
        terms = sky.shipments[slot].terms
        lane = memory.on_lane[terms.origin, terms.destination]
        lane[KG] = lane[REVENUE] = 0.0
    for slot in sky.waiting[: sky.queue]:
        terms = sky.shipments[slot].terms
        _add(memory.waiting[terms.origin], terms)
        _add(memory.on_lane[terms.origin, terms.destination], terms)
    for terms in sky.booked[: sky.bookings]:
        if terms.ready <= sky.now + SOON:
            _add(memory.booked[terms.origin], terms)


@kernel
def _revenue_in(room: float, kg: float, revenue: float) -> float:
    """Of as much of some cargo as fits."""
    return revenue if kg <= room else revenue * room / kg


@kernel
def _margin(sky: Sky, memory: Earnings, plane: Plane, terms: Order, to_pickup: float) -> float:
    """What a plane would gain by going for an order, with whatever else is bound the same way."""
    routes, weights, here, start, end = (
        sky.routes,
        memory.weights[0],
        plane.free.airfield,
        terms.origin,
        terms.destination,
    )
    flying, rate, payload = routes.flying[plane.kind], routes.per_minute[plane.kind], routes.payload[plane.kind]
    lane, waiting, booked, base = memory.on_lane[start, end], memory.waiting, memory.booked, routes.base[plane.kind]
    minutes = to_pickup + routes.minutes[plane.kind, start, end]
    earned = max(terms.revenue, _revenue_in(payload, lane[KG], lane[REVENUE]))
    margin = earned - rate * (flying[here, start] + flying[start, end])
    margin -= terms.penalty * max(sky.now + minutes - terms.due, 0.0) / HOUR
    if plane.idle and not plane.has_flown:
        margin -= routes.per_day[plane.kind] * minutes / min(routes.max_duty, DAY)
    if terms.priority == URGENT or not terms.revenue:
        margin += MUST_FLY * rate * sky.trip
    room = max(payload - lane[KG], 0.0)
    pressing = min(max(1 - (min(terms.due, terms.load_by) - sky.now) / DAY, 0.0), 1.0)
    elsewhere = _revenue_in(room, waiting[start, KG] - lane[KG], waiting[start, REVENUE] - lane[REVENUE])
    margin += weights.same_airfield * elsewhere
    margin += weights.onward * _revenue_in(payload, waiting[end, KG], waiting[end, REVENUE])
    margin += weights.onward_booked * _revenue_in(payload, booked[end, KG], booked[end, REVENUE])
    margin += weights.worth_waiting_for * (1 - pressing) * _revenue_in(room, booked[start, KG], booked[start, REVENUE])
    margin += weights.homeward * rate * (flying[end, base] - flying[here, base])
    margin += pressing * (weights.deadline * earned + weights.penalty * 10 * terms.penalty)
    return margin + rate * (
        weights.minutes * minutes + sky.trip * (weights.any_job + (0.0 if plane.idle else weights.busy))
    )
