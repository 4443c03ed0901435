"""From a scenario and its orders to an empty week of tours, with a price on everything that can be traded."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.errors import InputError
from haulwise.freight.orders import UNPINNED, OrderBook
from haulwise.freight.planning.flights import Flight
from haulwise.freight.planning.tours import tour_cost
from haulwise.freight.planning.week import NOWHERE, UNSCHEDULED, Job, Leg, Tour, Week, order_of, unload_first, unloads
from haulwise.freight.routes import Routes
from haulwise.freight.scenario import DAY, HOUR, MAX_DAYS, URGENT, FreightScenario
from haulwise.kernel import Bools, Floats, Ints, entry

MAX_PLANNED = 5000  # orders
MAX_TOURS = 5000
MAX_STOPS = 600  # in one tour

# Costs, in units of the dearest day's flying. One order outweighs any flying, and ten of the priority below.
PRIZE, PRIZE_RATIO = 100, 10
HASTE = 1 / 8  # for each hour until an urgent order is delivered
SLIGHT_HASTE = 1e-9
RIDING = 1 / 4  # for each hour that cargo rides about while its destination is closed
NIGHT, NIGHT_FOR_PROFIT = 1.0, 0.01  # added to what a night away costs


@dataclass(frozen=True)
class Problem:
    """The week has a job for each order and then, for each that is aboard, a spare one for setting it down."""

    scenario: FreightScenario
    book: OrderBook
    week: Week
    start: float
    end: float
    days: list[int]  # tour = aircraft + number of aircraft * place in this list
    unit: float  # the cost of the dearest day's flying
    order_of_job: list[int]

    @property
    def prizes_by_priority(self) -> Floats:
        return self.unit * PRIZE * float(PRIZE_RATIO) ** self.week.orders.priority

    @property
    def night_costs(self) -> Floats:
        """[tour]"""
        reluctance = NIGHT_FOR_PROFIT if self.book.orders.revenue.any() else NIGHT
        return self.week.routes.per_night[self.week.tours.kind] + reluctance * self.unit

    def among(self, orders: Iterable[int]) -> Bools:
        """[job]: whether it is one of these."""
        chosen = np.zeros(len(self.order_of_job), bool)
        chosen[list(orders)] = True
        return chosen

    def tour_of(self, aircraft: int, time: float) -> int:
        """The tour of the day whose duty could be under way at that time."""
        day = int((time - self.week.routes.dawn) // DAY) if self.scenario.duty else 0
        return (
            aircraft + self.week.fleet * (day - self.days[0]) if self.days[0] <= day <= self.days[-1] else UNSCHEDULED
        )

    def stops(self, tour: int) -> list[int]:
        return self.week.stops[tour, : np.asarray(self.week.tours)["count"][tour]].tolist()

    def cost(self, tour: int, stops: Sequence[int], may_stay: bool = True) -> float:
        if len(stops) > self.week.stops.shape[1]:
            return math.inf
        return tour_cost(self.week, tour, np.array(stops, int), may_stay)

    def record(self, tour: int, stops: Sequence[int]) -> None:
        """Fill the week's `legs`, `leg_of` and `served` for these stops."""
        self.week.recording = True
        self.cost(tour, stops)
        self.week.recording = False

    def keep_what_fits(self, tour: int, stops: Sequence[int], kept: Iterable[int] = ()) -> None:
        """Give a tour these stops or, if it cannot make them all, those of `kept` and the dearest orders it can."""
        week, orders = self.week, set(kept)

        def only(orders: set[int]) -> list[int]:
            chosen = np.array([stop for stop in stops if order_of(stop) in orders], int)
            _unload_first(week, chosen)
            return chosen.tolist()

        carries = week.carriers[:, tour % week.fleet]
        wanted = [order for order in dict.fromkeys(map(order_of, stops)) if carries[order] or order in orders]
        fitting = only(set(wanted))
        if self.cost(tour, fitting, self.scenario.nights_away) == math.inf:
            fitting = [stop for stop in stops if order_of(stop) in orders]
            for order in sorted(wanted, key=lambda order: -week.jobs[order].prize):
                trial = only(orders | {order})
                if self.cost(tour, trial, self.scenario.nights_away) < math.inf:
                    orders.add(order)
                    fitting = trial
        week.stops[tour, : len(fitting)] = fitting
        np.asarray(week.tours)["count"][tour] = len(fitting)

    def fetch_from(self, order: int, airfield: int, time: float) -> None:
        """An order that was set down on its way goes on from there, however late."""
        terms, job = self.week.orders[order], self.week.jobs[order]
        terms.origin, terms.ready, terms.load_by, terms.due = airfield, time, math.inf, math.inf
        job.offered, job.aboard, job.locked = True, False, False

    def unbind_from_posted_times(self, orders: Any) -> None:
        """Only an order in haste may leave or arrive sooner than posted, and the slightest haste will do."""
        self.week.jobs.haste[orders] += SLIGHT_HASTE * self.unit

    def setting_down(self, order: int, airfield: int) -> int:
        """The job whose unloading sets down an order that is aboard."""
        job = self.order_of_job.index(order, len(self.book.names))
        terms = self.week.orders[job]
        terms.destination, terms.unload_from, terms.due = airfield, -math.inf, math.inf
        return job

    def flights(self, tour: int) -> list[Flight]:
        week, stops = self.week, self.stops(tour)
        self.record(tour, stops)
        aircraft, legs = tour % week.fleet, np.asarray(week.legs)[: week.leg_count].tolist()
        if not legs:
            return []
        # The pilot need not report until the first loading or turnaround is due to start.
        first = [order_of(stop) for stop in stops if not unloads(stop) and week.leg_of[stop] == 0]
        on_duty = legs[0][2] - self.scenario.types[aircraft].turnaround
        for loading, load_by in reversed(np.asarray(week.orders)[["loading", "load_by"]][first].tolist()):
            on_duty = min(on_duty - loading, load_by)
        on_duty = float(max(on_duty, week.began))
        flights = [Flight(aircraft, start, end, departs, arrives, on_duty) for start, end, departs, arrives in legs]
        for stop in stops:
            flight = flights[week.leg_of[stop]]
            cargo = flight.unload if unloads(stop) else flight.load
            cargo.append(self.order_of_job[order_of(stop)])
        return flights


