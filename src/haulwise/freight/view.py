"""What a scheduler written in Python sees, and how its orders reach the planes."""

import math
from collections.abc import Mapping
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.common import send
from haulwise.freight.engine.jobs import time_to_pickup
from haulwise.freight.engine.state import MOVE, NOWHERE, STAY, Sky
from haulwise.freight.orders import Order
from haulwise.freight.scenario import PRIORITIES
from haulwise.kernel import Floats2, entry

_SEEN = itemgetter(*map(Order.columns().index, ("weight", "due", "priority", "revenue", "penalty")))
_BOOKED = itemgetter(*map(Order.columns().index, ("origin", "destination", "ready")))


class Place(NamedTuple):
    x: float
    y: float
    airfield: str | None


class SeenShipment(NamedTuple):
    number: int
    pickup: Place
    drop: Place
    appeared: float
    weight: float
    due: float
    priority: str
    revenue: float = 0.0
    penalty: float = 0.0  # for each hour late


class SeenBooking(NamedTuple):
    """An order that is booked but not yet ready."""

    pickup: Place
    drop: Place
    ready: float
    weight: float
    due: float
    priority: str
    revenue: float
    penalty: float


class SeenPlane(NamedTuple):
    number: int
    idle: bool  # only an idle plane takes an order
    at: Place
    bound_for: SeenShipment | None  # its standing order, on the square
    free: Place  # where and when it expects to be idle
    free_at: float


class View:
    """The present, and of the future only what is booked. Times are steps on the square, and minutes among airfields.

    Its lists and `times` are copies that nothing here reads again, so a scheduler that changes them harms no run.
    """

    def __init__(self, sky: Sky, setting: Setting) -> None:
        self.now = sky.now
        self._sky, self._scenario = sky, setting.scenario
        self._names = tuple(setting.scenario.airfields)
        self._slots = sky.waiting[: sky.queue].tolist()
        self.waiting = [self._shipment(row) for row in np.asarray(sky.shipments)[self._slots].tolist()]
        self._places = {shipment.number: place for place, shipment in enumerate(self.waiting)}
        by_slot = dict(zip(self._slots, self.waiting, strict=True))
        rows = np.asarray(sky.planes)[["number", "idle", "at", "order", "free", "free_at"]].tolist()
        self._planes = [
            SeenPlane(number, idle, self._place(*at), by_slot.get(order), self._place(*free), free_at)
            for number, idle, at, order, free, free_at in rows
        ]
        self.planes, self.idle = list(self._planes), [plane for plane in self._planes if plane.idle]

    def time_to_pickup(self, plane: SeenPlane, shipment: SeenShipment) -> float:
        """After the work that the plane already has. Infinite if it cannot take the shipment."""
        return float(self._times[plane.number, self._places[shipment.number]])

    @cached_property
    def times(self) -> np.ndarray:
        """Every `time_to_pickup`, as [plane, place in `waiting`]."""
        return self._times.copy()

    @cached_property
    def booked(self) -> list[SeenBooking]:
        """The soonest first."""
        places, bookings = [self._place(*spot) for spot in np.asarray(self._sky.airfields).tolist()], []
        for terms in np.asarray(self._sky.booked)[: self._sky.bookings].tolist():
            origin, destination, ready = _BOOKED(terms)
            bookings.append(SeenBooking(places[origin], places[destination], ready, *_seen(terms)))
        return bookings

    @cached_property
    def _times(self) -> np.ndarray:
        times = np.empty((len(self._planes), len(self._slots)))
        _fill_times(self._sky, times)
        return times

    def _place(self, x: float, y: float, airfield: int) -> Place:
        return Place(x, y, None if airfield == NOWHERE else self._names[airfield])

    def _shipment(self, fields: tuple[Any, ...]) -> SeenShipment:
        """From a row of the sky's shipments as a tuple, which is far quicker to read than a record."""
        number, _status, _wanted, appeared, pickup, drop, terms = fields
        seen = (0, math.inf, "normal") if self._scenario.on_square else _seen(terms)
        return SeenShipment(number, self._place(*pickup), self._place(*drop), appeared, *seen)

    def give(self, orders: Any, scheduler: str) -> None:
        """Each plane's order is a waiting shipment, a place to fly to, or None to stay. Others keep theirs."""
        if not isinstance(orders, Mapping):
            raise InputError(f"{scheduler} must return a dictionary of orders by plane, not {orders!r:.60}.")
        for key, order in orders.items():
            number = key.number if isinstance(key, SeenPlane) else key
            if not (isinstance(number, int | np.integer) and 0 <= number < len(self._planes)):
                raise InputError(
                    f"{scheduler} gave an order to {key!r:.60}, which is no plane. Use those in view.idle."
                )
            if not self._planes[number].idle:
                raise InputError(f"{scheduler} gave an order to plane {number}, which is busy. Use those in view.idle.")
            try:
                _give(self._sky, int(number), *self._understood(self._planes[number], order))
            except (TypeError, ValueError) as error:
                raise InputError(f"{scheduler} gave plane {number} the order {order!r:.60}: {error}") from None

    def _understood(self, plane: SeenPlane, order: Any) -> tuple[int, float, float, int]:
        """An order as the engine takes it: STAY, MOVE or a slot, and then the x, y and airfield to move to."""
        if order is None:
            return STAY, 0.0, 0.0, NOWHERE
        if isinstance(order, SeenShipment):
            is_waiting = order.number in self._places
            if not is_waiting or (not self._scenario.on_square and self.time_to_pickup(plane, order) == math.inf):
                raise ValueError("it cannot take that. Choose from view.waiting, where time_to_pickup is finite.")
            return self._slots[self._places[order.number]], 0.0, 0.0, NOWHERE
        if not self._scenario.on_square:
            name = str(order.airfield if isinstance(order, Place) else order)
            if (airfield := self._scenario.places.find(name)) is None:
                raise ValueError(f"that is neither a shipment nor an airfield. {suggest(name, self._names)}")
            return MOVE, 0.0, 0.0, airfield
        if not isinstance(order, tuple | list | np.ndarray) or not all(abs(value) < 1e12 for value in order[:2]):
            raise ValueError("give a shipment, a point (x, y), or None.")
        x, y = order[:2]
        return MOVE, float(x), float(y), NOWHERE


def _seen(terms: tuple[Any, ...]) -> tuple[Any, ...]:
    weight, due, priority, revenue, penalty = _SEEN(terms)
    return weight, due, PRIORITIES[priority], revenue, penalty


@entry
def _fill_times(sky: Sky, times: Floats2) -> None:
    for plane in sky.planes:
        for place in range(min(sky.queue, times.shape[1])):
            times[plane.number, place] = time_to_pickup(sky, plane, place)


@entry
def _give(sky: Sky, number: int, order: int, x: float, y: float, airfield: int) -> None:
    plane = sky.planes[number]
    send(sky, plane, order)
    plane.goal.x, plane.goal.y, plane.goal.airfield = x, y, airfield
