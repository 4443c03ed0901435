"""Flies a schedule through random weather and breakdowns, replanning as it goes, to see which promises hold."""

import heapq
import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from haulwise.contract.plan import Progress
from haulwise.contract.results import Estimate, estimate
from haulwise.freight.planning.flights import Flight, carriages
from haulwise.freight.planning.scheduling import Schedule, make_schedule
from haulwise.freight.planning.search.phases import Budget
from haulwise.freight.stoppages import Rates, Stoppage
from haulwise.wording import counted
from haulwise.workers.pool import Workers

AT_RISK = 90  # a promise that is kept in a smaller percentage of the runs
REPLANNING = Budget(steps=200, effort=2e6)
SHORTEST_GUESS = 30.0  # minutes for which a closure or repair is expected to go on
_ROUNDING = 1e-4


@dataclass(frozen=True)
class Risk:
    table: pl.DataFrame  # a row for each promise, the least sure first
    kept: Estimate  # the percentage of the promises
    runs: int

    @property
    def at_risk(self) -> int:
        return int((self.table["on_time"] < AT_RISK).sum())

    @property
    def answer(self) -> str:
        return (
            f"Through random weather and breakdowns, {self.kept.text(1)} % of the promises are kept. "
            f"{self.at_risk:,} of {self.table.height:,} are at risk, being kept in under {AT_RISK} % of "
            f"{counted(self.runs, 'run')}."
        )

    @property
    def method(self) -> str:
        return (
            f"The schedule was flown {counted(self.runs, 'time')} through random weather and breakdowns, and replanned "
            "whenever one of them got in its way, without knowing how long that would last. A promise is kept if the "
            f"order is delivered by its deadline. Each order's figure is good to about {self._points} points."
        )

    @property
    def _points(self) -> int:
        """The half-width of a 95 % interval, for a promise on the edge of being at risk."""
        return math.ceil(1.96 * math.sqrt(AT_RISK * (100 - AT_RISK) / self.runs))

    @property
    def figures(self) -> dict[str, Any]:
        return {"runs": self.runs, "promises": self.table.height, "kept": self.kept._asdict(), "at_risk": self.at_risk}


def assess(schedule: Schedule, rates: Rates, runs: int, seed: int, pool: Workers, progress: Progress) -> Risk | None:
    """A promise is an order that is scheduled and not yet delivered. One that is posted late is promised as posted."""
    book, scenario, now = schedule.problem.book, schedule.problem.scenario, schedule.problem.week.now
    promises = {
        order: max(float(book.orders.due[order]), each.delivered)
        for order, each in sorted(carriages(schedule.flights, book.orders).items())
        if each.delivered is not None and each.delivered > now
    }
    if not promises:
        return None
    times = np.zeros((runs, len(promises)))
    causes: dict[int, Counter[int]] = {order: Counter() for order in promises}
    tasks = (partial(_one_run, schedule, rates, promises, seed, run) for run in range(runs))
    for run, (deliveries, broken) in enumerate(pool.map(tasks)):
        times[run] = deliveries
        for order, unit in broken.items():
            causes[order][unit] += 1
        progress((run + 1) / runs)
    lost = np.isinf(times)
    kept = ~lost & (times <= np.array(list(promises.values())) + _ROUNDING)
    names, orders = scenario.places.names, book.orders[list(promises)]
    units = [f"weather at {name}" for name in names] + [f"a breakdown of {name}" for name in scenario.fleet]
    table = pl.DataFrame(
        {
            "order": [book.names[order] for order in promises],
            "from": [names[each] for each in orders.origin],
            "to": [names[each] for each in orders.destination],
            "due": pl.Series([book.clock(each) for each in orders.due], dtype=pl.Datetime("us")),
            "on_time": 100 * kept.mean(axis=0),
            "late": 100 * (~kept & ~lost).mean(axis=0),
            "not_delivered": 100 * lost.mean(axis=0),
            "usual_cause": pl.Series(
                [units[max(each, key=each.__getitem__)] if each else None for each in causes.values()], dtype=pl.String
            ),
        }
    )
    return Risk(table.sort("on_time", maintain_order=True), estimate(100 * kept.mean(axis=1)), runs)


def _one_run(
    schedule: Schedule, rates: Rates, promises: dict[int, float], seed: int, run: int
) -> tuple[list[float], dict[int, int]]:
    week = _Week(schedule, rates, promises, np.random.default_rng([seed, run]))
    return week.fly(), week.broken


