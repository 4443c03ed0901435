"""A truck in a depot's bay: refuelling, having its battery swapped, or charging."""

import math

from haulwise.haulage import slots
from haulwise.haulage.engine.holds import first_free, note_power
from haulwise.haulage.engine.ledger import counted_share, schedule_step, set_state, spend, stay_away, wait_until
from haulwise.haulage.engine.state import CHARGE, FUEL, LEAVE_DEPOT, Simulation, Station, Truck
from haulwise.haulage.engine.telemetry import report
from haulwise.haulage.model.paper_mine import depot_number
from haulwise.haulage.model.true_mine import STRATUM_BITS, TrueDepot, draw
from haulwise.haulage.physics.charging import stored_kw
from haulwise.kernel import kernel, rare
from haulwise.kernel.streams import random_bits

CHARGING_STEP = 1.0  # minutes for which a charger's power holds steady
FILLED = 1e-6  # of a kWh


@rare
def enter_bay(sim: Simulation, station: Station, truck: Truck) -> None:
    depot, store = sim.truth.depots[depot_number(sim.mine, station.index)], sim.stores[truck.index]
    electric, bits = sim.mine.gauges[truck.fleet].electric, random_bits(truck.streams, FUEL)
    slot = slots.CHARGING if electric else slots.REFUEL
    station.busy += 1
    set_state(sim, station, slots.BUSY)
    truck.place, store.in_bay_since = station.place, sim.now
    report(sim, truck, slot)
    spend(sim, truck, slot, draw(sim.truth, sim.truth.stations[station.index].spot, bits))
    if not electric:
        litres = max(store.fill_to - store.level, 0.0)
        _fill(sim, truck, litres, 0.0, litres / depot.rate)
        spend(sim, truck, slot, litres / depot.rate)
    elif depot.spares:
        _swap(sim, station, depot, truck, draw(sim.truth, depot.swap, bits >> STRATUM_BITS))
    schedule_step(sim, truck, CHARGE if electric and not depot.spares else LEAVE_DEPOT)


@kernel
def count_bay_time(sim: Simulation, truck: Truck) -> None:
    since = max(sim.stores[truck.index].in_bay_since, sim.warm_up)
    sim.stations[truck.station].tally.bay_minutes += max(0.0, sim.now - since)


@kernel
def _fill(sim: Simulation, truck: Truck, amount: float, grid_kwh: float, minutes: float) -> None:
    share, tally = counted_share(sim, truck.booked, minutes), sim.fleets[truck.fleet]
    sim.stores[truck.index].level += amount
    tally.filled += share * amount
    tally.grid_kwh += share * grid_kwh


@kernel
def _swap(sim: Simulation, station: Station, depot: TrueDepot, truck: Truck, minutes: float) -> None:
    """It waits for a full spare. The batteries that the station takes in become full one after another."""
    store, spare = sim.stores[truck.index], first_free(sim, depot.first_spare, depot.spares)
    wait_until(sim, truck, slots.QUEUING_AT_DEPOT, spare.until)
    kwh = store.top - store.level
    hours = kwh / stored_kw(depot.rate, sim.truth.fleets[truck.fleet].store.loss / depot.spares)  # they share the power
    _fill(sim, truck, kwh, hours * depot.rate / depot.efficiency, minutes)
    spend(sim, truck, slots.CHARGING, minutes)
    spare.until = station.backlog_until = max(station.backlog_until, truck.booked) + 60 * hours
    note_power(sim)


@rare
def charge_on(sim: Simulation, truck: Truck) -> bool:
    """One step of charging, which goes on through a blast or shift change. False once it has all that was ordered."""
    depot, store = sim.truth.depots[depot_number(sim.mine, truck.station)], sim.stores[truck.index]
    figures, limit = sim.truth.fleets[truck.fleet].store, sim.truth.conditions.charging_limit
    sim.charging_kw -= store.grid_kw
    sim.wanted_kw -= store.wanted_kw
    store.grid_kw = store.wanted_kw = 0.0
    if store.level >= store.fill_to - FILLED:
        return False
    # The curve is read at the middle of the step, so that the steps add up to its true time.
    usual_kw = _curve_at(depot, 100 * store.level / figures.capacity) * depot.rate
    midway = min(store.level + usual_kw * CHARGING_STEP / 120, (store.level + store.fill_to) / 2)
    offered_kw = _curve_at(depot, 100 * midway / figures.capacity) * depot.rate
    store.wanted_kw = min(offered_kw, figures.max_charging) / depot.efficiency
    sim.wanted_kw += store.wanted_kw
    # Past the site's limit each gives up the same share, as soon as its own step ends.
    store.grid_kw = max(0.0, min(store.wanted_kw * min(1.0, limit / sim.wanted_kw), limit - sim.charging_kw))
    sim.charging_kw += store.grid_kw
    note_power(sim)
    kwh_a_minute = stored_kw(store.grid_kw * depot.efficiency, figures.loss) / 60
    minutes = min(CHARGING_STEP, (store.fill_to - store.level) / max(kwh_a_minute, FILLED))
    _fill(sim, truck, kwh_a_minute * minutes, store.grid_kw * minutes / 60, minutes)
    stay_away(sim, truck, slots.CHARGING, sim.now + minutes)
    schedule_step(sim, truck, CHARGE)
    return True


@kernel
def _curve_at(depot: TrueDepot, percent: float) -> float:
    below = min(math.floor(percent), 99)
    return depot.curve[below] + (percent - below) * (depot.curve[below + 1] - depot.curve[below])
