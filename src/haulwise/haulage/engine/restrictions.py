"""What may hold a truck at the start of a segment: a single lane, a limit on trucks, a trolley line or a flat battery.

Trucks wait at junctions, which have room for all, and never on a segment. So there can be no deadlock.
"""

from haulwise.haulage import slots
from haulwise.haulage.engine.energy import need_of, runs_flat, strand
from haulwise.haulage.engine.holds import first_free, note_power
from haulwise.haulage.engine.ledger import wait_until
from haulwise.haulage.engine.state import Simulation, Truck
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.model.true_mine import Segment
from haulwise.kernel import kernel, rare

NOT_YET = -1
MOMENT = 0.01  # minutes


@rare
def enter(sim: Simulation, truck: Truck, index: int, row: int, pace: float) -> int:
    """Gives its row of TrueMine.passages, which is `row` if it has the trolley line; or NOT_YET, to try again later."""
    segment, passages = sim.truth.segments[index], sim.truth.passages
    if _gives_way(sim, truck, index):
        return NOT_YET
    if passages[row].line_minutes > 0:
        substation = sim.truth.substations[segment.substation]
        unfed = row + len(sim.truth.segments) * sim.mine.travel_class_count
        free_at = first_free(sim, substation.first_hold, substation.holds).until
        if free_at > sim.now and _needs_the_line(sim, truck, unfed):
            _try_again_at(sim, truck, free_at)
            return NOT_YET
        row = unfed if free_at > sim.now else row
    if truck.gauged and runs_flat(sim, truck, passages[row]):
        strand(sim, truck, passages[row])
        return NOT_YET
    if segment.max_trucks:
        wait_until(sim, truck, slots.ROAD_WAIT, first_free(sim, segment.first_hold, segment.max_trucks).until)
    if segment.lane != NOBODY:
        _take_the_lane(sim, truck, index)
    if passages[row].line_minutes > 0:
        _take_the_line(sim, truck, segment, row, pace)
    return row


@kernel
def _lane_free_at(sim: Simulation, index: int) -> float:
    """One truck may follow another, but must let oncoming ones clear."""
    lane = sim.roads[sim.truth.segments[index].lane]
    return lane.lane_entry if lane.lane_user == index else lane.lane_clear


@kernel
def _gives_way(sim: Simulation, truck: Truck, index: int) -> bool:
    """Where loads have priority, an empty one keeps no place in line, and goes only when the way is clear."""
    segment, clear_at = sim.truth.segments[index], sim.now
    if truck.face != NOBODY or not sim.truth.conditions.loaded_priority:
        return False
    if segment.max_trucks:
        clear_at = first_free(sim, segment.first_hold, segment.max_trucks).until
    if segment.lane != NOBODY:
        clear_at = max(clear_at, _lane_free_at(sim, index))
        sim.roads[index].tally.wait += max(clear_at - sim.now, 0.0)
    if clear_at > sim.now:
        _try_again_at(sim, truck, clear_at)
    return clear_at > sim.now


@kernel
def _try_again_at(sim: Simulation, truck: Truck, time: float) -> None:
    """Of the trucks that wait for the same moment, the one that was assigned first tries first."""
    wait_until(sim, truck, slots.ROAD_WAIT, time + MOMENT / (1 + sim.now - truck.assigned))


@kernel
def _needs_the_line(sim: Simulation, truck: Truck, unfed: int) -> bool:
    """A battery truck drives on without the line only if that leaves it enough for two of the longest rounds."""
    if not (truck.gauged and sim.mine.gauges[truck.fleet].electric):
        return False
    gauge, capacity = sim.mine.gauges[truck.fleet], sim.truth.fleets[truck.fleet].store.capacity
    left = sim.stores[truck.index].level - need_of(sim, truck, sim.truth.passages[unfed])
    return 100 * left / capacity < 2 * gauge.safe - gauge.bottom


@kernel
def _take_the_lane(sim: Simulation, truck: Truck, index: int) -> None:
    """Trucks take it in order of arrival."""
    lane = sim.roads[sim.truth.segments[index].lane]
    tally, came = sim.roads[index].tally, truck.booked
    wait_until(sim, truck, slots.ROAD_WAIT, _lane_free_at(sim, index))
    tally.trucks += 1
    if lane.lane_user != index:
        tally.convoys += 1
    tally.wait += truck.booked - came
    lane.lane_user, lane.lane_entry = index, truck.booked


@kernel
def _take_the_line(sim: Simulation, truck: Truck, segment: Segment, row: int, pace: float) -> None:
    substation, passage = sim.truth.substations[segment.substation], sim.truth.passages[row]
    feed = first_free(sim, substation.first_hold, substation.holds)
    feed.until = truck.booked + passage.line_minutes * pace
    feed.kw = 60 * passage.line_kwh / passage.line_minutes
    note_power(sim)


@rare
def leave(sim: Simulation, truck: Truck, index: int) -> None:
    """Once its time on the segment is booked."""
    segment = sim.truth.segments[index]
    if segment.bunches or segment.lane != NOBODY:
        road = sim.roads[index]
        wait_until(sim, truck, slots.ROAD_WAIT, road.last_exit + sim.truth.conditions.headway)
        road.last_exit = truck.booked
        if segment.lane != NOBODY:
            sim.roads[segment.lane].lane_clear = truck.booked
    if segment.max_trucks:
        first_free(sim, segment.first_hold, segment.max_trucks).until = truck.booked
