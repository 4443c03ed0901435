"""Tunes the weights of `lookahead` by an evolution strategy, starting from zero."""

from collections.abc import Iterator, Sequence

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.freight.engine.build import Setting, setting_of
from haulwise.freight.scenario import HOUR, FreightScenario
from haulwise.freight.schedulers.lookahead import REGIMES, regime_of
from haulwise.freight.schedulers.patience import Patience
from haulwise.freight.simulation import Simulation
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.policies.trained import TrainedPolicy

RUNS = 12_000
PAIRS = 16  # of opposite trials, in each generation
SPREAD = {"small fleet": 0.2, "large fleet": 0.2, "backlog": 0.2, "airfields": 0.5, "profit": 0.3}
FAIRNESS = 0.02  # the share of deliveries worth giving up to cut the worst wait by one whole patience


def search_weights(
    scenarios: Sequence[FreightScenario], *, seed: int, budget: int | None
) -> Iterator[tuple[float, TrainedPolicy]]:
    """`budget` counts runs for each regime among the scenarios. Single runs are too noisy to pick a best one from,
    so the checkpoint is the mean of the search, whose steps shrink to nothing."""
    generations, random = max((budget or RUNS) // (2 * PAIRS), 1), np.random.default_rng(seed)
    groups: dict[str, list[Setting]] = {}
    for setting in map(setting_of, scenarios):
        groups.setdefault(regime_of(setting), []).append(setting)
    means = {name: np.zeros(len(REGIMES[name])) for name in groups}
    for generation in range(generations):
        for name, settings in groups.items():
            trials = SPREAD[name] * random.normal(size=(PAIRS, len(means[name])))
            gains = np.zeros(PAIRS)
            for pair, trial in enumerate(trials):
                # Both of a pair meet the same shipments.
                setting = settings[random.integers(len(settings))]
                episode = setting, TRAINING_SEEDS + seed, generation * PAIRS + pair
                gains[pair] = _score(means[name] + trial, *episode) - _score(means[name] - trial, *episode)
            step = 0.4 * (1 - generation / generations)
            means[name] += step * gains @ trials / PAIRS / (np.sqrt(np.mean(gains**2)) or 1)
        weights = {name: mean.round(4) for name, mean in means.items()}
        how = {"method": "search", "seed": seed, "runs": generations * 2 * PAIRS}
        names = {name: REGIMES[name] for name in groups}
        yield (generation + 1) / generations, TrainedPolicy("freight", "lookahead", weights, names, how)


def _score(weights: np.ndarray, setting: Setting, seed: int, number: int) -> float:
    trial = TrainedPolicy("freight", "lookahead", {regime_of(setting): weights})
    batch = Simulation(setting, Policy("lookahead", trial))(seed, range(number, number + 1))
    kpis = {name: np.nan_to_num(values[0]) for name, values in batch.kpis.items()}
    if setting.has_revenue:
        return float(kpis["profit"])
    worst = kpis["wait_max"] * (1 if setting.scenario.on_square else HOUR) / Patience().in_setting(setting)
    fairness = FAIRNESS if regime_of(setting) in ("backlog", "airfields") else 0
    # An urgent delivery counts three times.
    return float(np.log1p(kpis["deliveries"] + 2 * kpis.get("urgent", 0)) - fairness * worst)