class _Week:
    """One run. The planner learns of a stoppage when it starts, and of its end when that comes.

    Until then it expects the mean length from now on, which is all that the past tells of an exponential time.
    """

    def __init__(
        self, schedule: Schedule, rates: Rates, promises: dict[int, float], random: np.random.Generator
    ) -> None:
        situation, start = schedule.situation, schedule.problem.start
        self.broken: dict[int, int] = {}  # the promises that the present plan breaks, each with the unit to blame
        self._situation = replace(situation, accepted=set(promises), pressing=(), displace=False)
        self._rates, self._promises, self._random = rates, promises, random
        self._airfields, self._now = rates.airfields, max(start, schedule.problem.week.now)
        self._flights = schedule.flights
        self._known: dict[int, tuple[int, float, float]] = {}  # stoppages as the planner has them, by number
        # When replanning, the user has said what is closed now.
        closures = rates.closures(random, self._now, situation.span[1], some_under_way=self._now <= start)
        self._true: list[tuple[int, float, float]] = closures.tolist()
        self._news = [(start, number) for number, (_, start, _) in enumerate(self._true)]  # when each is next heard of
        heapq.heapify(self._news)
        self._sound = [
            (self._now, self._flying_to_a_fault()) for _ in situation.scenario.fleet
        ]  # since when, and how long

    def fly(self) -> list[float]:
        """When each promised order is delivered, which may be never."""
        while True:
            self._add_next_breakdown()
            if not self._news or self._news[0][0] >= self._situation.span[1]:
                return self._deliveries()
            self._now, number = heapq.heappop(self._news)
            unit, start, end = self._true[number]
            if self._now >= end:
                self._known[number] = unit, start, end
                replanning = unit in self.broken.values()
            else:
                mean = self._rates.closure if unit < self._airfields else self._rates.repair
                expected = self._now + max(mean, SHORTEST_GUESS)
                self._known[number] = unit, start, expected
                heapq.heappush(self._news, (min(expected, end), number))
                replanning = any(self._is_stopped(flight, unit, expected) for flight in self._flights)
            if replanning:
                self._replan(unit)

    def _flying_to_a_fault(self) -> float:
        return float(self._random.exponential()) * self._rates.breaks_every

    def _add_next_breakdown(self) -> None:
        """If one comes before any other news. A fault is found on landing."""
        left = [minutes for _, minutes in self._sound]
        faults = []
        for flight in self._flights:
            if flight.arrives > self._sound[flight.aircraft][0] and left[flight.aircraft] > 0:
                left[flight.aircraft] -= flight.arrives - flight.departs
                if left[flight.aircraft] <= 0:
                    faults.append((flight.arrives, flight.aircraft))
        time, aircraft = min(faults, default=(math.inf, 0))
        if time < (self._news[0][0] if self._news else math.inf):
            self._sound[aircraft] = time, self._flying_to_a_fault()
            self._true.append((self._airfields + aircraft, time, time + self._random.exponential(self._rates.repair)))
            heapq.heappush(self._news, (time, len(self._true) - 1))

    def _is_stopped(self, flight: Flight, unit: int, until: float) -> bool:
        """A leg that is in the air lands as planned."""
        needed = flight.arrives if unit == flight.destination else flight.departs
        uses = unit in (flight.origin, flight.destination, self._airfields + flight.aircraft)
        return uses and self._now <= flight.departs and needed < until

    def _replan(self, unit: int) -> None:
        flights = [replace(flight, flown=flight.departs < self._now) for flight in self._flights]
        stoppages = np.concatenate([self._situation.stoppages, np.array(list(self._known.values()), Stoppage.dtype)])
        situation = replace(self._situation, now=self._now, flights=flights, stoppages=stoppages, only_accepted=True)
        self._flights = make_schedule(situation, 0, REPLANNING, lambda share: None).flights
        deliveries = zip(self._promises.items(), self._deliveries(), strict=True)
        broken = [order for (order, due), time in deliveries if time == math.inf or time > due + _ROUNDING]
        self.broken = {order: self.broken.get(order, unit) for order in broken}

    def _deliveries(self) -> list[float]:
        carried = carriages(self._flights, self._situation.book.orders)
        times = {order: each.delivered for order, each in carried.items() if each.delivered is not None}
        return [times.get(order, math.inf) for order in self._promises]
