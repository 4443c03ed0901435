"""Divides an order that is too heavy or too bulky for any aircraft into equal parts, where that is allowed."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from haulwise.freight.fuel import round_trip
from haulwise.freight.orders import Order, may_carry
from haulwise.freight.routes import GRACE, Routes
from haulwise.kernel import Ints, Table, entry

MOST_PARTS = 100


def count_parts(orders: Any, routes: Routes, kinds: Sequence[int]) -> Ints:
    """The fewest parts that some aircraft could fly. `kinds` has the type of each aircraft."""
    parts = np.ones(len(orders), int)
    if orders["split"].any():
        _count_parts(routes, np.array(kinds), orders.view(np.ndarray), parts)
    return parts


@entry
def _count_parts(routes: Routes, kinds: Ints, orders: Table[Order], parts: Ints) -> None:
    for number in range(len(orders)):
        order, fewest = orders[number], MOST_PARTS + 1
        for aircraft in range(len(kinds)):
            kind = kinds[aircraft]
            if order.split and may_carry(routes, kind, aircraft, order):
                loads = max(order.weight / routes.payload[kind], order.volume / routes.volume[kind], 1.0)
                for count in range(math.ceil(min(loads, fewest) - GRACE), fewest):
                    if (
                        round_trip(routes, kind, order.origin, order.destination, order.weight / count).flying
                        < math.inf
                    ):
                        fewest = count
                        break
        parts[number] = fewest if fewest <= MOST_PARTS else 1


def in_parts(orders: Any, parts: Ints) -> Any:
    if (parts == 1).all():
        return orders
    divided = np.repeat(orders, parts)
    for key in ("weight", "volume", "revenue", "penalty", "loading", "unloading"):
        divided[key] /= np.repeat(parts, parts)
    return divided
