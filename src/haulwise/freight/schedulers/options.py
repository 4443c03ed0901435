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
STAYS = FEATURES.index("stays")
TIME = FEATURES.index("time_to_pickup")
BOUND_LEAD = FEATURES.index("lead_on_bound_rivals")
BEATEN = FEATURES.index("beaten")
EMPTY_LEAD = FEATURES.index("lead_on_empty_rivals")
LOADED_LEAD = FEATURES.index("lead_on_loaded_rivals")
PICKUP_FROM_CENTRE = FEATURES.index("pickup_from_centre")
LATER_FROM_CENTRE = FEATURES.index("from_centre_at_next_delivery")
NEXT_DELIVERY = FEATURES.index("time_to_next_delivery")
FROM_CENTRE = FEATURES.index("from_centre")
RIVALS = FEATURES.index("empty_rivals")
BEST_OPEN = FEATURES.index("best_open_time")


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
    next_delivery, rivals = 2 * sky.trip, 0
    for other in sky.planes:
        if other.idle and other.number != plane.number:
            rivals += 1
        if not other.idle and not other.held:
            next_delivery = min(next_delivery, other.free_at - sky.now)
    from_centre = min(travel_time(sky, plane, plane.at, sky.posts[0]) / sky.trip, 2.0)
    best_open = 2.0  # the time to the nearest pickup that no rival would reach first
    for option in range(options.count):
        row = options.features[option]
        if option > 0:
            _describe(sky, plane, options.places[option], row, next_delivery)
            if not row[BEATEN] and row[LOADED_LEAD] >= 0:
                best_open = min(best_open, row[TIME])
        else:
            for feature in range(len(row)):
                row[feature] = 0
            row[STAYS], row[LATER_FROM_CENTRE] = 1, from_centre
        row[NEXT_DELIVERY] = next_delivery / sky.trip
        row[FROM_CENTRE] = from_centre
        row[RIVALS] = rivals / len(sky.planes)
    for option in range(options.count):
        options.features[option, BEST_OPEN] = best_open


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
def _describe(sky: Sky, plane: Plane, place: int, row: Floats, next_delivery: float) -> None:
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
    row[STAYS] = 0
    row[TIME] = min(time, 3.0)
    row[BEATEN] = bound < 0
    row[BOUND_LEAD], row[EMPTY_LEAD], row[LOADED_LEAD] = bound, empty, loaded
    row[PICKUP_FROM_CENTRE] = row[LATER_FROM_CENTRE] = min(travel_time(sky, plane, pickup, centre) / sky.trip, 2.0)
    if sky.on_square and next_delivery < time * sky.trip:
        share = next_delivery / (time * sky.trip)
        x, y = plane.at.x + share * (pickup.x - plane.at.x), plane.at.y + share * (pickup.y - plane.at.y)
        row[LATER_FROM_CENTRE] = math.sqrt((x - centre.x) ** 2 + (y - centre.y) ** 2) / plane.speed / sky.trip
