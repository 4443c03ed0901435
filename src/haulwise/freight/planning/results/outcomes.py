"""Each order's status, with the reason if it is not going as ordered."""

from collections.abc import Mapping
from typing import NamedTuple

from haulwise.freight.planning.flights import Carriage, by_aircraft
from haulwise.freight.planning.results.reasons import stoppage_words, why_left_out
from haulwise.freight.planning.scheduling import Schedule
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import HOUR

ON_TIME = 1e-4  # minutes past a deadline that are only rounding


class Outcome(NamedTuple):
    status: str
    reason: str | None = None


def outcomes_of(schedule: Schedule, carried: Mapping[int, Carriage], overloads: Mapping[int, str]) -> list[Outcome]:
    orders, cancelled = range(len(schedule.problem.book.names)), schedule.situation.cancelled
    waiting = [order for order in orders if order not in carried or carried[order].left_at is not None]
    reasons = why_left_out(schedule, [order for order in waiting if order in carried or order not in cancelled])
    outcomes = []
    for order in orders:
        if order not in carried:
            outcomes.append(
                Outcome("cancelled", "cancelled") if order in cancelled else Outcome("unscheduled", reasons[order])
            )
            continue
        status, reason = _carried(schedule, order, carried[order], reasons)
        if order in cancelled and not reason:
            reason = "cancelled after it was loaded, so it goes on to its destination"
        outcomes.append(Outcome(status, "; ".join(filter(None, (overloads.get(order), reason))) or None))
    return outcomes


def _carried(schedule: Schedule, order: int, carriage: Carriage, reasons: Mapping[int, str]) -> Outcome:
    problem = schedule.problem
    if carriage.left_at is not None:
        return Outcome("set down", f"it waits at {problem.scenario.places.names[carriage.left_at]}; {reasons[order]}")
    if carriage.delivered is None or carriage.arrives is None:
        return Outcome("aboard", "it stays aboard, as its aircraft cannot deliver it before the plan ends")
    if (late := carriage.delivered - problem.book.orders.due[order]) > ON_TIME:
        how_late = f"{late:.0f} min" if late < 2 * HOUR else f"{late / HOUR:.1f} h"
        return Outcome("late", f"{how_late} late: {_why_late(schedule, order, carriage)}")
    return Outcome("delivered" if carriage.flown and carriage.arrives <= problem.week.now else "scheduled")


def _why_late(schedule: Schedule, order: int, carriage: Carriage) -> str:
    """What happened on the way, if anything did."""
    problem, terms = schedule.problem, schedule.problem.book.orders[order]
    name, grounded = (
        list(problem.scenario.fleet)[carriage.aircraft],
        len(problem.scenario.airfields) + carriage.aircraft,
    )
    since, until = min(carriage.departs, terms.due), carriage.delivered or 0
    stopped = {unit for unit, start, end in problem.week.stoppages.tolist() if start < until and end > since - GRACE}
    for unit in (int(terms.destination), grounded, int(terms.origin)):
        if unit in stopped:
            return stoppage_words(problem, unit, since, until)
    day = problem.tour_of(carriage.aircraft, carriage.departs)
    own = by_aircraft(schedule.flights, problem.week.fleet)[carriage.aircraft]
    own = [
        flight for flight in own if problem.tour_of(flight.aircraft, flight.departs) == day and flight.departs < until
    ]
    if reported := [words for flight in own for words in flight.reported]:
        return f"{name} is running late ({', '.join(reported)})"
    if carriage.flown:
        return "its flight has left, and lands after the deadline"
    if terms.penalty:
        return "no way was found to be on time that costs less than its penalty"
    return "no way was found to deliver it in time since the changes"
