"""Turns centre lines into segments. Each runs from one junction or named place to the next, with a profile."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from haulwise.errors import InputError
from haulwise.haulage.build.survey.chains import Chain, Chains, Junction
from haulwise.haulage.build.survey.meetings import meetings, narrowest_gap, nearest_points
from haulwise.haulage.build.survey.smoothing import NOISE, PLAIN, smoothed_lines
from haulwise.haulage.build.survey.strings import Strings
from haulwise.haulage.scenario.geography import MAX_SEGMENTS, Roads, SegmentKeys, StretchKeys
from haulwise.wording import some_of

STEEPEST_SPUR = 0.2  # from a place to the nearest road


class CentreLineNetwork:
    """`places` must be on it, unless they are among those that other segments reach."""

    def __init__(
        self, strings: Strings, places: Mapping[str, tuple[float, ...]], reached: Collection[str], roads: Roads
    ) -> None:
        self.strings, self.places, self.roads = strings, places, roads
        self.snapped = self._snap(reached)
        self.names: dict[Junction, str] = {}
        self.graph = Chains()
        junctions = self._cut_at_junctions()
        self.points = _levelled(strings.points, junctions)
        if not reached:
            self._check_joined(junctions)
        self.graph.drop_dead_ends(self.names)
        self.graph.merge(self.names)
        self.chains = list(dict.fromkeys(chain for chains in self.graph.at.values() for chain in chains))
        if len(self.chains) > MAX_SEGMENTS:
            raise InputError(f"{strings.file} makes {len(self.chains):,} segments, and the limit is {MAX_SEGMENTS:,}.")
        self.positions = self._name_junctions({*places, *reached})

    def _snap(self, reached: Collection[str]) -> dict[str, tuple[int, float]]:
        nearest = nearest_points(self.strings, self.places)
        problems = {name: self._why_not_joined(name, *found) for name, found in nearest.items()}
        if refused := [problem for name, problem in problems.items() if problem and name not in reached]:
            raise InputError(
                f"{self.strings.file} does not reach every place: {some_of(refused)}. Check each one's x, y and z, or "
                f"draw a road to it. A place may be {self.roads.snap_within:g} m from a road (roads.snap_within)."
            )
        return {name: found for name, found in nearest.items() if not problems[name]}

    def _why_not_joined(self, name: str, point: int, gap: float) -> str | None:
        road, place = self.strings.name_at(point), self.places[name]
        if gap > self.roads.snap_within:
            return f"{name} is {gap:,.0f} m from {road}"
        rise = place[2] - self.strings.points[point, 2] if len(place) == 3 else 0
        if gap > self.roads.join_within and abs(rise) > STEEPEST_SPUR * gap:
            return f"{name} is {abs(rise):,.0f} m {'above' if rise > 0 else 'below'} {road}"
        return None

    def _cut_at_junctions(self) -> DisjointSet:
        string, met = self.strings.string, meetings(self.strings, self.roads.join_within)
        firsts = np.flatnonzero(np.diff(string, prepend=-1))
        ends = [*firsts, *(firsts[1:] - 1), len(string) - 1]
        cuts = np.unique([*ends, *met.flat, *(point for point, _ in self.snapped.values())]).tolist()
        junctions = DisjointSet(cuts)
        for one, other in met.tolist():
            junctions.merge(one, other)
        for first, last in pairwise(cuts):
            if string[first] == string[last]:
                rules = self.strings.rules[string[first]]
                self.graph.add(Chain(junctions[first], junctions[last], [(first, last)], rules))
        open_road = SegmentKeys.model_validate({"from": "", "to": "", "two_way": True})
        plain = next((rules for rules in self.strings.rules if rules == open_road), open_road)
        for name, (point, gap) in self.snapped.items():
            if gap <= self.roads.join_within and junctions[point] not in self.names:
                self.names[junctions[point]] = name
            else:
                self.names[name] = name
                self.graph.add(Chain(name, junctions[point], [(name, point)], plain))
        return junctions

    def _check_joined(self, junctions: DisjointSet) -> None:
        """Names the gap, which the check of every trip later on could not."""
        string = self.strings.string
        joined = DisjointSet(range(len(self.strings.names)))
        for point in junctions:
            joined.merge(int(string[point]), int(string[junctions[point]]))
        group = np.array([joined[k] for k in range(len(joined))])[string]
        (first, (anchor, _)), *others = self.snapped.items()
        for name, (point, _) in others:
            if group[point] != group[anchor]:
                own = group == group[point]
                raise InputError(
                    f"in {self.strings.file}, no road joins {name} to {first}. "
                    f"{narrowest_gap(self.strings, np.flatnonzero(own), np.flatnonzero(~own))}. "
                    "Extend one to meet the other, or raise roads.join_within."
                )

    def _name_junctions(self, taken: set[str]) -> dict[str, tuple[float, float]]:
        """Each is called after a road and the metres along it. Gives their positions."""
        positions = {}
        for junction, chains in self.graph.at.items():
            if chains and isinstance(junction, int) and junction not in self.names:
                name = f"{self.strings.name_at(junction)} at {self.strings.chainage[junction]:.0f} m"
                while name in taken:
                    name += "'"
                taken.add(name)
                x, y, _ = self.strings.points[junction].tolist()
                self.names[junction], positions[name] = name, (x, y)
        return positions

    def segments(self) -> list[SegmentKeys]:
        segments = []
        for chain in self.chains:
            points, surfaces = zip(*(self._piece(*piece) for piece in chain.pieces), strict=True)
            steps = np.concatenate([each[1:] - each[:-1] for each in points])
            lines = smoothed_lines(np.hypot(steps[:, 0], steps[:, 1]), steps[:, 2], [s for of in surfaces for s in of])
            ends = {"start": self.names[chain.start], "end": self.names[chain.end]}
            shape = {"profile": lines or [PLAIN], "points": np.concatenate(points).tolist()}
            segments.append(chain.rules.model_copy(update=ends | shape))
        return segments

    def _piece(self, first: Junction, last: Junction) -> tuple[np.ndarray, list[StretchKeys]]:
        """Its two ends and the surveyed points between them, and the surface from each to the next."""
        strings = self.strings
        if isinstance(first, str) or isinstance(last, str):
            name = str(first if isinstance(first, str) else last)
            on_the_road, place = strings.points[self.snapped[name][0]], self.places[name]
            points, surfaces = np.array([(*place, on_the_road[2])[:3], on_the_road]), [PLAIN]
            backwards = name != first
        else:
            low, high = sorted((first, last))
            kept = [low, *(low + 1 + np.flatnonzero(strings.surveyed[low + 1 : high])).tolist(), high]
            points, surfaces = self.points[kept], [strings.surfaces[row] for row in strings.row[kept[:-1]].tolist()]
            backwards = first > last
        return (points[::-1], surfaces[::-1]) if backwards else (points, surfaces)

    def notes(self) -> list[str]:
        strings, notes = self.strings, list(self.strings.notes)
        pieces = (piece for chain in self.chains for piece in chain.pieces)
        used = {strings.name_at(first) for first, last in pieces if isinstance(first, int) and isinstance(last, int)}
        if unused := [name for name in dict.fromkeys(strings.names) if name not in used]:
            notes.append(f"{strings.file}: no way between the mine's places uses {some_of(unused)}.")
        if off := [f"{name} ({gap:,.0f} m)" for name, (_, gap) in self.snapped.items() if gap > self.roads.join_within]:
            notes.append(f"{strings.file}: a straight road was added from the nearest centre line to {some_of(off)}.")
        return notes


def _levelled(points: np.ndarray, junctions: DisjointSet) -> np.ndarray:
    """Each junction gets one height, so that no way gains from the noise. A larger step is left out of both roads."""
    points = points.copy()
    for members in map(list, junctions.subsets()):
        heights = points[members, 2].tolist()
        if max(heights) - min(heights) <= NOISE:
            points[members, 2] = sum(heights) / len(heights)
    return points
