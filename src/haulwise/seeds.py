"""Which seeds users may give, and which an environment plays."""

import numpy as np

from haulwise.errors import check_whole
from haulwise.kernel.streams import TRAINING_SEEDS


def check_seed(seed: int) -> None:
    check_whole("The seed", seed, 0, TRAINING_SEEDS - 1)


def episode_seed(seed: int | None, random: np.random.Generator) -> int:
    """For an environment's `reset`. With none given, it is one that no report uses."""
    if seed is None:
        return TRAINING_SEEDS + int(random.integers(TRAINING_SEEDS))
    return int(seed) % 2**63
