"""Plays each option of a close call in the same futures, and scores it by what they cost."""

import math
from collections.abc import Callable

from haulwise.haulage import slots
from haulwise.haulage.dispatch.assignments import record_order
from haulwise.haulage.dispatch.picture import Picture, index_truck
from haulwise.haulage.dispatch.request import Request, lowest_scored
from haulwise.haulage.dispatchers.predictive.memory import Memory as BaseMemory
from haulwise.haulage.dispatchers.rollout.follower import Follower, copy_memory, order_cost
from haulwise.haulage.engine import play as engine
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.haulage.sampled_start import Sampler, sample_position
from haulwise.kernel import Bools, Bundle, Floats, Ints, entry, kernel
from haulwise.kernel.snapshot import Snapshot, restore, save
from haulwise.kernel.streams import substream

ROUND = 16  # futures between looks at whether the answer is already clear
DIVERSION = 0.3  # minutes, for each load that a station has had beyond what `predictive` would have sent it
CLEAR = 2.0  # standard errors
PRIOR_SQUARES = 25.0  # square minutes added to the futures' own spread, since a few futures prove little


class Sandbox(Bundle):
    futures: int
    margin: float
    lookahead: float  # minutes
    doubt: float
    runs: engine.Runs
    present: Snapshot  # the simulation with the picture copied in, from which every future starts
    sampler: Sampler
    follower: Follower
    play: Callable[[Bundle], int]
    options: Ints  # stations, the favourite first
    first_costs: Floats  # [option]: of the order itself
    sums: Floats  # [option]: of its cost less the favourite's
    squares: Floats
    tried: Ints  # [option]: futures that were played to their end
    settled: Bools
    diverted: Floats  # [station]: loads sent there against the favourite's word, less those sent away


@entry
def look_ahead(sandbox: Sandbox, picture: Picture, request: Request, own: BaseMemory, out: Floats) -> None:
    sim, options = sandbox.runs.sim, sandbox.options
    near_the_end = picture.now < sim.mine.horizon < picture.now + 1.5 * sandbox.lookahead
    count = _shortlist(sandbox, sim.mine, request, out)
    if count < 2 or near_the_end or _none_is_working(picture, request):
        return
    restore(sandbox.runs.blank)
    sim.warm_up, sim.end = picture.now, picture.now + sandbox.lookahead
    _copy_picture(picture, sim.picture)
    copy_memory(sandbox.follower, sim.mine, own)
    save(sandbox.present)
    for option in range(count):
        sandbox.first_costs[option] = order_cost(picture, sim.mine, request, own.steering, options[option], 0.0)
        sandbox.sums[option] = sandbox.squares[option] = 0.0
        sandbox.tried[option], sandbox.settled[option] = 0, False
    for future in range(sandbox.futures):
        if future > 0 and future % ROUND == 0 and _settle_clear_options(sandbox, count, out):
            break
        _try_options(sandbox, picture, request, count, future)
    for option in range(1, count):
        if sandbox.tried[option]:
            out[options[option]] = out[options[0]] + _belief(sandbox, option, out)[0]
    if len(own.steering.tariff.lines):
        _keep_the_mix(sandbox, request, count, out)


@kernel
def _copy_picture(picture: Picture, copy: Picture) -> None:
    copy.now, copy.heard, copy.delay = picture.now, picture.heard, picture.delay
    copy.epoch, copy.calendar_due = picture.epoch, picture.calendar_due
    for station in range(len(picture.stations)):
        copy.stations[station] = picture.stations[station]
        copy.stations[station].recent = 0  # the copy has none of the orders, so they would never expire
        for column in range(picture.feed.shape[1]):
            copy.feed[station, column] = picture.feed[station, column]
    for material in range(len(picture.material_tonnes)):
        copy.material_tonnes[material] = picture.material_tonnes[material]
    for truck in range(len(picture.trucks)):
        copy.trucks[truck] = picture.trucks[truck]
        index_truck(copy, truck)


@kernel
def _settle_clear_options(sandbox: Sandbox, count: int, out: Floats) -> bool:
    """Gives whether all are now settled."""
    all_settled = True
    for option in range(1, count):
        if sandbox.tried[option] and _is_clear(sandbox, option, out):
            sandbox.settled[option] = True
        all_settled = all_settled and sandbox.settled[option]
    return all_settled


