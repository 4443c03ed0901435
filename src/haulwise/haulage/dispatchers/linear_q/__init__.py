"""A linear estimate of the time until a truck is loaded, learnt from each finished load. Dumps go as in `corrected`."""

import numpy as np
from pydantic import Field

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.errors import InputError
from haulwise.haulage.dispatch.rule import NoParams, Rule
from haulwise.haulage.dispatchers.linear_q.agent import FEATURES_VERSION, SHARED, agent_rule, agent_with
from haulwise.haulage.dispatchers.linear_q.lessons import EPISODES, lessons
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.policies.trained import TrainedPolicy


class Params(Keys):
    seed: int = Field(default=0, ge=0, lt=TRAINING_SEEDS)
    episodes: int = Field(default=EPISODES, ge=1, le=1_000_000)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    if isinstance(trained := policy.source, TrainedPolicy):
        policy.read_params(NoParams)
    else:
        params = policy.read_params(Params)
        for lesson in lessons([scenario.without_outages()], params.seed, params.episodes):
            trained = lesson.averaged
    return agent_rule(scenario.layout.mine, agent_with(_weights_for(scenario, trained, policy.label)))


def _weights_for(scenario: PlannedScenario, trained: TrainedPolicy, label: str) -> np.ndarray:
    names, version = trained.settings.get("shovels"), trained.settings.get("features_version")
    if version != FEATURES_VERSION:
        raise InputError(
            f"{label} reads version {version} of linear-q's features. Upgrade Haulwise, or train it again."
        )
    shared, own = (trained.weights.get(part, np.zeros(0)) for part in ("shared", "shovels"))
    if not isinstance(names, list) or (shared.shape, own.shape) != ((SHARED,), (len(names),)):
        raise InputError(f"{label} should have {SHARED} shared weights, and one for each shovel. Train it again.")
    if not np.abs(np.append(shared, own)).max() < 1e100:
        raise InputError(f"{label} has weights that are not finite. Train it again.")
    if unknown := [name for name in scenario.shovels if name not in names]:
        raise InputError(
            f"{label} does not fit {scenario.name}: it was trained for the shovels {', '.join(map(str, names))}, "
            f"and has no weight for {unknown[0]}. Train one for this mine."
        )
    return np.append(shared, [own[names.index(name)] for name in scenario.shovels])
