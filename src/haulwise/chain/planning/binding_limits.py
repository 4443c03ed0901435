"""Which limits hold a plan back, and how often."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from haulwise.chain.engine.limits import CAP_NAMES, caps_used
from haulwise.chain.episode import Episode
from haulwise.chain.model import TONNE_TOLERANCE, are_ships, summed_by
from haulwise.chain.planning.easing import EASING, Limit, eased
from haulwise.chain.results.grades import parcel_grades
from haulwise.chain.solving.edges import Edges
from haulwise.chain.solving.many_days.margins import cargo_margins

_OFTEN = 0.1  # of days
_REACHED = 0.999
SHARE, WORTH, MEANING = "days that it binds (%)", f"worth of {100 * EASING:g} % more ($)", "eased to"


def binding_table(episodes: Sequence[Episode]) -> pl.DataFrame:
    """Limits that are reached today or often, the most valuable first."""
    reached = [_tonnages_reached(episode) | _grades_reached(episode) for episode in episodes]
    binding = {}
    for limit in reached[0]:
        days = np.array([each[limit] for each in reached])  # [episode, day]
        today, share = days[0, 0], float(days.mean())
        settled_once = limit.field == "contract" or limit.of_a_ship  # so that few days can show it
        if today or share >= _OFTEN or (settled_once and days.any()):
            binding[limit] = "yes" if today else "no", round(100 * share, 0)
    easings = eased(episodes[0].chain, episodes[0].mornings[0], list(binding))
    rows = [(limit.kind, limit.name, *figures, *easings[limit]) for limit, figures in binding.items()]
    schema = {"limit": str, "of": str, "binds today": str, SHARE: float, WORTH: float, MEANING: str}
    return pl.DataFrame(rows, schema, orient="row").sort(
        WORTH, SHARE, descending=True, nulls_last=True, maintain_order=True
    )


def _tonnages_reached(episode: Episode) -> dict[Limit, np.ndarray]:
    """[day] flags for each limit."""
    chain, scenario = episode.chain, episode.chain.scenario

    def reached(used: np.ndarray, most: np.ndarray) -> np.ndarray:
        return ((used >= _REACHED * most) & (most > TONNE_TOLERANCE)).T

    caps = reached(np.array([caps_used(chain, flows) for flows in episode.flows]), chain.cap_on[episode.days])
    piles = reached((episode.history("stock") + episode.history("en_route").sum(axis=1))[1:], chain.pile_capacity)
    contracts = reached(episode.history("delivered")[1:], chain.contract)
    return {
        **{
            Limit(CAP_NAMES[table], name, "cap_on", (cap,)): caps[cap]
            for cap, (table, name) in enumerate(chain.places)
            if table != "ships"
        },
        **{Limit("pile's capacity", name, "pile_capacity", (k,)): piles[k] for k, name in enumerate(scenario.piles)},
        **{Limit("contract", name, "contract", (k,)): contracts[k] for k, name in enumerate(scenario.clients)},
    }


def _grades_reached(episode: Episode) -> dict[Limit, np.ndarray]:
    """[day] flags for each side of each buyer's window: whether it was sent ore of just that grade.

    For a ship it is the whole cargo's that counts, to within the margin that a plan keeps.
    """
    chain, edges, (tonnes, grade) = episode.chain, Edges(episode.chain), parcel_grades(episode)
    is_ship, buyer = are_ships(chain), chain.parcel_buyer
    near = 1e-4 * np.abs(edges.at) + is_ship[:, None] * cargo_margins(chain, edges) / 2
    touching = (edges.signed(grade) >= (edges.at - near)[buyer]) & (tonnes > 0)[..., None]  # [day, parcel, edge]
    days = summed_by(buyer, touching.swapaxes(1, 2), len(chain.price)) > 0  # [day, edge, buyer]
    found = {}
    for k, edge in np.argwhere(edges.applies & edges.is_hard):
        side, field = ("highest", "grade_max") if edges.scale[edge] > 0 else ("lowest", "grade_min")
        element, name = edges.element[edge], chain.names[chain.first_buyer + k]
        found[Limit(f"{side} {chain.scenario.elements[element]}", name, field, (k, element), is_ship[k])] = days[
            :, edge, k
        ]
    return found
