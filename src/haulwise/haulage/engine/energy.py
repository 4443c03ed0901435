"""Draws on tanks and batteries, and strands a truck that runs flat. Amounts are litres or kWh."""

import math

from haulwise.haulage import slots
from haulwise.haulage.engine.ledger import stay_away
from haulwise.haulage.engine.state import CHOICES, FUEL, Simulation, Truck
from haulwise.haulage.engine.telemetry import report_from_the_road
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import Passage, draw
from haulwise.kernel import kernel, rare
from haulwise.kernel.streams import random_bits, uniform


@kernel
def overload_of(sim: Simulation, truck: Truck) -> float:
    """Tonnes beyond its nominal payload. An empty truck's passages take no notice of them."""
    return truck.tonnes - sim.truth.fleets[truck.fleet].payload.mean


@kernel
def count_energy(sim: Simulation, truck: Truck, drawn: float, tyre_tkm: float, minutes: float, share: float) -> None:
    """`share` is how much of the drive is counted."""
    sim.fleets[truck.fleet].driving[int(truck.face != NOBODY)] += share * drawn
    truck.drawn_for_load += drawn + minutes * sim.truth.fleets[truck.fleet].store.running_extra
    truck.tyre_tkm += share * tyre_tkm


@rare
def draw_from_store_and_line(sim: Simulation, truck: Truck, passage: Passage, drawn: float, share: float) -> float:
    """A full battery takes no more, from the trolley line or from braking. Gives what was really drawn."""
    line_kwh = passage.line_kwh + passage.line_kwh_a_tonne * overload_of(sim, truck)
    if truck.gauged:
        store = sim.stores[truck.index]
        refused = max(0.0, store.level + max(passage.crest, -drawn) - store.top)
        if refused > 0 and passage.line_charge > 0:
            line_kwh -= min(refused, passage.line_charge)
        drawn = min(drawn + refused, store.level - store.bottom)
        store.level -= drawn
    sim.fleets[truck.fleet].line_kwh += share * line_kwh
    return drawn


@kernel
def need_of(sim: Simulation, truck: Truck, passage: Passage) -> float:
    return passage.deepest + max(0.0, passage.draw_a_tonne * overload_of(sim, truck))


@kernel
def runs_flat(sim: Simulation, truck: Truck, passage: Passage) -> bool:
    store = sim.stores[truck.index]
    return store.level - need_of(sim, truck, passage) < store.bottom and store.level < store.top


@rare
def strand(sim: Simulation, truck: Truck, passage: Passage) -> None:
    """It stands off the road until it has been given enough for any round."""
    store, figures, tally = sim.stores[truck.index], sim.truth.fleets[truck.fleet].store, sim.fleets[truck.fleet]
    report_from_the_road(sim, truck, slots.STRANDED)
    safe = figures.capacity * sim.mine.gauges[truck.fleet].safe / 100
    given = min(max(safe, store.bottom + need_of(sim, truck, passage)), store.top) - store.level
    if sim.now >= sim.warm_up:
        tally.stranded += 1
        tally.filled += given
        tally.grid_kwh += given if sim.mine.gauges[truck.fleet].electric else 0.0
    store.level += given
    stay_away(sim, truck, slots.STRANDED, sim.now + draw(sim.truth, figures.recovery, random_bits(truck.streams, FUEL)))


@rare
def set_charge(sim: Simulation, truck: Truck, percent: float) -> None:
    """At the start of a run. With NaN it is anywhere in its working range, as it would be after many shifts."""
    gauge, figures, store = sim.mine.gauges[truck.fleet], sim.truth.fleets[truck.fleet].store, sim.stores[truck.index]
    if math.isnan(percent):
        percent = figures.start
    if math.isnan(percent):
        percent = gauge.safe + (gauge.top - gauge.safe) * uniform(truck.streams, CHOICES)
    store.bottom, store.top = figures.capacity * gauge.bottom / 100, figures.capacity * gauge.top / 100
    store.level = min(max(figures.capacity * percent / 100, store.bottom), store.top)
