"""Cuts any wished-for flows back to flows that break no limit and ship nothing that would be rejected."""

from haulwise.chain.engine import accepts, arriving, diggable, stack, total, treat
from haulwise.chain.model import Chain, Flows, State
from haulwise.kernel import Bundle, Floats, Floats2, entry, kernel, rare


class Scratch(Bundle):
    pile_grade: Floats2  # once today's ore is mixed in
    product: Floats  # [element]
    wanted: Floats  # [client] tonnes still to be had today
    available: Floats  # [pile] tonnes still to be had today


def scratch_for(state: State) -> Scratch:
    grade = state.pile_grade
    return Scratch(
        pile_grade=grade.copy(), product=grade[0].copy(), wanted=state.delivered.copy(), available=state.stock.copy()
    )


@kernel
def _cap_outflow(flows: Floats2, source: int, limit: float) -> None:
    tonnes = total(flows[source])
    if tonnes > limit:
        for target in range(flows.shape[1]):
            flows[source, target] *= max(limit, 0.0) / tonnes


@kernel
def _cap_inflow(flows: Floats2, target: int, limit: float) -> None:
    tonnes = arriving(flows, target)
    if tonnes > max(limit, 0.0):
        for source in range(len(flows)):
            flows[source, target] *= max(limit, 0.0) / tonnes


@kernel
def open_orders(chain: Chain, state: State, wanted: Floats) -> None:
    for client in range(len(wanted)):
        wanted[client] = max(0.0, min(chain.client_cap[client], chain.contract[client] - state.delivered[client]))


@rare
def trim_ore(chain: Chain, state: State, flows: Flows) -> None:
    dug, drawn = flows.mine_to_pile, flows.pile_to_process
    for mine in range(len(dug)):
        _cap_outflow(dug, mine, diggable(chain, state, mine))
    for pile in range(len(drawn)):
        _cap_outflow(drawn, pile, state.stock[pile] + arriving(dug, pile))
    for process in range(drawn.shape[1]):
        _cap_inflow(drawn, process, chain.process_cap[process])
    for pile in range(len(drawn)):
        _cap_inflow(dug, pile, chain.pile_capacity[pile] - state.stock[pile] + total(drawn[pile]))


@rare
def trim_shipments(chain: Chain, state: State, flows: Flows, scratch: Scratch) -> None:
    shipped = flows.process_to_client
    stack(state, flows, scratch.pile_grade)
    open_orders(chain, state, scratch.wanted)
    for process in range(len(shipped)):
        feed = treat(state, flows, scratch.pile_grade, process, scratch.product)
        for client in range(shipped.shape[1]):
            tonnes = min(shipped[process, client], scratch.wanted[client])
            if tonnes > 0 and chain.client_routes[process, client] and accepts(chain, client, scratch.product, tonnes):
                shipped[process, client] = tonnes
            else:
                shipped[process, client] = 0.0
        _cap_outflow(shipped, process, feed * state.process_yield[process])
        # Cutting back to what the process makes may leave a shipment too small to be accepted.
        for client in range(shipped.shape[1]):
            if shipped[process, client] > 0 and not accepts(chain, client, scratch.product, shipped[process, client]):
                shipped[process, client] = 0.0
            scratch.wanted[client] -= shipped[process, client]


@entry
def trim(chain: Chain, state: State, flows: Flows, scratch: Scratch) -> None:
    """The flows must not be negative, and ore must be on its mine's routes."""
    trim_ore(chain, state, flows)
    trim_shipments(chain, state, flows, scratch)
