"""What one pilot can do, described for a network: `competitive` and the Gymnasium environment share it."""

import math

import numpy as np

from haulwise.freight.engine.jobs import time_to_pickup, travel_time
from haulwise.freight.engine.state import Plane, Sky
from haulwise.freight.schedulers.patience import weighed
from haulwise.kernel import Bundle, Floats, Floats2, Ints, kernel, rare

CHOICES = 6  # a pilot weighs this many of its nearest shipments, and staying put
# Times are in typical trips. A lead is how much sooner than a rival the pilot would be there, within one trip.
FEATURES = (
    "stays",
    "time_to_pickup",
    "lead_on_bound_rivals",
    "beaten",
    "lead_on_empty_rivals",
    "lead_on_loaded_rivals",
    "pickup_from_centre",
    "from_centre_at_next_delivery",
    "time_to_next_delivery",
    "from_centre",
    "empty_rivals",
    "best_open_time",
)
(STAYS, TIME, BOUND_LEAD, BEATEN, EMPTY_LEAD, LOADED_LEAD, PICKUP_OUT, THEN_OUT, NEWS, OUT, RIVALS, OPEN) = range(12)


class Options(Bundle):
    """What one pilot can do. The first is to stay."""

    count: int
    places: Ints  # [option]: in the queue
    features: Floats2  # [option, feature]


def new_options() -> Options:
    return Options(places=np.zeros(CHOICES + 2, int), features=np.zeros((CHOICES + 2, len(FEATURES))))


@rare
def survey(sky: Sky, plane: Plane, options: Options) -> None:
    """List a pilot's options, the nearest first, and describe each."""
    _shortlist(sky, plane, options)
    news, rivals, centre = 2 * sky.trip, 0, sky.posts[0]
    for other in sky.planes:
        rivals += other.idle and other.number != plane.number
        if not other.idle and not other.held:
            news = min(news, other.free_at - sky.now)
    out, best_open = min(travel_time(sky, plane, plane.at, centre) / sky.trip, 2.0), 2.0
    for option in range(options.count):
        row = options.features[option]
        if option:
            _describe(sky, plane, options.places[option], row, news)
            if not row[BEATEN] and row[LOADED_LEAD] >= 0:
                best_open = min(best_open, row[TIME])
        else:
            for feature in range(len(row)):
                row[feature] = 0
            row[STAYS], row[THEN_OUT] = 1, out
        row[NEWS], row[OUT], row[RIVALS] = news / sky.trip, out, rivals / len(sky.planes)
    for option in range(options.count):
        options.features[option, OPEN] = best_open


@kernel
def _shortlist(sky: Sky, plane: Plane, options: Options) -> None:
    places, features, count = options.places, options.features, 1
    for place in range(weighed(sky)):
        time = time_to_pickup(sky, plane, place) / sky.trip
        # Among airfields a plane cannot turn back, so pilots do not race for a shipment that is spoken for.
        if time < math.inf and (sky.on_square or not sky.shipments[sky.waiting[place]].wanted):
            option = count
            while option > 1 and features[option - 1, TIME] > time:
                places[option], features[option, TIME] = places[option - 1], features[option - 1, TIME]
                option -= 1
            places[option], features[option, TIME] = place, time
            count = min(count + 1, CHOICES + 1)
    options.count = count


@kernel
def _describe(sky: Sky, plane: Plane, place: int, row: Floats, news: float) -> None:
    slot, time, centre = sky.waiting[place], row[TIME], sky.posts[0]
    bound = empty = loaded = 1.0
    for other in sky.planes:
        if other.number != plane.number:
            # Planes land in number order, which settles a tie.
            tie = 0.01 if other.number > plane.number else -0.01
            lead = max(time_to_pickup(sky, other, place) / sky.trip - time + tie, -1.0)
            if other.order == slot:
                bound = min(bound, lead)
            elif other.idle:
                empty = min(empty, lead)
            else:
                loaded = min(loaded, lead)
    pickup = sky.shipments[slot].pickup
    row[STAYS], row[TIME], row[BEATEN] = 0, min(time, 3.0), bound < 0
    row[BOUND_LEAD], row[EMPTY_LEAD], row[LOADED_LEAD] = bound, empty, loaded
    row[PICKUP_OUT] = row[THEN_OUT] = min(travel_time(sky, plane, pickup, centre) / sky.trip, 2.0)
    if sky.on_square and news < time * sky.trip:
        share = news / (time * sky.trip)
        x, y = plane.at.x + share * (pickup.x - plane.at.x), plane.at.y + share * (pickup.y - plane.at.y)
        row[THEN_OUT] = math.sqrt((x - centre.x) ** 2 + (y - centre.y) ** 2) / plane.speed / sky.trip
