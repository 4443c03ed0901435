"""Each way to train is `method(scenarios, *, seed, budget)`, and yields the share done and the best policy so far."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec

from haulwise.contract.trained import TrainedPolicy

Checkpoints = Iterator[tuple[float, TrainedPolicy]]
Method = Callable[..., Checkpoints]


def methods_for(kind: str) -> Mapping[str, Method]:
    """Haulage's are here, and any other world's in its own `training` module."""
    if kind != "haulage":
        return import_module(f"haulwise.{kind}.training").METHODS if find_spec(f"haulwise.{kind}.training") else {}
    from haulwise.learning import deep, linear, search

    return {"search": search.search, "linear-q": linear.linear_q, "ppo": deep.ppo, "dqn": deep.dqn}
