"""A day's flows in microseconds, for tree search to play out its futures with.

Each mine tops up a pile, and digs on through its cover as hard as `push` says. Then the blend of two sources that
earns most is set going, through a process or straight on, and so on until none pays. Ore that is sent to a pile is
blended for the next buyer who loads from it.
"""

from typing import NamedTuple

from haulwise.chain.engine.mixing import bound_for, diggable, fill, leaving, mix, room_in
from haulwise.chain.engine.selling import in_window, still_wanted
from haulwise.chain.engine.trimming import Scratch, cut_back, open_orders
from haulwise.chain.model import Chain, State
from haulwise.chain.planners.habits import NONE, Habits
from haulwise.kernel import Floats, kernel, rare

NO_BLEND = -1.0
NEGLIGIBLE = 1e-6  # tonnes
STOCKED_WORTH = 0.5  # of its price, for ore that only reaches a buyer's pile


class Job(NamedTuple):
    """A node, and the blend of two routes that it is fed. They may be the same route."""

    node: int
    first: int
    second: int
    share: float  # of the first route


@kernel
def _tonnes_pushed(chain: Chain, state: State, habits: Habits, mine: int) -> float:
    has_deeper_layer = state.layer[mine] + 1 < chain.first_layer[mine + 1]
    return habits.push[mine] * chain.mine_cap[mine] if has_deeper_layer else 0.0


@kernel
def _dig(chain: Chain, state: State, habits: Habits, flows: Floats, mine: int) -> None:
    own_pile = chain.route_target[habits.hauls[mine, 0]] - chain.first_pile
    topping_up = chain.mine_cap[mine] - state.stock[own_pile]
    tonnes = min(max(topping_up, _tonnes_pushed(chain, state, habits, mine)), diggable(chain, state, mine))
    for route in habits.hauls[mine]:
        if route != NONE and tonnes > 0:
            pile, coming = (
                chain.route_target[route] - chain.first_pile,
                bound_for(chain, flows, chain.route_target[route]),
            )
            # An empty pile may be overfilled, since trimming that back will not change its grade.
            is_empty = state.stock[pile] + coming == 0
            flows[route] = tonnes if is_empty else min(tonnes, max(0.0, room_in(chain, state, pile) - coming))
            tonnes -= flows[route]


@kernel
def _take_stock(chain: Chain, state: State, habits: Habits, flows: Floats, scratch: Scratch) -> None:
    """What each mine and pile can give, and whom each pile and buyer wants ore for, and how much."""
    mix(chain, state, flows, scratch.ledger)
    open_orders(chain, state, habits.wanted[chain.first_buyer :])
    for node in range(chain.first_process):
        habits.available[node] = scratch.ledger.supply[node] - leaving(chain, flows, node)
    for pile in range(len(state.stock)):
        node = chain.first_pile + pile
        habits.wanted[node], habits.aim[node] = room_in(chain, state, pile), NONE
        for buyer in habits.buyers_of[pile]:
            if buyer != NONE and still_wanted(chain, state, buyer) > 0:
                habits.aim[node] = buyer
                break


@kernel
def _blend_share(chain: Chain, habits: Habits, scratch: Scratch, job: Job, buyer: int) -> float:
    """The first route's part of the largest blend of two that suits a buyer, or NO_BLEND."""
    first, second, grade = chain.route_source[job.first], chain.route_source[job.second], scratch.ledger.grade
    low, high = 0.0, 1.0
    for element in range(grade.shape[1]):
        # The product's grade is base + slope * share, and must lie in the buyer's window.
        base = habits.factor[element] * grade[second, element]
        slope = habits.factor[element] * grade[first, element] - base
        floor, ceiling = chain.grade_min[buyer, element] - base, chain.grade_max[buyer, element] - base
        if floor > max(slope, 0.0) or ceiling < min(slope, 0.0):
            return NO_BLEND
        if slope != 0:
            low = max(low, min(floor / slope, ceiling / slope))
            high = min(high, max(floor / slope, ceiling / slope))
    # This share would empty both sources together.
    even = habits.available[first] / (habits.available[first] + habits.available[second])
    return min(max(even, low), high) if low <= high else NO_BLEND


@kernel
def _is_process(chain: Chain, node: int) -> bool:
    return chain.first_process <= node < chain.first_buyer


@kernel
def _look_at(chain: Chain, state: State, habits: Habits, node: int) -> None:
    for element in range(len(habits.factor)):
        habits.factor[element] = (
            state.process_factor[node - chain.first_process, element] if _is_process(chain, node) else 1
        )


