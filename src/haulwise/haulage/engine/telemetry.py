"""Carries reports from the mine to the dispatcher's picture, late, out of order or not at all."""

import math

from haulwise.haulage.dispatch.picture import Report, receive
from haulwise.haulage.engine.state import RADIO, Simulation, Truck
from haulwise.haulage.model.true_mine import STRATUM_BITS, draw, happens
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import seldom
from haulwise.kernel.streams import exponential, random_bits


@kernel
def report(sim: Simulation, truck: Truck, phase: int) -> None:
    sim.behind += sim.now - truck.reported_at
    sim.stale += 1 - truck.stale
    truck.reports, truck.reported_at, truck.stale = truck.reports + 1, sim.now, 1
    send(sim, truck.index, truck.reports, phase, truck.station, truck.place)


@kernel
def send(sim: Simulation, unit: int, serial: int, phase: int, station: int, place: int) -> None:
    now, count = sim.now, sim.reports_in
    sent = sim.in_flight[count & (len(sim.in_flight) - 1)]
    sent.unit, sent.phase, sent.station, sent.place = unit, phase, station, place
    sent.time, sent.serial, sent.arrives = now, serial, now + sim.truth.radio.lag
    sim.reports_in = count + 1
    if seldom(count - sim.reports_out >= sim.plain_room):
        _send_slow_path(sim, sent)


@rare
def _send_slow_path(sim: Simulation, sent: Report) -> None:
    """Minds the opening, irregular delays, the event log, and a ring that is filling."""
    ring, radio, mask = sim.in_flight, sim.truth.radio, len(sim.in_flight) - 1
    if sim.opening:
        sent.arrives = sim.now
    elif radio.irregular:
        sent.arrives = _irregular_arrival(sim, sent.unit, sent.place)
    if sim.log.on:
        _log(sim, sent)
    if sent.arrives >= sim.end:
        sim.reports_in -= 1
    else:
        slot, spare = sim.reports_in - 1, sim.reports_in & mask
        ring[spare] = sent
        while slot > sim.reports_out and ring[(slot - 1) & mask].arrives > ring[spare].arrives:
            ring[slot & mask] = ring[(slot - 1) & mask]
            slot -= 1
        ring[slot & mask] = ring[spare]
    if 2 * (sim.reports_in - sim.reports_out) > mask:
        deliver(sim)
        sim.buffer_full |= 4 * (sim.reports_in - sim.reports_out) > mask
    sim.plain_room = 0 if radio.irregular or sim.log.on or sim.now == 0 else mask // 2


@kernel
def _log(sim: Simulation, sent: Report) -> None:
    if sim.log.report_count < len(sim.log.reports):
        sim.log.reports[sim.log.report_count] = sent
    sim.log.report_count += 1


@rare
def _irregular_arrival(sim: Simulation, unit: int, place: int) -> float:
    truth, radio = sim.truth, sim.truth.radio
    is_truck = unit < len(sim.trucks)
    bits = random_bits(sim.trucks[unit].streams if is_truck else sim.stations[unit - len(sim.trucks)].streams, RADIO)
    gets_through, sent = 1 - radio.dropout, sim.now
    for spot in range(len(truth.dead_spots)):
        if truth.dead_units[spot, unit] and truth.dead_places[spot, place]:
            gets_through *= 1 - truth.dead_spots[spot].dropout
            sent += truth.dead_spots[spot].delay
    if not happens(gets_through, bits):
        if is_truck or gets_through == 0:
            return math.inf
        # A station says nothing more until its state changes, so it repeats itself until heard.
        failures = exponential(sim.stations[unit - len(sim.trucks)].streams, RADIO) / -math.log1p(-gets_through)
        sent += radio.resend * (1 + failures // 1)
    while sim.burst_end <= sim.now:
        sim.burst_start = sim.burst_end + radio.burst_every * exponential(sim.streams, RADIO)
        sim.burst_end = sim.burst_start + draw(truth, radio.burst, random_bits(sim.streams, RADIO))
    if sim.burst_start <= sim.now:
        sent = max(sent, sim.burst_end)
    arrives = sent + radio.lag + draw(truth, radio.jitter, bits) + draw(truth, radio.measured, bits >> STRATUM_BITS)
    return -(-arrives // radio.refresh) * radio.refresh if radio.refresh > 0 else arrives


@rare
def deliver(sim: Simulation) -> None:
    ring, slot, count, now = sim.in_flight, sim.reports_out, sim.reports_in, sim.now
    while slot < count and ring[slot & (len(ring) - 1)].arrives <= now:
        _hear(sim, ring[slot & (len(ring) - 1)])
        slot += 1
    sim.reports_out = slot


@kernel
def _hear(sim: Simulation, sent: Report) -> None:
    if seldom(sent.unit >= len(sim.picture.trucks)):
        receive(sim.picture, sent)
        return
    truck, since = sim.trucks[sent.unit], max(sim.picture.trucks[sent.unit].since, 0.0)
    if receive(sim.picture, sent):
        truck.stale = sent.serial < truck.reports
        sim.behind, sim.stale = sim.behind - (sent.time - since), sim.stale + truck.stale - 1


@kernel
def measure_picture(sim: Simulation) -> None:
    """Tally how far each truck's report in the picture is behind its latest one. Under a fixed lag, that is the lag."""
    sim.behind *= sim.stale > 0  # clears what rounding has left
    age, tally = sim.behind / len(sim.trucks), sim.tally
    tally.decisions += 1
    tally.picture_age += age
    tally.picture_age_max = max(tally.picture_age_max, age)
    tally.stale_trucks += sim.stale
