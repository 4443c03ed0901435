"""Turns a scenario's roads into a network, with the quickest ways for each fleet and each set of closed roads."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from haulwise.errors import suggest
from haulwise.haulage.build.assumptions import idle_keys
from haulwise.haulage.build.distributions import Distributions
from haulwise.haulage.build.network import RoadNetwork, check_size, destinations, epochs_of, passage_tables
from haulwise.haulage.build.passages import Passages, Road
from haulwise.haulage.build.quickest import QuickestWays
from haulwise.haulage.build.survey.segments import surveyed_roads
from haulwise.haulage.build.trolley import substation_of
from haulwise.haulage.build.units import Units, numbered
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import Segment
from haulwise.haulage.physics.profile import segment_profile
from haulwise.haulage.scenario.geography import Roads, SegmentKeys

Pair = tuple[str, str]  # a segment's start and end


def from_roads(units: Units, distributions: Distributions, roads: Roads) -> RoadNetwork:
    scenario, ends = units.scenario, destinations(units)
    given, positions, notes = surveyed_roads(scenario, ends)
    kept, passages, rough = _one_for_each_pair(units, given)
    places, pairs = _places(ends, kept), {pair: k for k, pair in enumerate(kept)}
    links = [(places[start], places[end]) for start, end in pairs]
    single = {frozenset((keys.start, keys.end)) for keys in given if keys.single_lane}
    segments = Segment.table(
        len(pairs),
        end=[end for _, end in links],
        distribution=distributions.row(roads.cv),
        lane=[min(k, pairs.get(pair[::-1], k)) if frozenset(pair) in single else NOBODY for pair, k in pairs.items()],
        bunches=roads.bunching,
        max_trucks=[keys.max_trucks or 0 for keys in kept.values()],
        substation=[substation_of(scenario, *each) for each in zip(kept.values(), passages.roads, strict=True)],
    )
    shut = _closed_segments(roads, pairs)
    epochs, layers = epochs_of(scenario, roads.closures)
    check_size(len(layers), rough.shape[1], len(places), len(ends))
    ways = [
        [QuickestWays(np.array(links), minutes, closed, len(places), len(ends)) for minutes in rough.T]
        for closed in ([segment for k in closures for segment in shut[k]] for closures in layers)
    ]
    _check_connected(units, places, ways[0][0].minutes)
    trips = [way.trips(*_usual_ends(units, places, loaded=bool(k % 2))) for k, way in enumerate(ways[0])]
    fed, unfed = passage_tables(passages, trips, segments)
    for k, truck in enumerate(passages.trucks.values()):
        if not truck.has_physics:  # it takes the quicker of two roads between the same places
            fed.minutes[:, 2 * k : 2 * k + 2] = rough[:, 2 * k : 2 * k + 2]
    for layer in ways:
        for way, minutes in zip(layer, fed.minutes.T, strict=True):
            way.retime(minutes)
    return RoadNetwork(
        places=places,
        segments=segments,
        passages=fed,
        unfed_passages=unfed,
        next_segment=np.array([way.next_segment for layer in ways for way in layer]),
        travel=np.array([way.minutes for layer in ways for way in layer]),
        along=lambda figures: np.array(
            [[way.along(each) for way, each in zip(layer, figures.T, strict=True)] for layer in ways]
        ),
        epochs=epochs,
        links=links,
        positions=positions,
        courses={(places[keys.start], places[keys.end]): keys.points for keys in kept.values() if keys.points},
        roads=passages.roads,
        notes=[*notes, *passages.notes, *idle_keys(scenario, passages.roads)],
    )


def _one_for_each_pair(
    units: Units, given: Sequence[SegmentKeys]
) -> tuple[dict[Pair, SegmentKeys], Passages, np.ndarray]:
    """Two roads between the same places count as one: the quicker. Also gives its rough minutes by travel class."""
    directions = [(keys, backwards) for keys in given for backwards in ((False, True) if keys.two_way else (False,))]
    pairs = [(keys.end, keys.start) if backwards else (keys.start, keys.end) for keys, backwards in directions]
    roads = [
        Road(
            f"the road from {start} to {end}",
            segment_profile(keys, backwards, units.scenario.roads),
            (keys.empty, keys.full),
        )
        for (keys, backwards), (start, end) in zip(directions, pairs, strict=True)
    ]
    passages = Passages(units, roads)
    rough = passages.rough_minutes()
    quicker: dict[Pair, int] = {}
    for row, pair in enumerate(pairs):
        if (other := quicker.setdefault(pair, row)) != row:
            quicker[pair] = row if rough[row].sum() < rough[other].sum() else other
            rough[row] = rough[other] = np.minimum(rough[row], rough[other])
    rows = list(quicker.values())
    if len(rows) < len(roads):
        passages = Passages(units, [roads[row] for row in rows])
    return {pair: directions[row][0] for pair, row in quicker.items()}, passages, rough[rows]


def _places(ends: Mapping[str, int], pairs: Mapping[Pair, SegmentKeys]) -> dict[str, int]:
    junctions = dict.fromkeys(place for pair in pairs for place in pair)
    for place in ends:
        if place not in junctions:
            raise ValueError(
                f"{place} is not on any road. Add a road to it, or set its place. {suggest(place, junctions)}"
            )
    return numbered([*ends, *junctions])


def _closed_segments(roads: Roads, pairs: Mapping[Pair, int]) -> list[list[int]]:
    shut = []
    for k, closure in enumerate(roads.closures, start=1):
        shut.append([pairs[pair] for pair in (closure.between, closure.between[::-1]) if pair in pairs])
        if not shut[-1]:
            near = suggest(" and ".join(closure.between), map(" and ".join, pairs))
            raise ValueError(f"roads.closures[{k}]: there is no road between {' and '.join(closure.between)}. {near}")
    return shut


def _usual_ends(units: Units, places: Mapping[str, int], loaded: bool) -> tuple[np.ndarray, np.ndarray]:
    """Where each usual trip starts and ends."""
    faces, dumps, depots = (
        np.unique([places[place] for place in named.values()]).astype(int)
        for named in (units.face_places, units.dump_places, units.depot_places)
    )
    park_ups = np.array([places[place] for place in units.park_ups], int)
    legs = [(faces, dumps)] if loaded else [(np.concatenate([dumps, depots, park_ups]), faces), (dumps, depots)]
    starts = np.concatenate([np.repeat(origins, len(goals)) for origins, goals in legs])
    return starts, np.concatenate([np.tile(goals, len(origins)) for origins, goals in legs])


def _check_connected(units: Units, places: dict[str, int], travel: np.ndarray) -> None:
    worked = dict.fromkeys([*units.face_places.values(), *units.dump_places.values()])
    for start in (*worked, *units.park_ups, *units.depot_places.values()):
        for end in worked:
            if travel[places[start], places[end]] == math.inf:
                raise ValueError(f"no road leads from {start} to {end}. Add one, or make one two_way.")
