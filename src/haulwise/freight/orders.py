"""Orders and their terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from haulwise.errors import InputError
from haulwise.freight.routes import Routes
from haulwise.kernel import Record, kernel

SEPARATOR = ";"  # between the orders in one cell of a schedule
# An order's times, each with what stands for it when it is not given.
WINDOWS = {"ready": 0.0, "load_by": np.inf, "unload_from": -np.inf, "due": np.inf}
UNPINNED, NOT_IN_FLEET = -1, -2  # in place of an order's aircraft


class Order(Record):
    """Times are minutes from the book's midnight. A window bounds when the loading or unloading starts."""

    origin: int
    destination: int
    weight: float
    priority: int
    ready: float
    load_by: float
    unload_from: float
    due: float
    loading: float  # minutes, besides the aircraft's turnaround
    unloading: float
    volume: float
    goods: int  # a bit for each kind that some aircraft may not carry
    pinned: int  # to an aircraft
    locked: bool
    split: bool  # it may be
    revenue: float  # 0 if none is stated
    penalty: float  # for each hour late; with none, it may not be late
    notice: float  # how long before it is ready it was booked


class Marks(NamedTuple):
    """An order's goods and aircraft, as its file names them."""

    goods: str | None = None
    aircraft: str | None = None


@kernel
def may_carry(routes: Routes, kind: int, aircraft: int, order: Order) -> bool:
    """As far as its pin and its goods go."""
    return order.pinned in (UNPINNED, aircraft) and not order.goods & routes.barred_goods[kind]


@dataclass(frozen=True)
class OrderBook:
    names: list[str]
    orders: Any  # Table[Order]
    midnight: datetime
    notes: tuple[str, ...] = ()
    marks: Mapping[str, Marks] = field(default_factory=dict)  # by name

    def marks_of(self, order: int) -> Marks:
        return self.marks.get(self.names[order], Marks())

    def clock(self, minutes: float | None) -> datetime | None:
        if minutes is None or not np.isfinite(minutes):
            return None
        try:
            return self.midnight + timedelta(minutes=float(minutes))
        except OverflowError:
            advice = "Check the orders' dates, and the scenario's start and shipments.window."
            raise InputError(f"A time in the plan falls outside the years 1 to 9999. {advice}") from None


def minutes_from(midnight: datetime, moment: datetime | None, otherwise: float = 0.0) -> float:
    return otherwise if moment is None else (moment - midnight) / timedelta(minutes=1)


def order_table(rows: Iterable[tuple[Any, ...]]) -> Any:
    return np.array(list(rows), Order.dtype).view(np.recarray)
