"""From a scenario and its orders to an empty week of tours, with a price on everything that can be traded."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.errors import InputError
from haulwise.freight.orders import OrderBook, minutes_from
from haulwise.freight.planning.insertion import unload_first
from haulwise.freight.planning.tours import tour_cost
from haulwise.freight.planning.week import UNSCHEDULED, Job, Leg, Tour, Week, order_of
from haulwise.freight.routes import routes_of
from haulwise.freight.scenario import DAY, HOUR, MAX_DAYS, URGENT, FreightScenario
from haulwise.kernel import Ints, entry

MAX_PLANNED = 5000  # orders
MAX_TOURS = 5000
MAX_STOPS = 600  # in one tour

# Costs, in units of the dearest day's flying. One order outweighs any flying, and ten of the priority below.
PRIZE, PRIZE_RATIO = 100, 10
HASTE = 1 / 8  # for each hour until an urgent order is delivered


@dataclass(frozen=True)
class Problem:
    scenario: FreightScenario
    book: OrderBook
    week: Week
    start: float
    end: float
    days: list[int]  # tour = aircraft + number of aircraft * place in this list
    unit: float  # the cost of the dearest day's flying

    def tour_of(self, aircraft: int, time: float) -> int:
        """The tour of the day whose duty could be under way at that time."""
        day = int((time - self.week.routes.dawn) // DAY) if self.scenario.duty else 0
        return aircraft + len(self.scenario.fleet) * (day - self.days[0]) if day in self.days else UNSCHEDULED

    def stops(self, tour: int) -> list[int]:
        return self.week.stops[tour, : self.week.tours.count[tour]].tolist()

    def cost(self, tour: int, stops: Sequence[int]) -> float:
        return tour_cost(self.week, tour, np.array(stops, int)) if len(stops) <= self.week.stops.shape[1] else math.inf

    def record(self, tour: int, stops: Sequence[int]) -> None:
        """Fill the week's `legs`, `leg_of` and `served` for these stops."""
        self.week.recording = True
        self.cost(tour, stops)
        self.week.recording = False

    def assign(self, tour: int, stops: Sequence[int]) -> None:
        self.week.stops[tour, : len(stops)] = stops
        self.week.tours.count[tour] = len(stops)

    def keep_what_fits(self, tour: int, stops: Sequence[int], kept: Iterable[int] = ()) -> None:
        """Give a tour these stops or, if it cannot make them all, those of `kept` and the dearest orders it can."""

        def only(orders: set[int]) -> list[int]:
            chosen = np.array([stop for stop in stops if order_of(stop) in orders], int)
            _unload_first(self.week, chosen)
            return chosen.tolist()

        orders, wanted = set(kept), list(dict.fromkeys(order_of(stop) for stop in stops))
        if self.cost(tour, only(set(wanted))) < math.inf:
            self.assign(tour, only(set(wanted)))
            return
        fitting = [stop for stop in stops if order_of(stop) in orders]
        for order in sorted(wanted, key=lambda order: -self.week.jobs.prize[order]):
            trial = only(orders | {order})
            if self.cost(tour, trial) < math.inf:
                orders.add(order)
                fitting = trial
        self.assign(tour, fitting)


@entry
def _unload_first(week: Week, stops: Ints) -> None:
    unload_first(week, stops)


def problem_of(scenario: FreightScenario, book: OrderBook, stoppages: Any, cover_orders: bool) -> Problem:
    """With `cover_orders`, and no start in the scenario, the plan runs on for as long as the orders do."""
    routes, orders = routes_of(scenario), book.orders
    if len(orders) > MAX_PLANNED:
        raise InputError(f"A plan takes up to {MAX_PLANNED:,} orders, not {len(orders):,}. Plan fewer days at a time.")
    start = minutes_from(book.midnight, scenario.start)
    end = start + round(scenario.days * DAY, 6)
    if cover_orders and scenario.start is None:
        # A far-off deadline stands for none, so it adds no more than the plan's usual length.
        last = np.where(np.isfinite(orders.due), np.minimum(orders.due, orders.ready + end), orders.ready + DAY)
        end = max(end, DAY * math.ceil(last.max(initial=0) / DAY))
    days = [0]
    if scenario.duty:
        days = [day for day in range(-1, int(end // DAY) + 1) if start - routes.dusk < day * DAY < end - routes.dawn]
    kinds = list(scenario.fleet.values())
    if not 0 < len(days) * len(kinds) <= MAX_TOURS or end - start > MAX_DAYS * DAY:
        raise InputError(
            f"The plan from {book.midnight:%Y-%m-%d} would have {len(days) * len(kinds):,} aircraft-days over "
            f"{(end - start) / DAY:g} days. It takes from 1 to {MAX_TOURS:,}, within a year. "
            "Check the orders' dates, or set the scenario's start and days."
        )
    types = list(scenario.aircraft.values())
    day, kind = np.repeat(days, len(kinds)), np.tile(kinds, len(days))
    tours = Tour.table(
        len(day),
        aircraft=np.arange(len(day)) % len(kinds),
        kind=kind,
        start=routes.base[kind],
        opens=np.maximum(day * DAY + routes.dawn, start),
        closes=np.minimum(day * DAY + routes.dusk, end),
        max_duty=routes.max_duty,
        flying_left=routes.max_flying,
        payload=routes.payload[kind],
        per_minute=np.array([each.hourly_cost for each in types])[kind] / HOUR,
        per_tour=np.array([each.daily_cost for each in types])[kind],
    )
    longest = routes.flying[np.isfinite(routes.flying)].max()
    flying = routes.max_flying if scenario.duty else max(3 * longest, 8 * HOUR)
    unit = float((tours.per_tour + tours.per_minute * flying).max())
    jobs = Job.table(
        len(orders),
        tour=UNSCHEDULED,
        posted_tour=UNSCHEDULED,
        offered=True,
        prize=unit * PRIZE * float(PRIZE_RATIO) ** orders.priority,
        haste=np.where(orders.priority == URGENT, unit * HASTE / HOUR, 0.0),
    )
    stoppages = np.sort(stoppages, order=["unit", "start"])
    length = min(2 * len(orders) + 2, MAX_STOPS)
    week = Week(
        routes=routes,
        orders=orders.copy(),
        jobs=jobs,
        tours=tours,
        stops=np.zeros((len(tours), length), int),
        stoppages=stoppages,
        first_stoppage=np.searchsorted(stoppages["unit"], np.arange(len(routes.km) + len(kinds) + 1)),
        now=-math.inf,
        legs=Leg.table((length + 1) * len(routes.km)),
        leg_of=np.zeros(2 * len(orders), int),
        served=np.zeros(2 * len(orders)),
    )
    return Problem(scenario, book, week, start, end, days, unit)
