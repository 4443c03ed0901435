"""What a tonne dug, kept or shipped is worth, which is what a day's flows are judged by."""

from dataclasses import dataclass

from haulwise.chain.model import Chain, State, final_discount, open_layers
from haulwise.chain.solving.numbering import Numbering
from haulwise.kernel import Floats


@dataclass(frozen=True)
class TonneValues:
    """Dollars a tonne. A plan can also set targets, and make the tonnes up to each worth `firmness` more."""

    dig: Floats  # [mine], net of cost
    keep: Floats  # [strand] left in its pile overnight
    ship: Floats  # [client]
    targets: Floats | None = None  # [mines, then piles, then clients]
    firmness: Floats | None = None


def cash_values(chain: Chain, numbering: Numbering, state: State) -> TonneValues:
    """What flows do to the books today, counting the final penalties and ore values that they settle for good."""
    layer = open_layers(chain, state)
    final = final_discount(chain, state)
    keep = -chain.holding_cost
    if state.day == chain.days - 1:
        keep = chain.pile_end_value - chain.holding_cost
    return TonneValues(
        dig=-chain.layer_cost[layer] - final * chain.layer_end_value[layer],
        keep=keep[numbering.strand_pile],
        ship=chain.price + final * chain.shortfall_penalty,
    )
