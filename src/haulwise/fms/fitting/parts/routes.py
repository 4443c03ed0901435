"""Travel times. A route driven often keeps its own mean; one driven seldom leans on what its road suggests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from haulwise.fms.fitting.parts.survey import DUMP_OF
from haulwise.haulage.roster.route_guesses import Pair, guess_routes

ByPhysics = Callable[[str, Sequence[Pair]], np.ndarray]  # the minutes of one way of each route, or NaN


@dataclass(frozen=True)
class Leg:
    """One way, empty or full."""

    minutes: dict[Pair, float]  # by dump and face, for each route that was driven or that the roads reach
    driven: Sequence[Pair]
    cv: float
    line: tuple[float, float] | None  # fixed minutes, and minutes per kilometre


def fit_leg(cycles: pl.DataFrame, way: str, by_road: Mapping[Pair, float], by_physics: ByPhysics | None) -> Leg:
    """`by_road` has the road file's times, where it reaches."""
    trips = cycles.select("shift", dump=DUMP_OF[way], face="face", time=way, km=pl.col(f"{way}_distance") / 1000)
    trips = trips.drop_nulls(["dump", "time"])
    routes = trips.group_by("dump", "face").agg(
        count=pl.len(), mean=pl.col("time").mean(), squares=pl.col("time").var(0) * pl.len(), km=pl.col("km").median()
    )
    routes = routes.sort("dump", "face")
    pairs: list[Pair] = routes.select("dump", "face").rows()
    if not pairs:
        return Leg({}, [], 0.25, None)
    count, mean, squares, km = routes.select("count", "mean", "squares", "km").cast(pl.Float64).to_numpy().T
    road = np.array([by_road.get(pair, np.nan) for pair in pairs])
    line, road_line = _line(km, mean, count), _line(road, mean, count)
    guess = guess_routes(dict(zip(pairs, mean, strict=True)), dict(zip(pairs, count, strict=True)))
    expected = np.array([guess(*pair) for pair in pairs])
    for fitted, lengths in ((road_line, road), (line, km)):
        if fitted:
            intercept, slope = fitted
            expected = np.where(np.isnan(lengths), expected, intercept + slope * lengths)
    if by_physics:
        physics = by_physics(way, pairs)
        expected, line = np.where(np.isnan(physics), expected, physics), None
    # Each route's mean is shrunk towards what was expected, by the variances within routes and between them.
    within = squares.sum() / max(count.sum() - len(pairs), 1)
    doubt = within / count + (_doubt_from_shifts(trips, within) if by_physics else 0)
    between = max(np.average((mean - expected) ** 2 - doubt, weights=count), within / 100, 1e-9)
    minutes = expected + (mean - expected) * between / (between + doubt)
    minutes *= np.average(mean, weights=count) / max(np.average(minutes, weights=count), 1e-9)
    fixed, scale = road_line or (0, 1)
    reached = {pair: fixed + scale * time for pair, time in by_road.items()}
    cv = np.sqrt(within / max(np.average(mean**2, weights=count), 1e-9))
    return Leg(reached | dict(zip(pairs, minutes.tolist(), strict=True)), pairs, round(float(cv), 2), line)


def _doubt_from_shifts(trips: pl.DataFrame, within: float) -> np.ndarray:
    """[route]: the variance that its mean has from being seen in few shifts, each with its own weather and hold-ups."""
    route, count = ("dump", "face"), pl.col("count")
    shifts = trips.group_by(*route, "shift").agg(count=pl.len(), mean=pl.col("time").mean()).sort(*route, "shift")
    share = count / count.sum()
    routes = shifts.group_by(route, maintain_order=True).agg(
        loads=count.sum(),
        shifts=pl.len(),
        bunching=(share**2).sum(),
        squares=(count * (pl.col("mean") - (share * pl.col("mean")).sum()) ** 2).sum(),
    )
    loads, seen_in, bunching, squares = routes.drop(route).cast(pl.Float64).to_numpy().T
    by_shift = (squares.sum() - within * (seen_in - 1).sum()) / max(loads @ (1 - bunching), 1)
    return max(by_shift, 0) * bunching


def _line(length: np.ndarray, minutes: np.ndarray, count: np.ndarray) -> tuple[float, float] | None:
    """Least squares; or plain proportion, where that would give a negative part or there are too few routes."""
    known = ~np.isnan(length)
    length, minutes, count = length[known], minutes[known], count[known]
    if not (length > 0).any():
        return None
    if len(length) >= 5 and np.std(length) > 0.1 * np.mean(length):
        slope, fixed = np.polyfit(length, minutes, 1, w=np.sqrt(count))
        if slope > 0 and fixed >= 0:
            return float(fixed), float(slope)
    return 0.0, float(minutes @ count / (length @ count))
