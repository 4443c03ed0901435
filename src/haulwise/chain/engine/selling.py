"""What buyers take and pay. A client tests each day's parcel, and a ship its whole cargo when it sails."""

from haulwise.chain.engine.mixing import Ledger, copy_into, fill, mix_in
from haulwise.chain.model import GRADE_TOLERANCE, SAILING_TOLERANCE, TONNE_TOLERANCE, Chain, State
from haulwise.kernel import Floats, kernel, rare


@kernel
def is_ship(chain: Chain, buyer: int) -> bool:
    return buyer >= chain.first_ship - chain.first_buyer


@kernel
def has_gone(chain: Chain, buyer: int, day: int, delivered: float) -> bool:
    """Whether it has left by the morning of this day. A ship sails when full, or once it is due and has enough."""
    if day > chain.last_day[buyer]:
        return True
    enough = chain.owed[buyer] if day > chain.due_day[buyer] else chain.contract[buyer]
    return is_ship(chain, buyer) and delivered >= enough - SAILING_TOLERANCE


@kernel
def still_wanted(chain: Chain, state: State, buyer: int) -> float:
    """The most that it would take from now on."""
    if has_gone(chain, buyer, state.day, state.delivered[buyer]):
        return 0.0
    return max(0.0, chain.contract[buyer] - state.delivered[buyer])


@kernel
def in_window(chain: Chain, buyer: int, grade: Floats) -> bool:
    for element in range(len(grade)):
        low, high = chain.grade_min[buyer, element], chain.grade_max[buyer, element]
        if not low - GRADE_TOLERANCE <= grade[element] <= high + GRADE_TOLERANCE:
            return False
    return True


@kernel
def accepts(chain: Chain, buyer: int, grade: Floats, tonnes: float) -> bool:
    return tonnes >= chain.min_shipment[buyer] - TONNE_TOLERANCE and in_window(chain, buyer, grade)


@kernel
def _quality(chain: Chain, buyer: int, grade: Floats) -> float:
    """Bonuses less penalties, in dollars a tonne."""
    dollars = 0.0
    for element in range(len(grade)):
        worse = chain.quality_worse[buyer, element] * (grade[element] - chain.quality_base[buyer, element])
        dollars -= worse * (chain.quality_penalty[buyer, element] if worse > 0 else chain.quality_bonus[buyer, element])
    return dollars


@kernel
def blend_parcel(chain: Chain, state: State, flows: Floats, ledger: Ledger, parcel: int) -> float:
    """Give today's tonnes, and leave their grade in `ledger.blend`. A ship's is that of all its cargo."""
    buyer, tonnes = chain.parcel_buyer[parcel], 0.0
    aboard = state.delivered[buyer] if is_ship(chain, buyer) else 0.0
    copy_into(ledger.blend, state.cargo_grade[buyer])
    for inlet in range(chain.parcel_start[parcel], chain.parcel_start[parcel + 1]):
        route = chain.inlets[inlet]
        mix_in(ledger.blend, aboard + tonnes, ledger.grade[chain.route_source[route]], flows[route])
        tonnes += flows[route]
    return tonnes


@kernel
def _deliver(chain: Chain, state: State, flows: Floats, ledger: Ledger, parcel: int) -> float:
    buyer, tonnes = chain.parcel_buyer[parcel], blend_parcel(chain, state, flows, ledger, parcel)
    if tonnes == 0:
        return 0.0
    if is_ship(chain, buyer):
        copy_into(state.cargo_grade[buyer], ledger.blend)
    elif accepts(chain, buyer, ledger.blend, tonnes):
        ledger.quality[buyer] += tonnes * _quality(chain, buyer, ledger.blend)
    else:
        return 0.0
    for inlet in range(chain.parcel_start[parcel], chain.parcel_start[parcel + 1]):
        ledger.accepted[chain.inlets[inlet]] = flows[chain.inlets[inlet]]
    state.delivered[buyer] += tonnes
    return tonnes * chain.price_on[state.day, buyer]


@kernel
def _close_account(chain: Chain, state: State, ledger: Ledger, buyer: int) -> float:
    """A cargo was paid for as it was loaded, so the money goes back if it is rejected."""
    cash, taken = 0.0, state.delivered[buyer]
    if is_ship(chain, buyer):
        if in_window(chain, buyer, state.cargo_grade[buyer]):
            ledger.quality[buyer] += taken * _quality(chain, buyer, state.cargo_grade[buyer])
        else:
            cash, taken = -taken * chain.price[buyer], 0.0
    return cash - max(0.0, chain.owed[buyer] - taken) * chain.shortfall_penalty[buyer]


@rare
def sell(chain: Chain, state: State, flows: Floats, ledger: Ledger) -> float:
    """The day's cash from all buyers."""
    fill(ledger.accepted, 0.0)
    fill(ledger.quality, 0.0)
    cash, parcel = 0.0, 0
    for buyer in range(len(chain.price)):
        was_here = not has_gone(chain, buyer, state.day, state.delivered[buyer])
        while parcel < len(chain.parcel_buyer) and chain.parcel_buyer[parcel] == buyer:
            cash += _deliver(chain, state, flows, ledger, parcel)
            parcel += 1
        if was_here and state.day > chain.due_day[buyer]:
            cash -= chain.demurrage[buyer]
        if was_here and has_gone(chain, buyer, state.day + 1, state.delivered[buyer]):
            cash += _close_account(chain, state, ledger, buyer)
        cash += ledger.quality[buyer]
    return cash
