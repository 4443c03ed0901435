"""Monte Carlo tree search with double progressive widening.

Nodes alternate: a morning's children are actions, and an action's are the mornings that may follow. Either kind
gains a child only while it has few for its visits. An action also carries a push on each mine, which the days
after it keep up, since one day's digging alone would be lost in the noise of a rollout.
"""

import math

from haulwise.chain.engine.day import work_day
from haulwise.chain.engine.drift import drift
from haulwise.chain.engine.mixing import copy_into, fill
from haulwise.chain.engine.trimming import Scratch
from haulwise.chain.model import Chain, State
from haulwise.chain.planners.habits import Habits
from haulwise.chain.planners.random import random_day
from haulwise.chain.planners.rule_of_thumb import habitual_day
from haulwise.kernel import Bundle, Floats, Floats2, Floats3, Ints, Record, Table, entry, kernel, rare
from haulwise.kernel.snapshot import Snapshot, restore
from haulwise.kernel.streams import uniform

ROOT = 0  # never a child, so it also ends a list of them
RANDOM_ACTIONS = 0.2  # the share of a morning's later actions that are wholly random flows


class Node(Record):
    parent: int
    first_child: int
    next_sibling: int
    children: int
    visits: int
    worth: float  # the mean of whole returns from the root, less the baseline of their futures
    future: int  # of a morning: the future whose shock led to it


class Tree(Bundle):
    chain: Chain
    state: State  # where the present descent has got to
    start: Snapshot  # of the state at the root
    habits: Habits
    scratch: Scratch
    flows: Floats
    action: Floats  # `flows` and then `habits.push`, end to end: the same memory, so none of them may be `forward`
    actions: Floats2  # [node]: an action's copy of that
    nodes: Table[Node]
    size: int
    seeds: int  # actions that wait in nodes 1 and on, to be the root's first children
    shocks: Floats3  # [future, days from the root, drifting value]
    baselines: Floats  # [future]: the return of no push at all, which takes most luck out of comparisons
    streams: Ints
    first_day: int
    last_day: int
    exploration: float
    spread: float  # the mean size of a return's departure from its node's mean
    action_widening: float
    outcome_widening: float


@kernel
def _adopt(tree: Tree, parent: int, child: int) -> int:
    node = tree.nodes[parent]
    tree.nodes[child].parent = parent
    tree.nodes[child].next_sibling = node.first_child
    node.first_child = child
    node.children += 1
    tree.size = max(tree.size, child + 1)
    return child


@kernel
def _new_action(tree: Tree, morning: int) -> int:
    """First the seeds, or the push that led here. Then other pushes and, now and then, wholly random flows."""
    tried, push = tree.nodes[morning].children, tree.habits.push
    if morning == ROOT and tried < tree.seeds:
        return _adopt(tree, ROOT, tried + 1)
    if tried > 0:
        for mine in range(len(push)):
            # The root draws every mine's push afresh. Other mornings change one mine's, on average.
            if morning == ROOT or uniform(tree.streams, 0) * len(push) < 1:
                push[mine] = min(max(2 * uniform(tree.streams, 0) - 0.5, 0.0), 1.0)  # often none, and often full
    if tried > 0 and uniform(tree.streams, 0) < RANDOM_ACTIONS:
        random_day(tree.chain, tree.state, tree.flows, tree.scratch, tree.streams)
    else:
        habitual_day(tree.chain, tree.state, tree.habits, tree.flows, tree.scratch)
    copy_into(tree.actions[tree.size], tree.action)
    return _adopt(tree, morning, tree.size)


@kernel
def _choose_action(tree: Tree, morning: int) -> int:
    node = tree.nodes[morning]
    if node.children <= node.visits**tree.action_widening:
        return _new_action(tree, morning)
    best, highest = ROOT, -math.inf
    child = node.first_child
    while child != ROOT:
        uncertainty = tree.spread * math.sqrt(math.log(node.visits + 1) / tree.nodes[child].visits)
        upper_bound = tree.nodes[child].worth + tree.exploration * uncertainty
        if upper_bound > highest:
            best, highest = child, upper_bound
        child = tree.nodes[child].next_sibling
    return best


@kernel
def _choose_morning(tree: Tree, action: int, future: int) -> int:
    node = tree.nodes[action]
    if node.children <= node.visits**tree.outcome_widening:
        tree.nodes[tree.size].future = future
        return _adopt(tree, action, tree.size)
    best = child = node.first_child
    while child != ROOT:
        if tree.nodes[child].visits < tree.nodes[best].visits:
            best = child
        child = tree.nodes[child].next_sibling
    return best


@rare
def _play(tree: Tree, future: int) -> float:
    """Carry out `flows`, pass the night, and give the cash discounted to the root."""
    ahead = tree.state.day - tree.first_day
    cash = work_day(tree.chain, tree.state, tree.flows, tree.scratch.ledger)
    drift(tree.chain, tree.state, tree.shocks[future, ahead])
    return cash * tree.chain.gamma**ahead


@rare
def _roll_out(tree: Tree, future: int) -> float:
    earned = 0.0
    while tree.state.day < tree.last_day:
        habitual_day(tree.chain, tree.state, tree.habits, tree.flows, tree.scratch)
        earned += _play(tree, future)
    return earned


@kernel
def _rewind(tree: Tree) -> None:
    restore(tree.start)
    fill(tree.habits.push, 0.0)


@kernel
def _descend(tree: Tree) -> None:
    """Each of the root's actions meets the futures in the same order, so that they are compared on equal luck."""
    morning, earned, future = ROOT, 0.0, 0
    while tree.state.day < tree.last_day and (morning == ROOT or tree.nodes[morning].visits > 0):
        action = _choose_action(tree, morning)
        if morning == ROOT:
            future = tree.nodes[action].visits % len(tree.shocks)
        copy_into(tree.action, tree.actions[action])
        morning = _choose_morning(tree, action, future)
        earned += _play(tree, tree.nodes[morning].future)
    earned += _roll_out(tree, future) - tree.baselines[future]
    _back_up(tree, morning, earned)


@kernel
def _back_up(tree: Tree, leaf: int, earned: float) -> None:
    """Count a return in every node from the leaf up to the root, whose parent is negative."""
    number = leaf
    while number >= ROOT:
        node = tree.nodes[number]
        node.visits += 1
        node.worth += (earned - node.worth) / node.visits
        number = node.parent
    root = tree.nodes[ROOT]
    tree.spread += (abs(earned - root.worth) - tree.spread) / root.visits


@entry
def grow(tree: Tree, iterations: int) -> None:
    if tree.nodes[ROOT].visits == 0:
        for future in range(len(tree.shocks)):
            _rewind(tree)
            tree.baselines[future] = _roll_out(tree, future)
    for _ in range(iterations):
        _rewind(tree)
        _descend(tree)
