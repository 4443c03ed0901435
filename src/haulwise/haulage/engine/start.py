"""Starts a run: at the beginning, or from a stated position."""

import math

from haulwise.haulage import slots
from haulwise.haulage.dispatch.assignments import count_tonnes, note_feed
from haulwise.haulage.dispatch.picture import index_truck, note_charge, set_clock
from haulwise.haulage.engine.blend import add_feed
from haulwise.haulage.engine.downtime import plan_refuel
from haulwise.haulage.engine.drift import begin_shift
from haulwise.haulage.engine.energy import set_charge
from haulwise.haulage.engine.ledger import charge_of, schedule_step, stay_away
from haulwise.haulage.engine.position import Position, TruckPosition
from haulwise.haulage.engine.state import (
    ASK,
    DEPART,
    DRIVE,
    FAILURES,
    LEAVE_DEPOT,
    LEAVE_DUMP,
    LEAVE_SHOVEL,
    PURPOSES,
    RESUME,
    START,
    TRAFFIC,
    Simulation,
    Truck,
)
from haulwise.haulage.engine.stations import catch_up_calendar, has_a_free_bay, join_queue, review, serve
from haulwise.haulage.engine.telemetry import report
from haulwise.haulage.engine.traffic import begin_trip
from haulwise.haulage.model.paper_mine import NOBODY, is_depot, is_dump, is_shovel
from haulwise.kernel import Ints, entry, kernel, rare
from haulwise.kernel.agenda import schedule
from haulwise.kernel.streams import STRIDE, exponential, scramble, substream, uniform


@kernel
def start_at_the_beginning(sim: Simulation, run: int) -> None:
    """`run` is the stream that all of the run's draws come from."""
    _seed_streams(sim, run)
    _begin_repairs(sim)
    sim.opening = True
    for index in range(len(sim.stores)):
        if sim.trucks[index].gauged:
            set_charge(sim, sim.trucks[index], math.nan)
            report(sim, sim.trucks[index], slots.HOLD)
    for index in range(len(sim.stations)):
        review(sim, sim.stations[index])
    for index in range(len(sim.trucks)):
        schedule(sim.agenda, index, 0.0)


@rare
def _begin_repairs(sim: Simulation) -> None:
    for index in range(len(sim.trucks)):
        truck, chance = sim.trucks[index], sim.truth.fleets[sim.trucks[index].fleet].under_repair.chance
        if chance > 0 and uniform(truck.streams, FAILURES) < chance:
            truck.fails_at = 0.0
    for index in range(len(sim.stations)):
        station, chance = sim.stations[index], sim.truth.stations[index].under_repair.chance
        if chance > 0 and uniform(station.streams, FAILURES) < chance:
            station.fails_at = 0.0


@entry
def start_from(sim: Simulation, position: Position, run: int) -> None:
    """The run's tonnes include those so far. Its minutes are only those after the position."""
    sim.now, sim.first_order_at = position.now, position.first_order_at
    _seed_streams(sim, run)
    for index in range(len(sim.trucks)):
        _place_truck(sim, sim.trucks[index], position.trucks[index])
    _place_stations(sim, position)
    _count_tonnes_so_far(sim, position)
    if position.shown:
        _show(sim, position)
    for index in range(len(sim.stores)):
        if sim.trucks[index].gauged:
            _place_gauge(sim, sim.trucks[index], position.trucks[index])
    _form_queues(sim, position)


