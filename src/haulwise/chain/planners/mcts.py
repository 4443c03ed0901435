"""The two tree-search planners: one on its own, one that starts from the day's optimum."""

import time
from dataclasses import replace

import numpy as np
from pydantic import Field

from haulwise.chain.engine.drift import draw_shocks
from haulwise.chain.engine.trimming import scratch_for
from haulwise.chain.model import Chain, State, has_layer_below, open_layers
from haulwise.chain.planners.base import OUT_OF_TIME, Planner, TimedParams
from haulwise.chain.planners.greedy import GreedyParams, usual_branches
from haulwise.chain.planners.habits import habits_for
from haulwise.chain.planners.rolling import shortest_sight
from haulwise.chain.planners.tree import ROOT, Node, Tree, grow
from haulwise.chain.solving.one_day.solver import DaySolver, Effort
from haulwise.chain.solving.one_day.tonne_values import digging_costs
from haulwise.kernel import Bools, Floats
from haulwise.kernel.snapshot import snapshot_of

MAX_FUTURES = 64
_BETWEEN_CLOCK_CHECKS = 16  # iterations
_PUSH_BONUS = 0.1  # pushed ore is dug as if it cost nothing and earned this share of its cost
_RANDOM_PUSHES = 24  # drawn, of which the first few that differ are used
_MOST_SEEDS = 8
_PUSHED_BRANCHES = 20  # in the search for a pushed day, which need not be exact


class TreeParams(TimedParams):
    iterations: int = Field(default=256, ge=1, le=100_000)
    depth: int = Field(default=60, ge=1)  # days
    exploration: float = Field(default=1.0, ge=0)
    action_widening: float = Field(default=0.4, gt=0, le=1)
    outcome_widening: float = Field(default=0.7, gt=0, le=1)


class Mcts(Planner):
    PARAMS = TreeParams

    def __init__(self, chain: Chain, params: TreeParams, stream: int) -> None:
        super().__init__(chain, params, stream)
        self.params = params
        # An action is one row of numbers: each route's flow, and then the push on each mine.
        self.action = np.zeros(len(chain.route_source) + len(chain.mine_cap))
        self.flows, push = np.split(self.action, [len(chain.route_source)])
        self.habits, self.scratch = habits_for(chain, push), scratch_for(chain)

    def seeds(self, state: State, deadline: float) -> list[Floats]:
        """The actions that the root tries first."""
        return []

    def decide(self, state: State) -> Floats:
        deadline = self.params.deadline()
        tree = self._new_tree(state.copy(), self.seeds(state, deadline))
        for done in range(0, self.params.iterations, _BETWEEN_CLOCK_CHECKS):
            if done and time.monotonic() > deadline:
                self.note(OUT_OF_TIME)
                break
            grow(tree, min(_BETWEEN_CLOCK_CHECKS, self.params.iterations - done))
        options = np.flatnonzero((tree.nodes.parent == ROOT) & (tree.nodes.visits > 0)).tolist()
        chosen = max(options, key=lambda node: (tree.nodes[node].visits, tree.nodes[node].worth))
        return tree.actions[chosen, : len(self.flows)].copy()

    def _new_tree(self, state: State, seeds: list[Floats]) -> Tree:
        chain, params, action = self.chain, self.params, self.action
        actions = np.zeros((2 * params.iterations + len(seeds) + 1, len(action)))
        actions[1 : 1 + len(seeds)] = np.reshape(seeds, (-1, len(action)))
        days = min(params.depth, chain.days - state.day)
        futures = int(np.clip(params.iterations // 8, 1, MAX_FUTURES))
        streams = self.rng.integers(2**63, size=futures + 1, dtype=np.int64)
        return Tree(
            chain=chain,
            state=state,
            start=snapshot_of(state),
            habits=self.habits,
            scratch=self.scratch,
            flows=self.flows,
            action=action,
            actions=actions,
            nodes=Node.table(len(actions), parent=-1),
            size=1 + len(seeds),
            seeds=len(seeds),
            shocks=[draw_shocks(chain, stream, days) for stream in streams[1:]],
            baselines=np.zeros(futures),
            streams=streams[:1],
            first_day=state.day,
            last_day=state.day + days,
            **params.model_dump(include={"exploration", "action_widening", "outcome_widening"}),
        )


class GreedyMcts(Mcts):
    """The root's first action is the greedy one. The next are the day's optimum when some mines are pushed."""

    def __init__(self, chain: Chain, params: TreeParams, stream: int) -> None:
        super().__init__(chain, params, stream)
        self.solver = DaySolver(chain)
        self.plan = shortest_sight(self.solver)

    def seeds(self, state: State, deadline: float) -> list[Floats]:
        chain, greedy = self.chain, GreedyParams()
        values = self.plan.values(state, deadline)
        bonus = digging_costs(chain, state) + _PUSH_BONUS * chain.layer_cost[open_layers(chain, state)]
        seeds: list[Floats] = []
        for push in self._pushes(state):
            by_node = np.pad(push * bonus, (0, chain.first_buyer - chain.first_pile))
            pushed = replace(values, legs=values.legs + by_node[self.solver.strands.leg_node])
            branches = _PUSHED_BRANCHES if push.any() or self.plan.sight else usual_branches(self.solver)
            day = self.solver.solve(state, pushed, Effort(greedy.gap, branches, deadline))
            seeds.append(np.concatenate([self.accept(day), push]))
            if day.timed_out:
                break
        return seeds

    def _pushes(self, state: State) -> list[Bools]:
        """Different sets of mines to push: none, all that have ore to uncover, and then some of those at random."""
        covering = has_layer_below(self.chain, state)
        at_random = covering & (self.rng.random((_RANDOM_PUSHES, len(covering))) < 0.5)
        distinct = {push.tobytes(): push for push in [np.zeros(len(covering), bool), covering, *at_random]}
        root_actions = int((self.params.iterations - 1) ** self.params.action_widening) + 1
        return list(distinct.values())[: min(_MOST_SEEDS, root_actions)]
