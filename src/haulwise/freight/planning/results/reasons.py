"""Why an order is not flown, in words that say what would have to change. Each reason is tested before it is given."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from haulwise.freight.fuel import round_trip
from haulwise.freight.orders import NOT_IN_FLEET, UNPINNED
from haulwise.freight.planning.feasibility import possible_alone
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.scheduling import Schedule
from haulwise.freight.planning.week import Week
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import HOUR
from haulwise.wording import some_of

MOST_BLAMED = 60  # closed airfields and grounded aircraft that are each tried as the cause


def why_left_out(schedule: Schedule, orders: list[int]) -> dict[int, str]:
    problem, impossible = schedule.problem, set(schedule.impossible)
    reasons = {order: _no_room(schedule, order) for order in orders if order not in impossible}
    reasons |= {order: why for order in impossible if (why := _no_aircraft_can(problem, order))}
    in_doubt = problem.among(impossible - reasons.keys())
    for why, cleared in _but_for(problem, in_doubt):
        reasons |= dict.fromkeys(np.flatnonzero(cleared).tolist(), why)
        in_doubt &= ~cleared
    return reasons | {order: _no_time(problem, order) for order in np.flatnonzero(in_doubt).tolist()}


def _no_room(schedule: Schedule, order: int) -> str:
    """It could be flown, were it the only order."""
    problem, situation = schedule.problem, schedule.situation
    job, cost = problem.week.jobs[order], schedule.costs_to_add[order]
    if order in schedule.displaced:
        names = some_of([problem.book.names[each] for each in schedule.displaced[order]], 3)
        return f"displaced to make room for {names}"
    if job.for_profit and job.prize >= problem.book.orders.revenue[order] and cost < math.inf:
        disturbing = "flying and in changes to posted orders" if situation.accepted else "flying and penalties"
        return f"it does not pay: it earns {job.prize:,.0f}, which is less than it would add in {disturbing}"
    if order in situation.accepted and order in situation.pressing:
        weight = problem.book.orders.weight[order]
        return f"no room for it as amended ({weight:,g} kg), beside the other accepted orders"
    if order in situation.accepted:
        return "no room since the changes: the aircraft that could still fly it are taken by other accepted orders"
    if situation.accepted and order not in situation.pressing and cost < math.inf:
        return "no room without moving posted orders; list it as an order among the changes to allow that"
    if situation.accepted and not situation.displace:
        return "no room was found beside the orders already accepted; make it urgent if it should displace one"
    return "no room: the aircraft that could fly it in its window are taken by other orders"


def _no_aircraft_can(problem: Problem, number: int) -> str | None:
    """Narrows the fleet by each limit in turn, and names the one that leaves no aircraft."""
    scenario, routes, order = problem.scenario, problem.week.routes, problem.week.orders[number]
    goods, pin = problem.book.marks_of(number)
    if order.pinned == NOT_IN_FLEET:
        return f"it is pinned to {pin}, which is not in the fleet"
    pinned = "" if order.pinned == UNPINNED else f"it is pinned to {pin}, and "
    names, types = list(scenario.aircraft), list(scenario.aircraft.values())
    kinds = sorted(
        {kind for kind, may in zip(scenario.fleet.values(), problem.week.carriers[number], strict=True) if may}
    )
    if not kinds:
        return f"{pinned}{'that may not' if pinned else 'no aircraft may'} carry its goods ({goods})"
    ends = int(order.origin), int(order.destination)
    unusable = {
        kind: scenario.unusable(types[kind], ends[0]) or scenario.unusable(types[kind], ends[1]) for kind in kinds
    }
    if all(unusable.values()):
        kind = min(kinds, key=lambda kind: types[kind].runway)
        return f"{pinned}no aircraft that may carry it can land there. For {names[kind]}, {unusable[kind]}"
    kinds = [kind for kind in kinds if not unusable[kind]]
    narrowed = "" if set(kinds) == set(scenario.fleet.values()) else " that can take it there"
    advice = "" if order.split else "; allow it to be split, if it can be"
    if order.weight > (most := routes.payload[kinds].max()) + GRACE:
        return f"{pinned}too heavy: {order.weight:,g} kg, and the largest payload{narrowed} is {most:,g} kg{advice}"
    kinds = [kind for kind in kinds if order.weight <= routes.payload[kind] + GRACE]
    if order.volume > (most := routes.volume[kinds].max()) + GRACE:
        return f"{pinned}too bulky: {order.volume:,g} m³, and the largest hold that can lift it is {most:,g} m³{advice}"
    kinds = [kind for kind in kinds if order.volume <= routes.volume[kind] + GRACE]
    if all(round_trip(routes, kind, *ends, 0.0).flying == math.inf for kind in kinds):
        return f"{pinned}out of range: no aircraft that can lift it can get there and back, even with fuel stops"
    if all(round_trip(routes, kind, *ends, order.weight).flying == math.inf for kind in kinds):
        return f"{pinned}too heavy for the distance: {order.weight:,g} kg leaves no room for the fuel{advice}"
    if min(order.due, order.load_by) < max(problem.start, problem.week.now):
        return "its window has passed"
    if max(order.ready, order.unload_from) >= problem.end:
        return f"its window opens after the plan ends, at {problem.book.clock(problem.end):%Y-%m-%d %H:%M}"
    return None


def _but_for(problem: Problem, asked: Any) -> Iterator[tuple[str, Any]]:
    """Lifts one obstacle at a time, and gives the orders that could then be flown."""
    week, may_stay = problem.week, problem.scenario.nights_away
    if not asked.any():
        return
    units = week.stoppages.unit
    since = max(week.now, problem.start)
    for unit in np.unique(units[week.stoppages.end > since])[:MOST_BLAMED].tolist():
        with _lifted(week, units == unit):
            cleared = possible_alone(week, asked, may_stay)
        yield f"{stoppage_words(problem, unit, since, math.inf)}, which leaves no way to fly it in its window", cleared
    with _lifted(week, units >= 0):
        cleared = possible_alone(week, asked, may_stay)
    yield "closures, breakdowns or delays together leave no way to fly it in its window", cleared
    locked = week.jobs.locked.copy()
    week.jobs.locked[:] = False
    cleared = possible_alone(week, asked, may_stay)
    week.jobs.locked[:] = locked
    yield "it is locked to an aircraft and day that can no longer fly it; release it to let another", cleared
    yield "it needs a night away from base, which the scenario does not allow", possible_alone(week, asked, True)


@contextmanager
def _lifted(week: Week, which: Any) -> Iterator[None]:
    ends = week.stoppages.end.copy()
    week.stoppages.end[which] = -math.inf
    try:
        yield
    finally:
        week.stoppages.end[:] = ends


def stoppage_words(problem: Problem, unit: int, since: float, until: float) -> str:
    """Of its stoppages between two times, such as "PABE is closed until Tue 06:00"."""
    scenario = problem.scenario
    names = [f"{name} is closed" for name in scenario.airfields] + [f"{name} is grounded" for name in scenario.fleet]
    spans = [
        (start, end)
        for each, start, end in problem.week.stoppages.tolist()
        if each == unit and start < until and end > since - GRACE
    ]
    if len(spans) != 1:
        return f"{names[unit]} at times"
    start, end = (problem.book.clock(time) for time in spans[0])
    begins = f" from {start:%a %H:%M}" if spans[0][0] > since else ""
    return f"{names[unit]}{begins} until {f'{end:%a %H:%M}' if end else 'further notice'}"


def _no_time(problem: Problem, number: int) -> str:
    week, order = problem.week, problem.week.orders[number]
    routes, ends = week.routes, (int(order.origin), int(order.destination))
    kinds = {kind for kind, may in zip(problem.scenario.fleet.values(), week.carriers[number], strict=True) if may}
    trips = [
        round_trip(routes, kind, *ends, order.weight) for kind in kinds if order.weight <= routes.payload[kind] + GRACE
    ]
    quickest = min(routes.minutes[kind, *ends] for kind in kinds) + order.loading
    if order.due - order.ready < quickest:
        return f"its window is too short: {order.due - order.ready:.0f} min, and the trip takes {quickest:.0f} min"
    if order.due - week.now < quickest:
        return f"too little time is left: {order.due - week.now:.0f} min, and the trip takes {quickest:.0f} min"
    if all(each.flying > routes.max_flying or each.minutes > routes.max_duty for each in trips):
        hours = min(each.flying for each in trips) / HOUR
        return f"too far for one duty day: {hours:.1f} h of flying from base and back"
    if order.due > problem.end and order.ready + min(each.minutes for each in trips) > week.tours.closes.max():
        return "it is ready too late in this plan; carry it over to the next"
    return "no aircraft that can take it can meet its window, from where it is that day and within the pilots' hours"
