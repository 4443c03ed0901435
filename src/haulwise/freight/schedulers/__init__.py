"""The built-in schedulers. Each is a compiled `schedule(sky, memory)` that gives orders to the idle planes."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.errors import InputError
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.state import Scheduler
from haulwise.freight.schedulers.assignment import assignment, new_board
from haulwise.freight.schedulers.competitive import competitive, new_pilots
from haulwise.freight.schedulers.first_come import Nothing, first_come
from haulwise.freight.schedulers.lookahead import new_lookahead
from haulwise.freight.schedulers.nearest import nearest, new_choices
from haulwise.freight.schedulers.options import FEATURES
from haulwise.freight.schedulers.patience import Patience
from haulwise.kernel.network import network_from
from haulwise.policies.trained import TrainedPolicy

SHIPPED = Path(__file__).parent.parent / "trained"


@cache
def _shipped(model: str) -> dict[str, np.ndarray]:
    files = SHIPPED.glob(f"{model}*.json")
    return {name: array for file in files for name, array in TrainedPolicy.load(file).weights.items()}


def _weights(policy: Policy) -> dict[str, np.ndarray]:
    return policy.source.weights if isinstance(policy.source, TrainedPolicy) else _shipped(policy.source)


def _patience(setting: Setting, policy: Policy) -> float:
    return policy.read_params(Patience).in_setting(setting)


def _first_come(setting: Setting, policy: Policy) -> Scheduler:
    policy.read_params(Keys)
    return Scheduler(first_come, Nothing())


def _nearest(setting: Setting, policy: Policy) -> Scheduler:
    return Scheduler(nearest, new_choices(setting, _patience(setting, policy)))


def _assignment(setting: Setting, policy: Policy) -> Scheduler:
    return Scheduler(assignment, new_board(setting, _patience(setting, policy)))


def _competitive(setting: Setting, policy: Policy) -> Scheduler:
    network = network_from(_weights(policy), len(FEATURES), 1, origin=policy.label)
    return Scheduler(competitive, new_pilots(setting, _patience(setting, policy), network))


def _lookahead(setting: Setting, policy: Policy) -> Scheduler:
    return new_lookahead(setting, _patience(setting, policy), _weights(policy), policy.label)


BUILT_IN: dict[str, tuple[Callable[[Setting, Policy], Scheduler], str]] = {
    "first-come": (_first_come, "each empty plane takes the oldest shipment, however far away"),
    "nearest": (_nearest, "pairs the closest empty plane and pickup first"),
    "competitive": (_competitive, "each pilot chooses for itself, by a shared network trained on time to pickup"),
    "assignment": (_assignment, "optimal matching that counts planes about to be free, and repositions spare ones"),
    "lookahead": (_lookahead, "also plans for the next shipment and what follows each pickup; the best"),
}


def new_scheduler(setting: Setting, policy: Policy) -> Scheduler:
    """For a built-in name or a trained policy. Its memory serves one thread."""
    name = policy.source.model if isinstance(policy.source, TrainedPolicy) else policy.source
    if isinstance(policy.source, TrainedPolicy) and name not in ("competitive", "lookahead"):
        raise InputError(f"{policy.label} is a {name} model. Freight runs competitive and lookahead ones.")
    return BUILT_IN[name][0](setting, policy)
