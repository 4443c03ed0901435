"""The turning points of a truck's round: loaded, dumped, and setting off again."""

from haulwise.haulage import slots
from haulwise.haulage.engine.blend import feed_crusher
from haulwise.haulage.engine.depots import count_bay_time
from haulwise.haulage.engine.ledger import schedule_step, spend
from haulwise.haulage.engine.state import AT_SOURCE, DELAY_DRIFT, DELAYS, DRIVE, FUEL, Simulation, Station, Truck
from haulwise.haulage.engine.stations import free_bay
from haulwise.haulage.engine.telemetry import report
from haulwise.haulage.engine.traffic import begin_trip, drive
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import draw, happens
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import seldom
from haulwise.kernel.streams import STRIDE, random_bits, uniform


@kernel
def finish_loading(sim: Simulation, truck: Truck) -> None:
    shovel, dispatcher = sim.stations[truck.station], sim.dispatcher
    truck.face, truck.shovel = shovel.face, shovel.index
    if seldom(sim.mine.faces[shovel.face].parts > 0):
        truck.face = _part_dug(sim, shovel)
    if sim.now >= sim.warm_up:
        shovel.tally.loads += 1
    if dispatcher.learns:
        dispatcher.on_loaded(sim.picture, dispatcher.params, dispatcher.memory, truck.index, sim.now - truck.departed)
    free_bay(sim, shovel)


@rare
def _part_dug(sim: Simulation, shovel: Station) -> int:
    """Which of its face's materials a load is. Steps of the golden ratio keep to their shares within a few loads."""
    face = sim.mine.faces[shovel.face]
    shovel.streams[AT_SOURCE] += STRIDE
    left = (shovel.streams[AT_SOURCE] >> 32) / 2**32 + 0.5  # its top 32 bits, as a number from 0 to 1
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
        if sim.mine.untargeted[truck.face, dump.index]:
            tally.untargeted += truck.tonnes
        _tally_route(sim, truck)
        trace_bin = int((sim.now - sim.warm_up) / sim.truth.conditions.trace_step)
        sim.trace[min(trace_bin, len(sim.trace) - 1)] += truck.tonnes
    if sim.mine.stations[dump.index].blend_window > 0:
        feed_crusher(sim, dump, truck)
    truck.face = truck.station = NOBODY
    truck.last_dump, truck.tonnes = sim.now, 0.0
    free_bay(sim, dump)


@kernel
def _tally_route(sim: Simulation, truck: Truck) -> None:
    route, draws = sim.routes[sim.truth.routes[truck.shovel, truck.station]], sim.truth.fleets[truck.fleet].store.draw
    if not (truck.gauged and sim.mine.gauges[truck.fleet].electric):
        route.loads += 1
        route.litres += truck.drawn_for_load + draws[slots.LOADING] * (sim.now - truck.assigned)


@rare
def leave_depot(sim: Simulation, truck: Truck) -> None:
    depot = sim.stations[truck.station]
    if sim.now >= sim.warm_up:
        depot.tally.loads += 1
    count_bay_time(sim, truck)
    truck.station = NOBODY
    free_bay(sim, depot)


@rare
def depart(sim: Simulation, truck: Truck) -> None:
    """Set off for `truck.station`."""
    begin_trip(sim, truck)
    empty = truck.face == NOBODY
    report(sim, truck, slots.TRAVELLING_EMPTY if empty else slots.TRAVELLING_FULL)
    if empty:
        truck.departed = sim.now
        if (sim.opening or sim.truth.fleets[truck.fleet].enroute_chance > 0) and _is_slow_to_leave(sim, truck):
            return
    drive(sim, truck)


@rare
def _is_slow_to_leave(sim: Simulation, truck: Truck) -> bool:
    """Shortens a run's first trip, and draws any delay on the way to the shovel. True if there is one."""
    fleet = sim.truth.fleets[truck.fleet]
    if sim.opening and not fleet.parks:
        truck.trip_scale *= 0.2 + 0.8 * uniform(truck.streams, FUEL)  # it is already part of the way there
    if fleet.enroute_chance > 0:
        bits = random_bits(truck.streams, DELAYS)
        if happens(fleet.enroute_chance, bits):
            spend(sim, truck, slots.PROCESS_DELAY, sim.drift[DELAY_DRIFT] * draw(sim.truth, fleet.enroute, bits))
            schedule_step(sim, truck, DRIVE)
            return True
    return False
