"""Where to draw each place."""

import numpy as np

from haulwise.haulage.build import Layout


def is_to_scale(layout: Layout) -> bool:
    """Whether enough places have coordinates for a map."""
    names = layout.mine.place_names
    return sum(name in layout.positions for name in names) >= max(2, len(names) / 2)


def positions(layout: Layout) -> list[tuple[float, float]]:
    """By place. Those without coordinates go between their neighbours, and with none at all it is a schematic."""
    names = layout.mine.place_names
    if is_to_scale(layout):
        points = _filled_in(layout, np.array([name in layout.positions for name in names]))
    else:
        points = _by_road_distance(layout) if len(names) > layout.mine.travel.shape[1] else _in_columns(layout)
    return [(x, y) for x, y in points.tolist()]


def _filled_in(layout: Layout, known: np.ndarray) -> np.ndarray:
    points = np.array([layout.positions.get(name, (np.nan, np.nan)) for name in layout.mine.place_names])
    points[~known] = np.nanmean(points, axis=0)
    links = np.array([*layout.links, *(link[::-1] for link in layout.links)])
    neighbours = np.bincount(links[:, 0], minlength=len(points)).clip(min=1)
    for _ in range(50):
        sums = np.array([np.bincount(links[:, 0], axis[links[:, 1]], len(points)) for axis in points.T]).T
        points[~known] = (sums / neighbours[:, None])[~known]
    return np.where(known[:, None], points, _nudged(points))


def _nudged(points: np.ndarray) -> np.ndarray:
    """Each point a little way off in its own direction, so that dead ends do not hide under their junction."""
    turns = 2.4 * np.arange(len(points))  # the golden angle, which spreads directions evenly
    return points + 0.06 * np.ptp(points, axis=0).max() * np.column_stack([np.cos(turns), np.sin(turns)])


def _in_columns(layout: Layout) -> np.ndarray:
    """Dumps and park-ups on the right, and each face as far to the left as its drive is long."""
    mine = layout.mine
    faces = list(dict.fromkeys(mine.faces.place.tolist()))
    others = [place for place in range(len(mine.place_names)) if place not in faces]
    points = np.zeros((len(mine.place_names), 2))
    drives = mine.travel[0][np.ix_(others or faces, faces)].min(axis=0)
    points[faces, 0] = -(0.3 + 1.5 * drives / max(drives.max(), 1e-9))
    for column in (faces, others):
        points[column, 1] = -(np.arange(len(column)) + 0.5) / max(len(column), 1)
    return points


def _by_road_distance(layout: Layout) -> np.ndarray:
    """Classical scaling of the number of segments between places, from at most 50 landmarks."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import shortest_path

    size, links = len(layout.mine.place_names), np.array(layout.links)
    graph = csr_array((np.ones(len(links)), tuple(links.T)), shape=(size, size))
    hops = shortest_path(graph, directed=False, indices=np.unique(np.linspace(0, size - 1, 50).astype(int)))
    squares = np.where(np.isfinite(hops), hops, hops[np.isfinite(hops)].max() + 1) ** 2
    squares += squares.mean() - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True)
    _, sizes, axes = np.linalg.svd(squares, full_matrices=False)
    return _nudged(axes[:2].T * np.sqrt(sizes[:2]))
