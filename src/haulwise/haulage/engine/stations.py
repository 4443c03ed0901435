"""Shovels, dumps and depots: their queues, bays, breakdowns and planned stops."""

import math

from haulwise.haulage import slots
from haulwise.haulage.engine.depots import enter_bay
from haulwise.haulage.engine.ledger import schedule_step, set_state, spend, wait_until
from haulwise.haulage.engine.state import (
    AT_SINK,
    AT_SOURCE,
    DEPART,
    DUMPING_DRIFT,
    FAILURES,
    GIVE_UP,
    LEAVE_DUMP,
    LEAVE_SHOVEL,
    LOADING_DRIFT,
    REPAIR_DRIFT,
    Simulation,
    Station,
    Truck,
)
from haulwise.haulage.engine.telemetry import report, send
from haulwise.haulage.model.paper_mine import NOBODY, is_shovel
from haulwise.haulage.model.true_mine import STRATUM_BITS, draw
from haulwise.kernel import kernel, rare
from haulwise.kernel.agenda import NEVER, cancel, schedule
from haulwise.kernel.intrinsics import seldom
from haulwise.kernel.streams import exponential, random_bits


@kernel
def has_a_free_bay(sim: Simulation, station: Station) -> bool:
    return station.working and station.busy < sim.mine.stations[station.index].bays


@kernel
def arrive(sim: Simulation, truck: Truck) -> None:
    if seldom(sim.mine.stations[truck.station].first_peer != NOBODY):
        truck.station = _pick_among_peers(sim, truck)
    station = sim.stations[truck.station]
    if seldom(truck.gauged):
        sim.stores[truck.index].came_at = sim.now
    if has_a_free_bay(sim, station):
        serve(sim, station, truck)
    else:
        join_queue(sim, station, truck)
        report(sim, truck, station.queue_slot)


@rare
def _pick_among_peers(sim: Simulation, truck: Truck) -> int:
    """The first idle shovel on the site, or else the first with the shortest queue."""
    best, fewest = truck.station, len(sim.trucks) + 1
    peer = sim.mine.stations[truck.station].first_peer
    while peer != NOBODY:
        shovel = sim.stations[peer]
        if shovel.working and sim.mine.service[truck.fleet, peer] < math.inf and shovel.busy + shovel.queued < fewest:
            best, fewest = peer, shovel.busy + shovel.queued
        peer = sim.mine.stations[peer].next_peer
    return best


@kernel
def join_queue(sim: Simulation, station: Station, truck: Truck) -> None:
    if station.queued:
        sim.trucks[station.last].behind = truck.index
    else:
        station.first = truck.index
    station.last, truck.behind = truck.index, NOBODY
    station.queued += 1
    start_waiting(sim, station, truck)


@kernel
def start_waiting(sim: Simulation, station: Station, truck: Truck) -> None:
    """A truck runs out of patience only if its station will be out for long, and it has somewhere else to go."""
    truck.step = GIVE_UP
    if station.working:
        return
    has_a_choice = truck.face == NOBODY or sim.mine.faces[truck.face].only_dump == NOBODY
    opens_soon = station.state == slots.STOPPED and sim.mine.stops[station.stop].end - sim.now <= sim.mine.wait_out
    if has_a_choice and not opens_soon:
        schedule(sim.agenda, truck.index, sim.now + sim.dispatcher.patience)


@kernel
def leave_queue(sim: Simulation, station: Station, truck: Truck) -> None:
    slot = station.queue_slot
    before = truck.minutes[slot]
    wait_until(sim, truck, slot, sim.now)
    station.tally.queue += truck.minutes[slot] - before
    station.queued -= 1
    if station.first == truck.index:
        station.first = truck.behind
        return
    ahead = sim.trucks[station.first]
    while ahead.behind != truck.index:
        ahead = sim.trucks[ahead.behind]
    ahead.behind = truck.behind
    if station.last == truck.index:
        station.last = ahead.index


@kernel
def _serve_first(sim: Simulation, station: Station) -> None:
    truck = sim.trucks[station.first]
    if seldom(sim.agenda.due[truck.index] < NEVER):
        cancel(sim.agenda, truck.index)  # it was about to give up
    leave_queue(sim, station, truck)
    serve(sim, station, truck)


