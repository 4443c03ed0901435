"""Sets each route's loaded travel time beside the one that the twin gives it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from haulwise.fms.fitting.parts.survey import timed_trips
from haulwise.fms.forecasting.forecast import Twin
from haulwise.fms.forecasting.rosters import distances_of, new_routes
from haulwise.fms.reading.export import Export
from haulwise.haulage.model.paper_mine import FULL_CLASSES
from haulwise.haulage.roster.face_trips import FaceTrips

ENOUGH_LOADS = 10  # for a route's mean to be worth scoring


class RouteCheck(NamedTuple):
    face: str
    dump: str
    loads: int
    seen: bool  # by the fit
    observed: float | None  # minutes of loaded travel; None if the export does not record them
    predicted: float | None


def check_routes(twin: Twin, export: Export, shifts: Sequence[int]) -> Iterator[RouteCheck]:
    loads = export.cycles.filter(pl.col("shift").is_in(shifts))
    scenario = twin.scenario
    new = {(duty.face, duty.dump): duty for duty in new_routes(distances_of(loads), export.places.heights, scenario)}
    timed = loads.with_columns(pl.when(timed_trips("full") & ("full" in export.measured)).then("full"))
    routes = timed.group_by("face", "dump").agg(pl.len(), pl.col("full").mean(), pl.col("shovel").mode().min())
    counts = [fleet.count for fleet in scenario.fleets.values()]
    slowness = np.average([1 / fleet.speed_factor for fleet in scenario.fleets.values()], weights=counts)
    for face, dump, count, observed, shovel in routes.rows():
        fitted = scenario.calibration.routes.get(dump, {}).get(face) if scenario.calibration else None
        seen = (dump, face) in twin.route_book.known["full"] and (fitted is None or fitted.hauled)
        if scenario.roads.is_network:
            predicted = _over_the_roads(twin, face, dump, counts)
        else:
            stated = {dump: new[face, dump]} if (face, dump) in new else {}
            predicted = float(slowness * FaceTrips(twin.route_book, face, shovel, stated)("full", dump).minutes)
        yield RouteCheck(face, dump, count, seen, observed, predicted)


def _over_the_roads(twin: Twin, face: str, dump: str, counts: Sequence[int]) -> float | None:
    scenario, mine = twin.scenario, twin.scenario.layout.mine
    start = getattr(scenario.faces.get(face) or scenario.shovels.get(face), "place", None) or face
    end = getattr(scenario.dumps.get(dump), "place", None) or dump
    places = mine.place_names[: mine.travel.shape[1]]
    if start not in places or end not in places:
        return None
    by_fleet = mine.travel[: 2 * len(counts)][FULL_CLASSES, places.index(start), places.index(end)]
    minutes = float(np.average(by_fleet, weights=counts))
    return minutes if 0 < minutes < np.inf else None


def over_the_period(checks: Iterable[RouteCheck]) -> list[RouteCheck]:
    """One for each route, the busiest first. It was seen if any of the twins that drove it had it."""
    schema = [pl.String, pl.String, pl.Int64, pl.Boolean, pl.Float64, pl.Float64]
    rows = pl.DataFrame(list(checks), dict(zip(RouteCheck._fields, schema, strict=True)), orient="row")
    loads = pl.col("loads")
    means = (
        ((times * loads).sum() / (times.is_not_null() * loads).sum()).fill_nan(None)
        for times in (pl.col("observed"), pl.col("predicted"))
    )
    rows = rows.group_by("face", "dump").agg(loads.sum(), pl.col("seen").any(), *means)
    return [RouteCheck(*row) for row in rows.sort("loads", "face", "dump", descending=[True, False, False]).rows()]


def route_errors(routes: Sequence[RouteCheck]) -> dict[str, dict[str, Any]]:
    """Of the seen and the new routes that have enough loads: the mean size of the miss in percent, by loads."""
    errors = {}
    for kind, seen in (("seen_routes", True), ("new_routes", False)):
        misses = [
            (100 * abs(route.predicted / route.observed - 1), route.loads)
            for route in routes
            if route.seen == seen and route.loads >= ENOUGH_LOADS and route.observed and route.predicted
        ]
        loads = sum(count for _, count in misses)
        mean = sum(miss * count for miss, count in misses) / loads if loads else None
        errors[kind] = {"scored": len(misses), "loads": loads, "mean_error": mean}
    return errors


def route_findings(summary: dict[str, Any]) -> list[str]:
    misses = [
        f"{each['mean_error']:.1f} % on {each['scored']} {name} {'route' if each['scored'] == 1 else 'routes'}"
        for name, each in (("known", summary["seen_routes"]), ("new", summary["new_routes"]))
        if each["scored"]
    ]
    if not misses:
        return []
    return [f"Loaded travel was missed by {' and '.join(misses)}, counting those of {ENOUGH_LOADS} loads or more."]
