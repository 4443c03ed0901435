"""The dispatchers. A new one is a file with `prepare(scenario, policy) -> Rule`, and a line in DISPATCHERS."""

from dataclasses import replace

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import users
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.policies.catalogue import BuiltIn, Catalogue, is_built_in
from haulwise.policies.trained import TrainedPolicy

DISPATCHERS = Catalogue(
    "haulage",
    __name__,
    {
        "static": BuiltIn("static", "Follows the static plan: locked trucks, or flow shares."),
        "nearest": BuiltIn("nearest", "Sends every truck to the nearest working shovel or dump."),
        "mix": BuiltIn(
            "mix", "Draws a shovel at random with fixed shares, given or tuned. It ignores queues.", trainable=True
        ),
        "stale": BuiltIn(
            "stale", "Picks the earliest expected start, trusting the late picture as it is.", trainable=True
        ),
        "corrected": BuiltIn(
            "corrected", "The stale rule, with its own recent orders added to the picture.", trainable=True
        ),
        "as-operated": BuiltIn(
            "as_operated", "Behaves like the mine's own dispatching, in a scenario fitted by calibrate."
        ),
        "linear-q": BuiltIn(
            "linear_q", "A linear agent that learns the time until loaded, trained for each setting.", trainable=True
        ),
        "neural": BuiltIn(
            "neural", "A small network over the projected queues, trained across mines and lags.", trainable=True
        ),
        "predictive": BuiltIn(
            "predictive", "Plays every queue forward from the picture, and minds blend and targets.", trainable=True
        ),
        "lp": BuiltIn("lp", "Plans flows with a linear programme, and sends each truck to the route in most need."),
        "rollout": BuiltIn(
            "rollout", "Simulates futures from the picture for each close choice. Slow.", trainable=True
        ),
        "random": BuiltIn("textbook", "Any working shovel or dump, with equal chances."),
        "shortest-queue": BuiltIn("textbook", "The fewest trucks there or on their way."),
        "least-truck-wait": BuiltIn("textbook", "The shortest expected wait on arrival."),
        "least-shovel-wait": BuiltIn("textbook", "The shovel or dump that is expected to run out of trucks first."),
    },
)


def rule_for(scenario: PlannedScenario, policy: Policy) -> Rule:
    if isinstance(policy.source, Rule):
        return policy.source
    if isinstance(policy.source, TrainedPolicy):
        policy = replace(policy, params={**policy.source.params, **policy.params})
    prepare = DISPATCHERS.maker_of(policy) if is_built_in(policy) else users.prepare
    return replace(prepare(scenario, policy), label=policy.label)