@rare
def serve(sim: Simulation, station: Station, truck: Truck) -> None:
    """Spotting, waiting and the loading or dumping itself are drawn together, as one event."""
    if seldom(station.queue_slot == slots.QUEUING_AT_DEPOT):
        enter_bay(sim, station, truck)
        return
    truth, dumping = sim.truth, truck.face != NOBODY
    times, work = truth.stations[station.index], truth.work[truck.fleet * len(sim.stations) + station.index]
    spotting, waiting, working = slots.SERVICE_AT_SINK if dumping else slots.SERVICE_AT_SOURCE
    bits = random_bits(truck.streams, AT_SINK if dumping else AT_SOURCE)
    drift = sim.drift[DUMPING_DRIFT if dumping else LOADING_DRIFT]
    station.busy += 1
    set_state(sim, station, slots.BUSY)
    truck.place = station.place
    report(sim, truck, spotting)
    spend(sim, truck, spotting, drift * draw(truth, times.spot, bits))
    spend(sim, truck, waiting, drift * draw(truth, times.wait, bits >> STRATUM_BITS))
    if not dumping:
        truck.tonnes = draw(truth, truth.fleets[truck.fleet].payload, bits >> 3 * STRATUM_BITS)
    if seldom(sim.mine.stations[station.index].rate < math.inf):
        _wait_for_the_crusher(sim, station, truck)
    spend(sim, truck, working, drift * draw(truth, work, bits >> 2 * STRATUM_BITS))
    schedule_step(sim, truck, LEAVE_DUMP if dumping else LEAVE_SHOVEL)


@rare
def _wait_for_the_crusher(sim: Simulation, station: Station, truck: Truck) -> None:
    rate = sim.mine.stations[station.index].rate
    wait_until(sim, truck, slots.WAIT_FOR_DUMP, station.backlog_until - sim.truth.stations[station.index].pocket / rate)
    station.backlog_until = max(station.backlog_until, truck.booked) + truck.tonnes / rate


@kernel
def free_bay(sim: Simulation, station: Station) -> None:
    station.busy -= 1
    if seldom(station.review_due):
        review(sim, station)
    elif station.working and station.queued:
        _serve_first(sim, station)
    elif station.working:
        set_state(sim, station, slots.BUSY if station.busy else slots.IDLE)


@rare
def review(sim: Simulation, station: Station) -> None:
    """Work out whether a station is down, stopped or working, and when that may next change."""
    mine, truth, now = sim.mine, sim.truth, sim.now
    unit = len(sim.trucks) + station.index
    station.review_due = station.busy > 0 and is_shovel(mine, station.index)
    if station.review_due:
        return
    if now >= station.fails_at:
        _break_down(sim, station)
    catch_up_calendar(sim, station)
    stop, outage, posting = mine.stops[station.stop], truth.stops[station.outage], mine.postings[station.posting]
    under_repair, in_outage, stopped = now < station.repaired_at, outage.start <= now, stop.start <= now
    down, state_before = under_repair or in_outage, station.state
    if down != (state_before == slots.DOWN):
        station.reports += 1
        send(sim, unit, station.reports, slots.DOWN if down else slots.IDLE, NOBODY, posting.place)
    if down:
        set_state(sim, station, slots.DOWN)
    elif stopped:
        set_state(sim, station, slots.STOPPED)
    else:
        set_state(sim, station, slots.BUSY if station.busy else slots.IDLE)
    station.working = not (down or stopped)
    station.face, station.place = posting.face, posting.place
    _attend_to_queue(sim, station, station.state != state_before)
    next_change = min(
        station.repaired_at if under_repair else station.fails_at,
        outage.end if in_outage else outage.start,
        stop.end if stopped else stop.start,
        posting.end,
    )
    schedule(sim.agenda, unit, next_change)


@kernel
def _break_down(sim: Simulation, station: Station) -> None:
    times = sim.truth.stations[station.index]
    repair = sim.drift[REPAIR_DRIFT] * draw(sim.truth, times.repair, random_bits(station.streams, FAILURES))
    station.repaired_at = sim.now + repair * (times.under_repair.left if sim.now == 0 else 1.0)
    station.fails_at = station.repaired_at + times.fails_every * exponential(station.streams, FAILURES)


@kernel
def catch_up_calendar(sim: Simulation, station: Station) -> None:
    """Move on to its present or next stop, outage and posting."""
    while sim.mine.stops[station.stop].end <= sim.now:
        station.stop += 1
    while sim.truth.stops[station.outage].end <= sim.now:
        station.outage += 1
    while sim.mine.postings[station.posting].end <= sim.now:
        station.posting += 1


@kernel
def _attend_to_queue(sim: Simulation, station: Station, state_changed: bool) -> None:
    while station.queued and sim.trucks[station.first].place != station.place:  # it has moved, and they drive after it
        truck = sim.trucks[station.first]
        cancel(sim.agenda, truck.index)
        leave_queue(sim, station, truck)
        schedule_step(sim, truck, DEPART)
    while station.queued and has_a_free_bay(sim, station):
        _serve_first(sim, station)
    if state_changed:  # so those still waiting think again about giving up
        waiting = station.first
        for _ in range(station.queued):
            cancel(sim.agenda, waiting)
            start_waiting(sim, station, sim.trucks[waiting])
            waiting = sim.trucks[waiting].behind
