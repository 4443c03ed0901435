"""Why an order cannot be flown, in words that say what would have to change."""

import math

import numpy as np

from haulwise.freight.demand import Stoppage
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.tours import cost_of
from haulwise.freight.planning.week import Week, loading_of, unloading_of
from haulwise.freight.routes import GRACE, round_trip
from haulwise.freight.scenario import HOUR
from haulwise.kernel import Bools, Ints, entry

NO_ROOM = "no room: the aircraft that could fly it in its window are taken by other orders"


def withdraw_impossible(problem: Problem, placed: list[int]) -> dict[int, str]:
    """Stop offering the orders that no aircraft could fly even alone, and give the reason for each."""
    week = problem.week
    possible = _possible(week)
    possible[placed] = True
    impossible = np.flatnonzero(week.jobs.offered & ~possible).tolist()
    stoppages, week.stoppages = week.stoppages, Stoppage.table(0)
    but_for_stoppages = _possible(week) if len(stoppages) and impossible else possible
    week.stoppages = stoppages
    week.jobs.offered[impossible] = False
    blocked = "closures or breakdowns leave no way to fly it in its window"
    return {order: blocked if but_for_stoppages[order] else _obstacle(problem, order) for order in impossible}


def _obstacle(problem: Problem, number: int) -> str:
    order, routes = problem.week.orders[number], problem.week.routes
    in_fleet = np.isin(np.arange(len(routes.payload)), problem.week.tours.kind)
    ends = np.array([order.origin]), np.array([order.destination])
    minutes, flying = (round_trip(table, routes, *ends)[:, 0] for table in (routes.minutes, routes.flying))
    lifts = in_fleet & (routes.payload + GRACE >= order.weight)
    reaches = lifts & np.isfinite(minutes)
    in_a_day = reaches & (minutes + order.loading + order.unloading <= routes.max_duty) & (flying <= routes.max_flying)
    if not lifts.any():
        return f"too heavy: {order.weight:,g} kg, and the largest payload is {routes.payload[in_fleet].max():,g} kg"
    if not reaches.any():
        return "out of range: no aircraft that can lift it can get there and back, even with fuel stops"
    if not in_a_day.any():
        return f"too far for one duty day: {flying[reaches].min() / HOUR:.1f} h of flying from base and back"
    if min(order.due, order.load_by) < max(problem.start, problem.week.now):
        return "its window has passed"
    if max(order.ready, order.unload_from) >= problem.end:
        return f"its window opens after the plan ends, at {problem.book.clock(problem.end):%Y-%m-%d %H:%M}"
    quickest = routes.minutes[in_a_day, order.origin, order.destination].min() + order.loading
    if order.due > problem.end and order.ready + minutes[in_a_day].min() > problem.week.tours.closes.max():
        return "it is ready too late in this plan; carry it over to the next"
    if order.due - order.ready < quickest:
        return f"its window is too short: {order.due - order.ready:.0f} min, and the trip takes {quickest:.0f} min"
    return "no aircraft can meet its window within the pilots' hours"


def _possible(week: Week) -> np.ndarray:
    possible = np.zeros(len(week.orders), bool)
    _try_each_alone(week, np.zeros(2, int), possible)
    return possible


@entry
def _try_each_alone(week: Week, stops: Ints, possible: Bools) -> None:
    for order in range(len(week.orders)):
        stops[0], stops[1] = loading_of(order), unloading_of(order)
        for number in range(len(week.tours)):
            tour = week.tours[number]
            # Try the tour empty, since cargo that is aboard might be unloaded first.
            load, tour.load = tour.load, 0.0
            possible[order] = week.orders[order].ready < tour.closes and cost_of(week, number, stops) < math.inf
            tour.load = load
            if possible[order]:
                break