@entry
def _unload_first(week: Week, stops: Ints) -> None:
    unload_first(week, stops)


def problem_of(
    scenario: FreightScenario,
    routes: Routes,
    book: OrderBook,
    span: tuple[float, float],
    stoppages: Any,
    aboard: Sequence[int] = (),
) -> Problem:
    if len(book.names) > MAX_PLANNED:
        count = len(book.names)
        raise InputError(f"A plan takes up to {MAX_PLANNED:,} orders, not {count:,}. Plan fewer days at a time.")
    days, tours = _tours(scenario, routes, book, *span)
    longest = routes.flying[np.isfinite(routes.flying)].max()
    flying = routes.max_flying if scenario.duty else max(3 * longest, 8 * HOUR)
    unit = float((tours.per_tour + tours.per_minute * flying).max())
    order_of_job = [*range(len(book.names)), *aboard]
    orders, kinds = book.orders[order_of_job], np.array(list(scenario.fleet.values()))
    pins, goods = orders.pinned[:, None], orders.goods[:, None]
    stoppages = np.sort(stoppages, order=["unit", "start"]).view(np.recarray)
    length = min(2 * len(orders) + 2, MAX_STOPS)
    week = Week(
        routes=routes,
        orders=orders,
        jobs=_jobs(orders, len(book.names), unit),
        carriers=((pins == UNPINNED) | (pins == np.arange(len(kinds)))) & (goods & routes.barred_goods[kinds] == 0),
        fleet=len(kinds),
        tours=tours,
        stops=np.zeros((len(tours), length), int),
        stoppages=stoppages,
        first_stoppage=np.searchsorted(stoppages["unit"], np.arange(len(routes.km) + len(kinds) + 1)),
        now=-math.inf,
        nights_away=scenario.nights_away,
        riding=unit * RIDING / HOUR,
        legs=Leg.table((length + 1) * len(routes.km)),
        leg_of=np.zeros(2 * len(orders), int),
        served=np.zeros(2 * len(orders)),
    )
    week.orders.due[orders.penalty > 0] = math.inf
    problem = Problem(scenario, book, week, *span, days, unit, order_of_job)
    week.jobs.prize[:] = np.where(week.jobs.for_profit, orders.revenue, problem.prizes_by_priority)
    week.tours.per_night[: -week.fleet] = problem.night_costs[: -week.fleet]  # the last day ends at home
    return problem


def _tours(
    scenario: FreightScenario, routes: Routes, book: OrderBook, start: float, end: float
) -> tuple[list[int], Any]:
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
    day, kind = np.repeat(days, len(kinds)), np.tile(kinds, len(days))
    return days, Tour.table(
        len(day),
        aircraft=np.arange(len(day)) % len(kinds),
        kind=kind,
        start=routes.base[kind],
        posted_night=NOWHERE,
        opens=np.maximum(day * DAY + routes.dawn, start),
        closes=np.minimum(day * DAY + routes.dusk, end),
        max_duty=routes.max_duty,
        flying_left=routes.max_flying,
        payload=routes.payload[kind],
        per_minute=routes.per_minute[kind],
        per_tour=routes.per_day[kind],
        per_night=math.inf,
    )


def _jobs(orders: Any, count: int, unit: float) -> Any:
    """Those past `count` are the spare ones."""
    spare, urgent = np.arange(len(orders)) >= count, orders.priority == URGENT
    return Job.table(
        len(orders),
        tour=UNSCHEDULED,
        posted_tour=UNSCHEDULED,
        offered=~spare,
        aboard=spare,
        for_profit=(orders.revenue > 0) & ~urgent,
        promised=np.where(spare, math.inf, orders.due),
        per_minute_late=orders.penalty / HOUR,
        haste=np.where(urgent & ~spare, unit * HASTE / HOUR, 0.0),
    )
