"""Books each minute of each truck to one slot. A truck books ahead, up to its next event."""

import math

from haulwise.haulage.engine.state import LEAVE_DUMP, LEAVE_SHOVEL, Simulation, Station, Truck
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE
from haulwise.kernel import kernel, rare
from haulwise.kernel.agenda import schedule
from haulwise.kernel.intrinsics import seldom

# What a halt, such as a blast, does to the time that it falls in.
PAUSES, REPLACES, IS_IGNORED = range(3)


@kernel
def spend(sim: Simulation, truck: Truck, slot: int, minutes: float) -> None:
    """Work, which takes longer if a halt interrupts it."""
    _book(sim, truck, slot, truck.booked + minutes, PAUSES)


@kernel
def wait_until(sim: Simulation, truck: Truck, slot: int, time: float) -> None:
    if time > truck.booked:
        _book(sim, truck, slot, time, REPLACES)


@kernel
def stay_away(sim: Simulation, truck: Truck, slot: int, until: float) -> None:
    book_slow_path(sim, truck, slot, until, IS_IGNORED)


@kernel
def schedule_step(sim: Simulation, truck: Truck, step: int) -> None:
    """What the truck does once its booked time is up."""
    truck.step = step
    # A truck that arrives at the very moment another leaves finds it still there.
    schedule(sim.agenda, truck.index, truck.booked, last=step in (LEAVE_SHOVEL, LEAVE_DUMP))


@kernel
def _book(sim: Simulation, truck: Truck, slot: int, end: float, halts: int) -> None:
    if seldom(end > truck.boundary):
        book_slow_path(sim, truck, slot, end, halts)
    else:
        truck.minutes[slot] += (end - truck.booked) * truck.counted
        truck.booked = end


@rare
def book_slow_path(sim: Simulation, truck: Truck, slot: int, end: float, halts: int) -> None:
    """Minds the warm-up, the end of the run, halts and the event log."""
    while True:
        halt = sim.mine.stops[truck.halt]
        if halt.end <= truck.booked and halt.start < math.inf:
            truck.halt += 1
        elif halts != IS_IGNORED and halt.start < end and truck.booked < end:
            _write(sim, truck, slot, max(halt.start, truck.booked))
            if halts == PAUSES:
                end += halt.end - truck.booked
            _write(sim, truck, halt.slot, min(halt.end, end))
        elif truck.booked < end:
            _write(sim, truck, slot, end)
        else:
            break
    truck.counted = truck.booked >= sim.warm_up
    if sim.log.on:
        truck.boundary = -math.inf
    else:
        truck.boundary = min(halt.start, sim.end if truck.counted else sim.warm_up)


@kernel
def _write(sim: Simulation, truck: Truck, slot: int, end: float) -> None:
    truck.minutes[slot] += max(0.0, min(end, sim.end) - max(truck.booked, sim.warm_up))
    if sim.log.on:
        log_entry(sim, truck.index, slot, truck.booked, end, truck.station, truck.place, truck.face, truck.tonnes)
    truck.booked = end


@rare
def log_entry(
    sim: Simulation, unit: int, slot: int, start: float, end: float, station: int, place: int, face: int, tonnes: float
) -> None:
    log = sim.log
    if start < min(end, sim.end):
        if log.entry_count < len(log.entries):
            entry = log.entries[log.entry_count]
            entry.unit, entry.slot, entry.start, entry.end = unit, slot, start, end
            entry.station, entry.place, entry.face, entry.tonnes = station, place, face, tonnes
            entry.to = log.to if unit < len(sim.trucks) else NOWHERE
        log.entry_count += 1


@kernel
def set_state(sim: Simulation, station: Station, state: int) -> None:
    station.tally.minutes[station.state] += max(sim.now, sim.warm_up) - max(station.state_since, sim.warm_up)
    if seldom(sim.log.on):
        unit = len(sim.trucks) + station.index
        log_entry(sim, unit, station.state, station.state_since, sim.now, NOBODY, station.place, station.face, 0.0)
    station.state, station.state_since = state, sim.now
