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
        "static": BuiltIn("static", "Follows a fixed plan, with each truck's shovel or each shovel's share set."),
        "nearest": BuiltIn("nearest", "Sends every truck to the nearest working shovel or dump."),
        "mix": BuiltIn(
            "mix", "Draws a shovel at random with fixed shares, given or tuned. It ignores queues.", trainable=True
        ),
        "stale": BuiltIn("stale", "Picks the shovel that seems free soonest, trusting late reports.", trainable=True),
        "corrected": BuiltIn(
            "corrected", "Picks the shovel free soonest, adding its own recent orders to late reports.", trainable=True
        ),
        "as-operated": BuiltIn("as_operated", "Imitates the mine's own dispatching, as it was in the export."),
        "linear-q": BuiltIn(
            "linear_q", "Learns how long each choice takes to get a load, afresh for each setting.", trainable=True
        ),
        "neural": BuiltIn(
            "neural", "A small neural network that weighs the coming queues, trained on many mines.", trainable=True
        ),
        "predictive": BuiltIn(
            "predictive", "Forecasts every queue and picks the least time lost, minding the plan.", trainable=True
        ),
        "lp": BuiltIn("lp", "Plans flows with a linear programme, and sends each truck to the route in most need."),
        "rollout": BuiltIn("rollout", "Simulates what would follow each close choice. Slow.", trainable=True),
        "random": BuiltIn("textbook", "Picks any working shovel or dump, with equal chances."),
        "shortest-queue": BuiltIn("textbook", "Picks the place with the fewest trucks there or on their way."),
        "least-truck-wait": BuiltIn("textbook", "Picks the shortest expected wait on arrival."),
        "least-shovel-wait": BuiltIn(
            "textbook", "Picks the shovel or dump that is expected to run out of trucks first."
        ),
    },
)


def rule_for(scenario: PlannedScenario, policy: Policy) -> Rule:
    if isinstance(policy.source, Rule):
        return policy.source
    if isinstance(policy.source, TrainedPolicy):
        policy = replace(policy, params={**policy.source.params, **policy.params})
    prepare = DISPATCHERS.maker_of(policy) if is_built_in(policy) else users.prepare
    return replace(prepare(scenario, policy), label=policy.label)
