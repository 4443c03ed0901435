"""One day of the chain: mine, stack, reclaim, process, ship. Flows must be within the tonnage limits."""

from haulwise.chain.model import GRADE_TOLERANCE, TONNE_TOLERANCE, Chain, Flows, State
from haulwise.kernel import Floats, Floats2, entry, kernel, rare


@kernel
def total(tonnes: Floats) -> float:
    found = 0.0
    for k in range(len(tonnes)):
        found += tonnes[k]
    return found


@kernel
def arriving(flows: Floats2, at: int) -> float:
    """The tonnes that reach one pile or process, from all sources."""
    found = 0.0
    for source in range(len(flows)):
        found += flows[source, at]
    return found


@kernel
def diggable(chain: Chain, state: State, mine: int) -> float:
    layer = state.layer[mine]
    return min(chain.mine_cap[mine], state.left[layer]) if layer < chain.first_layer[mine + 1] else 0.0


@rare
def stack(state: State, flows: Flows, grade: Floats2) -> None:
    """Fill `grade` with each pile's grade once today's ore is mixed in. It may be `state.pile_grade` itself."""
    for pile in range(len(state.stock)):
        tonnes = state.stock[pile]
        for element in range(grade.shape[1]):
            grade[pile, element] = state.pile_grade[pile, element]
        for mine in range(len(state.layer)):
            ore = flows.mine_to_pile[mine, pile]
            if ore > 0:
                tonnes += ore
                for element in range(grade.shape[1]):
                    difference = state.layer_grade[state.layer[mine], element] - grade[pile, element]
                    grade[pile, element] += difference * ore / tonnes


@rare
def treat(state: State, flows: Flows, pile_grade: Floats2, process: int, product: Floats) -> float:
    """Fill `product` with the grade that a process makes, and give the tonnes that it is fed."""
    feed = arriving(flows.pile_to_process, process)
    for element in range(len(product)):
        content = 0.0
        for pile in range(len(pile_grade)):
            content += flows.pile_to_process[pile, process] * pile_grade[pile, element]
        product[element] = state.process_factor[process, element] * content / feed if feed > 0 else 0.0
    return feed


@kernel
def in_window(chain: Chain, client: int, product: Floats) -> bool:
    for element in range(len(product)):
        low, high = chain.grade_min[client, element], chain.grade_max[client, element]
        if not low - GRADE_TOLERANCE <= product[element] <= high + GRADE_TOLERANCE:
            return False
    return True


@kernel
def accepts(chain: Chain, client: int, product: Floats, tonnes: float) -> bool:
    return tonnes >= chain.min_shipment[client] - TONNE_TOLERANCE and in_window(chain, client, product)


@kernel
def _dig(chain: Chain, state: State, flows: Flows) -> float:
    cost = 0.0
    for mine in range(len(state.layer)):
        layer = state.layer[mine]
        if layer < chain.first_layer[mine + 1]:
            tonnes = total(flows.mine_to_pile[mine])
            cost += tonnes * chain.layer_cost[layer]
            state.left[layer] -= tonnes
            if state.left[layer] <= TONNE_TOLERANCE:
                state.left[layer] = 0.0
                state.layer[mine] = layer + 1
    return cost


@kernel
def _reclaim(chain: Chain, state: State, flows: Flows) -> float:
    cost = 0.0
    for pile in range(len(state.stock)):
        change = arriving(flows.mine_to_pile, pile) - total(flows.pile_to_process[pile])
        state.stock[pile] = max(0.0, state.stock[pile] + change)
        cost += state.stock[pile] * chain.holding_cost[pile]
    return cost


@kernel
def _process_and_ship(chain: Chain, state: State, flows: Flows) -> float:
    cash = 0.0
    for process in range(len(chain.process_cap)):
        product = state.product_grade[process]
        feed = treat(state, flows, state.pile_grade, process, product)
        cash -= feed * chain.process_cost[process]
        for client in range(len(chain.price)):
            tonnes = flows.process_to_client[process, client]
            if tonnes > 0 and feed > 0 and accepts(chain, client, product, tonnes):
                cash += tonnes * chain.price[client]
                state.delivered[client] += tonnes
    return cash


@kernel
def _close_books(chain: Chain, state: State) -> float:
    cash = 0.0
    for layer in range(len(state.left)):
        cash += state.left[layer] * chain.layer_end_value[layer]
    for pile in range(len(state.stock)):
        cash += state.stock[pile] * chain.pile_end_value[pile]
    for client in range(len(chain.price)):
        cash -= max(0.0, chain.contract[client] - state.delivered[client]) * chain.shortfall_penalty[client]
    return cash


@rare
def work_day(chain: Chain, state: State, flows: Flows) -> float:
    """Carry out the flows and give the day's cash, not discounted. Drift comes after."""
    stack(state, flows, state.pile_grade)
    cash = _process_and_ship(chain, state, flows)
    cash -= _dig(chain, state, flows)
    cash -= _reclaim(chain, state, flows)
    state.day += 1
    if state.day == chain.days:
        cash += _close_books(chain, state)
    return cash


@entry
def settle(chain: Chain, state: State, flows: Flows) -> float:
    return work_day(chain, state, flows)
