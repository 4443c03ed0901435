"""A day's flows in microseconds, for tree search to play out its futures with.

Each mine tops up a pile, and digs on through its cover as hard as `push` says. Then the process and blend of
two piles that earn most are set to work, and so on until none pays.
"""

from typing import NamedTuple

from haulwise.chain.engine import arriving, diggable, in_window, stack, total
from haulwise.chain.model import Chain, Flows, State
from haulwise.chain.trimming import Scratch, open_orders, trim_ore, trim_shipments
from haulwise.kernel import Bundle, Floats, Floats2, Ints, Ints2, kernel, rare

NO_BLEND = -1.0
NEGLIGIBLE = 1e-6  # tonnes


class Habits(Bundle):
    push: Floats  # [mine], from 0 to 1
    pile_order: Ints2  # [mine, rank]: its piles, the least shared first, then -1
    client_order: Ints  # the best price first


class Job(NamedTuple):
    """A process, and the blend of two piles that it is fed. They may be the same pile."""

    process: int
    first: int
    second: int
    share: float  # of the first pile


@kernel
def _clear(flows: Floats2) -> None:
    for source in range(flows.shape[0]):
        for target in range(flows.shape[1]):
            flows[source, target] = 0.0


@kernel
def _tonnes_pushed(chain: Chain, state: State, habits: Habits, mine: int) -> float:
    has_deeper_layer = state.layer[mine] + 1 < chain.first_layer[mine + 1]
    return habits.push[mine] * chain.mine_cap[mine] if has_deeper_layer else 0.0


@kernel
def _dig(chain: Chain, state: State, habits: Habits, flows: Flows) -> None:
    for mine in range(len(state.layer)):
        topping_up = chain.mine_cap[mine] - state.stock[habits.pile_order[mine, 0]]
        tonnes = min(max(topping_up, _tonnes_pushed(chain, state, habits, mine)), diggable(chain, state, mine))
        for pile in habits.pile_order[mine]:
            if pile >= 0 and tonnes > 0:
                held = state.stock[pile] + arriving(flows.mine_to_pile, pile)
                # An empty pile may be overfilled, since trimming that back will not change its grade.
                sent = min(tonnes, max(0.0, chain.pile_capacity[pile] - held)) if held > 0 else tonnes
                flows.mine_to_pile[mine, pile] = sent
                tonnes -= sent


@kernel
def _blend_share(chain: Chain, factor: Floats, scratch: Scratch, client: int, first: int, second: int) -> float:
    """The first pile's part of the largest blend of two that suits a client, or NO_BLEND."""
    low, high = 0.0, 1.0
    for element in range(len(factor)):
        # The product's grade is base + slope * share, and must lie in the client's window.
        base = factor[element] * scratch.pile_grade[second, element]
        slope = factor[element] * scratch.pile_grade[first, element] - base
        floor, ceiling = chain.grade_min[client, element] - base, chain.grade_max[client, element] - base
        if floor > max(slope, 0.0) or ceiling < min(slope, 0.0):
            return NO_BLEND
        if slope != 0:
            low = max(low, min(floor / slope, ceiling / slope))
            high = min(high, max(floor / slope, ceiling / slope))
    # This share would empty both piles together.
    even = scratch.available[first] / (scratch.available[first] + scratch.available[second])
    return min(max(even, low), high) if low <= high else NO_BLEND


