"""Advances to the next truck that needs the dispatcher, and carries out the answer."""

import math

from haulwise.haulage import slots
from haulwise.haulage.dispatch.assignments import record_order
from haulwise.haulage.dispatch.picture import set_clock
from haulwise.haulage.dispatch.request import lowest_scored, open_request
from haulwise.haulage.dispatch.static_plan import score_by_plan
from haulwise.haulage.engine.cycle import depart, finish_dumping, finish_loading
from haulwise.haulage.engine.downtime import is_delayed, is_taken_out
from haulwise.haulage.engine.drift import begin_shift
from haulwise.haulage.engine.ledger import spend, then, wait_until
from haulwise.haulage.engine.state import (
    ASK,
    CHOICES,
    DEPART,
    DRIVE,
    GIVE_UP,
    LEAVE_DUMP,
    LEAVE_SHOVEL,
    RESUME,
    START,
    Simulation,
    Truck,
)
from haulwise.haulage.engine.stations import arrive, leave_queue, review, start_waiting
from haulwise.haulage.engine.telemetry import deliver, measure_picture, report
from haulwise.haulage.engine.traffic import drive_on, way_to
from haulwise.haulage.model.paper_mine import NOBODY, Stop
from haulwise.haulage.model.true_mine import ARRIVED, draw
from haulwise.kernel import kernel, rare
from haulwise.kernel.agenda import cancel, next_unit, schedule
from haulwise.kernel.intrinsics import seldom
from haulwise.kernel.streams import random_bits

# Why `advance` returned.
ASKS, BUFFER_FULL, OVER = range(3)

RETRY = 5.0  # minutes until a truck with nowhere to go asks again


@kernel
def advance(sim: Simulation) -> int:
    while not (sim.buffer_full or sim.picture.buffer_full):
        unit = next_unit(sim.agenda)
        if seldom(sim.agenda.due[unit] >= sim.shift_end):
            if sim.agenda.due[unit] >= sim.end:
                return OVER
            begin_shift(sim, sim.agenda.due[unit])
        sim.now = sim.agenda.due[unit]
        sim.opening = False
        cancel(sim.agenda, unit)
        if seldom(unit >= len(sim.trucks)):
            review(sim, sim.stations[unit - len(sim.trucks)])
        elif _needs_a_destination(sim, sim.trucks[unit]) and _asks(sim, sim.trucks[unit]):
            return ASKS
    return BUFFER_FULL


@kernel
def _needs_a_destination(sim: Simulation, truck: Truck) -> bool:
    step = truck.step
    if step == DRIVE:
        if truck.place == sim.stations[truck.station].place:
            arrive(sim, truck)
        else:
            drive_on(sim, truck)
        return False
    if step == LEAVE_SHOVEL:
        finish_loading(sim, truck)
        truck.station = sim.mine.faces[truck.face].only_dump
        if truck.station == NOBODY:
            return True
        step = DEPART
    elif step == LEAVE_DUMP:
        finish_dumping(sim, truck)
        step = RESUME
    if step == DEPART:
        depart(sim, truck)
        return False
    if step == RESUME:
        return not is_delayed(sim, truck)
    if step == START:
        sim.opening = True
        return not (truck.away_at <= 0 and is_taken_out(sim, truck))
    return True


@kernel
def _asks(sim: Simulation, truck: Truck) -> bool:
    """Open the truck's request. False if it has been dealt with, by a hold or the static plan, without asking."""
    redirect, loaded, outage = truck.step == GIVE_UP, truck.face != NOBODY, _dispatch_outage(sim)
    cut_off = outage.start <= sim.now and sim.dispatcher.central and not sim.opening
    if cut_off and redirect:
        schedule(sim.agenda, truck.index, outage.end)
        return False
    if cut_off and not loaded and sim.now < outage.start + sim.truth.conditions.fallback_after:
        _hold(sim, truck, min(outage.end, outage.start + sim.truth.conditions.fallback_after))
        return False
    deliver(sim)
    set_clock(sim.picture, sim.mine, sim.now)
    open_request(sim.picture, sim.mine, sim.request, truck.index, truck.place, truck.face, redirect)
    if sim.request.count == 0:
        if redirect:
            start_waiting(sim, sim.stations[truck.station], truck)
        else:
            _hold(sim, truck, sim.now + RETRY)
        return False
    if cut_off or (loaded and sim.mine.keep_dump_shares):
        score_by_plan(sim.picture, sim.mine, sim.request, sim.scores)
        follow(sim, lowest_scored(sim.request, sim.scores), False)
        return False
    if sim.now >= sim.warm_up and not sim.opening:
        measure_picture(sim)
    sim.request.stream[0] = random_bits(truck.streams, CHOICES)
    for k in range(sim.request.count if sim.dispatcher.leaves_gaps else 0):
        sim.scores[sim.request.shortlist[k]] = math.inf
    return True


@kernel
def _dispatch_outage(sim: Simulation) -> Stop:
    """The present one, or the next."""
    while sim.truth.stops[sim.dispatch_outage].end <= sim.now:
        sim.dispatch_outage += 1
    return sim.truth.stops[sim.dispatch_outage]


@rare
def _hold(sim: Simulation, truck: Truck, until: float) -> None:
    report(sim, truck, slots.HOLD)
    wait_until(sim, truck, slots.HOLD, until)
    then(sim, truck, ASK)


@rare
def follow(sim: Simulation, station: int, asked: bool) -> None:
    """Send the truck whose request is open to `station`."""
    request, truck, approval = sim.request, sim.trucks[sim.request.truck], sim.truth.conditions.approval
    if sim.log.on:
        _log(sim, station, asked)
    if request.redirect:
        here = sim.stations[truck.station]
        # A route table sends a truck round again, even to the broken shovel that it is at.
        goes_round = here.state == slots.DOWN and way_to(sim, truck, station) != ARRIVED
        if station == here.index and not goes_round:
            start_waiting(sim, here, truck)
            return
        leave_queue(sim, here, truck)
    elif not request.needs_dump:
        truck.assigned = sim.now
    record_order(sim.picture, sim.mine, request, station)
    truck.station = station
    if approval.mean > 0 and asked and not (request.redirect or request.needs_dump or sim.opening):
        report(sim, truck, slots.HOLD)
        spend(sim, truck, slots.HOLD, draw(sim.truth, approval, random_bits(truck.streams, CHOICES)))
        then(sim, truck, DEPART)
    else:
        depart(sim, truck)


@kernel
def _log(sim: Simulation, station: int, asked: bool) -> None:
    log, request = sim.log, sim.request
    if log.decision_count < len(log.decisions):
        decision = log.decisions[log.decision_count]
        decision.time, decision.truck, decision.place = sim.now, request.truck, request.place
        decision.face, decision.redirect, decision.asked = request.face, request.redirect, asked
        decision.station, decision.reports = station, log.report_count
    log.decision_count += 1
