"""Everything that changes during a run."""

from typing import Annotated

from haulwise.haulage import slots
from haulwise.haulage.dispatch.picture import Picture, Report
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Dispatcher
from haulwise.haulage.engine.log import Log
from haulwise.haulage.engine.tallies import FleetTally, LaneTally, RouteTally, StationTally, Tally
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.model.true_mine import TrueMine
from haulwise.kernel import Bundle, Floats, Floats2, Ints, Record, Table
from haulwise.kernel.agenda import Agenda

# What a truck does at its next event.
START, DRIVE, GIVE_UP, RESUME, ASK, DEPART, LEAVE_SHOVEL, LEAVE_DUMP, CHARGE, LEAVE_DEPOT = range(10)

# Each unit has one random stream for each purpose.
TRAVEL, AT_SOURCE, AT_SINK, FAILURES, DELAYS, TRAFFIC, FUEL, RADIO, CHOICES = range(9)
PURPOSES = 9

# Kinds of time that drift from shift to shift, in the order of the scenario's keys.
TRAVEL_DRIFT, LOADING_DRIFT, DUMPING_DRIFT, DELAY_DRIFT, REPAIR_DRIFT = range(5)


class Truck(Record):
    index: int
    fleet: int
    step: int
    station: int  # that it is heading for or is at, or NOBODY
    face: int  # of its load, or NOBODY when empty
    place: int  # where it is at its next event; not next to `station`, as reading both at once would stall
    shovel: int  # that loaded it
    tonnes: float
    behind: int  # the next truck in its queue
    trip_quantile: int  # the stratum of its distribution that every segment of the trip takes
    trip_scale: float  # the shift's drift, and less for a first trip that is already part done
    until_stop: float  # minutes of driving
    booked: float  # the ledger is written up to here
    boundary: float  # and up to here it needs none of `book_slow_path`
    counted: float  # 1 once the warm-up is over, and 0 before
    halt: int  # rows of PaperMine.stops
    absence: int
    outage: int  # its present or next: a row of TrueMine.stops
    away_at: float  # the start of whichever absence or outage is next
    fails_at: float
    refuel_at: float
    assigned: float  # when it was first sent for this load
    reports: int
    reported_at: float
    stale: int  # 1 while its latest report is not in the picture
    departed: float
    last_dump: float
    gauged: bool  # it has a row of Simulation.stores
    drawn_for_load: float  # on the road, since it was assigned
    tyre_tkm: float
    identity: int  # keys its streams, and stays the same when another fleet grows
    streams: Annotated[Ints, PURPOSES]
    minutes: Annotated[Floats, slots.COUNT]


class Store(Record):
    """A truck's battery in kWh, or its tank in litres."""

    level: float
    bottom: float  # at which it is flat
    top: float
    fill_to: float  # at the depot that it is sent to
    came_at: float  # when it reached that depot
    in_bay_since: float
    reported_from: int  # the last place
    grid_kw: float  # that it now takes, and would take if the site had no limit
    wanted_kw: float


class Hold(Record):
    until: float
    kw: float


class Station(Record):
    index: int
    state: int
    state_since: float
    working: bool
    queue_slot: int  # that trucks book their wait to
    review_due: bool  # a shovel finishes its load before anything else happens to it
    busy: int  # bays
    first: int  # of its queue
    last: int
    queued: int
    reports: int
    face: int
    place: int
    fails_at: float
    repaired_at: float
    stop: int  # rows of PaperMine.stops, TrueMine.stops and PaperMine.postings
    outage: int
    posting: int
    backlog_until: float  # when all that was tipped has been crushed, or every spare battery is full
    feeds_in: int  # counts into and out of its ring in Simulation.feed
    feeds_out: int
    blend_since: float
    streams: Annotated[Ints, PURPOSES]
    tally: StationTally


class SegmentTraffic(Record):
    last_exit: float
    lane_user: int  # the segment, and so the direction, that has the single lane
    lane_entry: float
    lane_clear: float
    tally: LaneTally


class Feed(Record):
    time: float
    tonnes: float
    face: int


class Simulation(Bundle, forward=True):
    mine: PaperMine
    truth: TrueMine
    picture: Picture
    request: Request
    dispatcher: Dispatcher
    agenda: Agenda
    log: Log
    now: float
    warm_up: float
    end: float
    shift_end: float  # when drift is next drawn, or `end` if that is sooner
    first_order_at: float  # of a run from a stated position
    opening: bool  # the open request is a truck's first
    buffer_full: bool  # a ring is half full, and Python must double it
    epoch: int
    dispatch_outage: int  # a row of TrueMine.stops
    trucks: Table[Truck]
    stations: Table[Station]
    roads: Table[SegmentTraffic]  # [segment]
    stores: Table[Store]  # [truck]; empty unless a fleet has a gauge
    holds: Table[Hold]
    charging_kw: float  # that all the chargers take from the grid, and would take with no limit
    wanted_kw: float
    scores: Floats  # [station]
    drift: Floats
    streams: Ints

    in_flight: Table[Report]  # a ring, in order of arrival
    reports_in: int
    reports_out: int
    fast_path_room: int  # while fewer are in flight, a report simply joins the end of the ring
    picture_lag: float  # minutes by which the trucks' reports in the picture trail their latest, in all
    stale_trucks: int
    burst_start: float
    burst_end: float

    feed: Table[Feed]  # rings, one for each dump, interleaved
    blend: Floats2  # [station, element]: tonnes times grade in the window; the last column is the tonnes

    tallies: Table[Tally]
    fleets: Table[FleetTally]
    routes: Table[RouteTally]
    charge_trace: Floats2  # [bin, 2]: battery trucks' percent times minutes, and those minutes
    material_tonnes: Floats
    trace: Floats  # tonnes in each bin of time

    @property
    def tally(self) -> Tally:
        return self.tallies[0]
