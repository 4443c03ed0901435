"""Sets up a mine that agrees with the picture, drawing whatever the picture does not say."""

import math

from haulwise.haulage import slots
from haulwise.haulage.dispatch.assignments import record_order
from haulwise.haulage.dispatch.picture import Picture, SeenTruck
from haulwise.haulage.dispatch.request import Request, drive_time
from haulwise.haulage.engine.downtime import plan_refuel
from haulwise.haulage.engine.ledger import then
from haulwise.haulage.engine.state import ASK, CHOICES, DEPART, DRIVE, LEAVE_SHOVEL, Simulation, Truck
from haulwise.haulage.estimate.projection import OVERDUE_DRIVE, UNKNOWN_REPAIR
from haulwise.haulage.model.paper_mine import NOBODY, is_dump
from haulwise.haulage.model.true_mine import STRATUM_BITS, RandomValue, draw, happens
from haulwise.kernel import kernel, rare
from haulwise.kernel.agenda import schedule
from haulwise.kernel.streams import exponential, random_bits, uniform

TRIES = 6  # to draw a time that is late enough to explain a truck's silence
MISSING = 30.0  # mean minutes until a truck turns up when no draw explains it


@rare
def set_scene(sim: Simulation, picture: Picture, known: float, end: float) -> None:
    """What all futures share. The clock starts at `known`, and nobody is dispatched until the picture's present."""
    copy, mine, now = sim.picture, sim.mine, picture.now
    sim.now, sim.warm_up, sim.end = known, now, end
    hold = sim.truth.stops[sim.dispatch_outage]
    hold.start, hold.end = -1.0, now
    copy.now, copy.heard, copy.delay, copy.epoch = now, picture.heard, picture.delay, picture.epoch
    copy.calendar_due = picture.calendar_due
    for index in range(len(sim.stations)):
        copy.stations[index] = picture.stations[index]
        copy.stations[index].recent = 0  # the copy has none of the orders, so they would never expire
        sim.stations[index].place, sim.stations[index].face = copy.stations[index].place, copy.stations[index].face
        sim.stations[index].state_since = known
        sim.stations[index].working = True  # a shovel that is loading is not reviewed until it is done
        schedule(sim.agenda, len(sim.trucks) + index, known)
        for column in range(picture.feed.shape[1]):
            copy.feed[index, column] = picture.feed[index, column]
    for material in range(len(picture.material_tonnes)):
        copy.material_tonnes[material] = picture.material_tonnes[material]
    for index in range(len(sim.trucks)):
        copy.trucks[index] = picture.trucks[index]
        truck = sim.trucks[index]
        while mine.stops[truck.absence].start <= max(picture.trucks[index].since, picture.trucks[index].ordered_at):
            truck.absence += 1
        truck.away_at = mine.stops[truck.absence].start