@rare
def _seed_streams(sim: Simulation, run: int) -> None:
    """Give every unit its streams, and draw when it will next fail, stop on the road and refuel."""
    truth = sim.truth
    _fan_out(sim.streams, substream(run, 0))
    begin_shift(sim, sim.now)
    for index in range(len(sim.trucks)):
        truck = sim.trucks[index]
        _fan_out(truck.streams, substream(run, truck.identity))
        truck.fails_at = sim.now + truth.fleets[truck.fleet].fails_every * exponential(truck.streams, FAILURES)
        truck.until_stop = exponential(truck.streams, TRAFFIC) / truth.conditions.stop_rate
        plan_refuel(sim, truck, sim.now // truth.conditions.shift_length)
    for index in range(len(sim.stations)):
        station = sim.stations[index]
        _fan_out(station.streams, substream(run, -1 - index))
        station.fails_at = sim.now + truth.stations[index].fails_every * exponential(station.streams, FAILURES)


@kernel
def _fan_out(streams: Ints, unit: int) -> None:
    for purpose in range(PURPOSES):
        streams[purpose] = scramble(unit + purpose * STRIDE)


@kernel
def _place_truck(sim: Simulation, truck: Truck, stated: TruckPosition) -> None:
    truck.station, truck.place = stated.station, stated.place
    truck.face, truck.shovel, truck.tonnes = stated.face, stated.shovel, stated.tonnes
    truck.booked = sim.now
    truck.assigned = truck.departed = truck.last_dump = stated.since
    _skip_what_is_past(sim, truck, stated.since)
    stage = slots.STAGE[stated.phase]
    if stage == slots.IN_QUEUE:
        return
    gauged, truck.gauged = truck.gauged, False  # the charge that is stated is what it has at `until`
    stay_away(sim, truck, stated.phase, stated.until)
    truck.gauged, truck.boundary = gauged, -math.inf
    if stage == slots.ON_THE_ROAD:
        begin_trip(sim, truck)
        schedule_step(sim, truck, DRIVE)
    elif stage == slots.IN_BAY:
        sim.stations[truck.station].busy += 1
        if is_depot(sim.mine, truck.station):
            schedule_step(sim, truck, LEAVE_DEPOT)
        else:
            schedule_step(sim, truck, LEAVE_DUMP if is_dump(sim.mine, truck.station) else LEAVE_SHOVEL)
    elif truck.station != NOBODY:
        schedule_step(sim, truck, DEPART)
    else:
        schedule_step(sim, truck, RESUME if truck.away_at <= stated.until else ASK)


@kernel
def _place_gauge(sim: Simulation, truck: Truck, stated: TruckPosition) -> None:
    set_charge(sim, truck, stated.charge)
    note_charge(sim.picture, truck.index, charge_of(sim, truck), sim.now)
    store = sim.stores[truck.index]
    store.fill_to, store.reported_from = store.top, stated.came_from
    store.came_at, store.in_bay_since = stated.since, sim.now


@kernel
def _skip_what_is_past(sim: Simulation, truck: Truck, since: float) -> None:
    if truck.refuel_at <= sim.now:  # it has had this shift's fuel
        plan_refuel(sim, truck, sim.now // sim.truth.conditions.shift_length + 1)
    while sim.mine.stops[truck.absence].start <= since:
        absence = sim.mine.stops[truck.absence]
        if absence.slot == slots.OFF and absence.end > sim.now:
            break  # it is not rostered now, so it parks once its round is done
        truck.absence += 1
    truck.away_at = min(sim.mine.stops[truck.absence].start, sim.truth.stops[truck.outage].start)


@kernel
def _place_stations(sim: Simulation, position: Position) -> None:
    for index in range(len(sim.stations)):
        station, down_until = sim.stations[index], position.stations[index].down_until
        # A shovel is not reviewed until it has finished its load, so it needs its place and state now.
        catch_up_calendar(sim, station)
        station.face, station.place = sim.mine.postings[station.posting].face, sim.mine.postings[station.posting].place
        station.working, station.state_since = True, sim.now
        if down_until > sim.now:
            station.state, station.repaired_at = slots.DOWN, down_until
            station.fails_at += down_until - sim.now
        if station.busy and is_shovel(sim.mine, index):
            station.state = slots.BUSY
        review(sim, station)


@kernel
def _count_tonnes_so_far(sim: Simulation, position: Position) -> None:
    for index in range(len(sim.stations)):
        stated, tally = position.stations[index], sim.stations[index].tally
        tally.loads, tally.tonnes = stated.loads, stated.tonnes
        if is_dump(sim.mine, index):
            sim.tally.loads += stated.loads
            sim.tally.tonnes += stated.tonnes
        sim.stations[index].blend_since = sim.now
    for material in range(len(sim.material_tonnes)):
        sim.material_tonnes[material] = position.material_tonnes[material]
    for k in range(len(position.feeds)):
        feed = position.feeds[k]
        if feed.time + sim.mine.stations[feed.station].blend_window > sim.now:
            add_feed(sim, sim.stations[feed.station], feed.time, feed.face, feed.tonnes)


@kernel
def _show(sim: Simulation, position: Position) -> None:
    """Put the position into the picture, as if every unit had reported and every load had been ordered."""
    picture, mine = sim.picture, sim.mine
    for k in range(len(position.feeds)):
        feed = position.feeds[k]
        picture.now = feed.time
        note_feed(picture, mine, feed.station, feed.face, feed.tonnes)
    set_clock(picture, mine, sim.now)
    picture.heard = sim.now
    for index in range(len(sim.stations)):
        seen = picture.stations[index]
        seen.tonnes = position.stations[index].tonnes
        seen.down, seen.since = sim.stations[index].state == slots.DOWN, sim.now
    for material in range(len(sim.material_tonnes)):
        picture.material_tonnes[material] = position.material_tonnes[material]
    for index in range(len(sim.trucks)):
        _show_truck(sim, index, position.trucks[index])


@kernel
def _show_truck(sim: Simulation, index: int, stated: TruckPosition) -> None:
    picture, mine, seen = sim.picture, sim.mine, sim.picture.trucks[index]
    payload = mine.fleets[mine.trucks[index].fleet].payload
    seen.phase, seen.station, seen.place, seen.face = stated.phase, stated.station, stated.came_from, stated.face
    seen.since = stated.since
    index_truck(picture, index)
    sim.trucks[index].reported_at = max(stated.since, 0.0)
    if stated.face != NOBODY:
        count_tonnes(picture, mine, stated.shovel, stated.face, payload)
    if stated.station != NOBODY:
        picture.stations[stated.station].committed += 1
    if stated.station != NOBODY and not is_depot(mine, stated.station):
        if stated.face == NOBODY:
            seen.face = picture.stations[stated.station].face
        count_tonnes(picture, mine, stated.station, seen.face, payload)


@kernel
def _form_queues(sim: Simulation, position: Position) -> None:
    while True:
        index = _longest_waiting(sim, position)
        if index == NOBODY:
            return
        truck = sim.trucks[index]
        station = sim.stations[truck.station]
        truck.place = station.place
        if has_a_free_bay(sim, station):
            serve(sim, station, truck)
        else:
            join_queue(sim, station, truck)


@kernel
def _longest_waiting(sim: Simulation, position: Position) -> int:
    """Of the trucks that have not been given their next step, which are those still to join a queue."""
    first, earliest = NOBODY, math.inf
    for index in range(len(sim.trucks)):
        if sim.trucks[index].step == START and position.trucks[index].since < earliest:
            first, earliest = index, position.trucks[index].since
    return first
