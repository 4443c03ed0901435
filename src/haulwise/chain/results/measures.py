"""What is measured of an episode: KPIs for the tables, and profiles for the charts."""

from collections.abc import Sequence

import numpy as np

from haulwise.chain.episode import Episode
from haulwise.chain.model import Flows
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


def kpis(scenario: ChainScenario) -> list[Kpi]:
    return [*_TOTALS, *(Kpi(f"sold.{name}", f"Sold to {name}", "t", 0, detail=True) for name in scenario.clients)]


def measure(episode: Episode) -> Batch:
    """A batch of one run."""
    chain, last, accepted = episode.chain, episode.mornings[-1], episode.accepted()
    moved = {stage: episode.moved(stage) for stage in Flows._fields}
    made = moved["pile_to_process"].sum(axis=1) * episode.history("process_yield")[:-1]
    totals = {
        "profit": episode.profit,
        "sold": accepted.sum(),
        "contracts_filled": 100 * last.delivered.sum() / chain.contract.sum() if chain.contract.any() else np.nan,
        "dug": moved["mine_to_pile"].sum(),
        "cash": sum(episode.cash),
        "unsold": max(made.sum() - accepted.sum(), 0),
        "rejected": (moved["process_to_client"] - accepted).sum(),
        "closing_stock": last.stock.sum(),
    } | {f"sold.{name}": tonnes for name, tonnes in zip(chain.scenario.clients, last.delivered, strict=True)}
    profiles = {stage: tonnes.sum(axis=0) for stage, tonnes in moved.items()} | {
        "process_to_client": accepted.sum(axis=0),
        "profit": np.cumsum([0, *episode.discounted]),
        "stock": episode.history("stock"),
        "depth": np.add.reduceat(chain.layer_tonnes - episode.history("left"), chain.first_layer[:-1], axis=1),
        "grades": _delivered_grades(episode, accepted),
    }
    return Batch(
        {name: np.array([value]) for name, value in totals.items()},
        {name: value[None] for name, value in profiles.items()},
        episode.notes,
    )


def _delivered_grades(episode: Episode, accepted: np.ndarray) -> np.ndarray:
    """[lowest, mean and highest, client, element]; NaN for a client that got nothing."""
    made = episode.history("product_grade")[1:]
    grades = np.full((3, *episode.chain.grade_min.shape), np.nan)
    for client in np.flatnonzero(accepted.any(axis=(0, 1))):
        tonnes = accepted[..., client]
        got = made[tonnes > 0]
        grades[:, client] = got.min(axis=0), np.average(got, axis=0, weights=tonnes[tonnes > 0]), got.max(axis=0)
    return grades


def joined(batches: Sequence[Batch]) -> Batch:
    return Batch(
        {name: np.concatenate([batch.kpis[name] for batch in batches]) for name in batches[0].kpis},
        {name: np.concatenate([batch.profiles[name] for batch in batches]) for name in batches[0].profiles},
        tuple(dict.fromkeys(note for batch in batches for note in batch.notes)),
    )
