"""How a user declares a dispatcher: the forms that its function may take, and the decorator that gives its traits."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

from haulwise.errors import InputError
from haulwise.policies.own_code.calling import Form

CHOOSES = Form(("picture", "mine", "request"), "returns a station")
CHOOSES_WITH_MEMORY = Form((*CHOOSES.arguments, "params", "memory"), "does the same")
SCORES = Form((*CHOOSES_WITH_MEMORY.arguments, "out"), "fills out[station] with scores")
FORMS = CHOOSES, CHOOSES_WITH_MEMORY, SCORES

MAX_MEMORY = 10_000_000


@dataclass
class UserDispatcher:
    function: Callable[..., Any]
    params: Mapping[str, float] = field(default_factory=dict)
    memory: int = 0
    central: bool = True
    patience: float = 1.0
    window: float | None = None
    compiled: bool = True

    def __post_init__(self) -> None:
        self.__name__ = getattr(self.function, "__name__", type(self.function).__name__)
        self.__wrapped__ = self.function  # where `inspect.signature` looks
        self.serial = uuid4().hex  # the same in the copies that a cluster's workers get
        window_fits = self.window is None or self.window >= 0
        if not (0.1 <= self.patience < math.inf and 0 <= self.memory <= MAX_MEMORY and window_fits):
            raise InputError(
                f"{self.__name__}: patience is at least 0.1, window at least 0, and memory from 0 to {MAX_MEMORY:,}."
            )

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


def dispatcher(function: Callable[..., Any] | None = None, **traits: Any) -> Any:
    """Compile a dispatcher with numba. Use it bare, or with any of these:

    params: names and default values, which `-p file.py:name:key=value` can change.
    memory: the length of its scratch array, which is all zero at the start of each run.
    central: whether trucks are held in a dispatch outage.
    patience: minutes at a broken station before a truck asks again.
    window: how far back `recent` counts its own orders; the scenario's mean delay unless given.
    compiled: False leaves it in Python.
    """
    if function is None:
        return partial(UserDispatcher, **traits)
    return UserDispatcher(function, **traits)
