"""Times between dumps and faces by the mine's road file, where it reaches them, and its roads for the map."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from haulwise.fms.reading.export import Export
from haulwise.haulage.roster.route_guesses import Pair
from haulwise.haulage.scenario.calibration import MOST_ROAD_LINES

SPEED = 400  # metres a minute, on a road with only a length. The cycles correct the scale.


def road_times(export: Export, dumps: Collection[str], faces: Collection[str]) -> dict[str, dict[Pair, float]]:
    """By way, empty or full."""
    times: dict[str, dict[Pair, float]] = {"empty": {}, "full": {}}
    if not export.roads:
        return times
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    places: dict[str, int] = defaultdict(lambda: len(places))  # numbers each new name as it is met
    for way in times:
        links: dict[tuple[int, int], float] = {}
        for segment in export.roads:
            minutes = getattr(segment, way) or (segment.metres or 1) / SPEED
            ends = places[segment.start.casefold()], places[segment.end.casefold()]
            directions = [ends, ends[::-1]] if segment.two_way else [ends]
            for link in directions:
                links[link] = min(minutes, links.get(link, minutes))
        reached = [dump for dump in dumps if dump.casefold() in places]
        if not reached:
            break
        graph = csr_array((list(links.values()), tuple(zip(*links, strict=True))), shape=(len(places),) * 2)
        found = dijkstra(graph if way == "empty" else graph.T, indices=[places[dump.casefold()] for dump in reached])
        for dump, row in zip(reached, found, strict=True):
            ways = {face: row[places[face.casefold()]] for face in faces if face.casefold() in places}
            times[way] |= {(dump, face): float(time) for face, time in ways.items() if 0 < time < np.inf}
    return times


def road_lines(export: Export) -> list[list[int]]:
    """The ends of each road that the location file places, to the metre. None, if there are too many to keep."""
    known = {name.casefold(): (round(x), round(y)) for name, (x, y) in export.places.positions.items()}
    lines = set()
    for segment in export.roads:
        start, end = known.get(segment.start.casefold()), known.get(segment.end.casefold())
        if start and end and start != end:
            lines.add((*min(start, end), *max(start, end)))  # the two directions are one line
    return [list(line) for line in sorted(lines)] if len(lines) <= MOST_ROAD_LINES else []
