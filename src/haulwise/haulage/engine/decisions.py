"""Advances to the next truck that needs the dispatcher, and carries out the answer."""

from haulwise.haulage import slots
from haulwise.haulage.dispatch.assignments import record_order
from haulwise.haulage.dispatch.decision import depot_for, open_request
from haulwise.haulage.engine.cycle import depart, finish_dumping, finish_loading, leave_depot
from haulwise.haulage.engine.depots import charge_on
from haulwise.haulage.engine.downtime import break_left, finishes_its_meal, is_delayed, is_taken_out
from haulwise.haulage.engine.drift import begin_shift
from haulwise.haulage.engine.ledger import schedule_step, spend, wait_until
from haulwise.haulage.engine.state import (
    ASK,
    CHARGE,
    CHOICES,
    DEPART,
    DRIVE,
    GIVE_UP,
    LEAVE_DEPOT,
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
from haulwise.haulage.model.paper_mine import NOBODY, is_depot, is_shovel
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
    """Takes the truck's step. One step may lead straight into the next, as dumping does into resuming."""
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
        return not ((seldom(truck.gauged) and _charges_in_its_break(sim, truck)) or is_delayed(sim, truck))
    if step == START:
        sim.opening = True
        return min(truck.away_at, truck.fails_at) > 0 or not is_taken_out(sim, truck)
    if seldom(step in (CHARGE, LEAVE_DEPOT)):
        return _is_back_from_depot(sim, truck)
    return True


@rare
def _is_back_from_depot(sim: Simulation, truck: Truck) -> bool:
    if truck.step == CHARGE and charge_on(sim, truck):
        return False
    leave_depot(sim, truck)
    return not (finishes_its_meal(sim, truck) or is_taken_out(sim, truck))


@rare
def _charges_in_its_break(sim: Simulation, truck: Truck) -> bool:
    minutes = break_left(sim, truck)
    if minutes == 0:
        return False
    deliver(sim)
    cut_off = sim.now < _break_in_orders(sim)[0]
    open_request(sim.picture, sim.mine, sim.request, sim.now, truck.index, truck.place, NOBODY, False, cut_off)
    sim.request.break_left = minutes
    return _goes_to_a_depot(sim, truck)


@rare
def _goes_to_a_depot(sim: Simulation, truck: Truck) -> bool:
    depot = depot_for(sim.picture, sim.mine, sim.request, sim.dispatcher)
    if depot != NOBODY:
        follow(sim, depot)
    return depot != NOBODY


@kernel
def _asks(sim: Simulation, truck: Truck) -> bool:
    """Open the truck's request. False if it has to wait instead."""
    redirect = truck.step == GIVE_UP
    orders_resume, hold_ends = _break_in_orders(sim)
    cut_off = sim.now < orders_resume
    if cut_off and redirect:
        schedule(sim.agenda, truck.index, orders_resume)
        return False
    if sim.now < hold_ends and truck.face == NOBODY:
        _hold(sim, truck, hold_ends)
        return False
    deliver(sim)
    open_request(sim.picture, sim.mine, sim.request, sim.now, truck.index, truck.place, truck.face, redirect, cut_off)
    if seldom(truck.gauged) and _goes_to_a_depot(sim, truck):
        return False
    if sim.request.count == 0:
        if redirect:
            start_waiting(sim, sim.stations[truck.station], truck)
        else:
            _hold(sim, truck, sim.now + RETRY)
        return False
    if not sim.request.by_plan:
        if sim.now >= sim.warm_up and not sim.opening:
            measure_picture(sim)
        sim.request.stream[0] = random_bits(truck.streams, CHOICES)
    return True


@kernel
def _break_in_orders(sim: Simulation) -> tuple[float, float]:
    """When the dispatcher can next give an order, and until when empty trucks wait for one. Both may be past."""
    if sim.now < sim.first_order_at:
        return sim.first_order_at, sim.first_order_at
    while sim.truth.stops[sim.dispatch_outage].end <= sim.now:
        sim.dispatch_outage += 1
    outage = sim.truth.stops[sim.dispatch_outage]
    if outage.start <= sim.now and sim.dispatcher.central and not sim.opening:
        return outage.end, min(outage.end, outage.start + sim.truth.conditions.fallback_after)
    return 0.0, 0.0


@rare
def _hold(sim: Simulation, truck: Truck, until: float) -> None:
    report(sim, truck, slots.HOLD)
    wait_until(sim, truck, slots.HOLD, until)
    schedule_step(sim, truck, ASK)


@rare
def follow(sim: Simulation, station: int) -> None:
    """Send the truck whose request is open to `station`."""
    request, truck, approval = sim.request, sim.trucks[sim.request.truck], sim.truth.conditions.approval
    if sim.log.on:
        _log(sim, station)
    if request.redirect:
        here = sim.stations[truck.station]
        # A route table sends a truck round again, even to the broken shovel that it is at, unless it could run flat.
        # With only one shovel there was never anywhere else to go.
        set_off = here.state == slots.DOWN and not truck.gauged and sim.mine.shovel_count > 1
        goes_round = set_off and way_to(sim, truck, station) != ARRIVED
        if station == here.index and not goes_round:
            start_waiting(sim, here, truck)
            return
        leave_queue(sim, here, truck)
    if seldom(is_depot(sim.mine, station)):
        store, capacity = sim.stores[truck.index], sim.truth.fleets[truck.fleet].store.capacity
        store.fill_to = min(request.fill_to * capacity / 100, store.top)
    elif request.needs_shovel and not (request.redirect and is_shovel(sim.mine, truck.station)):
        truck.assigned, truck.drawn_for_load = sim.now, 0.0
    record_order(sim.picture, sim.mine, request, station)
    truck.station = station
    if approval.mean > 0 and request.needs_shovel and not (request.by_plan or request.redirect or sim.opening):
        report(sim, truck, slots.HOLD)
        spend(sim, truck, slots.HOLD, draw(sim.truth, approval, random_bits(truck.streams, CHOICES)))
        schedule_step(sim, truck, DEPART)
    else:
        depart(sim, truck)


@kernel
def _log(sim: Simulation, station: int) -> None:
    log, request = sim.log, sim.request
    if log.decision_count < len(log.decisions):
        decision = log.decisions[log.decision_count]
        decision.time, decision.truck, decision.place = sim.now, request.truck, request.place
        decision.face, decision.redirect, decision.asked = request.face, request.redirect, not request.by_plan
        decision.station, decision.reports = station, log.report_count
    log.decision_count += 1