@rare
def place_units(sim: Simulation, request: Request, choice: int) -> None:
    """One future's present, with the truck that asks just sent to `choice`. Streams must be seeded first."""
    picture, known = sim.picture, sim.now
    record_order(picture, sim.mine, request, choice)  # before any other truck asks, even at the same moment
    for index in range(len(sim.stations)):
        station, seen = sim.stations[index], picture.stations[index]
        if seen.down:
            repair = sim.mine.stations[index].repair or UNKNOWN_REPAIR
            left = max(seen.since + repair - known, repair / 2, (known - seen.since) / 2)
            station.state, station.repaired_at = slots.DOWN, known + left * (0.5 + uniform(station.streams, CHOICES))
            station.fails_at += station.repaired_at - known
    for index in range(len(sim.trucks)):
        truck, seen_truck = sim.trucks[index], picture.trucks[index]
        if truck.refuel_at <= known:  # it has had this shift's fuel
            plan_refuel(sim, truck, known // sim.truth.conditions.shift_length + 1)
        unconfirmed = seen_truck.ordered_at > seen_truck.since
        bound_for = seen_truck.ordered if unconfirmed else seen_truck.station
        if index == request.truck:
            truck.place, truck.face, truck.station = request.place, request.face, choice
            truck.booked, truck.step = picture.now, DEPART
        elif bound_for == NOBODY:
            truck.booked, truck.step = _back_at(sim, truck, seen_truck), ASK
        else:
            _send_to(sim, truck, seen_truck, bound_for, unconfirmed, known)
        truck.tonnes = sim.mine.fleets[truck.fleet].payload * (truck.face != NOBODY or truck.step == LEAVE_SHOVEL)
        then(sim, truck, truck.step)


@kernel
def _send_to(sim: Simulation, truck: Truck, seen: SeenTruck, station: int, unconfirmed: bool, known: float) -> None:
    mine, dumping = sim.mine, is_dump(sim.mine, station)
    phase = slots.TRAVELLING_EMPTY if unconfirmed or seen.phase > slots.DUMPING else seen.phase % slots.TRAVELLING_FULL
    truck.station, truck.place, truck.step = station, sim.stations[station].place, DRIVE
    if phase == slots.TRAVELLING_EMPTY:
        truck.booked = _arrives_at(sim, truck, seen, dumping, known)
    elif phase == slots.QUEUING_AT_SOURCE or dumping or sim.stations[station].busy:
        truck.booked = known + 1e-3 / (1 + max(0.0, known - seen.since))  # keeps the queue in its order
    else:
        sim.stations[station].busy, truck.step = 1, LEAVE_SHOVEL
        truck.booked = _loaded_at(sim, truck, seen.since, known)
    if dumping:
        truck.face = max(seen.face, 0)
        # Had it dumped well before now and not been delayed, it would have asked for a shovel.
        done = truck.booked + mine.service[truck.fleet, station]
        if done < sim.picture.now - 1:
            truck.station, truck.face, truck.step = NOBODY, NOBODY, ASK
            truck.booked = _outlasting(sim, truck, done, sim.truth.fleets[truck.fleet].delay, sim.picture.now)


@kernel
def _arrives_at(sim: Simulation, truck: Truck, seen: SeenTruck, loaded: bool, known: float) -> float:
    truth, fleet = sim.truth, sim.truth.fleets[truck.fleet]
    left, drive = max(seen.ordered_at, seen.since) + seen.held, seen.drive
    if seen.ordered != truck.station:
        drive = drive_time(sim.picture, sim.mine, truck.fleet, loaded, max(seen.place, 0), truck.place)
        left, drive = seen.since, drive if drive < math.inf else 0.0
    for _ in range(TRIES):
        bits = random_bits(truck.streams, CHOICES)
        pace = truth.distributions[truth.segments[0].distributions[0]].strata[bits & (2**STRATUM_BITS - 1)]
        arrives = left + drive * sim.mine.stretch * pace
        if not loaded and happens(fleet.enroute_chance, bits):
            arrives += draw(truth, fleet.enroute, bits >> STRATUM_BITS)
        if arrives > known:
            return arrives
    return known + 1e-3 + OVERDUE_DRIVE * drive * exponential(truck.streams, CHOICES)


@kernel
def _loaded_at(sim: Simulation, truck: Truck, began: float, known: float) -> float:
    truth = sim.truth
    figures, work = truth.stations[truck.station], truth.work[truck.fleet * len(sim.stations) + truck.station]
    for _ in range(TRIES):
        bits = random_bits(truck.streams, CHOICES)
        done = began + draw(truth, figures.spot, bits) + draw(truth, figures.wait, bits >> STRATUM_BITS)
        done += draw(truth, work, bits >> 2 * STRATUM_BITS)
        if done > known:
            return done
    return known + 0.2 * (known - began) * exponential(truck.streams, CHOICES)


@kernel
def _back_at(sim: Simulation, truck: Truck, seen: SeenTruck) -> float:
    """When a truck that is between loads will ask for a shovel."""
    fleet, now = sim.truth.fleets[truck.fleet], sim.picture.now
    truck.place = seen.place if seen.place >= 0 else truck.place
    if seen.since == -math.inf:
        return now + 1e-3  # it has yet to make its first request
    if seen.phase >= slots.MEAL and truck.absence > sim.mine.trucks[truck.index].first_absence:
        away = sim.mine.stops[truck.absence - 1]
        return max(now + 1e-3, away.end if away.slot == slots.OFF else seen.since + away.end - away.start)
    lasts = (
        fleet.repair if seen.phase == slots.BREAKDOWN else fleet.refuel if seen.phase == slots.REFUEL else fleet.delay
    )
    return _outlasting(sim, truck, seen.since, lasts, now)


@kernel
def _outlasting(sim: Simulation, truck: Truck, began: float, lasts: RandomValue, now: float) -> float:
    for _ in range(TRIES):
        ends = began + draw(sim.truth, lasts, random_bits(truck.streams, CHOICES))
        if ends > now:
            return ends
    return now + MISSING * exponential(truck.streams, CHOICES)
