"""Books each minute of each truck to one slot. A truck books ahead, up to its next event."""

import math

from haulwise.haulage import slots
from haulwise.haulage.engine.state import LEAVE_DUMP, LEAVE_SHOVEL, Simulation, Station, Truck
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE
from haulwise.kernel import kernel, rare
from haulwise.kernel.agenda import schedule
from haulwise.kernel.intrinsics import seldom

# What a halt, such as a blast, does to the time that it falls in.
PAUSES, REPLACES, IS_IGNORED = range(3)

AWAKE = 15.0  # minutes of any one wait, after which a battery truck shuts down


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
    """Minds the warm-up, the end of the run, halts, the event log, and a gauge."""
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
    if sim.log.on or truck.gauged:
        truck.boundary = -math.inf
    else:
        truck.boundary = min(halt.start, sim.end if truck.counted else sim.warm_up)


@kernel
def _write(sim: Simulation, truck: Truck, slot: int, end: float) -> None:
    truck.minutes[slot] += max(0.0, min(end, sim.end) - max(truck.booked, sim.warm_up))
    if truck.gauged and end > truck.booked:
        _run_down(sim, truck, slot, end)
    if sim.log.on:
        log_entry(sim, truck.index, slot, truck.booked, end, truck.station, truck.place, truck.face, truck.tonnes)
    truck.booked = end


@rare
def _run_down(sim: Simulation, truck: Truck, slot: int, end: float) -> None:
    """Takes the draw of these minutes from its battery or tank. Once that is flat, it draws nothing."""
    store, figures, minutes = sim.stores[truck.index], sim.truth.fleets[truck.fleet].store, end - truck.booked
    electric = sim.mine.gauges[truck.fleet].electric
    awake = min(minutes, AWAKE) if electric and slots.ENGINE[slot] == slots.IDLING else minutes
    drawn = min(figures.draw[slot] * awake, store.level - store.bottom)
    store.level -= drawn
    sim.fleets[truck.fleet].slept += (figures.draw[slot] * minutes - drawn) * counted_share(sim, truck.booked, minutes)
    if electric:
        _trace_charge(sim, charge_of(sim, truck), max(truck.booked, sim.warm_up), min(end, sim.end))


@kernel
def _trace_charge(sim: Simulation, percent: float, start: float, end: float) -> None:
    step, last = sim.truth.conditions.trace_step, len(sim.charge_trace) - 1
    if start < end:
        sim.tally.lowest_charge = min(sim.tally.lowest_charge, percent)
        for trace_bin in range(int((start - sim.warm_up) / step), min(int((end - sim.warm_up) / step), last) + 1):
            begins = sim.warm_up + trace_bin * step
            minutes = min(end, begins + step) - max(start, begins)
            sim.charge_trace[trace_bin, 0] += percent * minutes
            sim.charge_trace[trace_bin, 1] += minutes


@kernel
def charge_of(sim: Simulation, truck: Truck) -> float:
    """In percent, or NaN if it has no gauge."""
    if not truck.gauged:
        return math.nan
    return 100 * sim.stores[truck.index].level / sim.truth.fleets[truck.fleet].store.capacity


@kernel
def counted_share(sim: Simulation, start: float, minutes: float) -> float:
    """How much of this time lies after the warm-up and before the end."""
    if seldom(start < sim.warm_up or start + minutes > sim.end):
        return max(0.0, min(start + minutes, sim.end) - max(start, sim.warm_up)) / max(minutes, 1e-9)
    return 1.0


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
            entry.charge = charge_of(sim, sim.trucks[unit]) if unit < len(sim.trucks) else math.nan
        log.entry_count += 1


@kernel
def set_state(sim: Simulation, station: Station, state: int) -> None:
    station.tally.minutes[station.state] += max(sim.now, sim.warm_up) - max(station.state_since, sim.warm_up)
    if seldom(sim.log.on):
        unit = len(sim.trucks) + station.index
        log_entry(sim, unit, station.state, station.state_since, sim.now, NOBODY, station.place, station.face, 0.0)
    station.state, station.state_since = state, sim.now
