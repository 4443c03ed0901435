"""The steps of a plan: read, route, improve, check, present."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from haulwise.contract.plan import Plan, Progress
from haulwise.errors import InputError
from haulwise.freight.check import violations
from haulwise.freight.demand import Stoppage, demand_of, known_closures
from haulwise.freight.orders import OrderBook, minutes_from, read_orders
from haulwise.freight.planning.changes import Changes, read_changes
from haulwise.freight.planning.flights import Flight, flights_of, read_flights
from haulwise.freight.planning.presentation import present
from haulwise.freight.planning.problem import Problem, problem_of
from haulwise.freight.planning.reasons import NO_ROOM, withdraw_impossible
from haulwise.freight.planning.replan import resume
from haulwise.freight.planning.search import improve
from haulwise.freight.planning.tables import carriages, changed_legs, changes_table, legs_table, orders_table
from haulwise.freight.planning.week import order_of
from haulwise.freight.scenario import FreightScenario
from haulwise.seeds import check_seed

SECONDS = 20.0
ROUTING_ITERATIONS, SEARCH_STEPS = 10, 500  # for each order
MOST_ROUTING = 800  # iterations
ROUTING_SHARE = 0.25  # of the seconds
# Past these, PyVRP's first descent, which cannot be interrupted, may take minutes. The search then starts alone.
MOST_ROUTED, MOST_ROUTED_A_TOUR = 1000, 25
UNDISTURBED = "no room without moving posted orders; list it as an order among the changes to allow that"


def plan(
    scenario: FreightScenario,
    *,
    orders: str | Path | None = None,
    posted: str | Path | None = None,
    now: str | datetime | None = None,
    changes: str | Path | None = None,
    seed: int = 0,
    seconds: float = SECONDS,
    progress: Progress | None = None,
) -> Plan:
    """The search does a set amount of work, so a plan repeats exactly unless `seconds` cuts it short."""
    _check_options(scenario, posted, now, seconds)
    check_seed(seed)
    book, from_file = _order_book(scenario, orders, seed)
    moment = -math.inf if now is None else math.ceil(minutes_from(book.midnight, _read_time(now)))
    news = Changes(book) if changes is None else read_changes(Path(changes), scenario, book, max(moment, 0))
    stoppages = np.concatenate([known_closures(scenario, book.midnight), np.array(news.stoppages, Stoppage.dtype)])
    problem = problem_of(scenario, news.book, stoppages, cover_orders=from_file)
    week = problem.week
    week.jobs.offered[list(news.cancelled)] = False
    before, unused = ([], ()) if posted is None else read_flights(Path(posted), scenario, news.book)
    flown = [] if now is None else resume(problem, before, news, moment)
    placed = [order_of(stop) for tour in range(len(week.tours)) for stop in problem.stops(tour)]
    reasons = withdraw_impossible(problem, placed)
    finished = _schedule(problem, now is None, posted is not None, seed, seconds, progress or (lambda share: None))
    for order in np.flatnonzero(week.jobs.offered).tolist():  # in case it was left out
        reasons[order] = NO_ROOM if week.jobs.prize[order] > 10 * problem.unit else UNDISTURBED
    flights = _all_flights(problem, flown)
    tables = {
        "Legs": legs_table(problem, flights),
        "Orders": orders_table(problem, carriages(flights), reasons, news.cancelled),
    }
    if broken := violations(
        scenario, tables["Legs"].to_dicts(), tables["Orders"].to_dicts(), _named_stoppages(problem)
    ):
        raise RuntimeError(
            f"The planner made a schedule that breaks a rule, which is a fault in Haulwise: {broken[:3]}"
        )
    if posted is not None:
        tables["Changes"] = changes_table(problem, carriages(before), tables["Orders"])
        tables["Changed legs"] = changed_legs(problem, before, flights)
    notes = [*news.book.notes, *unused]
    if not finished:
        notes.append(f"The search was cut short at {seconds:g} s, so it may not repeat exactly. Allow more seconds.")
    return present(problem, flights, tables, notes)


def _schedule(problem: Problem, from_scratch: bool, mending: bool, seed: int, seconds: float, tell: Progress) -> bool:
    """Fill the week's tours. False if the time ran out."""
    week = problem.week
    count = int(week.jobs.offered.sum())
    routing, routed = 0.0, True  # the share of the time that PyVRP gets, and whether that was enough
    if from_scratch and count <= min(MOST_ROUTED, MOST_ROUTED_A_TOUR * len(week.tours)):
        from haulwise.freight.planning.routing import route

        routing = ROUTING_SHARE
        iterations = min(ROUTING_ITERATIONS * count, MOST_ROUTING)
        routed = route(problem, seed, iterations, routing * seconds, lambda share: tell(routing * share))
    steps = SEARCH_STEPS * max(count, 1)
    if mending:  # a smaller job than making a schedule, and more pressing
        steps //= 3
    left = 1 - routing
    improved = improve(week, seed, steps, left * seconds, lambda share: tell(routing + left * share))
    return routed and improved


def _check_options(scenario: FreightScenario, posted: object, now: object, seconds: float) -> None:
    if scenario.on_square:
        raise InputError(
            f"{scenario.name} has no airfields, so no schedule to post. Start from `haulwise show alaska`."
        )
    if posted is not None and now is None:
        raise InputError('Replanning needs the time now, such as --now "2027-06-08 10:30".')
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds must be above 0, not {seconds:g}.")


def _order_book(scenario: FreightScenario, path: str | Path | None, seed: int) -> tuple[OrderBook, bool]:
    """The orders, and whether they are real ones from a file."""
    keys = scenario.shipments
    if not path and keys.history == "replay":
        path = keys.orders
    if path:
        return read_orders(Path(path), scenario), True
    if keys.per_day is None and keys.orders is None:
        raise InputError(f"{scenario.name} has no orders to plan. Give a file of them with --orders.")
    demand = demand_of(scenario)
    drawn = demand.orders(seed, 0).view(np.recarray)
    note = "These orders are invented, by drawing from the scenario's demand. Give your own with --orders."
    return OrderBook([f"X{k + 1:03}" for k in range(len(drawn))], drawn, demand.midnight, (note,)), False


def _read_time(now: str | datetime) -> datetime:
    try:
        moment = datetime.fromisoformat(re.sub(r"(?<=[ T])(?=\d:)", "0", str(now).strip()))  # 9:30 is 09:30
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo:
        raise InputError(f'The time now should be on the local clock, like "2027-06-08 10:30", not {str(now)!r:.60}.')
    return moment


def _all_flights(problem: Problem, flown: Sequence[Flight]) -> list[Flight]:
    """By aircraft, then time. A day that is under way keeps the time at which its pilot reported."""
    began = {problem.tour_of(flight.aircraft, flight.departs): flight.on_duty for flight in reversed(flown)}
    planned = [flight for tour in range(len(problem.week.tours)) for flight in flights_of(problem, tour)]
    flights = [
        replace(flight, on_duty=began.get(problem.tour_of(flight.aircraft, flight.departs), flight.on_duty))
        for flight in [*flown, *planned]
    ]
    return sorted(flights, key=lambda flight: flight.aircraft)


def _named_stoppages(problem: Problem) -> list[tuple[str, str, datetime, datetime]]:
    airfields = [("closure", name) for name in problem.scenario.airfields]
    units = airfields + [("breakdown", name) for name in problem.scenario.fleet]
    clock, stoppages = problem.book.clock, problem.week.stoppages.tolist()
    return [
        (*units[int(unit)], clock(start) or datetime.min, clock(end) or datetime.max) for unit, start, end in stoppages
    ]
