"""The roles that an export's columns play, and how they fit together in a cycle. `layouts` has their headings."""

from itertools import pairwise

NAMES = {
    "truck": "the truck",
    "shovel": "the shovel or loader",
    "face": "where the load was dug",
    "dump": "where it was tipped",
    "previous_dump": "where the truck came from",
    "dump_kind": "crusher, stockpile or waste",
    "material": "what the load was",
    "fleet": "the truck's model or class",
    "cycle_type": "whether the record is of a truck, a loader or another machine",
    "shift_id": "the export's own label for the shift",
    "completed": "whether the cycle was finished",
}
# Timestamps, in the order in which a cycle passes them.
STAMPS = {
    "assigned": "the truck is sent to a shovel",
    "arrived": "it reaches the shovel's queue",
    "load_start": "loading begins",
    "loaded": "loading ends",
    "at_dump": "it reaches the dump's queue",
    "dump_start": "tipping begins",
    "dumped": "tipping ends",
}
# Durations, in the same order but for the last.
PHASES = {
    "empty": "travel to the shovel",
    "queue": "behind other trucks there",
    "spot": "backing in",
    "wait": "in position, until loading begins",
    "loading": "from the first bucket to the last",
    "full": "travel to the dump",
    "dump_queue": "behind other trucks there",
    "dump_spot": "backing in",
    "dump_wait": "in position, until tipping begins",
    "dumping": "tipping",
    "travel": "whichever way no other column covers",
}
MASSES = {"payload": "as weighed", "truck_factor": "the truck's nominal payload"}
DISTANCES = {
    "empty_distance": "to the shovel",
    "full_distance": "to the dump",
    "empty_length": "along the road, where empty_distance is equivalent flat haul",
    "full_length": "along the road, where full_distance is equivalent flat haul",
}
HEIGHTS = {"face_height": "of the place where the load was dug", "dump_height": "and where it was tipped"}

# What a mapping file calls the columns of road and location files, and what their reader calls them.
ROADS = {"road_start": "from", "road_end": "to", "length": "metres", "closed": "closed"}
LOCATIONS = {"place": "name", "key": "id", "place_kind": "kind", "height": "z"}

OF_DELAYS = {
    "machine": "the truck, shovel or crusher",
    "code": "the reason",
    "description": "the reason, in words",
    "category": "the kind of reason",
    "began": "when it began",
    "ended": "when it ended",
    "lasts": "how long it lasted",
    "litres": "the fuel put in",
}
# Every role that a mapping can give, in groups, for whoever chooses among them.
BY_KIND_OF_FILE = {
    "cycles": {"Names": NAMES, "Times": STAMPS, "Durations": PHASES, "Figures": MASSES | DISTANCES | HEIGHTS},
    "delays": {"Delays": OF_DELAYS},
    "refuellings": {"Refuellings": OF_DELAYS},
    "roads": {"Roads": dict.fromkeys(ROADS, "")},
    "locations": {"Locations": dict.fromkeys(LOCATIONS, "")},
}

# A load is dated by the first of these timestamps that it has.
DATED_BY = ("loaded", "load_start", "assigned", "arrived", "dumped", "at_dump", "dump_start")
TRIPS = ("empty", "full", "travel")
CYCLE_PHASES = [name for name in PHASES if name != "travel"]
# How many of the cycle's phases come before each timestamp.
PHASES_BEFORE = {"assigned": 0, "arrived": 1, "load_start": 4, "loaded": 5, "at_dump": 6, "dump_start": 9, "dumped": 10}


def phases_between(start: str, end: str) -> list[str]:
    """`start` and `end` are timestamps."""
    return CYCLE_PHASES[PHASES_BEFORE[start] : PHASES_BEFORE[end]]


# The phases from each timestamp to the next.
STAGES = {(start, end): phases_between(start, end) for start, end in pairwise(STAMPS)}
