"""A truck's round: what it does at each of its events, up to the point where it needs a destination."""

from haulwise.haulage import slots
from haulwise.haulage.engine.blend import feed_crusher
from haulwise.haulage.engine.ledger import spend, stay_away, then
from haulwise.haulage.engine.model import draw, happens
from haulwise.haulage.engine.state import (
    ASK,
    AT_SOURCE,
    DELAY_DRIFT,
    DELAYS,
    DRIVE,
    FAILURES,
    FUEL,
    REPAIR_DRIFT,
    RESUME,
    Simulation,
    Station,
    Truck,
)
from haulwise.haulage.engine.stations import free_bay
from haulwise.haulage.engine.telemetry import report
from haulwise.haulage.engine.travel import begin_trip, drive
from haulwise.haulage.mine import NOBODY
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import seldom
from haulwise.kernel.streams import STRIDE, exponential, random_bits, uniform


@kernel
def finish_loading(sim: Simulation, truck: Truck) -> None:
    shovel, dispatcher = sim.stations[truck.station], sim.dispatcher
    truck.face, truck.shovel = shovel.face, shovel.index
    if seldom(sim.mine.faces[shovel.face].parts > 0):
        truck.face = _part_dug(sim, shovel)
    shovel.tally.loads += sim.now >= sim.warm_up
    if dispatcher.learns:
        dispatcher.on_loaded(sim.picture, dispatcher.params, dispatcher.memory, truck.index, sim.now - truck.departed)
    free_bay(sim, shovel)


@rare
def _part_dug(sim: Simulation, shovel: Station) -> int:
    """Which of its face's materials a load is. Steps of the golden ratio keep to their shares within a few loads."""
    face = sim.mine.faces[shovel.face]
    shovel.streams[AT_SOURCE] += STRIDE
    left = (shovel.streams[AT_SOURCE] >> 32) / 2**32 + 0.5
    for part in range(face.first_part, face.first_part + face.parts - 1):
        left -= sim.mine.faces[part].share
        if left < 0:
            return part
    return face.first_part + face.parts - 1


@kernel
def finish_dumping(sim: Simulation, truck: Truck) -> None:
    dump, tally = sim.stations[truck.station], sim.tally
    if sim.now >= sim.warm_up:
        tally.loads += 1
        tally.tonnes += truck.tonnes
        tally.cycle_wall += sim.now - truck.last_dump
        dump.tally.loads += 1
        dump.tally.tonnes += truck.tonnes
        sim.stations[truck.shovel].tally.tonnes += truck.tonnes
        sim.stations[truck.shovel].tally.cycle += sim.now - truck.assigned
        sim.material_tonnes[sim.mine.faces[truck.face].material] += truck.tonnes
        tally.rehandle += truck.tonnes * sim.mine.faces[truck.face].rehandle
        tally.untargeted += truck.tonnes * sim.mine.untargeted[truck.face, dump.index]
        sim.trace[min(int((sim.now - sim.warm_up) / sim.model.site.trace_step), len(sim.trace) - 1)] += truck.tonnes
    if sim.mine.stations[dump.index].blend_window > 0:
        feed_crusher(sim, dump, truck)
    truck.last_dump, truck.face, truck.station, truck.tonnes = sim.now, NOBODY, NOBODY, 0.0
    free_bay(sim, dump)


@kernel
def is_delayed(sim: Simulation, truck: Truck) -> bool:
    """Between loads, a truck may be called away, break down, refuel or be delayed before it asks for a shovel."""
    if sim.now >= min(truck.away_at, truck.fails_at, truck.refuel_at) and is_taken_out(sim, truck):
        return True
    fleet, bits = sim.model.fleets[truck.fleet], random_bits(truck.streams, DELAYS)
    if not happens(fleet.delay_chance, bits):
        return False
    report(sim, truck, slots.PROCESS_DELAY)
    spend(sim, truck, slots.PROCESS_DELAY, sim.drift[DELAY_DRIFT] * draw(sim.model, fleet.delay, bits))
    then(sim, truck, ASK)
    return True


