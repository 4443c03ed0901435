"""What stands in the way of any plan, and can be told without making one."""

from collections.abc import Iterator

import numpy as np

from haulwise.chain.engine.limits import orders_left, owed_still
from haulwise.chain.model import TONNE_TOLERANCE, Chain, State, are_ships, cap_pairs
from haulwise.chain.results.unreachable_buyers import Blends
from haulwise.wording import listed, some_of


def obstacles(chain: Chain, state: State) -> Iterator[str]:
    blends, wanted = Blends(chain, state), orders_left(chain, state)
    yield from chain.loops
    for buyer in np.flatnonzero((wanted > 0) & (chain.first_day < chain.days)).tolist():
        name = chain.names[chain.first_buyer + buyer]
        if cause := blends.obstacle(buyer):
            yield f"Nothing can satisfy {name}{cause}"
        elif cause := too_slow(chain, state, buyer, chain.last_day[buyer]):
            yield f"{name} cannot be filled: {cause}."
        if sources := blends.only_blended(buyer):
            yield (
                f"{name} tests each shipment alone, so it can take nothing from {listed(sources)}. If it blends what "
                "it gets on a day, give it blend = true. If it is a ship, list it under ships."
            )
    yield from _dead_ends(chain)
    yield from _outside_the_days(chain)


def too_slow(chain: Chain, state: State, buyer: int, by_day: int) -> str | None:
    """Why a ship cannot be loaded by the end of a day, however much ore there is."""
    caps, routes = cap_pairs(chain)
    own = chain.route_target[routes] == chain.first_buyer + buyer
    if not (are_ships(chain)[buyer] and own.any()):
        return None
    days = chain.cap_on[max(state.day, chain.first_day[buyer]) : max(by_day + 1, 0)]
    by_route = sum(days[:, caps[routes == route]].min(axis=1) for route in np.unique(routes[own]))
    most, owed = (
        np.minimum(by_route, days[:, caps[own].max()]).sum(),
        owed_still(chain, state)[buyer],
    )  # its berth's is last
    if most >= owed - TONNE_TOLERANCE:
        return None
    by = chain.scenario.day_name(by_day)
    return f"its berth and reclaimers can load {most:,.0f} t by {by}, and it needs {owed:,.0f} t"


def _dead_ends(chain: Chain) -> Iterator[str]:
    if ends := [chain.names[node] for node in np.flatnonzero(np.diff(chain.first_route)[: chain.first_buyer] == 0)]:
        yield f"No route leaves {some_of(ends)}. Add a link if one should."


def _outside_the_days(chain: Chain) -> Iterator[str]:
    names, day_name = np.array(chain.names[chain.first_buyer :]), chain.scenario.day_name
    if later := names[chain.due_day >= chain.days].tolist():
        yield f"Not due by {day_name(chain.days - 1)}, so no shortfall is charged: {some_of(later)}."
    if gone := names[chain.last_day < 0].tolist():
        yield f"Gone before {day_name(0)}, and so left out: {some_of(gone)}."
    scenario = chain.scenario
    for number, shutdown in enumerate(scenario.shutdowns, start=1):
        if scenario.day_number(shutdown.start) >= chain.days or scenario.day_number(shutdown.last_day) < 0:
            yield f"Shutdown {number}, at {listed(shutdown.at)}, falls outside the scenario's days."
