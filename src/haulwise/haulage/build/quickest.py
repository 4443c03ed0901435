"""The quickest ways over a road network, for one travel class and one set of closed roads."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from haulwise.haulage.model.true_mine import ARRIVED, BLOCKED

CLOSED = 1e7  # minutes added to a closed segment, so that it is used only when there is no other way
STEP = 1e-8  # added to every segment, since a graph has no edges of zero weight
MOST_TRIPS = 10_000  # that are driven to time the segments


class QuickestWays:
    """The first `ends` of the places are those that trucks drive to."""

    def __init__(self, links: np.ndarray, minutes: np.ndarray, closed: list[int], places: int, ends: int) -> None:
        self._segment_ends, self._segment_minutes, self._closed = links[:, 1], minutes.copy(), closed
        weights = minutes + STEP
        weights[closed] += CLOSED
        # Searching backwards from each destination gives, at every place, the next one on the way.
        backwards = csr_array((weights, (links[:, 1], links[:, 0])), shape=(places, places))
        times, onward = dijkstra(backwards, indices=range(ends), return_predecessors=True)
        keys = links[:, 0] * places + links[:, 1]
        order = np.argsort(keys)
        found = np.searchsorted(keys[order], np.arange(places) * places + onward).clip(max=len(keys) - 1)
        self._next = np.where(onward < 0, ARRIVED, order[found]).T  # [place, end]
        self._times = times[:, :ends].T

    @property
    def next_segment(self) -> np.ndarray:
        return np.where(np.isin(self._next, self._closed), BLOCKED, self._next)

    @property
    def minutes(self) -> np.ndarray:
        """[from, to]: infinite with no way, and negative while it is cut off."""
        times = self._times.copy()
        cut_off = np.isfinite(times) & (times >= CLOSED)
        times[cut_off] = -np.maximum(times[cut_off] % CLOSED, 1e-3)
        return times.round(5)

    def retime(self, minutes: np.ndarray) -> None:
        """The ways stay the same, and their segments now take these minutes."""
        if (change := minutes - self._segment_minutes).any():
            self._times, self._segment_minutes = self._times + self.along(change), minutes.copy()

    def along(self, figures: np.ndarray) -> np.ndarray:
        """[from, to]: the sum of a figure of each segment on the way. Each pass doubles how far a place sees."""
        segments, (places, ends) = self._next.T.ravel(), self._next.shape  # flat, by end and then place
        going, cells = segments >= 0, np.arange(len(segments))
        sums = np.where(going, figures[segments], 0.0)
        reached = np.where(going, cells - cells % places + self._segment_ends[segments], cells)
        while going[reached].any():
            sums += sums[reached]
            reached = reached[reached]
        return sums.reshape(ends, places)[:, :ends].T

    def trips(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The segments of every trip in order, and how many each has. Of very many trips it takes an even sample."""
        trips = np.unique(np.linspace(0, len(starts) - 1, min(len(starts), MOST_TRIPS)).round().astype(int))
        place, found = starts[trips], [np.zeros((2, 0), int)]
        while len(trips):
            segment = self._next[place, ends[trips]]
            trips, segment = trips[segment >= 0], segment[segment >= 0]
            found.append(np.array([trips, segment]))
            place = self._segment_ends[segment]
        trip, segment = np.concatenate(found, axis=1)
        return segment[np.argsort(trip, kind="stable")], np.bincount(trip)