@rare
def is_taken_out(sim: Simulation, truck: Truck) -> bool:
    slot, until = _absence(sim, truck)
    fleet, now = sim.model.fleets[truck.fleet], sim.now
    if slot == NOBODY and now >= truck.fails_at:
        slot = slots.BREAKDOWN
        until = now + sim.drift[REPAIR_DRIFT] * draw(sim.model, fleet.repair, random_bits(truck.streams, FAILURES))
        truck.fails_at = until + fleet.fails_every * exponential(truck.streams, FAILURES)
    elif slot == NOBODY and now >= truck.refuel_at:
        slot, until = slots.REFUEL, now + draw(sim.model, fleet.refuel, random_bits(truck.streams, FUEL))
        plan_refuel(sim, truck, max((now - fleet.refuel_from) // sim.model.site.shift_length, 0.0) + 1)
    if slot == NOBODY:
        return False
    if slot == slots.BREAKDOWN and now >= sim.warm_up:
        sim.tally.breakdowns += 1
        sim.tally.repair += until - now
    report(sim, truck, slot)
    stay_away(sim, truck, slot, until)
    then(sim, truck, RESUME)
    return True


@kernel
def _absence(sim: Simulation, truck: Truck) -> tuple[int, float]:
    """The slot and end of the planned absence or scripted outage that is due, or NOBODY."""
    slot, until, now = NOBODY, sim.now, sim.now
    while slot == NOBODY and sim.mine.stops[truck.absence].start <= now:
        absence = sim.mine.stops[truck.absence]
        truck.absence += 1
        if absence.end <= now and (absence.slot == slots.OFF or truck.step == RESUME):
            continue  # it came and went while the truck was away
        if absence.slot == slots.OFF:
            slot, until = slots.OFF, absence.end
            truck.fails_at += until - now  # a parked truck does not wear
            truck.last_dump += until - now
        else:
            slot, until = absence.slot, now + absence.end - absence.start  # begun late, it still takes as long
        if slot == slots.UNRECORDED:  # it stands for what is missing from its own shift, and ends with that
            length = sim.model.site.shift_length
            until = max(min(until, (absence.start // length + 1) * length), now)
    while sim.model.stops[truck.outage].end <= now:
        truck.outage += 1
    outage = sim.model.stops[truck.outage]
    if slot == NOBODY and outage.start <= now:
        slot, until = slots.BREAKDOWN, outage.end
    truck.away_at = min(sim.mine.stops[truck.absence].start, outage.start)
    return slot, until


@kernel
def plan_refuel(sim: Simulation, truck: Truck, shift: float) -> None:
    fleet = sim.model.fleets[truck.fleet]
    start = shift * sim.model.site.shift_length + fleet.refuel_from
    truck.refuel_at = start + fleet.refuel_span * uniform(truck.streams, FUEL)


@rare
def depart(sim: Simulation, truck: Truck) -> None:
    """Set off for `truck.station`."""
    begin_trip(sim, truck)
    empty = truck.face == NOBODY
    report(sim, truck, slots.TRAVELLING_EMPTY if empty else slots.TRAVELLING_FULL)
    if empty:
        truck.departed = sim.now
        if (sim.opening or sim.model.fleets[truck.fleet].enroute_chance > 0) and _is_slow_to_leave(sim, truck):
            return
    drive(sim, truck)


@rare
def _is_slow_to_leave(sim: Simulation, truck: Truck) -> bool:
    fleet = sim.model.fleets[truck.fleet]
    if sim.opening and not fleet.parks:
        truck.trip_scale *= 0.2 + 0.8 * uniform(truck.streams, FUEL)  # it is already part of the way there
    if fleet.enroute_chance > 0:
        bits = random_bits(truck.streams, DELAYS)
        if happens(fleet.enroute_chance, bits):
            spend(sim, truck, slots.PROCESS_DELAY, sim.drift[DELAY_DRIFT] * draw(sim.model, fleet.enroute, bits))
            then(sim, truck, DRIVE)
            return True
    return False