@rare
def _work(chain: Chain, state: State, habits: Habits, flows: Floats, scratch: Scratch, job: Job, start: bool) -> float:
    """What a blend would earn. With `start`, it is set going."""
    node, first, second, share = job.node, chain.route_source[job.first], chain.route_source[job.second], job.share
    grade, product = scratch.ledger.grade, scratch.ledger.blend
    for element in range(len(product)):
        product[element] = (share * grade[first, element] + (1 - share) * grade[second, element]) * habits.factor[
            element
        ]
    ore = min(habits.available[first] / max(share, 1e-9), habits.available[second] / max(1 - share, 1e-9))
    most = habits.available[first] if first == second else ore
    recovery, cost = 1.0, 0.0
    if _is_process(chain, node):
        most = min(most, chain.cap_on[state.day, node])
        recovery, cost = state.process_yield[node - chain.first_process], chain.process_cost[node - chain.first_process]
    feed = earned = 0.0
    for choice in range(habits.first_choice[node], habits.first_choice[node + 1]):
        target, route = habits.choice_target[choice], habits.choice_route[choice]
        buyer = habits.aim[target]
        if buyer != NONE and in_window(chain, buyer, product):
            price = chain.price_on[state.day, buyer] * (1 if target >= chain.first_buyer else STOCKED_WORTH)
            fed = min(most - feed, habits.wanted[target] / recovery) if price * recovery > cost else 0.0
            feed += fed
            earned += fed * (price * recovery - cost)
            if start:
                habits.wanted[target] -= fed * recovery
                if route != NONE:
                    flows[route] = max(fed, 0.0) * recovery
    if start:
        _feed(chain, habits, flows, job.first, feed * share)
        _feed(chain, habits, flows, job.second, feed * (1 - share))
    return earned


@kernel
def _feed(chain: Chain, habits: Habits, flows: Floats, route: int, tonnes: float) -> None:
    flows[route] += max(tonnes, 0.0)
    habits.available[chain.route_source[route]] -= tonnes


@rare
def _start_best_job(chain: Chain, state: State, habits: Habits, flows: Floats, scratch: Scratch) -> bool:
    best, most = Job(0, 0, 0, 0.0), 0.0
    for node in habits.job_nodes:
        if habits.started[node]:
            continue
        _look_at(chain, state, habits, node)
        feeds = habits.feeds[habits.first_feed[node] : habits.first_feed[node + 1]]
        blends = node < chain.first_buyer or chain.blends[node - chain.first_buyer]
        for target in habits.choice_target[habits.first_choice[node] : habits.first_choice[node + 1]]:
            if habits.aim[target] == NONE or habits.wanted[target] <= NEGLIGIBLE:
                continue
            for k in range(len(feeds)):
                for second in feeds[0 if blends else k : k + 1]:
                    sources = chain.route_source[feeds[k]], chain.route_source[second]
                    if min(habits.available[sources[0]], habits.available[sources[1]]) <= NEGLIGIBLE:
                        continue
                    share = _blend_share(chain, habits, scratch, Job(node, feeds[k], second, 0.0), habits.aim[target])
                    if share != NO_BLEND:
                        job = Job(node, feeds[k], second, share)
                        earned = _work(chain, state, habits, flows, scratch, job, False)
                        if earned > most:
                            best, most = job, earned
    if most > 0:
        habits.started[best.node] = 1.0
        _look_at(chain, state, habits, best.node)
        _work(chain, state, habits, flows, scratch, best, True)
    return most > 0


@kernel
def _make_room(chain: Chain, state: State, habits: Habits, flows: Floats, mine: int) -> None:
    """Ore that would block tomorrow's pushing, or spoil a new layer's, goes to waste through an idle process."""
    pushed = _tonnes_pushed(chain, state, habits, mine)
    lacking = pushed  # room, in the mine's piles
    for route in habits.hauls[mine]:
        if route != NONE:
            node = chain.route_target[route]
            lacking -= max(0.0, chain.pile_capacity[node - chain.first_pile] - habits.available[node])
    node = chain.route_target[habits.hauls[mine, 0]]
    opens_new_layer = pushed > 0 and pushed >= state.left[state.layer[mine]]
    if opens_new_layer and leaving(chain, flows, node) == 0:
        lacking = habits.available[node]
    for route in range(chain.first_route[node], chain.first_route[node + 1]):
        process = chain.route_target[route]
        if lacking > 0 and _is_process(chain, process) and bound_for(chain, flows, process) == 0:
            tonnes = min(lacking, chain.cap_on[state.day, process], habits.available[node])
            _feed(chain, habits, flows, route, tonnes)
            lacking -= tonnes


@rare
def habitual_day(chain: Chain, state: State, habits: Habits, flows: Floats, scratch: Scratch) -> None:
    fill(flows, 0.0)
    fill(habits.started, 0.0)
    for mine in habits.hauling_mines:
        _dig(chain, state, habits, flows, mine)
    for route in habits.onward_routes:
        flows[route] = scratch.sizes[route]
    if len(habits.onward_routes) > 0:
        cut_back(chain, state, flows, scratch)
    _take_stock(chain, state, habits, flows, scratch)
    while _start_best_job(chain, state, habits, flows, scratch):
        pass
    for mine in habits.hauling_mines:
        _make_room(chain, state, habits, flows, mine)
    cut_back(chain, state, flows, scratch)