@kernel
def _try_options(sandbox: Sandbox, picture: Picture, request: Request, count: int, future: int) -> None:
    """Play the favourite and every unsettled option from one position, with the same luck."""
    sandbox.sampler.stream[0] = substream(request.stream[0], -1 - future)
    sample_position(sandbox.sampler, picture, picture.now, request.truck)
    asker = sandbox.sampler.position.trucks[request.truck]  # ready to set off, for wherever each option says
    asker.phase, asker.since, asker.until = slots.HOLD, picture.now, picture.now
    asker.place, asker.face = request.place, request.face
    asker.tonnes = sandbox.sampler.mine.fleets[request.fleet].payload if request.needs_dump else 0.0
    sandbox.runs.seed, sandbox.runs.first = request.stream[0], future
    favourite = _cost(sandbox, request, 0)
    for option in range(1, count):
        if not sandbox.settled[option]:
            difference = _cost(sandbox, request, option) - favourite
            if not math.isnan(difference):
                sandbox.sums[option] += difference
                sandbox.squares[option] += difference * difference
                sandbox.tried[option] += 1


@kernel
def _keep_the_mix(sandbox: Sandbox, request: Request, count: int, out: Floats) -> None:
    """The prices were rehearsed for `predictive`, so over time each station must get the loads that it would."""
    options, diverted = sandbox.options, sandbox.diverted
    for option in range(1, count):
        out[options[option]] += DIVERSION * (diverted[options[option]] - diverted[options[0]])
    chosen = lowest_scored(request, out)
    if chosen != NOBODY:
        diverted[chosen] += 1
        diverted[options[0]] -= 1


@kernel
def _none_is_working(picture: Picture, request: Request) -> bool:
    """Trucks then ask again every minute, here and in each future, and no answer can gain anything."""
    for station in request.candidates:
        if not (picture.stations[station].down or request.ready[station] > request.travel[station]):
            return False
    return True


@kernel
def _shortlist(sandbox: Sandbox, mine: PaperMine, request: Request, out: Floats) -> int:
    """The best few candidates, in order. Shovels on one site are one option."""
    options = sandbox.options
    for count in range(len(options)):
        best = NOBODY
        for station in request.candidates:
            site, taken = mine.stations[station].first_peer, False
            for earlier in options[:count]:
                if earlier == station or (site != NOBODY and mine.stations[earlier].first_peer == site):
                    taken = True
            if not taken and (best == NOBODY or out[station] < out[best]):
                best = station
        if best == NOBODY or (count and not out[best] - out[options[0]] < sandbox.margin):
            return count
        options[count] = best
    return len(options)


@kernel
def _cost(sandbox: Sandbox, request: Request, option: int) -> float:
    """Truck minutes, less the worth of the loads that they set going. NaN if the future could not be finished."""
    runs, station = sandbox.runs, sandbox.options[option]
    restore(sandbox.present)
    record_order(runs.sim.picture, runs.sim.mine, request, station)
    sandbox.sampler.position.trucks[request.truck].station = station
    runs.row, runs.stage = 0, engine.TO_START
    if sandbox.play(runs) != engine.DONE:
        return math.nan
    minutes = runs.tallies[0].minutes
    queues = minutes[slots.QUEUING_AT_SOURCE]
    if runs.sim.mine.dump_count > 1:  # with one dump, its queue is only noise
        queues += minutes[slots.QUEUING_AT_SINK] + minutes[slots.ROAD_WAIT]
    return sandbox.first_costs[option] + sandbox.follower.cost + queues


@kernel
def _belief(sandbox: Sandbox, option: int, out: Floats) -> tuple[float, float]:
    """How much worse than the favourite an option is, from `predictive` and the futures together, and the error."""
    tried, prior = sandbox.tried[option], out[sandbox.options[option]] - out[sandbox.options[0]]
    mean = sandbox.sums[option] / tried
    variance = (sandbox.squares[option] - tried * mean * mean + PRIOR_SQUARES) / tried / tried
    trust = sandbox.doubt**2 / (sandbox.doubt**2 + variance)
    return prior + trust * (mean - prior), math.sqrt(trust * variance)


@kernel
def _is_clear(sandbox: Sandbox, option: int, out: Floats) -> bool:
    worse, error = _belief(sandbox, option, out)
    return abs(worse) > CLEAR * error
