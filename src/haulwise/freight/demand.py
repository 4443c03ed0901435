"""What a run among airfields is dealt: its orders and its weather. Neither depends on the scheduler."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from haulwise.errors import InputError
from haulwise.freight.order_files import read_orders
from haulwise.freight.orders import UNPINNED, WINDOWS, Order, OrderBook, minutes_from
from haulwise.freight.scenario import DAY, HOUR, MAX_ORDERS, PRIORITIES, FreightScenario
from haulwise.freight.stoppages import Rates, known_closures, rates_of

INVENTED_START = datetime(2027, 6, 7)  # a Monday, for invented orders when the scenario has no start
WEEK = 7 * DAY
_ORDERS, _WEATHER = range(2)


@dataclass(frozen=True)
class Demand:
    scenario: FreightScenario
    history: OrderBook | None
    midnight: datetime

    @cached_property
    def rates(self) -> Rates:
        return rates_of(self.scenario)

    @cached_property
    def has_revenue(self) -> bool:
        return bool(self.history.orders.revenue.any() if self.history else self.scenario.shipments.revenue)

    @property
    def start(self) -> float:
        return minutes_from(self.midnight, self.scenario.start)

    @property
    def end(self) -> float:
        return self.start + round(self.scenario.days * DAY, 6)

    def orders(self, seed: int, run: int) -> Any:
        """In the order in which they become ready."""
        random = np.random.default_rng([seed, run, _ORDERS])
        if self.history is None:
            orders = self._invented(random)
        elif self.scenario.shipments.history == "fit":
            orders = self._fitted(self.history.orders, random)
        else:
            orders = self.history.orders
        # What was ready before the start is still there, unless its time has passed.
        current = (orders["ready"] < self.end) & (np.minimum(orders["load_by"], orders["due"]) >= self.start)
        return orders[current][np.argsort(orders["ready"][current], kind="stable")]

    def _invented(self, random: np.random.Generator) -> Any:
        keys, airfields = self.scenario.shipments, self.scenario.airfields.values()
        count = random.poisson((keys.per_day or 0) * self.scenario.days)
        lanes = np.outer([each.sends for each in airfields], [each.receives for each in airfields])
        np.fill_diagonal(lanes, 0)
        if not lanes.any():
            raise InputError("No airfield sends to another. Give one `sends`, and another `receives`, above 0.")
        origin, destination = np.divmod(random.choice(lanes.size, count, p=lanes.ravel() / lanes.sum()), len(lanes))
        shares = np.array([keys.priorities.get(name, 0) for name in PRIORITIES])
        ready = np.floor(random.uniform(self.start, self.end, count))
        lightest, heaviest = keys.weight
        weight = np.exp(random.uniform(np.log(lightest), np.log(heaviest), count)).round().clip(lightest, heaviest)
        return Order.table(
            count,
            origin=origin,
            destination=destination,
            weight=weight,
            priority=random.choice(len(shares), count, p=shares / shares.sum()),
            ready=ready,
            load_by=np.inf,
            unload_from=-np.inf,
            due=ready + np.ceil(HOUR * random.uniform(*keys.window, count)) if keys.window else np.inf,
            pinned=UNPINNED,
            split=keys.split,
            revenue=(keys.revenue or 0) * weight,
            penalty=keys.penalty,
            notice=HOUR * keys.notice,
        )

    def _fitted(self, past: Any, random: np.random.Generator) -> Any:
        """A Poisson process of past orders, each at its own time of the week, or of the day if the history is short."""
        first = np.floor(past.ready.min() / DAY) * DAY
        days = int((past.ready.max() - first) // DAY) + 1
        cycle = WEEK if days >= 7 else DAY
        # Each weekday's orders are spread over the number of times that weekday occurs in the history.
        occurrences = np.bincount(np.arange(days) % int(cycle / DAY))
        weekday = ((past.ready - first) % cycle // DAY).astype(int)
        rate = 1 / occurrences[weekday]
        if per_day := self.scenario.shipments.per_day:
            rate *= per_day * cycle / DAY / rate.sum()
        cycles = int(np.ceil((self.end - self.start) / cycle))
        if rate.sum() * (self.end - self.start) / cycle > MAX_ORDERS:
            raise InputError(f"At the history's rate a run has over {MAX_ORDERS:,} orders. Lower days.")
        orders = past[np.repeat(np.arange(len(past)), random.poisson(rate * cycles))]
        ready = self.start + (orders.ready - self.start) % cycle + cycle * random.integers(cycles, size=len(orders))
        shift = ready - orders.ready
        for key in WINDOWS:
            orders[key] += shift
        return orders

    def closures(self, seed: int, run: int) -> Any:
        """The scenario's own closures, and the weather's."""
        random = np.random.default_rng([seed, run, _WEATHER])
        drawn = self.rates.closures(random, self.start, self.end, some_under_way=True)
        return np.concatenate([known_closures(self.scenario, self.midnight), drawn])


def demand_of(scenario: FreightScenario) -> Demand:
    keys = scenario.shipments
    if keys.orders is not None:
        history = read_orders(keys.orders, scenario)
        return Demand(scenario, history, history.midnight)
    if keys.per_day is None:
        raise InputError(f"{scenario.name} has no demand. Set shipments.per_day, or name a file in shipments.orders.")
    if scenario.closures and scenario.start is None:
        raise InputError(f"{scenario.name} has closures on given dates, so it needs a start, such as 2027-06-07.")
    return Demand(scenario, None, scenario.midnight or INVENTED_START)
