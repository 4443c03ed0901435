"""What a load would do to a crusher's blend, in minutes of a truck's time."""

import math

import numpy as np

from haulwise.haulage.dispatch.assignments import FADE, faded
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Bundle, Record, Table, kernel, rare

MARGIN = 2.0  # loads: how far inside its limits a crusher's feed is kept
MINUTES = 6.0
MOST_MINUTES = 120.0


class Feed(Record):
    """A crusher's, as it was last worked out. That holds for every face, until the clock, orders or payload change."""

    at: float
    orders_made: int
    payload: float
    load_share: float  # of the feed, once that load is in it


class FeedGrade(Record):
    spread: float  # between the grades that can feed it
    grade: float
    low: float  # its limits, less the margin
    high: float
    strain: float
    weight: float  # minutes for each unit of strain


class Blending(Bundle, forward=True):
    feeds: Table[Feed]  # [station]
    grades: Table[FeedGrade]  # [station * elements + element]


def blank_blending(mine: PaperMine) -> Blending:
    spread = np.zeros((len(mine.stations), mine.grades.shape[1]))
    for dump in np.flatnonzero((mine.stations.blend_window > 0) & mine.may_dump.any(axis=0)):
        spread[dump] = np.ptp(mine.grades[mine.may_dump[:, dump]], axis=0)
    return Blending(
        feeds=Feed.table(len(mine.stations), orders_made=NOBODY),
        grades=FeedGrade.table(spread.size, spread=spread.ravel()),
    )


@kernel
def blend_cost(picture: Picture, mine: PaperMine, blending: Blending, face: int, dump: int, payload: float) -> float:
    """How much nearer to its limits, or further past them, the load would take the crusher's feed."""
    feed, elements, cost = blending.feeds[dump], mine.grades.shape[1], 0.0
    if feed.at != picture.now or feed.orders_made != picture.orders_made or feed.payload != payload:
        _work_out_feed(picture, mine, blending, dump, payload)
    for element in range(elements):
        fed = blending.grades[dump * elements + element]
        after = fed.grade + feed.load_share * (mine.grades[face, element] - fed.grade)
        cost += fed.weight * (_strain(fed, after) - fed.strain)
    return max(-MOST_MINUTES, min(MOST_MINUTES, cost))


@rare
def _work_out_feed(picture: Picture, mine: PaperMine, blending: Blending, dump: int, payload: float) -> None:
    feed, elements = blending.feeds[dump], mine.grades.shape[1]
    ordered = picture.feed[dump, elements]
    tonnes = faded(picture, mine, dump) * ordered
    feed.at, feed.orders_made, feed.payload = picture.now, picture.orders_made, payload
    feed.load_share = payload / (tonnes + payload)
    for element in range(elements):
        fed = blending.grades[dump * elements + element]
        low, high = mine.blend_low[dump, element], mine.blend_high[dump, element]
        # The most that one load moves the window's grade, from the middle.
        step = fed.spread / 2 * payload / (tonnes / FADE + payload)
        margin = min(MARGIN * step / FADE, (high - low) / 2)
        fed.low, fed.high = low + margin, high - margin
        fed.grade = picture.feed[dump, element] / ordered if tonnes > 0 else 0.0
        fed.strain = _strain(fed, fed.grade) if tonnes > 0 else 0.0
        fed.weight = MINUTES / (step * step) if step > 0 and high - low < math.inf else 0.0


@kernel
def _strain(fed: FeedGrade, grade: float) -> float:
    """The square of how far a grade lies outside its limits."""
    beyond = max(0.0, fed.low - grade, grade - fed.high)
    return beyond * beyond
