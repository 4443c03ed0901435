"""The total wait to expect, given where each plane will be when the next delivery brings a new shipment.

Its time is known but not its place, so the wait is averaged over a lattice of places, each with its own best
matching. Shipments that later deliveries will bring count at their average. Times are steps from now, and
distances are in steps too.
"""

import math

import numpy as np

from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.square import whole_steps
from haulwise.kernel import Bundle, Floats, Floats2, Ints, Record, Table, kernel, rare

MOST_PLANES = 6  # the work doubles with each
PLACES, TWIST = 34, 21  # two Fibonacci numbers, which spread a lattice's places evenly
SPARE = -1


class Corrections(Record):
    """Corrections, found by search, for all that may change after the next delivery."""

    later_wait: float  # of a later shipment for a plane that is not yet free
    later_flight: float
    later_drift: float  # toward the centre, before a later shipment appears
    revisable: float  # time to pickup beyond the second delivery
    loads: float
    loaded: float


class Stance(Record):
    """Where and when a plane can next turn."""

    x: float
    y: float
    time: float
    loaded: bool
    task: int  # a place in the queue, or SPARE
    loads: bool  # it loads that before the next delivery, and so cannot be called off


class Prospects(Bundle):
    corrections: Table[Corrections]  # one row
    side: float
    xs: Floats  # [place]
    ys: Floats
    queue: int
    pickups: Floats2  # [place in the queue]: x and y
    deliveries_at: Floats  # when the loaded planes deliver, in order
    columns: int  # the waiting shipments, then those that later deliveries bring
    stances: Table[Stance]  # [plane]
    costs: Floats2  # [plane, column]
    times: Floats2  # [plane, place]: to load the new shipment there
    cheapest: Floats  # [set of planes]: to cover as many of the first columns
    last: Ints  # [set of planes]: which of them covers the last of those
    without: Floats  # [plane]: to cover all the columns with the others
    others: Ints  # [plane]: the set that does so
    best: Floats  # [place]: the least total wait if the new shipment is there


def new_prospects(setting: Setting, corrections: np.ndarray) -> Prospects:
    scenario, count = setting.scenario, len(setting.planes)
    side, numbers = scenario.square.side / scenario.planes.speed, np.arange(PLACES)
    return Prospects(
        corrections=corrections.view(Corrections.dtype),
        side=side,
        xs=side * (numbers + 0.5) / PLACES,
        ys=side * (numbers * TWIST % PLACES + 0.5) / PLACES,
        pickups=np.zeros((count, 2)),
        deliveries_at=np.zeros(count + 1),
        stances=Stance.table(count),
        costs=np.zeros((count, count)),
        times=np.zeros((count, PLACES)),
        cheapest=np.zeros(2**count),
        last=np.zeros(2**count, int),
        without=np.zeros(count),
        others=np.zeros(count, int),
        best=np.zeros(PLACES),
    )


@kernel
def gap(x: float, y: float, to_x: float, to_y: float) -> float:
    return math.sqrt((x - to_x) ** 2 + (y - to_y) ** 2)


@kernel
def mean_flight(prospects: Prospects, stance: Stance, drift: float) -> float:
    """To a random place, within 2 %, after flying toward the centre for `drift` steps."""
    out = max(gap(stance.x, stance.y, prospects.side / 2, prospects.side / 2) - max(drift, 0.0), 0.0)
    # From the centre, the mean distance is 0.3826 of the side. Half of the last step is lost.
    return math.sqrt((0.3826 * prospects.side) ** 2 + 0.85 * out**2) + 0.5


@rare
def price(prospects: Prospects, plane: int) -> None:
    """Fill a plane's costs and times from its stance."""
    stance, corrections, deliveries_at = prospects.stances[plane], prospects.corrections[0], prospects.deliveries_at
    costs, times, xs, ys = prospects.costs[plane], prospects.times[plane], prospects.xs, prospects.ys
    x, y, start = stance.x, stance.y, stance.time
    second_delivery = deliveries_at[1]
    if stance.loads:
        for column in range(prospects.columns):
            costs[column] = start + corrections.loads if column == stance.task else math.inf
        for place in range(PLACES):
            times[place] = math.inf
        return
    if_loaded = corrections.loaded if stance.loaded else 0.0
    for column in range(prospects.queue):
        time = start + whole_steps(gap(x, y, prospects.pickups[column, 0], prospects.pickups[column, 1]))
        costs[column] = time + corrections.revisable * max(time - second_delivery, 0.0) + if_loaded
    for column in range(prospects.queue, prospects.columns):
        early = deliveries_at[column - prospects.queue + 1] - start
        flight = mean_flight(prospects, stance, (1 + corrections.later_drift) * early)
        costs[column] = (1 + corrections.later_wait) * max(-early, 0.0) + (1 + corrections.later_flight) * flight
    revisable = corrections.revisable
    for place in range(PLACES):
        time = start + 0.5 + gap(x, y, xs[place], ys[place])
        times[place] = time + revisable * max(time - second_delivery, 0.0)


@kernel
def _is_among(planes: int, plane: int) -> bool:
    """A set of planes is an integer with one bit for each."""
    return (planes & (1 << plane)) != 0


@kernel
def all_but(planes: int, plane: int) -> int:
    return planes & ~(1 << plane)


@rare
def cover(prospects: Prospects) -> None:
    """Fill `without` and `others`, by dynamic programming over sets of planes."""
    count, cheapest = len(prospects.stances), prospects.cheapest
    for plane in range(count):
        prospects.without[plane] = math.inf if prospects.columns else 0.0
        prospects.others[plane] = 0
    for planes in range(1, len(cheapest)):
        size = 0
        for plane in range(count):
            if _is_among(planes, plane):
                size += 1
        if size <= prospects.columns:
            least, last = math.inf, 0
            for plane in range(count):
                if _is_among(planes, plane):
                    cost = cheapest[all_but(planes, plane)] + prospects.costs[plane, size - 1]
                    if cost <= least:
                        least, last = cost, plane
            cheapest[planes], prospects.last[planes] = least, last
            if size == prospects.columns:
                for plane in range(count):
                    if not _is_among(planes, plane) and least < prospects.without[plane]:
                        prospects.without[plane], prospects.others[plane] = least, planes


@rare
def expected_wait(prospects: Prospects) -> float:
    cover(prospects)
    best, total = prospects.best, 0.0
    for place in range(PLACES):
        best[place] = math.inf
    for plane in range(len(prospects.stances)):
        times, rest = prospects.times[plane], prospects.without[plane]
        for place in range(PLACES):
            best[place] = min(best[place], rest + times[place])
    for place in range(PLACES):
        total += best[place]
    return total / PLACES


@rare
def catchment_centre(prospects: Prospects, plane: int) -> tuple[float, float]:
    """After `expected_wait`: the middle of the places that fall to a plane, or nearly do."""
    x, y, total = 0.0, 0.0, 0.0
    for place in range(PLACES):
        behind = min(prospects.without[plane] + prospects.times[plane, place] - prospects.best[place], prospects.side)
        weight = 1 / (1 + (20 * behind / prospects.side) ** 2) ** 2
        x += weight * prospects.xs[place]
        y += weight * prospects.ys[place]
        total += weight
    return x / total, y / total
