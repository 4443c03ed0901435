"""Carries reports from the mine to the dispatcher's picture, late, out of order or not at all."""

import math

from haulwise.haulage.engine.model import STRATUM_BITS, draw, happens
from haulwise.haulage.engine.state import RADIO, REMEMBERED_REPORTS, Simulation, Truck
from haulwise.haulage.picture import Report, receive
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import pick
from haulwise.kernel.streams import exponential, random_bits


@kernel
def report(sim: Simulation, truck: Truck, phase: int) -> None:
    send(sim, truck.index, phase, truck.station, truck.place)


@rare
def send(sim: Simulation, unit: int, phase: int, station: int, place: int) -> None:
    now, link, ring = sim.now, sim.model.link, sim.in_flight
    serial = sim.serials[unit] + 1
    sim.serials[unit] = serial
    sim.sent_at[unit, serial & (REMEMBERED_REPORTS - 1)] = now
    sim.unseen_since[unit] = min(sim.unseen_since[unit], now)
    arrives = now + link.lag
    if sim.opening:
        arrives = now
    elif link.irregular:
        arrives = _irregular_arrival(sim, unit, place)

    mask, slot = len(ring) - 1, sim.reports_in
    if arrives < sim.end:
        while slot > sim.reports_out and ring[(slot - 1) & mask].arrives > arrives:
            ring[slot & mask] = ring[(slot - 1) & mask]
            slot -= 1
        sim.reports_in += 1
    sent = ring[slot & mask]
    sent.unit, sent.phase, sent.station, sent.place = unit, phase, station, place
    sent.time, sent.serial, sent.arrives = now, serial, arrives
    if sim.log.on:
        _log(sim, sent)
    if 2 * (sim.reports_in - sim.reports_out) > mask:
        deliver(sim)
        sim.cramped |= 4 * (sim.reports_in - sim.reports_out) > mask


@kernel
def _log(sim: Simulation, sent: Report) -> None:
    if sim.log.report_count < len(sim.log.reports):
        sim.log.reports[sim.log.report_count] = sent
    sim.log.report_count += 1


@rare
def _irregular_arrival(sim: Simulation, unit: int, place: int) -> float:
    model, link = sim.model, sim.model.link
    is_truck = unit < len(sim.trucks)
    bits = random_bits(sim.trucks[unit].streams if is_truck else sim.stations[unit - len(sim.trucks)].streams, RADIO)
    gets_through, sent = 1 - link.dropout, sim.now
    for spot in range(len(model.dead_spots)):
        if model.dead_units[spot, unit] and model.dead_places[spot, place]:
            gets_through *= 1 - model.dead_spots[spot].dropout
            sent += model.dead_spots[spot].delay
    if not happens(gets_through, bits):
        if is_truck or gets_through == 0:
            return math.inf
        # A station says nothing more until its state changes, so it repeats itself until heard.
        failures = exponential(sim.stations[unit - len(sim.trucks)].streams, RADIO) / -math.log1p(-gets_through)
        sent += link.resend * (1 + failures // 1)
    while sim.burst_end <= sim.now:
        sim.burst_start = sim.burst_end + link.burst_every * exponential(sim.streams, RADIO)
        sim.burst_end = sim.burst_start + draw(model, link.burst, random_bits(sim.streams, RADIO))
    if sim.burst_start <= sim.now:
        sent = max(sent, sim.burst_end)
    arrives = sent + link.lag + draw(model, link.jitter, bits) + draw(model, link.measured, bits >> STRATUM_BITS)
    return -(-arrives // link.refresh) * link.refresh if link.refresh > 0 else arrives


@rare
def deliver(sim: Simulation) -> None:
    ring, slot = sim.in_flight, sim.reports_out
    while slot < sim.reports_in:
        arrived = ring[slot & (len(ring) - 1)]
        if arrived.arrives > sim.now:
            break
        slot += 1
        if receive(sim.picture, arrived):
            later = sim.serials[arrived.unit] - arrived.serial
            since = sim.sent_at[arrived.unit, (arrived.serial + 1) & (REMEMBERED_REPORTS - 1)]
            since = arrived.time if later > REMEMBERED_REPORTS else since
            sim.unseen_since[arrived.unit] = pick(later > 0, since, math.inf)
    sim.reports_out = slot


@kernel
def measure_picture(sim: Simulation) -> None:
    """Tally how long ago the picture of the trucks was last wholly true, and how many it has wrong."""
    oldest, stale = sim.now, 0
    for truck in range(len(sim.trucks)):
        oldest = min(oldest, sim.unseen_since[truck])
        stale += sim.unseen_since[truck] < math.inf
    tally = sim.tally
    tally.decisions += 1
    tally.picture_age += sim.now - oldest
    tally.picture_age_max = max(tally.picture_age_max, sim.now - oldest)
    tally.stale_trucks += stale