@rare
def _work(chain: Chain, state: State, habits: Habits, flows: Flows, scratch: Scratch, job: Job, start: bool) -> float:
    """What a process would earn on a blend. With `start`, it is set to work."""
    process, first, second, share = job
    for element in range(len(scratch.product)):
        grade = share * scratch.pile_grade[first, element] + (1 - share) * scratch.pile_grade[second, element]
        scratch.product[element] = grade * state.process_factor[process, element]
    ore = min(scratch.available[first] / max(share, 1e-9), scratch.available[second] / max(1 - share, 1e-9))
    most = min(chain.process_cap[process], scratch.available[first] if first == second else ore)
    recovery = state.process_yield[process]
    feed = earned = 0.0
    for client in habits.client_order:
        margin = chain.price[client] * recovery - chain.process_cost[process]
        if chain.client_routes[process, client] and margin > 0 and in_window(chain, client, scratch.product):
            fed = min(most - feed, scratch.wanted[client] / recovery)
            feed += fed
            earned += fed * margin
            if start:
                flows.process_to_client[process, client] = fed * recovery
                scratch.wanted[client] -= fed * recovery
    if start:
        _feed(flows, scratch, first, process, feed * share)
        _feed(flows, scratch, second, process, feed * (1 - share))
    return earned


@kernel
def _feed(flows: Flows, scratch: Scratch, pile: int, process: int, tonnes: float) -> None:
    flows.pile_to_process[pile, process] += max(tonnes, 0.0)
    scratch.available[pile] -= tonnes


@kernel
def _start_best_job(chain: Chain, state: State, habits: Habits, flows: Flows, scratch: Scratch) -> bool:
    best, most = Job(0, 0, 0, 0.0), 0.0
    for process in range(len(chain.process_cap)):
        if arriving(flows.pile_to_process, process) > 0:
            continue
        for client in range(len(chain.price)):
            if not chain.client_routes[process, client] or scratch.wanted[client] <= NEGLIGIBLE:
                continue
            for first in range(len(state.stock)):
                for second in range(first + 1):
                    if min(scratch.available[first], scratch.available[second]) <= NEGLIGIBLE:
                        continue
                    share = _blend_share(chain, state.process_factor[process], scratch, client, first, second)
                    if share != NO_BLEND:
                        job = Job(process, first, second, share)
                        earned = _work(chain, state, habits, flows, scratch, job, False)
                        if earned > most:
                            best, most = job, earned
    if most > 0:
        _work(chain, state, habits, flows, scratch, best, True)
    return most > 0


@kernel
def _make_room(chain: Chain, state: State, habits: Habits, flows: Flows, scratch: Scratch) -> None:
    """Ore that would block tomorrow's pushing, or spoil a new layer's, goes to waste through an idle process."""
    for mine in range(len(state.layer)):
        pushed = _tonnes_pushed(chain, state, habits, mine)
        lacking = pushed  # room, in the mine's piles
        for pile in habits.pile_order[mine]:
            if pile >= 0:
                lacking -= max(0.0, chain.pile_capacity[pile] - scratch.available[pile])
        pile = habits.pile_order[mine, 0]
        opens_new_layer = pushed > 0 and pushed >= state.left[state.layer[mine]]
        if opens_new_layer and total(flows.pile_to_process[pile]) == 0:
            lacking = scratch.available[pile]
        for process in range(len(chain.process_cap)):
            if lacking > 0 and arriving(flows.pile_to_process, process) == 0:
                tonnes = min(lacking, chain.process_cap[process], scratch.available[pile])
                _feed(flows, scratch, pile, process, tonnes)
                lacking -= tonnes


@rare
def habitual_day(chain: Chain, state: State, habits: Habits, flows: Flows, scratch: Scratch) -> None:
    _clear(flows.mine_to_pile)
    _clear(flows.pile_to_process)
    _clear(flows.process_to_client)
    _dig(chain, state, habits, flows)
    stack(state, flows, scratch.pile_grade)
    open_orders(chain, state, scratch.wanted)
    for pile in range(len(state.stock)):
        scratch.available[pile] = state.stock[pile] + arriving(flows.mine_to_pile, pile)
    for _ in range(len(chain.process_cap)):
        if not _start_best_job(chain, state, habits, flows, scratch):
            break
    _make_room(chain, state, habits, flows, scratch)
    trim_ore(chain, state, flows)
    trim_shipments(chain, state, flows, scratch)
