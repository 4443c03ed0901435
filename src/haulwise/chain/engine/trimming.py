"""Cuts any wished-for flows back to flows that break no limit and ship nothing that would be rejected."""

import math

import numpy as np

from haulwise.chain.engine.mixing import Ledger, bound_for, diggable, fill, leaving, mix, new_ledger, room_in
from haulwise.chain.engine.selling import accepts, blend_parcel, has_gone, is_ship, still_wanted
from haulwise.chain.model import Chain, State, route_sizes
from haulwise.kernel import Bundle, Floats, Ints, entry, kernel, rare

ROUNDING = 1e-5  # tonnes
MOST_ROUNDS = 20


class Scratch(Bundle):
    ledger: Ledger
    routes: Ints  # all their numbers in order, to take slices of
    sizes: Floats  # [route]: the most that it could move on a usual day
    wanted: Floats  # [buyer] tonnes still to be had today
    patient: bool  # whether a cargo may be off specification until it sails


def scratch_for(chain: Chain, patient: bool = False) -> Scratch:
    routes, wanted = np.arange(len(chain.route_source)), np.zeros(len(chain.price))
    return Scratch(ledger=new_ledger(chain), routes=routes, sizes=route_sizes(chain), wanted=wanted, patient=patient)


@kernel
def whole_loads(chain: Chain, route: int, tonnes: float) -> float:
    load = chain.route_load[route]
    if tonnes < ROUNDING:
        return 0.0
    return math.floor((tonnes + ROUNDING) / load) * load if load > 0 else tonnes


@rare
def _cut(chain: Chain, flows: Floats, routes: Ints, limit: float) -> None:
    """Scale some routes down together, to a limit on their sum."""
    tonnes, limit = 0.0, max(limit, 0.0)
    for route in routes:
        tonnes += flows[route]
    if tonnes > limit + ROUNDING or (tonnes > 0 and limit == 0):
        for route in routes:
            flows[route] = whole_loads(chain, route, flows[route] * limit / tonnes)


@kernel
def _cut_inlets(chain: Chain, flows: Floats, node: int, limit: float) -> None:
    _cut(chain, flows, chain.inlets[chain.first_inlet[node] : chain.first_inlet[node + 1]], limit)


@kernel
def _first_sale(chain: Chain, node: int) -> int:
    """Of the routes that leave a node, those to buyers come last."""
    route = chain.first_route[node + 1]
    while route > chain.first_route[node] and chain.route_parcel[route - 1] >= 0:
        route -= 1
    return route


@kernel
def open_orders(chain: Chain, state: State, wanted: Floats) -> None:
    for buyer in range(len(wanted)):
        wanted[buyer] = min(chain.cap_on[state.day, chain.first_buyer + buyer], still_wanted(chain, state, buyer))


@kernel
def _keep_shared_caps(chain: Chain, state: State, flows: Floats, scratch: Scratch) -> None:
    """Those of blends, piles, links and berths. No later cut can break them."""
    for route in range(len(flows)):
        flows[route] = whole_loads(chain, route, flows[route])
    open_orders(chain, state, scratch.wanted)
    for buyer in range(len(chain.price)):
        if chain.blends[buyer]:
            _cut_inlets(chain, flows, chain.first_buyer + buyer, scratch.wanted[buyer])
    for cap in range(chain.first_pile, len(chain.usual_cap)):
        if cap < chain.first_process or cap >= chain.first_buyer + len(chain.price):
            routes = chain.capped[chain.first_capped[cap] : chain.first_capped[cap + 1]]
            _cut(chain, flows, routes, chain.cap_on[state.day, cap])


