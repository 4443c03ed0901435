"""Carries reports from the mine to the dispatcher's picture, late, out of order or not at all."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Report, receive
from haulwise.haulage.engine.ledger import charge_of
from haulwise.haulage.engine.state import RADIO, Simulation, Truck
from haulwise.haulage.model.rings import row_of
from haulwise.haulage.model.true_mine import STRATUM_BITS, draw, happens
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import seldom
from haulwise.kernel.streams import exponential, random_bits


@kernel
def report(sim: Simulation, truck: Truck, phase: int) -> None:
    _report_from(sim, truck, phase, truck.place)


@rare
def report_from_the_road(sim: Simulation, truck: Truck, phase: int) -> None:
    """A report names no junction, so it gives the place that the truck set off from."""
    _report_from(sim, truck, phase, sim.stores[truck.index].reported_from)


@kernel
def _report_from(sim: Simulation, truck: Truck, phase: int, place: int) -> None:
    sim.picture_lag += sim.now - truck.reported_at
    sim.stale_trucks += 1 - truck.stale  # unless it is already counted
    truck.reports += 1
    truck.reported_at, truck.stale = sim.now, 1
    send(sim, truck.index, truck.reports, phase, truck.station, place)


@kernel
def send(sim: Simulation, unit: int, serial: int, phase: int, station: int, place: int) -> None:
    if seldom(sim.reports_in - sim.reports_out >= sim.fast_path_room):
        _send_slow_path(sim, unit, serial, phase, station, place)
    else:
        sent = sim.in_flight[row_of(sim.reports_in, len(sim.in_flight))]
        _fill_in(sent, unit, serial, phase, station, place, sim.now, sim.now + sim.truth.radio.lag)
        sim.reports_in += 1


@kernel
def _fill_in(
    sent: Report, unit: int, serial: int, phase: int, station: int, place: int, time: float, arrives: float
) -> None:
    sent.unit, sent.phase, sent.station, sent.place = unit, phase, station, place
    sent.time, sent.serial, sent.arrives = time, serial, arrives


@rare
def _send_slow_path(sim: Simulation, unit: int, serial: int, phase: int, station: int, place: int) -> None:
    """Minds the opening, gauges, irregular delays, the event log, and a ring that is filling."""
    radio, room, charge = sim.truth.radio, len(sim.in_flight) - 1, math.nan
    if unit < len(sim.stores):
        charge, sim.stores[unit].reported_from = charge_of(sim, sim.trucks[unit]), place
    arrives = sim.now
    if not sim.opening:
        arrives = _irregular_arrival(sim, unit, place) if radio.irregular else sim.now + radio.lag
    row = _make_way(sim, arrives) if arrives < sim.end else sim.reports_in  # which is a spare row
    sent = sim.in_flight[row_of(row, len(sim.in_flight))]
    _fill_in(sent, unit, serial, phase, station, place, sim.now, arrives)
    sent.charge = charge
    if seldom(sim.log.on):
        _log(sim, sent)
    if seldom(2 * (sim.reports_in - sim.reports_out) > room):
        deliver(sim)
        if 4 * (sim.reports_in - sim.reports_out) > room:
            sim.buffer_full = True
    always_slow = radio.irregular or sim.log.on or sim.now == 0 or len(sim.stores) > 0
    sim.fast_path_room = 0 if always_slow else room // 2


@kernel
def _make_way(sim: Simulation, arrives: float) -> int:
    """Moves back the reports that will arrive later than this, and gives the place that they leave."""
    ring, size, count, heard = sim.in_flight, len(sim.in_flight), sim.reports_in, sim.reports_out
    sim.reports_in = count + 1
    while count > heard and ring[row_of(count - 1, size)].arrives > arrives:
        ring[row_of(count, size)] = ring[row_of(count - 1, size)]
        count -= 1
    return count


@kernel
def _log(sim: Simulation, sent: Report) -> None:
    if sim.log.report_count < len(sim.log.reports):
        sim.log.reports[sim.log.report_count] = sent
    sim.log.report_count += 1


@kernel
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
        sent += radio.resend * (1 + np.floor(failures))
    while sim.burst_end <= sim.now:
        sim.burst_start = sim.burst_end + radio.burst_every * exponential(sim.streams, RADIO)
        sim.burst_end = sim.burst_start + draw(truth, radio.burst, random_bits(sim.streams, RADIO))
    if sim.burst_start <= sim.now:
        sent = max(sent, sim.burst_end)
    arrives = sent + radio.lag + draw(truth, radio.jitter, bits) + draw(truth, radio.measured, bits >> STRATUM_BITS)
    if radio.refresh > 0:  # it is seen at the next refresh
        return np.ceil(arrives / radio.refresh) * radio.refresh
    return arrives


@rare
def deliver(sim: Simulation) -> None:
    ring, heard, sent, now = sim.in_flight, sim.reports_out, sim.reports_in, sim.now
    while heard < sent and ring[row_of(heard, len(ring))].arrives <= now:
        _hear(sim, ring[row_of(heard, len(ring))])
        heard += 1
    sim.reports_out = heard


@kernel
def _hear(sim: Simulation, sent: Report) -> None:
    if seldom(sent.unit >= len(sim.picture.trucks)):
        receive(sim.picture, sent)
        return
    truck, since = sim.trucks[sent.unit], max(sim.picture.trucks[sent.unit].since, 0.0)
    if receive(sim.picture, sent):
        truck.stale = sent.serial < truck.reports
        sim.picture_lag -= sent.time - since
        sim.stale_trucks -= 1 - truck.stale  # if that was its latest report


@kernel
def measure_picture(sim: Simulation) -> None:
    """Tally how far each truck's report in the picture is behind its latest one. Under a fixed lag, that is the lag."""
    if sim.stale_trucks == 0:
        sim.picture_lag = 0.0  # clears what rounding has left
    age, tally = sim.picture_lag / len(sim.trucks), sim.tally
    tally.decisions += 1
    tally.picture_age += age
    tally.picture_age_max = max(tally.picture_age_max, age)
    tally.stale_trucks += sim.stale_trucks
