"""The first schedule, from PyVRP. Each aircraft's day is one of its vehicles, and closures are left for later."""

import math
import time
import warnings
from collections import defaultdict
from typing import Any

import numpy as np
import pyvrp
from pyvrp.exceptions import PenaltyBoundWarning

from haulwise.contract.plan import Progress
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.week import loading_of, unloading_of

FAR = 10**11  # stands for no way, and no deadline


def route(problem: Problem, seed: int, iterations: int, seconds: float, progress: Progress) -> bool:
    """Fill the tours. False if the time ran out before the iterations."""
    offered = np.flatnonzero(problem.week.jobs.offered).tolist()
    if not offered:
        return True
    alike = defaultdict(list)
    for number, tour in enumerate(problem.week.tours):
        alike[int(tour.kind), float(tour.opens)].append(number)
    groups = list(alike.values())
    started, done = time.perf_counter(), 0

    def stop(best_cost: int) -> bool:
        nonlocal done
        done += 1
        share = max(done / iterations, (time.perf_counter() - started) / seconds)
        if done % 50 == 0:
            progress(min(share, 1))
        return share >= 1

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PenaltyBoundWarning)  # whatever does not fit is taken out below
        best = pyvrp.solve(_model(problem, offered, groups), stop, seed % 2**32, collect_stats=False).best
    for found in best.routes():
        stops = [
            unloading_of(offered[step.idx]) if step.is_delivery() else loading_of(offered[step.idx])
            for step in found
            if step.is_shipment()
        ]
        problem.keep_what_fits(groups[found.vehicle_type()].pop(0), stops)
    return done >= iterations


def _model(problem: Problem, offered: list[int], groups: list[list[int]]) -> pyvrp.ProblemData:
    """PyVRP counts in integers. Its distance is flying time, so that its limit on distance is the pilot's."""
    week, routes = problem.week, problem.week.routes
    ticks = 10 if problem.scenario.places.on_globe else 1000  # to the minute
    rates = week.tours.per_minute
    unit_cost = rates.min() if rates.min() == rates.max() else rates.max() / 20
    parts = 10**4 / routes.payload.max()  # to the kilogram

    def up(value: float, scale: float = ticks) -> int:
        return math.ceil(min(max(value, 0) * scale, FAR) - 1e-6)

    def down(value: float, scale: float = ticks) -> int:
        return math.floor(min(max(value, 0) * scale, FAR) + 1e-6)

    def matrices(minutes: np.ndarray) -> list[Any]:
        return list(np.minimum(minutes * ticks, FAR).round().astype(np.int64))

    shipments = [
        pyvrp.Shipment(
            order.origin,
            order.destination,
            down(order.ready),
            down(order.load_by),
            up(order.loading),
            down(order.unload_from),
            down(order.due),
            up(order.unloading),
            amount=[up(order.weight, parts)],
            prize=up(2 * problem.unit * 2**order.priority / unit_cost),
            required=False,
        )
        for order in (week.orders[number] for number in offered)
    ]
    examples = [week.tours[group[0]] for group in groups]
    vehicles = [
        pyvrp.VehicleType(
            len(group),
            [down(tour.payload, parts)],
            start_depot=tour.kind,
            end_depot=tour.kind,
            fixed_cost=up(tour.per_tour / unit_cost),
            tw_early=down(tour.opens),
            tw_late=down(tour.closes),
            shift_duration=down(tour.max_duty),
            max_distance=down(tour.flying_left),
            unit_distance_cost=max(round(tour.per_minute / unit_cost), 1),
            profile=tour.kind,
        )
        for group, tour in zip(groups, examples, strict=True)
    ]
    locations = [pyvrp.Location(x, y) for x, y in problem.scenario.places.drawn]
    depots = [pyvrp.Depot(base) for base in routes.base]
    distances, durations = matrices(routes.flying), matrices(routes.minutes)
    return pyvrp.ProblemData(locations, [], depots, vehicles, distances, durations, shipments=shipments)
