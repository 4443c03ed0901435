"""The tonnage limits of one day, and how much of each some flows use."""

from collections.abc import Iterator

import numpy as np

from haulwise.chain.engine.mixing import Ledger, room_in
from haulwise.chain.engine.selling import still_wanted
from haulwise.chain.model import TONNE_TOLERANCE, Chain, State, are_ships, cap_pairs, open_layers, received, sent
from haulwise.kernel import Floats

CAP_NAMES = {
    "mines": "mine's daily cap",
    "piles": "pile's reclaim rate",
    "processes": "process's daily cap",
    "clients": "client's daily cap",
    "ships": "ship's intake on that day",
    "links": "link's daily cap",
    "berths": "berth's loading rate",
}


def caps_used(chain: Chain, flows: Floats) -> np.ndarray:
    """[cap]"""
    caps, routes = cap_pairs(chain)
    return np.bincount(caps, flows[routes], len(chain.usual_cap))


def rooms(chain: Chain, state: State) -> Floats:
    """[pile]"""
    return np.array([room_in(chain, state, pile) for pile in range(len(state.stock))], float)


def orders_left(chain: Chain, state: State) -> Floats:
    """[buyer]"""
    return np.array([still_wanted(chain, state, buyer) for buyer in range(len(chain.price))])


def owed_still(chain: Chain, state: State) -> Floats:
    """[buyer]: the tonnes that would be short, of those who have not gone."""
    return np.clip(chain.owed - state.delivered, 0, orders_left(chain, state))


def breaches(chain: Chain, morning: State, flows: Floats, ledger: Ledger) -> Iterator[str]:
    """What makes a day's flows infeasible, given the ledger of working them."""
    names, out, into = chain.names, sent(chain, flows), received(chain, flows)
    mines, buyers = slice(chain.first_pile), slice(chain.first_buyer, None)
    piles, processes = slice(chain.first_pile, chain.first_process), slice(chain.first_process, chain.first_buyer)
    used, caps = caps_used(chain, flows), chain.cap_on[morning.day]
    for cap in np.flatnonzero(used > caps + TONNE_TOLERANCE):
        table, name = chain.places[cap]
        yield _too_much(name, used[cap], CAP_NAMES[table], caps[cap])
    held = morning.stock + morning.en_route.sum(axis=0)
    taken = received(chain, ledger.accepted)[buyers]  # a contract counts only what is accepted
    is_ship, wanted = are_ships(chain), orders_left(chain, morning)
    for kind, where, tonnes, most in (
        ("ore left in the layer", mines, out[mines], morning.left[open_layers(chain, morning)]),
        ("ore in the pile", piles, out[piles], ledger.supply[piles]),
        ("pile's capacity", piles, held + into[piles] - out[piles], held + rooms(chain, morning)),
        ("process's output", processes, out[processes], ledger.supply[processes]),
        ("contract", buyers, morning.delivered + taken, np.where(is_ship, np.inf, morning.delivered + wanted)),
        ("room left in the ship", buyers, taken, np.where(is_ship, wanted, np.inf)),
    ):
        for k in np.flatnonzero(tonnes > most + TONNE_TOLERANCE):
            yield _too_much(names[where][k], tonnes[k], kind, most[k])
    for route in np.flatnonzero(chain.route_load):
        load = chain.route_load[route]
        if abs(flows[route] - load * round(flows[route] / load)) > TONNE_TOLERANCE:
            source, target = names[chain.route_source[route]], names[chain.route_target[route]]
            yield f"{source} to {target}: {flows[route]:,.3f} t is not a whole number of {load:,.10g} t loads"


def _too_much(name: str, tonnes: float, kind: str, most: float) -> str:
    return f"{name}: {tonnes:,.3f} t is more than the {kind}, {most:,.3f} t"
