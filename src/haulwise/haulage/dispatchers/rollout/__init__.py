"""Where `predictive` finds a close call, tries each option in the same simulated futures, with it dispatching on."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import Field

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.haulage.build import Layout
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import predictive
from haulwise.haulage.dispatchers.predictive.memory import Memory as BaseMemory
from haulwise.haulage.dispatchers.rollout.follower import Follower, Score, follow_base
from haulwise.haulage.dispatchers.rollout.futures import Sandbox, look_ahead
from haulwise.haulage.engine import play as engine
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.sampled_start import sampler_for
from haulwise.kernel import Bundle, Floats, entry

RING_ROOM = 16  # times the usual, since a future cannot come back to Python for more


class Params(Keys):
    futures: int = Field(default=96, ge=1, le=100_000)  # the most for each option
    options: int = Field(default=3, ge=2, le=20)
    margin: float = Field(default=3.0, gt=0, le=1e6)  # minutes of score within which an option is tried
    lookahead: float = Field(default=0.9, gt=0, le=50)  # round trips
    doubt: float = Field(default=1.2, gt=0, le=1e6)  # minutes by which `predictive` may be wrong


class Memory(Bundle):
    base: Score
    own: BaseMemory
    sandbox: Bundle
    look_ahead: Callable[[Bundle, Picture, Request, BaseMemory, Floats], None]


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Memory, out: Floats) -> None:
    request.best_only = False  # the runners-up are what it tries
    memory.base(picture, mine, request, params, memory.own, out)
    memory.look_ahead(memory.sandbox, picture, request, memory.own, out)


def _memory(twin: Layout, base: Rule, params: Params, cycle: float) -> Memory:
    follower = Follower(cycle=cycle, base=base.score, memory=base.memory())
    simulator = Simulator(twin, Rule(follow_base, base.params, lambda: follower, window=base.window), room=RING_ROOM)
    sampler = sampler_for(twin)
    position = sampler.position
    position.shown = False  # a future starts with a copy of the real picture
    position.trucks.charge[:] = 100  # so that no truck needs to charge within a future
    by_option = ("options", "first_costs", "sums", "squares", "tried", "settled")
    sandbox = Sandbox(
        **params.model_dump(exclude={"options", "lookahead"}),
        **{name: np.zeros(params.options) for name in by_option},
        lookahead=params.lookahead * cycle,
        runs=simulator.begin(0, range(1), position),
        present=simulator.snapshot(),
        sampler=sampler,
        follower=follower,
        play=engine.play,
        diverted=np.zeros(len(twin.mine.stations)),
    )
    return Memory(base=base.score, own=base.memory(), sandbox=sandbox, look_ahead=look_ahead)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    params, mine = policy.read_params(Params), scenario.layout.mine
    base = predictive.predictive_rule(scenario, predictive.Params(), predictive.usual_prices(scenario))
    twin = scenario.without_outages().layout
    cycle = typical_cycle(mine) + mine.fleets.between_loads.mean()
    memory = partial(_memory, twin, base, params, cycle)
    return Rule(score, base.params, memory, window=base.window, scores_minutes=True)
