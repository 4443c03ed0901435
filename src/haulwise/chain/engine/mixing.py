"""What a day's flows make of each node's tonnes and grade."""

import numpy as np

from haulwise.chain.model import Chain, State
from haulwise.kernel import Bundle, Floats, Floats2, kernel, rare


class Ledger(Bundle):
    """What one day comes to."""

    supply: Floats  # [node]: the tonnes that could leave it
    grade: Floats2  # [node, element]: of what leaves it
    accepted: Floats  # [route]: tonnes that a client took, or that went aboard a ship
    quality: Floats  # [buyer]: bonuses less penalties, in dollars
    blend: Floats  # [element]: of the parcel in hand


def new_ledger(chain: Chain) -> Ledger:
    width = chain.grade_mean.shape[1]
    return Ledger(
        supply=np.zeros(chain.first_buyer),
        grade=np.zeros((chain.first_buyer, width)),
        accepted=np.zeros(len(chain.route_source)),
        quality=np.zeros(len(chain.price)),
        blend=np.zeros(width),
    )


@kernel
def copy_into(target: Floats, source: Floats) -> None:
    for k in range(len(source)):
        target[k] = source[k]


@kernel
def fill(target: Floats, value: float) -> None:
    for k in range(len(target)):
        target[k] = value


@kernel
def mix_in(grade: Floats, held: float, other: Floats, tonnes: float) -> float:
    """Add tonnes of another grade to those held, and give the tonnes in all."""
    if tonnes > 0:
        share = tonnes / (held + tonnes)
        for element in range(len(grade)):
            grade[element] += (other[element] - grade[element]) * share
    return held + tonnes


@kernel
def leaving(chain: Chain, flows: Floats, node: int) -> float:
    tonnes = 0.0
    for route in range(chain.first_route[node], chain.first_route[node + 1]):
        tonnes += flows[route]
    return tonnes


@kernel
def bound_for(chain: Chain, flows: Floats, node: int) -> float:
    """The tonnes that set out for a node today, whenever they arrive."""
    tonnes = 0.0
    for inlet in range(chain.first_inlet[node], chain.first_inlet[node + 1]):
        tonnes += flows[chain.inlets[inlet]]
    return tonnes


@kernel
def room_in(chain: Chain, state: State, pile: int) -> float:
    """How much more may be sent to a pile than is drawn from it. Ore that is on its way has its room kept."""
    room = chain.pile_capacity[pile] - state.stock[pile]
    for morning in range(len(state.en_route)):
        room -= state.en_route[morning, pile]
    return max(room, 0.0)


@kernel
def diggable(chain: Chain, state: State, mine: int) -> float:
    layer = state.layer[mine]
    return min(chain.cap_on[state.day, mine], state.left[layer]) if layer < chain.first_layer[mine + 1] else 0.0


@kernel
def _gather(chain: Chain, flows: Floats, ledger: Ledger, node: int, held: float) -> float:
    for inlet in range(chain.first_inlet[node], chain.first_inlet[node + 1]):
        route = chain.inlets[inlet]
        if flows[route] > 0 and chain.route_days[route] == 0:
            held = mix_in(ledger.grade[node], held, ledger.grade[chain.route_source[route]], flows[route])
    return held


@rare
def mix(chain: Chain, state: State, flows: Floats, ledger: Ledger) -> None:
    """Fill in each node's supply and grade."""
    for node in chain.order:
        grade = ledger.grade[node]
        if node < chain.first_pile:
            copy_into(grade, state.layer_grade[min(state.layer[node], chain.first_layer[node + 1] - 1)])
            ledger.supply[node] = diggable(chain, state, node)
        elif node < chain.first_process:
            pile = node - chain.first_pile
            copy_into(grade, state.pile_grade[pile])
            ledger.supply[node] = _gather(chain, flows, ledger, node, state.stock[pile])
        else:
            process = node - chain.first_process
            fill(grade, 0.0)
            ledger.supply[node] = _gather(chain, flows, ledger, node, 0.0) * state.process_yield[process]
            for element in range(len(grade)):
                grade[element] *= state.process_factor[process, element]
