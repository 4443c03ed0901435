"""Gathers a network's segments from the scenario and its files, each with its times or the shape of its road."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from haulwise.errors import suggest
from haulwise.haulage.build.road_files import NO_LENGTH, Places, read_places, read_segments, spelling_of
from haulwise.haulage.build.survey.profiles import Profiles
from haulwise.haulage.build.survey.smoothing import believable_rise
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.geography import STEEPEST, Roads, SegmentKeys
from haulwise.wording import some_of

Positions = Mapping[str, tuple[float, ...]]  # x and y, and z where it is known


class SurveyedRoads(NamedTuple):
    segments: list[SegmentKeys]  # any points that they have are for the map, and their profiles are filled in
    positions: dict[str, tuple[float, float]]
    notes: list[str]


def surveyed_roads(scenario: HaulageScenario, ends: Collection[str]) -> SurveyedRoads:
    """`ends` are the places that trucks drive to."""
    roads, profiles = scenario.roads, Profiles(scenario.roads)
    listed = read_places(roads.places_file, spelling_of(roads)) if roads.places_file else Places()
    places = _with_heights(listed) | scenario.places
    located = {name: position for name, position in places.items() if len(position) == 3}
    segments: list[SegmentKeys] = []
    notes = [*listed.notes]
    if roads.file:
        segments, unused = read_segments(roads.file, listed.names, spelling_of(roads), located=located)
        notes += unused
    for k, segment in enumerate(roads.segments, start=1):
        if segment.needs_its_ends and not (segment.start in located and segment.end in located):
            raise ValueError(f"roads.segments[{k}]: {NO_LENGTH}")
        filled = profiles.filled_in(segment, f"roads.segments[{k}]")
        segments.append(filled.model_copy(update={"points": segment.points}) if segment.points else filled)
    heights = {**listed.heights, **{name: position[2] for name, position in located.items()}}
    if _takes_heights(scenario, segments):
        segments, remarks = _between_their_ends(segments, located, heights)
        notes += remarks
    elif roads.places_file and heights:
        notes.append(f"The heights in {roads.places_file.name} are not used, since no fleet has a model.")
    positions = {name: (x, y) for name, (x, y, *_) in places.items()}
    drawn = _on_centre_lines(roads, ends, segments, places)
    return SurveyedRoads(drawn.segments + segments, drawn.positions | positions, notes + profiles.notes + drawn.notes)


def _with_heights(listed: Places) -> dict[str, tuple[float, ...]]:
    return {
        name: (*position, listed.heights[name]) if name in listed.heights else position
        for name, position in listed.positions.items()
    }


def _takes_heights(scenario: HaulageScenario, segments: Sequence[SegmentKeys]) -> bool:
    """A mine that has speed tables and states every length keeps its own gradients, whatever its places file holds."""
    return (
        scenario.has_physics
        or any(len(position) == 3 for position in scenario.places.values())
        or any(segment.needs_its_ends for segment in segments)
        or scenario.roads.centre_lines is not None
    )


def _between_their_ends(
    segments: Sequence[SegmentKeys], located: Positions, heights: Mapping[str, float]
) -> tuple[list[SegmentKeys], list[str]]:
    """Each with the length and gradient that it does not state, and notes on those that had to be left level."""
    shaped, cliffs = [], []
    heightless: list[str] = []
    for segment in segments:
        ends, keys = (segment.start, segment.end), {}
        if not segment.profile and segment.metres is None and all(end in located for end in ends):
            keys["metres"] = math.dist(*(located[end] for end in ends))
        metres = keys.get("metres", segment.metres)
        if metres and heights and "gradient" not in segment.model_fields_set:
            if all(end in heights for end in ends):
                rise = heights[segment.end] - heights[segment.start]
                keys["gradient"] = 100 * believable_rise(rise, metres) / metres
            else:
                heightless += [end for end in ends if end not in heights]
        if abs(keys.get("gradient", 0)) > STEEPEST:
            cliffs.append(f"{segment.start} to {segment.end} ({rise:+,.0f} m in {metres:,.0f} m)")
            if not segment.is_timed:
                raise ValueError(f"no road is as steep as that from {cliffs[-1]}. Check the heights of its ends.")
            keys = {}
        shaped.append(segment.model_copy(update=keys) if keys else segment)
    notes = []
    if heightless:
        named = some_of(list(dict.fromkeys(heightless)))
        notes.append(f"The roads to {named} are taken as level, since no height is given there.")
    if cliffs:
        notes.append(f"Heights that would make a road a cliff are not used: {some_of(cliffs)}.")
    return shaped, notes


def _on_centre_lines(
    roads: Roads, ends: Collection[str], others: Sequence[SegmentKeys], places: Positions
) -> SurveyedRoads:
    """They are joined to the places that trucks drive to, and to those that other roads or closures name."""
    if not roads.centre_lines:
        return SurveyedRoads([], {}, [])
    from haulwise.haulage.build.survey.centre_lines import CentreLineNetwork  # Polars is slow to import
    from haulwise.haulage.build.survey.strings import read_strings

    reached = [place for segment in others for place in (segment.start, segment.end)]
    if unplaced := [end for end in ends if end not in places and end not in reached]:
        raise ValueError(
            f"to join {some_of(unplaced)} to the centre lines, give each its [x, y, z] under [places], or a row in "
            f"the places file. {suggest(unplaced[0], places) if places else ''}"
        )
    closed = [place for closure in roads.closures for place in closure.between]
    wanted = {name: places[name] for name in (*ends, *reached, *closed) if name in places}
    network = CentreLineNetwork(read_strings(roads.centre_lines, spelling_of(roads)), wanted, set(reached), roads)
    return SurveyedRoads(network.segments(), network.positions, network.notes())
