"""Drives trucks one segment at a time. A route in a route table is a single segment that nobody shares."""

from haulwise.haulage import slots
from haulwise.haulage.engine.energy import count_energy, draw_from_store_and_line, overload_of
from haulwise.haulage.engine.ledger import counted_share, schedule_step, spend, wait_until
from haulwise.haulage.engine.restrictions import NOT_YET, enter, leave
from haulwise.haulage.engine.state import DRIVE, TRAFFIC, TRAVEL, TRAVEL_DRIFT, Simulation, Truck
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE, Epoch, travel_class_of
from haulwise.haulage.model.true_mine import ARRIVED, BLOCKED, STRATA, Segment, draw, happens
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import seldom
from haulwise.kernel.streams import exponential, random_bits


@kernel
def begin_trip(sim: Simulation, truck: Truck) -> None:
    truck.trip_quantile = random_bits(truck.streams, TRAVEL) & (STRATA - 1)
    truck.trip_scale = sim.drift[TRAVEL_DRIFT]


@kernel
def epoch_now(sim: Simulation) -> Epoch:
    while seldom(sim.mine.epochs[sim.epoch].end <= sim.now):
        sim.epoch += 1
    return sim.mine.epochs[sim.epoch]


@kernel
def way_to(sim: Simulation, truck: Truck, station: int) -> int:
    """The next segment on the quickest way that is open now."""
    layer = epoch_now(sim).layer + travel_class_of(truck.fleet, truck.face != NOBODY)
    return sim.truth.next_segment[layer, truck.place, sim.stations[station].place]


@rare
def drive_on(sim: Simulation, truck: Truck) -> None:
    """From a junction. Segments that nobody shares need no event of their own until a road or the weather changes."""
    index, goal = way_to(sim, truck, truck.station), sim.stations[truck.station].place
    while index >= 0 and not (_is_shared(sim.truth.segments[index]) or truck.gauged):
        if not _drives_clear_road(sim, truck, index, goal):
            _drive_segment(sim, truck, index)
        if truck.place == goal or truck.booked >= sim.mine.epochs[sim.epoch].end:
            break
        index = way_to(sim, truck, truck.station)
    if truck.booked > sim.now or truck.place == goal:
        schedule_step(sim, truck, DRIVE)
    else:
        drive(sim, truck)


@kernel
def _drives_clear_road(sim: Simulation, truck: Truck, index: int, goal: int) -> bool:
    """For speed, books at once all the segments from here on which nothing can happen. False if there is none."""
    truth, epoch, loaded = sim.truth, sim.mine.epochs[sim.epoch], truck.face != NOBODY
    travel_class, overload = travel_class_of(truck.fleet, loaded), overload_of(sim, truck)
    pace = _pace(sim, truck, truth.segments[index]) * epoch.slowdown  # all the roads have one distribution
    clear_for = min(min(truck.boundary, epoch.end) - truck.booked, truck.until_stop) / pace
    place, minutes, drawn, tyre_tkm = truck.place, 0.0, 0.0, 0.0
    while index >= 0 and place != goal and not _is_shared(truth.segments[index]):
        passage = truth.passages[index * sim.mine.travel_class_count + travel_class]
        further = minutes + passage.minutes + passage.minutes_a_tonne * overload
        if further >= clear_for:
            break
        place, minutes = truth.segments[index].end, further
        drawn += passage.draw + passage.draw_a_tonne * overload
        tyre_tkm += passage.tyre_tkm
        index = truth.next_segment[epoch.layer + travel_class, place, goal]
    if place == truck.place:
        return False
    count_energy(sim, truck, drawn, tyre_tkm, minutes * pace, truck.counted)
    truck.place, truck.until_stop = place, truck.until_stop - minutes * pace
    spend(sim, truck, slots.TRAVELLING_FULL if loaded else slots.TRAVELLING_EMPTY, minutes * pace)
    return True


@kernel
def _pace(sim: Simulation, truck: Truck, segment: Segment) -> float:
    return sim.truth.distributions[segment.distribution].strata[truck.trip_quantile] * truck.trip_scale


@kernel
def _is_shared(segment: Segment) -> bool:
    return segment.bunches or segment.restricted


@kernel
def drive(sim: Simulation, truck: Truck) -> None:
    index = way_to(sim, truck, truck.station)
    if seldom(index == BLOCKED):
        wait_until(sim, truck, slots.ROAD_WAIT, sim.mine.epochs[sim.epoch].end)
    elif index != ARRIVED:
        _drive_segment(sim, truck, index)
    schedule_step(sim, truck, DRIVE)


@kernel
def _drive_segment(sim: Simulation, truck: Truck, index: int) -> None:
    truth, loaded = sim.truth, truck.face != NOBODY
    segment = truth.segments[index]
    slot = slots.TRAVELLING_FULL if loaded else slots.TRAVELLING_EMPTY
    pace = _pace(sim, truck, segment)
    row = index * sim.mine.travel_class_count + travel_class_of(truck.fleet, loaded)
    slowdown = sim.mine.epochs[sim.epoch].slowdown
    is_restricted = seldom(segment.restricted or truck.gauged)
    if is_restricted:
        row = enter(sim, truck, index, row, pace * slowdown)
        if row == NOT_YET:
            return
    passage, overload = truth.passages[row], overload_of(sim, truck)
    minutes = (passage.minutes + passage.minutes_a_tonne * overload) * pace * slowdown
    drawn, share = passage.draw + passage.draw_a_tonne * overload, counted_share(sim, truck.booked, minutes)
    if is_restricted:
        drawn = draw_from_store_and_line(sim, truck, passage, drawn, share)
    count_energy(sim, truck, drawn, passage.tyre_tkm, minutes, share)
    sim.log.to = segment.end
    while truck.until_stop < minutes and truck.booked < sim.end:
        spend(sim, truck, slot, truck.until_stop)
        minutes -= truck.until_stop
        _stop_on_the_road(sim, truck)
    truck.until_stop -= minutes
    spend(sim, truck, slot, minutes)
    if _is_shared(segment):
        leave(sim, truck, index)
    sim.log.to = NOWHERE
    truck.place = segment.end


@rare
def _stop_on_the_road(sim: Simulation, truck: Truck) -> None:
    conditions, tally = sim.truth.conditions, sim.tally
    counted = 1 if sim.warm_up <= truck.booked < sim.end else 0
    cause, bits = random_bits(truck.streams, TRAFFIC), random_bits(truck.streams, TRAFFIC)
    truck.until_stop = exponential(truck.streams, TRAFFIC) / conditions.stop_rate
    if happens(conditions.hardware_share, cause):
        slot, lasts = slots.HARDWARE_STOP, conditions.hardware_stop
        tally.hardware_stops += counted
    else:
        tally.interaction_stops += counted
        if happens(conditions.comms_coverage, cause << 32):  # the other half of the bits
            slot, lasts = slots.INTERACTION_STOP, conditions.soft_stop
        elif happens(conditions.emergency_chance, bits):
            slot, lasts = slots.EMERGENCY_STOP, conditions.emergency_stop
            tally.emergency_stops += counted
        else:
            slot, lasts = slots.INTERACTION_STOP, conditions.hard_stop
    spend(sim, truck, slot, draw(sim.truth, lasts, bits))
