"""The two tree-search planners: one on its own, one that starts from the day's optimum."""

import time
from dataclasses import replace

import numpy as np
from pydantic import Field

from haulwise.chain.drift import draw_shocks
from haulwise.chain.model import Chain, Flows, State, no_flows, open_layers
from haulwise.chain.planners.base import OUT_OF_TIME, Planner, TimedParams
from haulwise.chain.planners.greedy import GreedyParams
from haulwise.chain.planners.rule_of_thumb import Habits
from haulwise.chain.planners.tree import ROOT, Node, Tree, grow
from haulwise.chain.solving.one_day.solver import DaySolver, Effort
from haulwise.chain.solving.one_day.tonne_values import cash_values
from haulwise.chain.trimming import scratch_for
from haulwise.kernel import Floats
from haulwise.kernel.snapshot import snapshot_of

MAX_FUTURES = 64
_BETWEEN_CLOCK_CHECKS = 16  # iterations
_PUSH_BONUS = 0.1  # pushed ore is dug as if it cost nothing and earned this share of its cost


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
        sharing = np.where(chain.mine_routes, chain.mine_routes.sum(axis=0), np.inf)
        order = np.argsort(sharing, axis=1, kind="stable")
        self.pile_order = np.where(np.take_along_axis(chain.mine_routes, order, axis=1), order, -1)

    def seeds(self, state: State, deadline: float) -> list[Floats]:
        return []

    def decide(self, state: State) -> Flows:
        deadline = self.params.deadline()
        tree = self._plant(state.copy(), self.seeds(state, deadline))
        for done in range(0, self.params.iterations, _BETWEEN_CLOCK_CHECKS):
            if done and time.monotonic() > deadline:
                self.note(OUT_OF_TIME)
                break
            grow(tree, min(_BETWEEN_CLOCK_CHECKS, self.params.iterations - done))
        options = np.flatnonzero((tree.nodes.parent == ROOT) & (tree.nodes.visits > 0)).tolist()
        chosen = max(options, key=lambda node: (tree.nodes[node].visits, tree.nodes[node].worth))
        tree.action[:] = tree.actions[chosen]
        return tree.flows

    def _plant(self, state: State, seeds: list[Floats]) -> Tree:
        chain, params = self.chain, self.params
        shapes = {name: getattr(no_flows(chain), name).shape for name in Flows._fields}
        ends = np.cumsum([rows * columns for rows, columns in shapes.values()])
        action = np.zeros(ends[-1] + len(state.layer))
        *parts, push = np.split(action, ends)
        actions = np.zeros((2 * params.iterations + len(seeds) + 1, len(action)))
        actions[1 : 1 + len(seeds)] = np.reshape(seeds, (-1, len(action)))
        days = min(params.depth, chain.days - state.day)
        futures = int(np.clip(params.iterations // 8, 1, MAX_FUTURES))
        streams = self.rng.integers(2**63, size=futures + 1, dtype=np.int64)
        return Tree(
            chain=chain,
            state=state,
            start=snapshot_of(state),
            habits=Habits(push=push, pile_order=self.pile_order, client_order=np.argsort(-chain.price, kind="stable")),
            scratch=scratch_for(state),
            flows=Flows(**{name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}),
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

    def seeds(self, state: State, deadline: float) -> list[Floats]:
        chain, greedy = self.chain, GreedyParams()
        values = cash_values(chain, self.solver.numbering, state)
        covering = state.layer + 1 < chain.first_layer[1:]
        pushes = [np.zeros(len(covering), bool), covering, *(covering & (self.rng.random((24, len(covering))) < 0.5))]
        room = min(8, int((self.params.iterations - 1) ** self.params.action_widening) + 1)
        seeds = []
        for push in list({push.tobytes(): push for push in pushes}.values())[:room]:
            pushed = replace(
                values, dig=np.where(push, _PUSH_BONUS * chain.layer_cost[open_layers(chain, state)], values.dig)
            )
            day = self.solver.solve(state, pushed, Effort(greedy.gap, 20 if push.any() else greedy.branches, deadline))
            flows = self.accept(day)
            seeds.append(np.concatenate([*(getattr(flows, name).ravel() for name in Flows._fields), push]))
            if day.timed_out:
                break
        return seeds
