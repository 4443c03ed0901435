"""What is measured of an episode: KPIs for the tables, and profiles for the charts."""

from collections.abc import Sequence

import numpy as np

from haulwise.chain.episode import Episode
from haulwise.chain.model import are_ships, sent
from haulwise.chain.results.grades import parcel_grades
from haulwise.chain.scenario import ChainScenario
from haulwise.contract.results import Kpi
from haulwise.contract.world import Batch

_TOTALS = (
    Kpi("profit", "Discounted profit", "$", 0, main=True),
    Kpi("sold", "Sold", "t", 0, main=True),
    Kpi("contracts_filled", "Contracts filled", "%", 1, main=True),
    Kpi("dug", "Dug", "t", 0, main=True),
    Kpi("cash", "Profit before discounting", "$", 0),
    Kpi("unsold", "Product made and not sold", "t", 0),
    Kpi("rejected", "Shipped and rejected", "t", 0),
    Kpi("closing_stock", "Stock at the end", "t", 0),
)
_OF_SHIPS = (
    Kpi("ships_late", "Ships late", "ships", 1, main=True),
    Kpi("demurrage", "Demurrage", "$", 0, main=True),
)
_QUALITY = Kpi("quality", "Bonuses less penalties", "$", 0)


def kpis(scenario: ChainScenario) -> list[Kpi]:
    found = [*_TOTALS, *(_OF_SHIPS if scenario.ships else ())]
    if any(buyer.quality for buyer in scenario.buyers):
        found.append(_QUALITY)
    names = [*scenario.clients, *scenario.ships]
    return [*found, *(Kpi(f"sold.{name}", f"Sold to {name}", "t", 0, detail=True) for name in names)]


def measure(episode: Episode) -> Batch:
    """A batch of one run."""
    chain, last, accepted, taken = episode.chain, episode.mornings[-1], episode.accepted(), episode.taken()
    moved, processes, late = (
        np.sum(episode.flows, axis=0),
        slice(chain.first_process, chain.first_buyer),
        episode.days_late(),
    )
    rejected = np.where(chain.route_parcel >= 0, moved - accepted.sum(axis=0), 0)
    passed_on = sent(chain, moved - rejected)[processes].sum()
    totals = {
        "profit": episode.profit,
        "sold": accepted.sum(),
        "contracts_filled": 100 * np.minimum(taken, chain.owed).sum() / chain.owed.sum()
        if chain.owed.any()
        else np.nan,
        "dug": sent(chain, moved)[: chain.first_pile].sum(),
        "cash": sum(episode.cash),
        "unsold": max(episode.booked("supply")[:, processes].sum() - passed_on, 0),
        "rejected": rejected.sum(),
        "closing_stock": last.stock.sum() + last.en_route.sum(),
        "ships_late": np.count_nonzero(late * are_ships(chain)),
        "demurrage": late @ chain.demurrage,
        "quality": episode.booked("quality").sum(),
    } | {f"sold.{name}": tonnes for name, tonnes in zip(chain.names[chain.first_buyer :], taken, strict=True)}
    profiles = {
        "moved": moved - rejected,
        "profit": np.cumsum([0, *episode.discounted]),
        "stock": episode.history("stock"),
        "depth": np.add.reduceat(chain.layer_tonnes - episode.history("left"), chain.first_layer[:-1], axis=1),
        "grades": _delivered_grades(episode),
    }
    return Batch(
        {kpi.name: np.array([totals[kpi.name]], float) for kpi in kpis(chain.scenario)},
        {name: value[None] for name, value in profiles.items()},
        episode.notes,
    )


def _delivered_grades(episode: Episode) -> np.ndarray:
    """[lowest, mean and highest, buyer, element], as it was tested; NaN for a buyer who got nothing."""
    chain, (tonnes, grade) = episode.chain, parcel_grades(episode)
    grades = np.full((3, *chain.grade_min.shape), np.nan)
    for buyer in np.unique(chain.parcel_buyer[tonnes.any(axis=0)]):
        own = (tonnes > 0) & (chain.parcel_buyer == buyer)
        got = grade[own]
        grades[:, buyer] = got.min(axis=0), np.average(got, axis=0, weights=tonnes[own]), got.max(axis=0)
    return grades


def joined(batches: Sequence[Batch]) -> Batch:
    return Batch(
        {name: np.concatenate([batch.kpis[name] for batch in batches]) for name in batches[0].kpis},
        {name: np.concatenate([batch.profiles[name] for batch in batches]) for name in batches[0].profiles},
        tuple(dict.fromkeys(note for batch in batches for note in batch.notes)),
    )
