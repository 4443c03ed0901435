"""The roles that an export's columns play, and how they fit together in a cycle. `layouts` has their headings."""

from itertools import pairwise

NAMES = {
    "truck": "truck",
    "shovel": "shovel or loader",
    "face": "face where the load was dug",
    "dump": "dump where it was tipped",
    "previous_dump": "dump that the truck came from",
    "dump_kind": "kind of dump: crusher, stockpile or waste",
    "material": "material",
    "fleet": "truck's model or class",
    "cycle_type": "kind of machine that the row is for",
    "shift_id": "label of the shift",
    "completed": "whether the cycle was finished",
}
# Timestamps, in the order in which a cycle passes them.
STAMPS = {
    "assigned": "when the truck is sent to a shovel",
    "arrived": "when it arrives at the shovel",
    "load_start": "when loading begins",
    "loaded": "when loading ends",
    "at_dump": "when it arrives at the dump",
    "dump_start": "when tipping begins",
    "dumped": "when tipping ends",
}
# Durations, in the same order but for the last.
PHASES = {
    "empty": "empty travel time",
    "queue": "queue time at the shovel",
    "spot": "spotting time at the shovel",
    "wait": "wait in position for loading",
    "loading": "loading time",
    "full": "loaded travel time",
    "dump_queue": "queue time at the dump",
    "dump_spot": "spotting time at the dump",
    "dump_wait": "wait in position for tipping",
    "dumping": "tipping time",
    "travel": "travel time that no other column covers",
}
MASSES = {"payload": "payload as weighed", "truck_factor": "nominal payload, or truck factor"}
DISTANCES = {
    "empty_distance": "empty distance",
    "full_distance": "loaded distance",
    "empty_length": "true empty length, beside an equivalent flat haul",
    "full_length": "true loaded length, beside an equivalent flat haul",
}
HEIGHTS = {"face_height": "height of the face", "dump_height": "height of the dump"}

# What a mapping file calls the columns of road and location files, and what their reader calls them.
ROADS = {"road_start": "from", "road_end": "to", "length": "metres", "closed": "closed"}
LOCATIONS = {"place": "name", "key": "id", "place_kind": "kind", "height": "z"}

OF_DELAYS = {
    "machine": "machine that stopped",
    "code": "reason code",
    "description": "reason in words",
    "category": "kind of reason",
    "began": "when the stop began",
    "ended": "when the stop ended",
    "lasts": "how long the stop lasted",
    "litres": "litres of fuel put in",
}
# Every role that a mapping can give, in groups, for whoever chooses among them.
BY_KIND_OF_FILE = {
    "cycles": {"Names": NAMES, "Times": STAMPS, "Durations": PHASES, "Figures": MASSES | DISTANCES | HEIGHTS},
    "delays": {"Delays": OF_DELAYS},
    "refuellings": {"Refuellings": OF_DELAYS},
    "roads": {"Roads": {role: role.replace("_", " ") for role in ROADS}},
    "locations": {"Locations": {role: role.replace("_", " ") for role in LOCATIONS}},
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


def in_words(role: str) -> str:
    groups = (roles for kind in BY_KIND_OF_FILE.values() for roles in kind.values())
    return next((roles[role] for roles in groups if role in roles), role.replace("_", " "))


# The phases from each timestamp to the next.
STAGES = {(start, end): phases_between(start, end) for start, end in pairwise(STAMPS)}
