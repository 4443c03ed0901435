"""Grades as buyers tested them, and as they are written."""

from decimal import Decimal

import numpy as np

from haulwise.chain.episode import Episode
from haulwise.chain.model import Chain, are_ships, summed_by
from haulwise.chain.scenario import ChainScenario
from haulwise.kernel import Floats2, Floats3

_MOST_DECIMALS = 8


def grade_headings(scenario: ChainScenario) -> list[str]:
    units = scenario.units or ["grade"] * len(scenario.elements)
    return [f"{element} ({unit})" for element, unit in zip(scenario.elements, units, strict=True)]


def grade_decimals(chain: Chain) -> list[int]:
    """[element]: one more than its finest limit has, and enough for three digits of a usual grade."""
    decimals = []
    for limits, usual in zip(
        np.vstack([chain.grade_min, chain.grade_max]).T, chain.grade_mean.mean(axis=0), strict=True
    ):
        written = [-int(Decimal(f"{limit:.10g}").as_tuple().exponent) for limit in limits if np.isfinite(limit)]
        decimals.append(min(max(2, max(written) + 1, 2 - Decimal(float(usual)).adjusted()), _MOST_DECIMALS))
    return decimals


def parcel_grades(episode: Episode) -> tuple[Floats2, Floats3]:
    """[day, parcel] tonnes accepted, and [day, parcel, element] the grade that they were judged by."""
    chain, sales = episode.chain, np.flatnonzero(episode.chain.route_parcel >= 0)
    sold, parcels = episode.accepted()[:, sales], len(chain.parcel_buyer)
    tonnes = summed_by(chain.route_parcel[sales], sold, parcels)
    by_route = episode.booked("grade")[:, chain.route_source[sales]].transpose(2, 0, 1)  # [element, day, route]
    grade = (summed_by(chain.route_parcel[sales], by_route * sold, parcels) / np.maximum(tonnes, 1e-300)).transpose(
        1, 2, 0
    )
    cargoes = episode.mornings[-1].cargo_grade[chain.parcel_buyer]
    return tonnes, np.where(are_ships(chain)[chain.parcel_buyer, None], cargoes, grade)
