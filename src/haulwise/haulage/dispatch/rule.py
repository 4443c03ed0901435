"""What every dispatcher is: one function that scores the candidates of a request, where the lowest wins."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from haulwise.contract.schema import Keys
from haulwise.haulage.dispatch.charging import by_threshold
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Bundle, Floats


class NoParams(Keys):
    pass


class Scratch(Bundle):
    values: Floats


def scratch(size: int) -> Callable[[], Bundle]:
    return lambda: Scratch(values=np.zeros(size))


class Dispatcher(Bundle):
    """A `Rule` as compiled code sees it, with the memory of one simulation or advisor."""

    score: Callable[[Picture, PaperMine, Request, Bundle, Bundle, Floats], None]
    on_loaded: Callable[[Picture, Bundle, Bundle, int, float], None]  # params, memory, truck, minutes since it left
    charge: Callable[[Picture, PaperMine, Request, Bundle, Bundle], int]
    params: Bundle
    memory: Bundle
    central: bool
    patience: float
    learns: bool
    plans_flows: bool
    in_python: bool
    leaves_gaps: bool  # it need not score every candidate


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
    charge: Callable[..., int] = by_threshold  # an `entry`: (picture, mine, request, params, memory) -> a depot
    in_python: bool = False
    scores_minutes: bool = False  # so that advice can say how much of a score is driving, queue and plan
    own: bool = False  # a user wrote it, so an error in it is bad input
    label: str = "the dispatcher"

    def started(self, gauges: bool = False) -> Dispatcher:
        """Its charging rule is compiled only for a mine that has `gauges`."""
        return Dispatcher(
            score=None if self.in_python else self.score,
            on_loaded=self.on_loaded,
            charge=self.charge if gauges else None,
            params=self.params,
            memory=self.memory(),
            central=self.central,
            patience=self.patience,
            learns=self.on_loaded is not None,
            plans_flows=self.planner is not None,
            in_python=self.in_python,
            leaves_gaps=self.own or self.in_python,
        )
