"""Where `predictive` finds a close call, tries each option in the same simulated futures, with it dispatching on."""

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import Field

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.haulage import slots
from haulwise.haulage.build import Layout, lay_out
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request, lowest_scored
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import predictive
from haulwise.haulage.dispatchers.predictive.memory import Memory as BaseMemory
from haulwise.haulage.dispatchers.rollout.follower import Follower, Score, copy_memory, follow_base, order_cost
from haulwise.haulage.dispatchers.rollout.sampled_start import place_units, set_scene
from haulwise.haulage.engine import play as engine
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.estimate.projection import known_until
from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.operations import Outage
from haulwise.kernel import Bools, Bundle, Floats, Ints, entry, kernel
from haulwise.kernel.snapshot import Snapshot, restore, save
from haulwise.kernel.streams import substream

ROUND = 16  # futures between looks at whether the answer is already clear
DIVERSION = 0.3  # minutes, for each load that a station has had beyond what `predictive` would have sent it
CLEAR = 2.0  # standard errors


class Params(Keys):
    futures: int = Field(default=96, ge=1, le=100_000)  # the most for each option
    options: int = Field(default=3, ge=2, le=20)
    margin: float = Field(default=3.0, gt=0, le=1e6)  # minutes of score within which an option is tried
    lookahead: float = Field(default=0.9, gt=0, le=50)  # round trips
    doubt: float = Field(default=1.2, gt=0, le=1e6)  # minutes by which `predictive` may be wrong


class Sandbox(Bundle):
    futures: int
    margin: float
    lookahead: float  # minutes
    doubt: float
    runs: engine.Runs
    scene: Snapshot
    follower: Follower
    play: Callable[[Bundle], int]
    options: Ints  # stations, the favourite first
    first_costs: Floats  # [option]: of the order itself
    sums: Floats  # [option]: of its cost less the favourite's
    squares: Floats
    tried: Ints  # [option]: futures that were played to their end
    settled: Bools
    diverted: Floats  # [station]: loads sent there against the favourite's word, less those sent away


class Memory(Bundle):
    base: Score
    own: BaseMemory
    sandbox: Bundle
    look_ahead: Callable[[Bundle, Picture, Request, BaseMemory, Floats], None]


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Memory, out: Floats) -> None:
    memory.base(picture, mine, request, params, memory.own, out)
    memory.look_ahead(memory.sandbox, picture, request, memory.own, out)


@entry
def _look_ahead(sandbox: Sandbox, picture: Picture, request: Request, own: BaseMemory, out: Floats) -> None:
    sim, options = sandbox.runs.sim, sandbox.options
    ending = picture.now < sim.mine.horizon < picture.now + 1.5 * sandbox.lookahead
    count = _shortlist(sandbox, sim.mine, request, out)
    if count < 2 or ending or _none_is_working(picture, request):
        return
    restore(sandbox.runs.blank)
    set_scene(sim, picture, max(0.0, known_until(picture)), picture.now + sandbox.lookahead)
    copy_memory(sandbox.follower, sim.mine, own)
    save(sandbox.scene)
    for option in range(count):
        sandbox.first_costs[option] = order_cost(picture, sim.mine, request, own.steering, options[option], 0.0)
        sandbox.sums[option], sandbox.squares[option], sandbox.tried[option] = 0.0, 0.0, 0
        sandbox.settled[option] = False
    for future in range(sandbox.futures):
        favourite, open_questions = math.nan, 0
        for option in range(1, count):
            if future % ROUND == 0 and sandbox.tried[option] and _is_clear(sandbox, option, out):
                sandbox.settled[option] = True
            if sandbox.settled[option]:
                continue
            if not open_questions:
                favourite = _cost(sandbox, request, future, 0)
            open_questions += 1
            difference = _cost(sandbox, request, future, option) - favourite
            if not math.isnan(difference):
                sandbox.sums[option] += difference
                sandbox.squares[option] += difference * difference
                sandbox.tried[option] += 1
    for option in range(1, count):
        if sandbox.tried[option]:
            out[options[option]] = out[options[0]] + _belief(sandbox, option, out)[0]
    if len(own.steering.tariff.lines):
        _keep_the_mix(sandbox, request, count, out)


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
                taken |= earlier == station or (site != NOBODY and mine.stations[earlier].first_peer == site)
            if not taken and (best == NOBODY or out[station] < out[best]):
                best = station
        if best == NOBODY or (count and not out[best] - out[options[0]] < sandbox.margin):
            return count
        options[count] = best
    return len(options)


