"""The quickest ways over a road network, for each fleet and each set of closed roads."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from haulwise.errors import suggest
from haulwise.haulage.build.distributions import Distributions
from haulwise.haulage.build.network import RoadNetwork, check_size, destinations, epochs_of, minutes_by_travel_class
from haulwise.haulage.build.road_files import Places, read_places, read_segments, spelling_of
from haulwise.haulage.build.units import Units, numbered
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import ARRIVED, BLOCKED, Segment
from haulwise.haulage.scenario.geography import Roads

CLOSED = 1e7  # minutes added to a closed segment, so that it is used only when there is no other way
STEP = 1e-8  # added to every segment, since a graph has no edges of zero weight


def from_roads(units: Units, distributions: Distributions, roads: Roads) -> RoadNetwork:
    scenario, ends = units.scenario, destinations(units)
    listed = read_places(roads.places_file, spelling_of(roads)) if roads.places_file else Places()
    in_file, notes = read_segments(roads.file, listed.names, spelling_of(roads)) if roads.file else ([], ())
    timed: dict[tuple[str, str], list[float]] = {}
    profiles: dict[tuple[str, str], tuple[float, float]] = {}  # metres and gradient
    single = set()
    for road in [*in_file, *roads.segments]:
        km = None if road.metres is None else road.metres / 1000
        directions = [(road.start, road.end, road.gradient)]
        if road.two_way:
            directions.append((road.end, road.start, -road.gradient))
        for start, end, gradient in directions:
            where = f"the road from {start} to {end}"
            times = minutes_by_travel_class(scenario, [road.empty, road.full], [km, km], gradient, where)
            # Two roads between the same places count as one, with the quicker times and the quicker road's profile.
            if (start, end) not in timed or sum(times) < sum(timed[start, end]):
                profiles[start, end] = math.nan if road.metres is None else road.metres, gradient
            timed[start, end] = np.minimum(times, timed.get((start, end), times)).tolist()
            if road.single_lane:
                single.add(frozenset((start, end)))
    junctions = dict.fromkeys(place for pair in timed for place in pair)
    for place in ends:
        if place not in junctions:
            raise ValueError(
                f"{place} is not on any road. Add a road to it, or set its place. {suggest(place, junctions)}"
            )
    places, pairs = numbered([*ends, *junctions]), {pair: k for k, pair in enumerate(timed)}
    links = [(places[start], places[end]) for start, end in pairs]
    segments = Segment.table(
        len(pairs),
        end=[end for _, end in links],
        metres=[profiles[pair][0] for pair in pairs],
        gradient=[profiles[pair][1] for pair in pairs],
        distribution=distributions.row(roads.cv),
        lane=[min(k, pairs.get(pair[::-1], k)) if frozenset(pair) in single else NOBODY for pair, k in pairs.items()],
        bunches=roads.bunching,
    )

    shut = []
    for k, closure in enumerate(roads.closures, start=1):
        shut.append([pairs[pair] for pair in (closure.between, closure.between[::-1]) if pair in pairs])
        if not shut[-1]:
            near = suggest(" and ".join(closure.between), map(" and ".join, pairs))
            raise ValueError(f"roads.closures[{k}]: there is no road between {' and '.join(closure.between)}. {near}")
    epochs, layers = epochs_of(scenario, roads.closures)
    minutes = np.array(list(timed.values()))
    check_size(len(layers), minutes.shape[1], len(places), len(ends))
    ways = [
        _quickest(
            np.array(links), travel_class, [segment for k in closures for segment in shut[k]], len(places), len(ends)
        )
        for closures in layers
        for travel_class in minutes.T
    ]
    next_segment, travel = (np.array(each) for each in zip(*ways, strict=True))
    _check_connected(units, places, travel[0])
    positions = {**listed.positions, **scenario.places}
    return RoadNetwork(
        places, segments, minutes, next_segment, travel, epochs, links, positions, [*listed.notes, *notes]
    )


def _quickest(
    links: np.ndarray, minutes: np.ndarray, closed: list[int], places: int, ends: int
) -> tuple[np.ndarray, np.ndarray]:
    weights = minutes + STEP
    weights[closed] += CLOSED
    # Searching backwards from each destination gives, at every place, the next one on the way.
    backwards = csr_array((weights, (links[:, 1], links[:, 0])), shape=(places, places))
    times, onward = dijkstra(backwards, indices=range(ends), return_predecessors=True)
    keys = links[:, 0] * places + links[:, 1]
    order = np.argsort(keys)
    found = np.searchsorted(keys[order], np.arange(places) * places + onward).clip(max=len(keys) - 1)
    next_segment = np.where(onward < 0, ARRIVED, order[found])
    next_segment[np.isin(next_segment, closed)] = BLOCKED
    times = times[:, :ends]
    cut_off = np.isfinite(times) & (times >= CLOSED)
    times[cut_off] = -np.maximum(times[cut_off] % CLOSED, 1e-3)
    return next_segment.T, times.T.round(5)


def _check_connected(units: Units, places: dict[str, int], travel: np.ndarray) -> None:
    worked = dict.fromkeys([*units.face_places.values(), *units.dump_places.values()])
    for start in (*worked, *units.park_ups):
        for end in worked:
            if travel[places[start], places[end]] == math.inf:
                raise ValueError(f"no road leads from {start} to {end}. Add one, or make one two_way.")
