"""PyVRP with its default settings, as the peer of freight planning. Each aircraft's day is one of its vehicles.

It needs `pip install "pyvrp>=0.14,<0.15"`.
"""

import math
import time
import warnings
from collections import defaultdict

import numpy as np
import pyvrp
from pyvrp.exceptions import PenaltyBoundWarning

from haulwise.freight.planning.problem import problem_of
from haulwise.freight.planning.situation import read_situation
from haulwise.freight.planning.week import loading_of, unloading_of

FAR = 10**11  # stands for no way, and no deadline


def solve(scenario, orders, seconds, required):
    """The problem, with its tours filled in so many CPU seconds. Orders that are not `required` may be left out."""
    known = read_situation(scenario, orders).situation
    problem = problem_of(scenario, known.routes, known.book, known.span, known.stoppages)
    alike = defaultdict(list)
    for number, tour in enumerate(problem.week.tours):
        alike[int(tour.kind), float(tour.opens)].append(number)
    groups = list(alike.values())
    model, until = _model(problem, groups, required), time.process_time() + seconds
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PenaltyBoundWarning)  # whatever does not fit is taken out below
        best = pyvrp.solve(model, lambda cost: time.process_time() >= until, collect_stats=False).best
    for found in best.routes():
        steps = [step for step in found if step.is_shipment()]
        stops = [unloading_of(step.idx) if step.is_delivery() else loading_of(step.idx) for step in steps]
        problem.keep_what_fits(groups[found.vehicle_type()].pop(0), stops)
    return problem


def _model(problem, groups, required):
    """PyVRP counts in integers. Its distance is flying time, so that its limit on distance is the pilot's."""
    week, routes = problem.week, problem.week.routes
    ticks = 10 if problem.scenario.places.on_globe else 1000  # to the minute
    rates = week.tours.per_minute
    unit_cost = rates.min() if rates.min() == rates.max() else rates.max() / 20
    parts = 10**4 / routes.payload.max()  # to the kilogram

    def up(value, scale=ticks):
        return math.ceil(min(max(value, 0) * scale, FAR) - 1e-6)

    def down(value, scale=ticks):
        return math.floor(min(max(value, 0) * scale, FAR) + 1e-6)

    def matrices(minutes):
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
            prize=0 if required else up(2 * problem.unit * 2**order.priority / unit_cost),
            required=required,
        )
        for order in week.orders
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
