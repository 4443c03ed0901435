"""What takes a truck out of its round between loads: breaks, breakdowns, refuelling and delays."""

from haulwise.haulage import slots
from haulwise.haulage.engine.ledger import schedule_step, spend, stay_away
from haulwise.haulage.engine.state import (
    ASK,
    DELAY_DRIFT,
    DELAYS,
    FAILURES,
    FUEL,
    REPAIR_DRIFT,
    RESUME,
    Simulation,
    Truck,
)
from haulwise.haulage.engine.telemetry import report
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import draw, happens
from haulwise.kernel import kernel, rare
from haulwise.kernel.streams import exponential, random_bits, uniform


@kernel
def is_delayed(sim: Simulation, truck: Truck) -> bool:
    """Between loads, a truck may be called away, break down, refuel or be delayed before it asks for a shovel."""
    if sim.now >= min(truck.away_at, truck.fails_at, truck.refuel_at) and is_taken_out(sim, truck):
        return True
    fleet, bits = sim.truth.fleets[truck.fleet], random_bits(truck.streams, DELAYS)
    if not happens(fleet.delay_chance, bits):
        return False
    report(sim, truck, slots.PROCESS_DELAY)
    spend(sim, truck, slots.PROCESS_DELAY, sim.drift[DELAY_DRIFT] * draw(sim.truth, fleet.delay, bits))
    schedule_step(sim, truck, ASK)
    return True


@rare
def is_taken_out(sim: Simulation, truck: Truck) -> bool:
    slot, until = _absence(sim, truck)
    fleet, now = sim.truth.fleets[truck.fleet], sim.now
    if slot == NOBODY and now >= truck.fails_at:
        slot = slots.BREAKDOWN
        repair = sim.drift[REPAIR_DRIFT] * draw(sim.truth, fleet.repair, random_bits(truck.streams, FAILURES))
        until = now + repair * (fleet.under_repair.left if now == 0 else 1.0)
        truck.fails_at = until + fleet.fails_every * exponential(truck.streams, FAILURES)
    elif slot == NOBODY and now >= truck.refuel_at:
        slot, until = slots.REFUEL, now + draw(sim.truth, fleet.refuel, random_bits(truck.streams, FUEL))
        plan_refuel(sim, truck, max((now - fleet.refuel_from) // sim.truth.conditions.shift_length, 0.0) + 1)
    if slot == NOBODY:
        return False
    if slot == slots.BREAKDOWN and now >= sim.warm_up:
        sim.tally.breakdowns += 1
        sim.tally.repair += until - now
    report(sim, truck, slot)
    stay_away(sim, truck, slot, until)
    schedule_step(sim, truck, RESUME)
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
            length = sim.truth.conditions.shift_length
            until = max(min(until, (absence.start // length + 1) * length), now)
    while sim.truth.stops[truck.outage].end <= now:
        truck.outage += 1
    outage = sim.truth.stops[truck.outage]
    if slot == NOBODY and outage.start <= now:
        slot, until = slots.BREAKDOWN, outage.end
    truck.away_at = min(sim.mine.stops[truck.absence].start, outage.start)
    return slot, until


@kernel
def break_left(sim: Simulation, truck: Truck) -> float:
    """The minutes of a meal or of time off that is now due."""
    absence = sim.mine.stops[truck.absence]
    if absence.start > sim.now or absence.slot not in (slots.MEAL, slots.OFF):
        return 0.0
    return max(0.0, absence.end - (absence.start if absence.slot == slots.MEAL else sim.now))


@rare
def finishes_its_meal(sim: Simulation, truck: Truck) -> bool:
    """As it leaves a depot. A meal that is due began there, while it waited and was served."""
    absence = sim.mine.stops[truck.absence]
    if absence.start > sim.now or absence.slot != slots.MEAL:
        return False
    until = max(absence.start, sim.stores[truck.index].came_at) + absence.end - absence.start
    truck.absence += 1
    if until <= sim.now:
        return False
    report(sim, truck, slots.MEAL)
    stay_away(sim, truck, slots.MEAL, until)
    schedule_step(sim, truck, RESUME)
    return True


@kernel
def plan_refuel(sim: Simulation, truck: Truck, shift: float) -> None:
    fleet = sim.truth.fleets[truck.fleet]
    start = shift * sim.truth.conditions.shift_length + fleet.refuel_from
    truck.refuel_at = start + fleet.refuel_span * uniform(truck.streams, FUEL)