@kernel
def _cost(sandbox: Sandbox, request: Request, future: int, option: int) -> float:
    """Truck minutes, less the worth of the loads that they set going. NaN if the future could not be finished."""
    runs = sandbox.runs
    restore(sandbox.scene)
    engine.seed_streams(runs.sim, substream(request.stream[0], future))
    place_units(runs.sim, request, sandbox.options[option])
    runs.row, runs.stage = 0, engine.RUNNING
    if sandbox.play(runs) != engine.DONE:
        return math.nan
    minutes = runs.tallies[0].minutes
    queues = minutes[slots.QUEUING_AT_SOURCE]
    if len(runs.sim.stations) > runs.sim.mine.shovel_count + 1:  # with one dump, its queue is only noise
        queues += minutes[slots.QUEUING_AT_SINK] + minutes[slots.ROAD_WAIT]
    return sandbox.first_costs[option] + sandbox.follower.cost + queues


@kernel
def _belief(sandbox: Sandbox, option: int, out: Floats) -> tuple[float, float]:
    """How much worse than the favourite an option is, from `predictive` and the futures together, and the error."""
    tried, prior = sandbox.tried[option], out[sandbox.options[option]] - out[sandbox.options[0]]
    mean = sandbox.sums[option] / tried
    variance = (sandbox.squares[option] - tried * mean * mean + 25) / tried / tried  # a few futures prove little
    trust = sandbox.doubt**2 / (sandbox.doubt**2 + variance)
    return prior + trust * (mean - prior), math.sqrt(trust * variance)


@kernel
def _is_clear(sandbox: Sandbox, option: int, out: Floats) -> bool:
    worse, error = _belief(sandbox, option, out)
    return abs(worse) > CLEAR * error


def _memory(layout: Layout, base: Rule, params: Params, cycle: float) -> Memory:
    own = copy.copy(layout.truth)
    own.stops = layout.truth.stops.copy()  # each sandbox moves its own hold
    follower = Follower(cycle=cycle, base=base.score, memory=base.memory())
    simulator = Simulator(
        replace(layout, truth=own), Rule(follow_base, base.params, lambda: follower, window=base.window), room=16
    )
    sandbox = Sandbox(
        **params.model_dump(exclude={"options", "lookahead"}),
        lookahead=params.lookahead * cycle,
        runs=simulator.begin(0, range(1)),
        scene=simulator.snapshot(),
        follower=follower,
        play=engine.play,
        diverted=np.zeros(len(layout.mine.stations)),
        **{
            name: np.zeros(params.options) for name in ("options", "first_costs", "sums", "squares", "tried", "settled")
        },
    )
    return Memory(base=base.score, own=base.memory(), sandbox=sandbox, look_ahead=_look_ahead)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    params, mine = policy.read_params(Params), scenario.layout.mine
    base = predictive.predictive_rule(scenario, predictive.Params(), predictive.usual_prices(scenario))
    # The futures know nothing of scripted outages. Their one dispatch outage holds trucks until the present.
    unscripted = {
        "outages": [Outage(of=["dispatch"], start=0, end=1)],
        "dispatch": scenario.dispatch.model_copy(update={"fallback_after": math.inf}),
    }
    layout = lay_out(scenario.changed(**unscripted))
    return Rule(
        score,
        base.params,
        partial(_memory, layout, base, params, typical_cycle(mine) + mine.fleets.between_loads.mean()),
        window=base.window,
    )
