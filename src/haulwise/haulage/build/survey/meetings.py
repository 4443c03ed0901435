"""Finds where centre lines meet, and where places lie on them."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree

from haulwise.errors import InputError
from haulwise.haulage.build.survey.smoothing import USUAL_RAMP
from haulwise.haulage.build.survey.strings import SPACING, Strings

HEADROOM = 3.0  # metres of height beyond which one road passes over another
ALONGSIDE = 100.0  # metres for which two strings run together, beyond which they join where they part too
MAX_PAIRS = 20_000_000


def meetings(strings: Strings, within: float) -> np.ndarray:
    """[meeting, 2]: pairs of points that are one junction. Each is the nearest that two strings come in passing."""
    points, string, chainage = strings.points, strings.string, strings.chainage
    reach = float(np.hypot(within, SPACING / np.sqrt(2)))  # lines may cross between their points
    tree = KDTree(points[:, :2], balanced_tree=False)
    sample = points[:: len(points) // 1000 + 1, :2]
    if tree.query_ball_point(sample, reach, return_length=True).mean() * len(points) / 2 > MAX_PAIRS:
        raise InputError(f"{strings.file} has too many points close together. Thin them, or lower roads.join_within.")
    one, other = tree.query_pairs(reach, output_type="ndarray").T
    elsewhere = (string[one] != string[other]) | (chainage[other] - chainage[one] > ALONGSIDE + 2 * reach)
    one, other = one[elsewhere], other[elsewhere]
    apart = points[one] - points[other]
    gaps = np.hypot(apart[:, 0], apart[:, 1])
    level = np.abs(apart[:, 2]) <= HEADROOM + USUAL_RAMP * gaps
    order = np.flatnonzero(level)[np.lexsort((one[level], string[other[level]]))]
    one, other, gaps = one[order], other[order], gaps[order]
    if not len(one):
        return np.zeros((0, 2), int)
    # A contact is a run of points on one string that are all near the same other string.
    begins = np.diff(string[other], prepend=-1) != 0
    begins |= (np.diff(string[one], prepend=-1) != 0) | (np.diff(one, prepend=-1) > 1)
    contact, firsts = begins.cumsum() - 1, np.flatnonzero(begins)
    lasts = np.append(firsts[1:], len(one)) - 1
    # A long contact is cut in three, and the nearest pair of each part is joined.
    from_start, to_end = chainage[one] - chainage[one[firsts]][contact], chainage[one[lasts]][contact] - chainage[one]
    is_long = from_start + to_end > ALONGSIDE
    part = 3 * contact + np.select([is_long & (from_start < ALONGSIDE / 3), is_long & (to_end < ALONGSIDE / 3)], [1, 2])
    by_gap = np.lexsort((gaps, part))
    nearest = by_gap[np.diff(part[by_gap], prepend=-1) != 0]
    return np.column_stack([one[nearest], other[nearest]])


def nearest_points(strings: Strings, places: Mapping[str, tuple[float, ...]]) -> dict[str, tuple[int, float]]:
    """Each place's nearest point, and the metres to it. A place with no height is judged on the map alone."""
    trees = {axes: KDTree(strings.points[:, :axes], balanced_tree=False) for axes in set(map(len, places.values()))}
    found = {name: trees[len(position)].query(position) for name, position in places.items()}
    return {name: (int(point), float(metres)) for name, (metres, point) in found.items()}


def narrowest_gap(strings: Strings, these: np.ndarray, those: np.ndarray) -> str:
    """Between two sets of points, in words."""
    these = these[:: len(these) // 20_000 + 1]
    gaps, nearest = KDTree(strings.points[those]).query(strings.points[these])
    one, other = these[gaps.argmin()], those[nearest[gaps.argmin()]]
    (x, y, _), (east, north, up) = strings.points[one], strings.points[other] - strings.points[one]
    return (
        f"{strings.name_at(one)} and {strings.name_at(other)} come nearest at x = {x:.0f}, y = {y:.0f}, where they "
        f"are {np.hypot(east, north):,.0f} m apart on the map and {abs(up):,.0f} m in height"
    )
