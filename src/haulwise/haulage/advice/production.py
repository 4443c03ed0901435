"""Counts the shift's loads from reports and orders, and knows what each truck carries.

A load counts when its truck is next known to be empty, at the fleet's usual payload. Times are minutes on the caller's
clock, which does not start again with each run.
"""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, Posting, is_dump, is_shovel, parts_of
from haulwise.kernel import Bundle, Floats, Record, Table, kernel, rare

UNKNOWN, EMPTY, LOADING, LOADED, DUMPING = range(5)
SOONEST = 1 / 3  # of a typical round trip: the least time in which a truck can have hauled a load unheard
TRACE = 1e-6  # the weight of a shovel or dump that has no share, so that a load can still be put down to it


class Cargo(Record):
    state: int
    seen_at: float
    sent_at: float  # when it was last sent to a shovel, or infinity once that trip is over
    shovel: int  # that it is bound for or was loaded by, or NOBODY
    face: int  # of that shovel, then
    destination: int  # the dump that its load is bound for, or NOBODY


class Production(Bundle):
    mine: PaperMine
    shift_length: float
    cycle: float  # a typical round trip
    cargoes: Table[Cargo]  # [truck]
    shift_start: float  # of the shift that is being counted
    tonnes: Floats  # by station and then by material, as a plan numbers its lines
    first_heard: float  # in this shift, from any truck
    last_heard: float
    gap_start: float  # the longest time in this shift with no word from any truck
    gap_end: float


def blank_production(mine: PaperMine, shift_length: float) -> Production:
    return Production(
        mine=mine,
        shift_length=shift_length,
        cycle=typical_cycle(mine),
        cargoes=Cargo.table(
            len(mine.trucks), seen_at=-math.inf, sent_at=math.inf, shovel=NOBODY, face=NOBODY, destination=NOBODY
        ),
        shift_start=-math.inf,
        tonnes=np.zeros(len(mine.stations) + len(mine.material_names)),
    )


@rare
def see_report(production: Production, truck: int, time: float, phase: int, station: int, place: int) -> None:
    """A report from before the truck's last order says nothing new, since that order accounted for its load."""
    cargo, stage = production.cargoes[truck], slots.STAGE[phase]
    if time < cargo.seen_at:
        return
    _note_time(production, time)
    has_gone_round = time - cargo.seen_at > SOONEST * production.cycle
    hauled_unheard = cargo.state == LOADING and has_gone_round
    if stage == slots.OFF_THE_ROUND:
        has_left_its_dump = station == NOBODY and _is_a_dump(production.mine, place, time)
        if cargo.state == DUMPING or (has_left_its_dump and (cargo.state == LOADED or hauled_unheard)):
            _count_load(production, truck, time)
        elif slots.AWAY[phase] and cargo.state != LOADED:
            cargo.state, cargo.sent_at = EMPTY, math.inf
        return
    if slots.LOADED[phase]:
        if cargo.state == DUMPING and has_gone_round:
            _count_load(production, truck, time)
        if stage == slots.ON_THE_ROAD and cargo.state in (UNKNOWN, EMPTY):  # no report said where it was loaded
            _note_shovel(production, cargo, _shovel_at(production, cargo, place, time), time)
        cargo.state = DUMPING if stage == slots.IN_BAY else LOADED
        cargo.destination = station if station != NOBODY else cargo.destination
    else:
        if cargo.state in (LOADED, DUMPING) or hauled_unheard:
            _count_load(production, truck, time)
        cargo.state = LOADING if stage == slots.IN_BAY and phase != slots.CHARGING else EMPTY
        _note_shovel(production, cargo, station, time)
    cargo.seen_at = time


