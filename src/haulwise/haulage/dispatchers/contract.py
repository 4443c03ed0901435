"""What every dispatcher is: one function that scores the candidates of a request, where the lowest wins."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from haulwise.contract.schema import Keys
from haulwise.haulage.engine.state import Dispatcher
from haulwise.haulage.picture import Picture
from haulwise.kernel import Bundle, Floats


class NoParams(Keys):
    pass


class Scratch(Bundle):
    values: Floats


def scratch(size: int) -> Callable[[], Bundle]:
    return lambda: Scratch(values=np.zeros(size))


@dataclass(frozen=True)
class Rule:
    """A dispatcher made ready for one scenario. Each dispatcher's module has `prepare(scenario, policy) -> Rule`."""

    # score(picture, mine, request, params, memory, out): an `entry`, or a Python function if `in_python`.
    score: Callable[..., None]
    params: Bundle = field(default_factory=Bundle)  # shared by all runs
    memory: Callable[[], Bundle] = Bundle  # makes its scratch space, which every run gets as it was made
    central: bool = True  # so trucks are held in a dispatch outage
    patience: float = 1.0  # minutes at a broken station before a truck asks again
    window: float = 0.0  # how far back the picture counts its own orders, in `recent`
    planner: Callable[[Picture], None] | None = None  # fills `picture.flows` whenever equipment comes or goes
    on_loaded: Callable[..., None] | None = None  # an `entry`: (picture, params, memory, truck, minutes since it left)
    in_python: bool = False
    own: bool = False  # a user wrote it, so an error in it is bad input
    label: str = "the dispatcher"

    def started(self) -> Dispatcher:
        return Dispatcher(
            score=None if self.in_python else self.score,
            on_loaded=self.on_loaded,
            params=self.params,
            memory=self.memory(),
            central=self.central,
            patience=self.patience,
            learns=self.on_loaded is not None,
            uses_plan=self.planner is not None,
            in_python=self.in_python,
            leaves_gaps=self.own or self.in_python,
        )
