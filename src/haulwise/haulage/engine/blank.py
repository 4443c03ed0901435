"""Allocates a simulation's state, as it is before a run begins."""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.build import Layout
from haulwise.haulage.dispatch.picture import Report, blank_picture
from haulwise.haulage.dispatch.request import blank_request
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.engine import state
from haulwise.haulage.engine.log import Log
from haulwise.haulage.engine.state import Simulation
from haulwise.haulage.engine.tallies import FleetTally, RouteTally, Tally
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.kernel.agenda import empty_agenda

FEED_ROOM = 64  # loads in a station's ring, until it needs more
QUEUE_SLOTS = np.array([slots.QUEUING_AT_SOURCE, slots.QUEUING_AT_SINK, slots.QUEUING_AT_DEPOT])  # by kind of station


def blank_simulation(layout: Layout, rule: Rule, log: Log) -> Simulation:
    mine, truth = layout.mine, layout.truth
    trucks, stations = len(mine.trucks), len(mine.stations)
    fleets, absences = mine.trucks.fleet, mine.trucks.first_absence
    numbers_in_fleet = np.arange(trucks) - np.searchsorted(fleets, fleets) + 1
    shared_segments = len(truth.segments) if _shares_roads(layout) else 0
    feed_rows = FEED_ROOM * stations if mine.stations.blend_window.any() else 0
    report_rows = 2 ** (4 * (trucks + stations)).bit_length()  # a power of two, with over four for each unit
    gauges = trucks if len(mine.gauges) else 0
    holds = truth.substations.holds.sum() + truth.segments.max_trucks.sum() + truth.depots.spares.sum()
    bins = len(layout.trace_edges) - 1
    return Simulation(
        mine=mine,
        truth=truth,
        picture=blank_picture(mine, rule.window),
        request=blank_request(mine, best_only=True),
        dispatcher=rule.started(gauges=bool(gauges)),
        agenda=empty_agenda(trucks + stations, mine.horizon),
        log=log,
        warm_up=mine.warm_up,
        end=mine.horizon,
        dispatch_outage=truth.conditions.first_dispatch_outage,
        trucks=state.Truck.table(
            trucks,
            index=np.arange(trucks),
            fleet=fleets,
            station=NOBODY,
            place=layout.starts,
            face=NOBODY,
            boundary=-math.inf,
            halt=mine.trucks.first_halt,
            absence=absences,
            outage=layout.first_outages,
            away_at=np.minimum(mine.stops.start[absences], truth.stops.start[list(layout.first_outages)]),
            gauged=mine.gauges.fitted[fleets] if gauges else False,
            identity=(fleets << 32) + numbers_in_fleet,
        ),
        stations=state.Station.table(
            stations,
            index=np.arange(stations),
            queue_slot=QUEUE_SLOTS[mine.stations.kind],
            stop=mine.stations.first_stop,
            outage=truth.stations.first_outage,
            posting=mine.stations.first_posting,
        ),
        roads=state.SegmentTraffic.table(shared_segments, last_exit=-math.inf, lane_user=NOBODY),
        stores=state.Store.table(gauges),
        holds=state.Hold.table(holds),
        scores=np.zeros(stations),
        drift=np.ones(len(truth.conditions.drift)),
        streams=np.zeros(state.PURPOSES),
        in_flight=Report.table(report_rows, charge=math.nan),
        feed=state.Feed.table(feed_rows),
        blend=np.zeros((stations, mine.grades.shape[1] + 1)),
        tallies=Tally.table(1, lowest_charge=100),
        fleets=FleetTally.table(len(mine.fleets)),
        routes=RouteTally.table(truth.routes.max() + 1),
        charge_trace=np.zeros((bins if gauges else 0, 2)),
        material_tonnes=np.zeros(len(mine.material_names)),
        trace=np.zeros(bins),
    )


def _shares_roads(layout: Layout) -> bool:
    segments = layout.truth.segments
    return bool(segments.bunches.any() or (segments.lane != NOBODY).any())
