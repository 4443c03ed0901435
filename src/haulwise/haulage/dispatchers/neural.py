"""A small trained network that scores each candidate with the same weights, and so fits any number of shovels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import NoParams, Rule
from haulwise.haulage.dispatchers.predictive import usual_prices
from haulwise.haulage.estimate.features import (
    FEATURE_SETS,
    VERSION,
    VERSIONS,
    Features,
    blank_features,
    describe,
    sees_the_plan,
    window_for,
)
from haulwise.haulage.estimate.features.projected import DRIVE
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.estimate.steering import Steering, blank_steering, keep_prices_current, plan_cost
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.optimise.rehearsal import remembered
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.plan.pricing import rehearse
from haulwise.kernel import Bundle, Floats, entry
from haulwise.kernel.network import Network, evaluate, network_from
from haulwise.policies.trained import TrainedPolicy

SHIPPED = Path(__file__).with_name("neural.json")
LARGEST_WEIGHT = 1e6


@dataclass(frozen=True)
class Scorer:
    """A policy's weights, once they are checked. Those with one identity are the same."""

    identity: str
    features: str
    version: int  # of those
    network: Callable[[], Network] = field(compare=False)
    linear: np.ndarray = field(compare=False)


class Memory(Bundle, forward=True):
    features: Features
    network: Network
    linear: Floats  # [column]: weights that pass the network by
    steering: Steering  # the plan's prices, where they are added to its scores
    minute_weight: float  # what a minute adds to a score


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Memory, out: Floats) -> None:
    describe(picture, mine, request, memory.features)
    for k in range(request.count):
        station, total = request.shortlist[k], 0.0
        for column in range(len(memory.linear)):
            value = memory.features.rows[station, column]
            memory.network.values[0, column] = value
            total += memory.linear[column] * value
        out[station] = total + evaluate(memory.network)
    if memory.minute_weight > 0:
        keep_prices_current(picture, mine, memory.steering)
        for station in request.candidates:
            out[station] += memory.minute_weight * plan_cost(picture, mine, memory.steering, request, station)


def as_policy(weights: Mapping[str, np.ndarray], features: str, activation: str) -> TrainedPolicy:
    settings = {"features": features, "features_version": VERSION, "activation": activation}
    return TrainedPolicy(
        "haulage", "neural", {name: np.round(np.asarray(array, float), 6) for name, array in weights.items()}, settings
    )


@cache
def shipped() -> TrainedPolicy:
    return TrainedPolicy.load(SHIPPED)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    trained = policy.source if isinstance(policy.source, TrainedPolicy) else shipped()
    name, version, activation = (trained.settings.get(key) for key in ("features", "features_version", "activation"))
    if name not in list(FEATURE_SETS) or version not in VERSIONS:
        raise InputError(
            f"{policy.label} reads version {version} of the features {name!r}, which this Haulwise does not have. "
            "Upgrade Haulwise, or train it again."
        )
    columns = len(FEATURE_SETS[str(name)].columns)
    network = partial(network_from, trained.weights, columns, 1, str(activation), policy.label)
    linear = trained.weights.get("linear", np.zeros(columns))
    if linear.shape != (columns,):
        raise InputError(f"{policy.label} has {linear.size} linear weights for {columns} features. Train it again.")
    if not np.abs(np.append(network().weights, linear)).max() <= LARGEST_WEIGHT:
        raise InputError(f"{policy.label} has weights beyond {LARGEST_WEIGHT:,.0f}. Train it again.")
    scorer = Scorer(policy.identity(), str(name), int(version), network, linear)
    if scenario.plan is None or not sees_the_plan(scorer.features, scorer.version):
        return _rule(scenario.layout.mine, scorer, None)
    prices = usual_prices(scenario) if policy.on_trial else _rehearsed(scenario, scorer)
    return _rule(scenario.layout.mine, scorer, prices)


@remembered
def _rehearsed(scenario: PlannedScenario, scorer: Scorer) -> Prices:
    prices = usual_prices(scenario)
    assert prices is not None
    return rehearse(scenario, partial(_rule, scenario.layout.mine, scorer), prices)


def _rule(mine: PaperMine, scorer: Scorer, prices: Prices | None) -> Rule:
    return Rule(score, memory=partial(_memory, mine, scorer, prices), window=window_for(mine, scorer.features))


def _memory(mine: PaperMine, scorer: Scorer, prices: Prices | None) -> Memory:
    """A searched network has a weight for a minute of driving, and the plan's prices are added at that weight.

    So it keeps to a plan though it was trained on mines with none. Any other sees the prices among its features.
    """
    linear = scorer.linear
    added = prices is not None and linear[DRIVE] > 0
    features = blank_features(mine, scorer.features, None if added else prices, scorer.version)
    return Memory(
        features=features,
        network=scorer.network(),
        linear=linear.copy(),
        steering=blank_steering(mine, prices if added else None, feed_crushers=False),
        minute_weight=linear[DRIVE] / features.context.pace if added else 0.0,
    )
