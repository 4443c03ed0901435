"""The built-in dispatchers. A new one is a file with a `prepare` function, and a line in BUILT_IN."""

from dataclasses import replace
from importlib import import_module

from haulwise.contract.policy import Policy
from haulwise.errors import InputError, suggest
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.policies.trained import TrainedPolicy

# name: (module, what it does)
BUILT_IN = {
    "static": ("static", "Follows the static plan: locked trucks, or flow shares."),
    "nearest": ("nearest", "Sends every truck to the nearest working shovel or dump."),
    "mix": ("mix", "Draws a shovel at random with fixed shares, given or tuned. It ignores queues."),
    "stale": ("stale", "Picks the earliest expected start, trusting the late picture as it is."),
    "corrected": ("corrected", "The stale rule, with its own recent orders added to the picture."),
    "as-operated": ("as_operated", "Behaves like the mine's own dispatching, in a scenario fitted by calibrate."),
    "linear-q": ("linear_q", "A linear agent that learns the time until loaded, trained for each setting."),
    "neural": ("neural", "A small network over the projected queues, trained across mines and lags."),
    "predictive": ("predictive", "Plays every queue forward from the picture, and minds blend and targets."),
    "lp": ("lp", "Plans flows with a linear programme, and sends each truck to the route in most need."),
    "rollout": ("rollout", "Simulates futures from the picture for each close choice. Slow."),
    "random": ("textbook", "Any working shovel or dump, with equal chances."),
    "shortest-queue": ("textbook", "The fewest trucks there or on their way."),
    "least-truck-wait": ("textbook", "The shortest expected wait on arrival."),
    "least-shovel-wait": ("textbook", "The shovel or dump that is expected to run out of trucks first."),
}


def rule_for(scenario: PlannedScenario, policy: Policy) -> Rule:
    source = policy.source
    if isinstance(source, Rule):
        return source
    name = source.model if isinstance(source, TrainedPolicy) else source
    if isinstance(name, str) and name not in BUILT_IN:
        raise InputError(f"policy {policy.label}: there is no dispatcher called {name}. {suggest(name, BUILT_IN)}")
    if isinstance(source, TrainedPolicy):  # a rule that a search has tuned
        policy = replace(policy, params=source.settings.get("params", {}) | dict(policy.params))
    module = import_module(f"{__name__}.{BUILT_IN[name][0] if isinstance(name, str) else 'users'}")
    return replace(module.prepare(scenario, policy), label=policy.label)
