"""Projects when a depot's bays will be free, and which trucks will come wanting them."""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.dispatch.charging import is_bound_for
from haulwise.haulage.dispatch.gauges import filling_minutes, last_errand, visit_minutes
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatchers.predictive.charging.worth import Worth
from haulwise.haulage.estimate.trips import haul_time
from haulwise.haulage.model.paper_mine import (
    NOBODY,
    PaperMine,
    depot_number,
    has_gauge,
    is_depot,
    is_shovel,
    travel_class_of,
)
from haulwise.kernel import Bundle, Floats, Ints, Record, Table, kernel, rare

GONE = 3.0  # minutes overdue, after which a truck is taken to have left without asking for a shovel
SOON = 0.5  # minutes, in which one that is less overdue is expected to leave


class Visitor(Record):
    arrives: float
    stays: float
    patience: float  # the longest that it would wait; infinite once it has been sent
    truck: int


class Bays(Bundle, forward=True):
    starts: Floats  # [truck]: when its last visit was expected to begin
    absences: Ints  # [truck]: its present or next, as a row of PaperMine.stops
    recharged_at: Floats  # [station]: when all its spare batteries will be full
    # Scratch, for the depot in hand.
    free: Floats  # [bay]: once the trucks that were sent there have been served
    trial: Floats
    visitors: Table[Visitor]
    count: int


def blank_bays(mine: PaperMine) -> Bays:
    trucks, bays = len(mine.trucks) if len(mine.gauges) else 0, mine.stations.bays[mine.depots].max(initial=0)
    return Bays(
        starts=np.zeros(trucks),
        absences=mine.trucks.first_absence[:trucks].copy(),
        recharged_at=np.zeros(len(mine.stations)),
        free=np.zeros(bays),
        trial=np.zeros(bays),
        visitors=Visitor.table(trucks),
    )


@kernel
def first_free(times: Floats, count: int) -> int:
    best = 0
    for bay in range(1, count):
        if times[bay] < times[best]:
            best = bay
    return best


@rare
def project_bays(picture: Picture, mine: PaperMine, bays: Bays, asker: int, station: int) -> None:
    """Fills in `bays.free`. A truck asks for a shovel as it leaves, so those still bound for it are still there."""
    count, now, bays.count = mine.stations[station].bays, picture.now, 0
    for truck in range(len(picture.trucks)):
        if truck != asker and is_bound_for(picture, truck, station):
            errand = last_errand(picture, truck)
            stays = visit_minutes(
                mine, mine.trucks[truck].fleet, station, errand.charge - errand.there, errand.fills_to
            )
            _add_visitor(bays, truck, errand.arrives, stays, math.inf)
    for bay in range(count):
        bays.free[bay] = -math.inf
    for k in range(bays.count):
        visitor, bay = bays.visitors[k], first_free(bays.free, count)
        seen = picture.trucks[visitor.truck]
        if slots.STAGE[seen.phase] == slots.IN_BAY and seen.station == station and seen.since >= seen.ordered_at:
            bays.starts[visitor.truck] = seen.since
        elif bays.free[bay] > -math.inf:
            bays.starts[visitor.truck] = max(visitor.arrives, bays.free[bay])
        else:  # those that were ahead of it have left
            bays.starts[visitor.truck] = max(visitor.arrives, min(bays.starts[visitor.truck], now))
        leaves = bays.starts[visitor.truck] + visitor.stays
        bays.free[bay] = leaves if leaves < now - GONE else max(leaves, now + SOON)


@kernel
def _add_visitor(bays: Bays, truck: int, arrives: float, stays: float, patience: float) -> None:
    """In order of arrival."""
    k, bays.count = bays.count, bays.count + 1
    while k > 0 and bays.visitors[k - 1].arrives > arrives:
        bays.visitors[k] = bays.visitors[k - 1]
        k -= 1
    visitor = bays.visitors[k]
    visitor.truck, visitor.arrives, visitor.stays, visitor.patience = truck, arrives, stays, patience


@rare
def list_claimants(picture: Picture, mine: PaperMine, worth: Worth, bays: Bays, asker: int, station: int) -> None:
    """Fills in `bays.visitors` with the trucks that will want this depot once they have dumped their present loads."""
    bays.count = 0
    for truck in range(len(picture.trucks)):
        fleet, errand, seen = mine.trucks[truck].fleet, last_errand(picture, truck), picture.trucks[truck]
        if truck == asker or not has_gauge(mine, fleet) or errand.station == NOBODY or is_depot(mine, errand.station):
            continue
        if seen.station == NOBODY and seen.since > errand.time:  # it has dumped since, and is delayed or away
            continue
        dump, asks = errand.station, errand.arrives + mine.service[fleet, errand.station]
        charge = errand.charge - errand.there
        if is_shovel(mine, dump):
            face = picture.stations[dump].face
            dump = mine.faces[face].main_dump
            asks += haul_time(picture, mine, fleet, face, dump)
            charge -= mine.charge_used[
                travel_class_of(fleet, True), mine.faces[face].place, picture.stations[dump].place
            ]
        place = picture.stations[dump].place
        if worth.nearest[fleet, place] == station and asks > picture.now - 3 * GONE and charge >= 0:
            level = int(min(max(charge - mine.gauges[fleet].standing * (asks - errand.time), 0.0), 100.0))
            patience = worth.patience[fleet, level] - worth.detours[fleet, place]
            if patience > 0:
                arrives = max(asks, picture.now + SOON) + abs(
                    mine.travel[travel_class_of(fleet, False), place, picture.stations[station].place]
                )
                _add_visitor(bays, truck, arrives, worth.stay[fleet, level], patience)


@rare
def lost_by_claimants(bays: Bays, count: int, bay: int, taken_until: float) -> float:
    """The minutes that they lose by waiting or going without, if one bay is taken for this long."""
    for each in range(count):
        bays.trial[each] = bays.free[each]
    bays.trial[bay] = max(bays.trial[bay], taken_until)
    lost = 0.0
    for k in range(bays.count):
        visitor, first = bays.visitors[k], first_free(bays.trial, count)
        wait = max(0.0, bays.trial[first] - visitor.arrives)
        lost += min(wait, visitor.patience)
        if wait <= visitor.patience:
            bays.trial[first] = visitor.arrives + wait + visitor.stays
    return lost


@kernel
def spare_ready_at(mine: PaperMine, bays: Bays, fleet: int, station: int) -> float:
    """When a swap station will have a full battery, if those that it is charging are of the usual depth."""
    depot, gauge = mine.depot_figures[depot_number(mine, station)], mine.gauges[fleet]
    if not depot.swaps:
        return -math.inf
    return bays.recharged_at[station] - (depot.spares - 1) * filling_minutes(
        mine, fleet, station, gauge.safe, gauge.top
    )