@rare
def _keep_to_supplies(chain: Chain, state: State, flows: Floats, scratch: Scratch) -> None:
    """Downstream: no node passes on more than it has. Sales get what is left over, later."""
    for node in chain.order:
        if node < chain.first_pile:
            supply = diggable(chain, state, node)
        elif node < chain.first_process:
            supply = state.stock[node - chain.first_pile]
            for route in chain.inlets[chain.first_inlet[node] : chain.first_inlet[node + 1]]:
                supply += flows[route] if chain.route_days[route] == 0 else 0.0
        else:
            _cut_inlets(chain, flows, node, chain.cap_on[state.day, node])
            supply = bound_for(chain, flows, node) * state.process_yield[node - chain.first_process]
        _cut(chain, flows, scratch.routes[chain.first_route[node] : _first_sale(chain, node)], supply)


@rare
def _keep_to_room(chain: Chain, state: State, flows: Floats) -> bool:
    """Upstream: no pile is sent more than it can hold. Says whether anything was cut."""
    was_cut = False
    for step in range(len(chain.order) - 1, -1, -1):
        node = chain.order[step]
        if chain.first_pile <= node < chain.first_process:
            room = room_in(chain, state, node - chain.first_pile) + leaving(chain, flows, node)
            if bound_for(chain, flows, node) > room + ROUNDING:
                _cut_inlets(chain, flows, node, room)
                was_cut = True
    return was_cut


@kernel
def _trim_sales_of(chain: Chain, flows: Floats, scratch: Scratch, node: int) -> None:
    sales = scratch.routes[_first_sale(chain, node) : chain.first_route[node + 1]]
    grade, spare = scratch.ledger.grade[node], scratch.ledger.supply[node] - leaving(chain, flows, node)
    for route in sales:
        buyer = chain.route_target[route] - chain.first_buyer
        spare += flows[route]
        if flows[route] > 0 and not chain.blends[buyer]:
            tonnes = whole_loads(chain, route, max(0.0, min(flows[route], scratch.wanted[buyer])))
            flows[route] = tonnes if accepts(chain, buyer, grade, tonnes) else 0.0
    _cut(chain, flows, sales, spare)
    for route in sales:
        buyer = chain.route_target[route] - chain.first_buyer
        # Cutting back to the supply may leave a shipment too small to be accepted.
        if flows[route] > 0 and not chain.blends[buyer] and not accepts(chain, buyer, grade, flows[route]):
            flows[route] = 0.0
        scratch.wanted[buyer] -= flows[route]


@rare
def _trim_sales(chain: Chain, state: State, flows: Floats, scratch: Scratch) -> None:
    ledger = scratch.ledger
    mix(chain, state, flows, ledger)
    open_orders(chain, state, scratch.wanted)
    for node in range(chain.first_buyer):
        _trim_sales_of(chain, flows, scratch, node)
    for parcel in range(len(chain.parcel_buyer)):
        buyer = chain.parcel_buyer[parcel]
        if chain.blends[buyer]:
            tonnes = blend_parcel(chain, state, flows, ledger, parcel)
            stays = is_ship(chain, buyer) and not has_gone(chain, buyer, state.day + 1, state.delivered[buyer] + tonnes)
            if not (scratch.patient and stays) and not accepts(chain, buyer, ledger.blend, tonnes):
                _cut_inlets(chain, flows, chain.first_buyer + buyer, 0.0)


@rare
def cut_back(chain: Chain, state: State, flows: Floats, scratch: Scratch) -> None:
    """A sale that is cut leaves ore in a pile, which may then overflow, so the cuts go round until none is needed."""
    _keep_shared_caps(chain, state, flows, scratch)
    for _ in range(MOST_ROUNDS):
        _keep_to_supplies(chain, state, flows, scratch)
        if not _keep_to_room(chain, state, flows):
            _trim_sales(chain, state, flows, scratch)
            if not _keep_to_room(chain, state, flows):
                return
    fill(flows, 0.0)


@entry
def trim(chain: Chain, state: State, flows: Floats, scratch: Scratch) -> None:
    """The flows must not be negative."""
    cut_back(chain, state, flows, scratch)
