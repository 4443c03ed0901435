"""Each way to train is `method(scenarios, *, seed, budget)`, and yields the share done and the best policy so far."""

from collections.abc import Callable, Iterator

from haulwise.policies.trained import TrainedPolicy

Checkpoints = Iterator[tuple[float, TrainedPolicy]]
Method = Callable[..., Checkpoints]
