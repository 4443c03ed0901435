"""A scheduler's trained weights: the user's, or those that come with Haulwise."""

from functools import cache
from pathlib import Path

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.policies.trained import TrainedPolicy

SHIPPED = Path(__file__).parent.parent / "trained"


def weights_of(policy: Policy) -> dict[str, np.ndarray]:
    return policy.source.weights if isinstance(policy.source, TrainedPolicy) else _shipped(policy.source)


@cache
def _shipped(model: str) -> dict[str, np.ndarray]:
    files = SHIPPED.glob(f"{model}*.json")
    return {name: array for file in files for name, array in TrainedPolicy.load(file).weights.items()}
