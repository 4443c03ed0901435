"""One day of the chain, from the mines to the buyers. Flows must be within the tonnage limits."""

from haulwise.chain.engine.mixing import Ledger, bound_for, copy_into, leaving, mix, mix_in
from haulwise.chain.engine.selling import sell
from haulwise.chain.model import TONNE_TOLERANCE, Chain, State
from haulwise.kernel import Floats, entry, kernel, rare


@kernel
def _dig(chain: Chain, state: State, flows: Floats) -> float:
    cost = 0.0
    for mine in range(len(state.layer)):
        layer = state.layer[mine]
        if layer < chain.first_layer[mine + 1]:
            tonnes = leaving(chain, flows, mine)
            cost += tonnes * chain.layer_cost[layer]
            state.left[layer] -= tonnes
            if state.left[layer] <= TONNE_TOLERANCE:
                state.left[layer] = 0.0
                state.layer[mine] = layer + 1
    return cost


@kernel
def _reclaim(chain: Chain, state: State, flows: Floats, ledger: Ledger) -> float:
    cost = 0.0
    for pile in range(len(state.stock)):
        node = chain.first_pile + pile
        state.stock[pile] = max(0.0, ledger.supply[node] - leaving(chain, flows, node))
        copy_into(state.pile_grade[pile], ledger.grade[node])
        cost += state.stock[pile] * chain.holding_cost[pile]
    return cost


@kernel
def _treat(chain: Chain, state: State, flows: Floats, ledger: Ledger) -> float:
    cost = 0.0
    for process in range(len(chain.process_cost)):
        node = chain.first_process + process
        copy_into(state.product_grade[process], ledger.grade[node])
        cost += bound_for(chain, flows, node) * chain.process_cost[process]
    return cost


@kernel
def _carry(chain: Chain, state: State, flows: Floats, ledger: Ledger) -> float:
    cost = 0.0
    for route in range(len(flows)):
        cost += flows[route] * chain.route_cost[route]
        if chain.route_days[route] > 0:
            morning, pile = chain.route_days[route] - 1, chain.route_target[route] - chain.first_pile
            grade, ore = state.en_route_grade[morning, pile], ledger.grade[chain.route_source[route]]
            state.en_route[morning, pile] = mix_in(grade, state.en_route[morning, pile], ore, flows[route])
    return cost


@kernel
def _unload(state: State) -> None:
    """Stack what arrives by the morning, and bring the rest a day nearer."""
    tonnes, grade = state.en_route, state.en_route_grade
    for pile in range(len(state.stock)):
        state.stock[pile] = mix_in(state.pile_grade[pile], state.stock[pile], grade[0, pile], tonnes[0, pile])
        for morning in range(1, len(tonnes)):
            tonnes[morning - 1, pile] = tonnes[morning, pile]
            copy_into(grade[morning - 1, pile], grade[morning, pile])
        tonnes[len(tonnes) - 1, pile] = 0.0


@kernel
def _end_values(chain: Chain, state: State) -> float:
    cash = 0.0
    for layer in range(len(state.left)):
        cash += state.left[layer] * chain.layer_end_value[layer]
    for pile in range(len(state.stock)):
        cash += state.stock[pile] * chain.pile_end_value[pile]
        for morning in range(len(state.en_route)):
            cash += state.en_route[morning, pile] * chain.pile_end_value[pile]
    return cash


@rare
def work_day(chain: Chain, state: State, flows: Floats, ledger: Ledger) -> float:
    """Carry out the flows and give the day's cash, not discounted. Drift comes after."""
    mix(chain, state, flows, ledger)
    cash = sell(chain, state, flows, ledger)
    cash -= _dig(chain, state, flows)
    cash -= _reclaim(chain, state, flows, ledger)
    cash -= _treat(chain, state, flows, ledger)
    cash -= _carry(chain, state, flows, ledger)
    if len(state.en_route) > 0:
        _unload(state)
    state.day += 1
    if state.day == chain.days:
        cash += _end_values(chain, state)
    return cash


@entry
def settle(chain: Chain, state: State, flows: Floats, ledger: Ledger) -> float:
    return work_day(chain, state, flows, ledger)
