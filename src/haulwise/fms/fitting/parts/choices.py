"""Learns how the mine's own dispatching picks a shovel, as a conditional logit on its recorded choices."""

from typing import Any

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import mean_of

MOST_CHOICES = 20_000  # the latest; more would add time and no accuracy
PRIOR = 1.0  # pulls every weight gently to nothing, so that a choice that is never in doubt stays finite


def learn_habits(cycles: pl.DataFrame, working: pl.DataFrame, empty_minutes: pl.DataFrame) -> dict[str, Any]:
    """The `[as_operated]` table.

    `working` has each shovel's spells (`unit`, `start`, `end`), and `empty_minutes` each `dump` and `face`.
    """
    shovels = cycles["shovel"].unique().sort().to_list()
    asked = cycles.select(
        "shovel",
        "face",
        "loaded",
        "previous_dump",
        "service",
        # A truck that stopped on its way was no part of the backlog, and may well have been sent elsewhere since.
        sent=pl.max_horizontal(pl.col("assigned"), pl.col("arrived") - pl.col("empty")).fill_null(pl.col("arrived")),
        last_shovel=pl.col("shovel").shift().over("truck"),
    ).drop_nulls("sent")
    choices = asked.drop_nulls("previous_dump").sort("sent").tail(MOST_CHOICES)
    when = choices["sent"].to_numpy()
    features = np.zeros((len(when), len(shovels), 3))
    offered = np.zeros((len(when), len(shovels)), bool)
    for k, shovel in enumerate(shovels):
        own = asked.filter(shovel=shovel).sort("loaded")
        if own.is_empty():
            continue
        loaded, sent = own["loaded"].to_numpy(), own["sent"].to_numpy()
        faces = own["face"].gather(np.searchsorted(loaded, when).clip(max=len(loaded) - 1))
        trips = pl.DataFrame({"dump": choices["previous_dump"], "face": faces})
        minutes = trips.join(empty_minutes, on=["dump", "face"], how="left", maintain_order="left")["empty"]
        travel = minutes.fill_null(empty_minutes["empty"].mean()).to_numpy()
        committed = np.searchsorted(np.sort(sent), when) - np.searchsorted(np.sort(np.maximum(loaded, sent)), when)
        backlog = committed * mean_of(own["service"])
        loyalty = choices["last_shovel"].eq_missing(shovel).to_numpy()
        features[:, k] = np.column_stack([-travel, -backlog, loyalty])
        # A shovel was on offer if it was at work when the truck would have reached it.
        spells = working.filter(unit=shovel)
        begun, ended = (np.searchsorted(spells[edge].sort().to_numpy(), when + travel) for edge in ("start", "end"))
        offered[:, k] = begun > ended
    chosen = choices["shovel"].replace_strict(shovels, range(len(shovels))).to_numpy()
    fair = offered[np.arange(len(chosen)), chosen]
    weights = _maximise(features[fair], offered[fair], chosen[fair])
    shared = dict(zip(("travel", "backlog", "loyalty"), weights[:3].round(4).tolist(), strict=True))
    return shared | {"liking": dict(zip(shovels, weights[3:].round(2).tolist(), strict=True))}


def _maximise(features: np.ndarray, offered: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Newton's method on the log-likelihood, which is concave. The weights, then a constant for each shovel."""
    count, shovels, shared = features.shape
    picked = np.eye(shovels)[chosen]

    def evaluate(weights: np.ndarray) -> tuple[float, np.ndarray]:
        utility = np.where(offered, features @ weights[:shared] + weights[shared:], -np.inf)
        utility -= np.logaddexp.reduce(utility, axis=1, keepdims=True)
        return utility[np.arange(count), chosen].sum() - PRIOR * weights @ weights / 2, np.exp(utility)

    weights = np.zeros(shared + shovels)
    likelihood, chance = evaluate(weights)
    for _ in range(30):
        centred = features - np.einsum("ns,nsf->nf", chance, features)[:, None]
        slope = np.r_[np.einsum("ns,nsf->f", picked, centred), (picked - chance).sum(axis=0)] - PRIOR * weights
        weighted = centred * chance[..., None]
        mixed = weighted.sum(axis=0)
        among_shared = weighted.reshape(-1, shared).T @ centred.reshape(-1, shared)
        curvature = np.block([[among_shared, mixed.T], [mixed, np.diag(chance.sum(axis=0)) - chance.T @ chance]])
        step = np.linalg.solve(curvature + PRIOR * np.eye(len(weights)), slope)
        new_likelihood, chance = evaluate(weights + step)
        while new_likelihood < likelihood and np.abs(step).max() > 1e-6:
            step /= 2
            new_likelihood, chance = evaluate(weights + step)
        gain = new_likelihood - likelihood
        weights, likelihood = weights + step, new_likelihood
        if gain < 1e-3:
            break
    return weights
