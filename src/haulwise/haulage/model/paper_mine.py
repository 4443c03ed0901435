"""The mine on paper: the nominal figures and planned calendar that every dispatcher may read.

Shovels, dumps and depots are stations, numbered in that order. A depot is where trucks charge or refuel.
A unit is a truck or a station, trucks first.
Places that trucks drive to or start from are numbered before the junctions between them.
"""

import numpy as np

from haulwise.kernel import Bools2, Bundle, Floats, Floats2, Floats3, Ints2, Record, Table, kernel

NOBODY = -1
NOWHERE = -1

# Kinds of station.
SHOVEL, DUMP, DEPOT = range(3)


class PaperFleet(Record):
    payload: float
    count: int
    availability: float  # the share of time that a truck is not broken
    between_loads: float  # expected minutes from dumping to asking for a shovel
    enroute_delay: float  # expected minutes lost from being assigned to reaching the shovel


class PaperGauge(Record):
    """Of a fleet's batteries or tanks, in percent."""

    fitted: bool  # or the fleet never runs out
    electric: bool
    bottom: float  # at which it is flat
    top: float
    safe: float  # enough for the longest round
    charge_below: float  # the threshold rule
    charge_to: float
    standing: float  # used in a minute with its engine on


class PaperDepot(Record):
    fixed: float  # minutes in the bay, however little is taken
    swaps: bool
    spares: int  # batteries, if it does


class PaperTruck(Record):
    fleet: int
    home: int  # the shovel that the static plan locks it to, or NOBODY
    first_halt: int  # rows of PaperMine.stops: when it stands still wherever it is
    first_absence: int  # and when it leaves between loads


class PaperStation(Record):
    kind: int
    bays: int
    first_peer: int  # the shovels of a site form a chain, which ends with NOBODY
    next_peer: int
    share: float  # of all loads, in the static plan
    target: float  # tonnes after the warm-up, or 0
    rate: float  # tonnes a minute that a crusher can take; infinite elsewhere
    availability: float
    repair: float  # expected minutes
    loss: float  # the share of trucks' reports from it that never arrive
    blend_window: float  # or 0
    first_stop: int  # a row of PaperMine.stops
    first_posting: int  # a row of PaperMine.postings


class Face(Record):
    place: int
    material: int
    only_dump: int  # where its loads go if there is no choice, or NOBODY
    main_dump: int  # where most of them go, in the static plan
    dump_count: int  # that they may go to
    rehandle: float  # the share of its tonnes that come from a stockpile
    # A face with several materials has a part for each, in consecutive rows, and every load comes from one part.
    first_part: int  # or its own row
    parts: int  # how many, or 0
    share: float  # of its whole face's loads
    whole: int  # the face that it is a part of, or else its own row


class Stop(Record):
    """A unit's stops are consecutive rows, and its last starts at infinity."""

    start: float
    end: float
    slot: int  # that a truck books it to


class Posting(Record):
    """Where a station is until `end`. A dump or depot has one, with no face."""

    end: float
    face: int
    place: int


class Epoch(Record):
    """A time in which no road opens or closes and the weather holds."""

    end: float
    layer: int  # the first of its travel classes in PaperMine.travel
    slowdown: float
    reopens: float  # when the next closed road does


class PaperMine(Bundle, forward=True):
    shovel_count: int
    dump_count: int
    warm_up: float
    horizon: float
    counted_minutes: float  # after the warm-up
    mean_delay: float  # of a report
    stretch: float  # expected minutes on the road for each minute of driving
    wait_out: float
    keep_dump_shares: bool
    fleets: Table[PaperFleet]
    trucks: Table[PaperTruck]
    stations: Table[PaperStation]
    faces: Table[Face]
    stops: Table[Stop]
    postings: Table[Posting]
    epochs: Table[Epoch]
    service: Floats2  # [fleet, station]: expected minutes in the bay; infinite if it cannot load that fleet
    pace: Floats2  # [fleet, station]: expected minutes between trucks at a station that is kept busy
    travel: Floats3  # [epoch.layer + travel class, from, to]: minutes; infinite with no route, negative while cut off
    may_dump: Bools2  # [face, station]
    dumps_of: Ints2  # [face, k]: the same as a list, of the face's `dump_count`
    dump_shares: Floats2  # [face, station], in the static plan
    grades: Floats2  # [face, element]
    blend_low: Floats2  # [station, element]
    blend_high: Floats2
    material_targets: Floats  # [material]: tonnes after the warm-up, or 0
    untargeted: Bools2  # [face, station]: the mine has targets, and a load that goes this way counts towards none
    depot_figures: Table[PaperDepot]  # [station - the first depot]
    filling: Floats3  # [fleet, station - the first depot, percent]: minutes to reach it from empty
    # These are empty unless a fleet has a gauge. They are in percent.
    gauges: Table[PaperGauge]  # [fleet]
    charge_used: Floats3  # [epoch.layer + travel class, from, to]: usually, beyond `standing`
    charge_needed: Floats3  # [travel class, from, to]: at the worst
    needed_from_face: Floats2  # [fleet, face]: the least to arrive with, and still reach any of its dumps and a depot
    needed_from_dump: Floats2  # [fleet, station]: the least to arrive with, and still reach a depot

    truck_names: list[str]
    station_names: list[str]
    shovel_names: list[str]
    dump_names: list[str]
    place_names: list[str]
    fleet_names: list[str]
    face_names: list[str]
    material_names: list[str]
    element_names: list[str]

    @property
    def shovels(self) -> range:
        """Their numbers among the stations."""
        return range(self.shovel_count)

    @property
    def dumps(self) -> range:
        return range(self.shovel_count, self.shovel_count + self.dump_count)

    @property
    def depots(self) -> range:
        return range(self.shovel_count + self.dump_count, len(self.stations))

    @property
    def travel_class_count(self) -> int:
        return 2 * len(self.fleets)


@kernel
def travel_class_of(fleet: int, loaded: bool) -> int:
    """Travel times differ by fleet and by whether the truck is loaded."""
    return 2 * fleet + loaded


# Every fleet's empty class and every fleet's full one, along an axis of travel classes.
EMPTY_CLASSES, FULL_CLASSES = slice(0, None, 2), slice(1, None, 2)


@kernel
def is_shovel(mine: PaperMine, station: int) -> bool:
    return station != NOBODY and mine.stations[station].kind == SHOVEL


@kernel
def is_dump(mine: PaperMine, station: int) -> bool:
    return station != NOBODY and mine.stations[station].kind == DUMP


@kernel
def is_depot(mine: PaperMine, station: int) -> bool:
    return station != NOBODY and mine.stations[station].kind == DEPOT


@kernel
def has_gauge(mine: PaperMine, fleet: int) -> bool:
    return len(mine.gauges) > 0 and mine.gauges[fleet].fitted


@kernel
def depot_number(mine: PaperMine, station: int) -> int:
    """Among the depots alone."""
    return station - mine.shovel_count - mine.dump_count


@kernel
def parts_of(mine: PaperMine, face: int) -> range:
    """The faces that its loads come from: one for each material, or else itself."""
    return range(mine.faces[face].first_part, mine.faces[face].first_part + max(mine.faces[face].parts, 1))


def opening_places(mine: PaperMine) -> np.ndarray:
    """[station]: where each is when a run begins."""
    return np.asarray(mine.postings)["place"][mine.stations.first_posting]


def opening_faces(mine: PaperMine) -> np.ndarray:
    """[shovel]: what each digs when a run begins."""
    return np.asarray(mine.postings)["face"][mine.stations.first_posting[mine.shovels]]
