"""How much of a single lane's time, or of a road with a headway or a limit on trucks, each trip takes up."""

from dataclasses import dataclass

import numpy as np

from haulwise.haulage.build import Layout
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import segment_minutes

A_LANE = "the single lane"


def segments_driven(
    layout: Layout, wanted: np.ndarray, travel_class: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of a trip and a `wanted` segment on its quickest way. `travel_class` may include an epoch's layer."""
    truth, trips = layout.truth, np.arange(len(travel_class))
    found, place = [np.zeros((2, 0), int)], start
    while len(trips):
        segment = truth.next_segment[travel_class[trips], place, end[trips]]
        going = (segment >= 0) & (place != end[trips])
        trips, segment = trips[going], segment[going]
        found.append(np.array([trips, segment])[:, wanted[segment]])
        place = truth.segments.end[segment]
    trip, segment = np.concatenate(found, axis=1)
    return trip, segment


@dataclass(frozen=True)
class RoadLimits:
    """There is a limit for each segment's headway or number of trucks, and then one for each single lane."""

    layout: Layout
    convoy: np.ndarray  # [segment]: the mean number of trucks that take a single lane one behind the other
    pace: float = 1.0  # of the usual minutes

    def is_lane(self, limits: np.ndarray) -> np.ndarray:
        return limits >= len(self.layout.links)

    def name(self, limit: int) -> str:
        is_lane, segment = divmod(limit, len(self.layout.links))
        start, end = (self.layout.mine.place_names[place] for place in self.layout.links[segment])
        return f"{A_LANE} between {start} and {end}" if is_lane else f"the road from {start} to {end}"

    def taken_by(self, travel_class: np.ndarray, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, ...]:
        """Limits, trips and the minutes that the trip takes of the limit."""
        truth, lanes, headway = self.layout.truth, self.layout.truth.segments.lane, self.layout.truth.conditions.headway
        limited = (lanes != NOBODY) | (truth.segments.bunches & (headway > 0)) | (truth.segments.max_trucks > 0)
        trip, segment = segments_driven(self.layout, limited, travel_class, start, end)
        for layer in np.unique(self.layout.mine.epochs.layer)[1:]:  # a closure may send trucks round a limit
            other = segments_driven(self.layout, limited, travel_class + layer, start, end)
            still = np.isin(trip * len(lanes) + segment, other[0] * len(lanes) + other[1])
            trip, segment = trip[still], segment[still]
        single = lanes[segment] != NOBODY
        crossing = self.pace * segment_minutes(truth)[segment, travel_class[trip]]
        most = truth.segments.max_trucks[segment]
        follows = truth.segments.bunches[segment] | single
        apart = np.maximum(headway * follows, np.where(most > 0, crossing / most.clip(min=1), 0.0))  # minutes
        spaced = apart > 0
        return (
            np.append(segment[spaced], len(lanes) + lanes[segment[single]]),
            np.append(trip[spaced], trip[single]),
            np.append(apart[spaced], (crossing / self.convoy[segment])[single]),
        )
