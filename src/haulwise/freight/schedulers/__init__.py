"""The schedulers. A new one is a file with `prepare(setting, policy) -> Scheduler`, and a line in SCHEDULERS.

Each has a compiled `schedule(sky, memory)` that gives orders to the idle planes. Its memory serves one thread.
"""

from haulwise.policies.catalogue import BuiltIn, Catalogue

SCHEDULERS = Catalogue(
    "freight",
    __name__,
    {
        "first-come": BuiltIn("first_come", "each empty plane takes the oldest shipment, however far away"),
        "nearest": BuiltIn("nearest", "pairs the closest empty plane and pickup first"),
        "competitive": BuiltIn(
            "competitive",
            "each pilot chooses for itself, by a shared network trained on time to pickup",
            trainable=True,
        ),
        "assignment": BuiltIn(
            "assignment", "optimal matching that counts planes about to be free, and repositions spare ones"
        ),
        "lookahead": BuiltIn(
            "lookahead", "also plans for the next shipment and what follows each pickup; the best", trainable=True
        ),
    },
)
