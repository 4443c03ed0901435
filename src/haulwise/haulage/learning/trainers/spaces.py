"""What a search can vary: the weights of a small network, or the parameters of a rule."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.errors import InputError
from haulwise.haulage.dispatchers import DISPATCHERS, neural
from haulwise.haulage.dispatchers.predictive.weights import CHARGING_WEIGHT
from haulwise.haulage.estimate.features import feature_set
from haulwise.policies.catalogue import is_built_in
from haulwise.policies.trained import TrainedPolicy

OWN = "own"  # the model of a user's dispatcher, whose code no policy file holds
HIDDEN = 6

# Where a new network starts: the plain rule that its features suggest, with the hidden layer silent.
PLAIN_RULES: dict[str, dict[str, float]] = {
    "raw": {"stale_start": 1, "down": 6},
    "corrected": {"corrected_start": 1, "down": 6},
    "projected": {
        **{"drive": 1, "service": 1, "haul": 1, "back": 0.7, "steering": 1, "too_late": 1, "usual_wait": 4},
        **{"wait": 2, "pushed": 1.2, "deserted": 2, "dump_wait": 1, "dump_pushed": 1, "next_wait": 0.7},
    },
}
NETWORK_SPREADS = {"linear": 0.2, "w0": 0.12, "b0": 0.2, "w1": 0.25}
RULE_SPREAD = 0.3  # as a share of each parameter
SIZE_OF_ZERO = 0.5  # stands for the size of a parameter that starts at zero


@dataclass(frozen=True)
class Space:
    """Points are in standard steps from the start, which is the origin."""

    centre: Mapping[str, np.ndarray]
    spreads: Mapping[str, Any]
    trained: Callable[[dict[str, np.ndarray]], TrainedPolicy]

    @property
    def size(self) -> int:
        return sum(self.centre[name].size for name in self.spreads)

    def at(self, point: np.ndarray) -> TrainedPolicy:
        values, first = dict(self.centre), 0
        for name, spread in self.spreads.items():
            centre = self.centre[name]
            steps = point[first : first + centre.size].reshape(centre.shape)
            values[name] = centre + spread * steps
            first += centre.size
        return self.trained(values)


def runnable(trained: TrainedPolicy, start: Policy | None, label: str = "in training") -> Policy:
    """A user's dispatcher keeps its code, and takes only the tuned parameters."""
    if start and trained.model == OWN:
        return replace(start, label=label, params=trained.settings["params"])
    return Policy(label, trained)


def space_for(start: Policy | None, features: str | None, seed: int, charging: bool) -> Space:
    """Weights that only concern `charging` are left alone in mines that have none."""
    if start is None:
        return _network_space(_new_network(features or "projected", np.random.default_rng(seed)))
    if features:
        raise InputError(f"--features is for a new network, and this search starts from {start.label}. Leave one out.")
    given = {**getattr(start.source, "params", {}), **start.params}  # those declared or tuned, and those typed
    if not is_built_in(start):
        return _parameter_space(start.label, OWN, given, {})
    module = DISPATCHERS.module_of(start)
    trained = start.source if isinstance(start.source, TrainedPolicy) else None
    if module is neural:
        return _network_space(trained or neural.shipped())
    return _rule_space(
        start.label, trained.model if trained else start.source, getattr(module, "Params", Keys), given, charging
    )


def _new_network(features: str, random: np.random.Generator) -> TrainedPolicy:
    columns = feature_set(features).columns
    weights = {
        "linear": np.array([PLAIN_RULES[features].get(column, 0) for column in columns]),
        "w0": random.normal(0, 0.3, (len(columns), HIDDEN)),
        "b0": np.zeros(HIDDEN),
        "w1": np.zeros((HIDDEN, 1)),
        "b1": np.zeros(1),
    }
    return neural.as_policy(weights, features, "tanh")


def _network_space(network: TrainedPolicy) -> Space:
    spreads = {name: spread for name, spread in NETWORK_SPREADS.items() if name in network.weights}
    if "linear" not in spreads:
        raise InputError("A search cannot go on from a policy of ppo or dqn, which has too many weights. Leave out -p.")
    spreads["linear"] *= np.maximum(np.abs(network.weights["linear"]), 1)
    features, activation = network.settings["features"], network.settings["activation"]
    return Space(network.weights, spreads, lambda weights: neural.as_policy(weights, features, activation))


def _rule_space(label: str, name: str, params: type[Keys], given: Mapping[str, Any], charging: bool) -> Space:
    """Its real-valued parameters that have a default or are given, within their bounds."""
    values, bounds = dict(given), {}
    for key, schema in params.model_json_schema()["properties"].items():
        for form in schema.get("anyOf", [schema]):  # an optional parameter has two forms
            number = form.get("items", form)  # a list is described by its items
            if number.get("type") == "number" and (charging or not key.startswith(CHARGING_WEIGHT)):
                bounds[key] = number.get("minimum", -math.inf), number.get("maximum", math.inf)
                if schema.get("default") is not None:
                    values.setdefault(key, schema["default"])
    fixed = {key: value for key, value in values.items() if key not in bounds}
    return _parameter_space(label, name, {key: values[key] for key in bounds if key in values}, bounds, fixed)


def _parameter_space(
    label: str,
    model: str,
    values: Mapping[str, Any],
    bounds: Mapping[str, tuple[float, float]],
    fixed: Mapping[str, Any] | None = None,
) -> Space:
    centre = {key: np.array(value, float) for key, value in values.items() if _is_numeric(value)}
    if not centre:
        raise InputError(
            f"{label} has no parameters to tune. Give the values to start from, as in mix:shares=[1,1,1], or "
            "choose another policy, such as predictive."
        )

    def trained(found: dict[str, np.ndarray]) -> TrainedPolicy:
        params = {**values, **(fixed or {})}
        for key, value in found.items():
            low, high = bounds.get(key, (-math.inf, math.inf))
            params[key] = np.clip(value.round(4), low, high).tolist()
        return TrainedPolicy("haulage", model, {}, {"params": params})

    sizes = {key: np.abs(value).mean() or SIZE_OF_ZERO for key, value in centre.items()}
    return Space(centre, {key: RULE_SPREAD * size for key, size in sizes.items()}, trained)


def _is_numeric(value: Any) -> bool:
    numbers = value if isinstance(value, list) else [value]
    return all(isinstance(each, Real) and not isinstance(each, bool) for each in numbers)