@rare
def see_order(production: Production, request: Request, station: int, time: float) -> None:
    """A request is never late, so it tells of a load before the reports do."""
    mine, cargo = production.mine, production.cargoes[request.truck]
    _note_time(production, time)
    shovel_here = _shovel_at(production, cargo, request.place, time)
    if request.needs_dump:
        _note_shovel(production, cargo, shovel_here, time)
        cargo.state, cargo.face, cargo.destination = LOADED, request.face, station
    else:
        began = min(cargo.sent_at, cargo.seen_at) if cargo.state == LOADING else cargo.sent_at
        gave_up = request.redirect or (shovel_here != NOBODY and shovel_here == cargo.shovel)
        if cargo.state in (LOADED, DUMPING) or (time - began > SOONEST * production.cycle and not gave_up):
            _count_load(production, request.truck, time)
        cargo.state, cargo.sent_at = EMPTY, time if is_shovel(mine, station) else math.inf
        _note_shovel(production, cargo, station, time)
    cargo.seen_at = time


@kernel
def _posting(mine: PaperMine, station: int, time: float) -> Posting:
    row = mine.stations[station].first_posting
    while mine.postings[row].end <= time % mine.horizon:
        row += 1
    return mine.postings[row]


@kernel
def _shovel_at(production: Production, cargo: Cargo, place: int, time: float) -> int:
    """Of several at the place, the truck's own. NOBODY if there is none."""
    found = NOBODY
    for shovel in production.mine.shovels:
        if _posting(production.mine, shovel, time).place == place and (found == NOBODY or shovel == cargo.shovel):
            found = shovel
    return found


@kernel
def _is_a_dump(mine: PaperMine, place: int, time: float) -> bool:
    for dump in mine.dumps:  # noqa: SIM110 (compiled code has no `any`)
        if _posting(mine, dump, time).place == place:
            return True
    return False


@kernel
def _note_shovel(production: Production, cargo: Cargo, station: int, time: float) -> None:
    if is_shovel(production.mine, station):
        cargo.shovel, cargo.face = station, _posting(production.mine, station, time).face


@kernel
def _note_time(production: Production, time: float) -> None:
    if time >= production.shift_start + production.shift_length:
        production.shift_start = time // production.shift_length * production.shift_length
        production.first_heard = production.last_heard = production.gap_start = production.gap_end = time
        for line in range(len(production.tonnes)):
            production.tonnes[line] = 0.0
    if time - production.last_heard > production.gap_end - production.gap_start:
        production.gap_start, production.gap_end = production.last_heard, time
    production.first_heard = max(production.shift_start, min(production.first_heard, time))
    production.last_heard = max(production.last_heard, time)


@rare
def _count_load(production: Production, truck: int, time: float) -> None:
    mine, cargo = production.mine, production.cargoes[truck]
    if time >= production.shift_start:
        weight = _share_out(production, cargo, time, 0.0)
        _share_out(production, cargo, time, mine.fleets[mine.trucks[truck].fleet].payload / weight)
    cargo.state, cargo.sent_at, cargo.destination = EMPTY, math.inf, NOBODY


@rare
def _share_out(production: Production, cargo: Cargo, time: float, tonnes_a_weight: float) -> float:
    """Where its shovel, material or dump is not known, a load is split by the static plan. Gives the total weight."""
    mine, total = production.mine, 0.0
    for shovel in mine.shovels if cargo.shovel == NOBODY else range(cargo.shovel, cargo.shovel + 1):
        for face in parts_of(mine, cargo.face if cargo.face != NOBODY else _posting(mine, shovel, time).face):
            for dump in (
                range(cargo.destination, cargo.destination + 1) if is_dump(mine, cargo.destination) else mine.dumps
            ):
                to_dump = mine.dump_shares[face, dump] + (TRACE if mine.may_dump[face, dump] else TRACE**3)
                weight = (mine.stations[shovel].share + TRACE) * mine.faces[face].share * to_dump
                total += weight
                production.tonnes[shovel] += weight * tonnes_a_weight
                production.tonnes[dump] += weight * tonnes_a_weight
                production.tonnes[len(mine.stations) + mine.faces[face].material] += weight * tonnes_a_weight
    return total
