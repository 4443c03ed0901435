"""What each tonne is worth today, which is what a day's flows are judged by."""

from dataclasses import dataclass

import numpy as np

from haulwise.chain.engine.limits import owed_still
from haulwise.chain.model import Chain, State, final_discount, open_layers
from haulwise.chain.solving.edges import Edges
from haulwise.chain.solving.one_day.strands import Strands
from haulwise.chain.solving.outlets import outlet_cash, outlet_end_values
from haulwise.kernel import Bools, Floats, Floats2


@dataclass(frozen=True)
class TonneValues:
    """Dollars a tonne."""

    legs: Floats
    targets: Floats  # [group] tonnes
    drops: Floats  # [group]: how much less each tonne beyond the target is worth
    edge_costs: Floats2  # [buyer, edge]
    allowance: Floats2  # [buyer, edge]: how far off specification a ship may be tonight, as in `Edges.carried`
    parcels: Bools | None = None  # those that a plan means to send, if it has chosen


def cash_values(chain: Chain, strands: Strands, edges: Edges, state: State) -> TonneValues:
    """What flows do to the books today, counting the penalties, demurrage and ore values that they settle for good."""
    owed = owed_still(chain, state)
    relief = chain.shortfall_penalty * chain.gamma ** np.maximum(chain.last_day - state.day, 0)
    relief += np.where(state.day >= chain.due_day, chain.demurrage, 0) / np.maximum(owed, 1)
    cash = outlet_cash(chain, chain.price_on[state.day] + relief)
    if state.day == chain.days - 1:
        cash += outlet_end_values(chain)
    digging = np.zeros(chain.first_buyer)
    digging[: chain.first_pile] = digging_costs(chain, state)
    around = chain.first_pile, len(chain.route_source)
    return TonneValues(
        legs=cash[strands.leg_outlet] - digging[strands.leg_node],
        targets=np.pad(owed, around),
        drops=np.pad(relief, around),
        edge_costs=edges.cost,
        allowance=np.zeros(edges.cost.shape),
    )


def digging_costs(chain: Chain, state: State) -> Floats:
    """[mine]: with what the ore would have been worth in the ground."""
    layer = open_layers(chain, state)
    return chain.layer_cost[layer] + final_discount(chain, state) * chain.layer_end_value[layer]
