"""What every planner is."""

import time
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from haulwise.chain.model import Chain, State
from haulwise.chain.solving.one_day.solver import DayPlan
from haulwise.contract.schema import Keys
from haulwise.kernel import Floats

OUT_OF_TIME = "The solver ran out of time on some days. It gave the best feasible flows that it had found by then."


class TimedParams(Keys):
    seconds: float | None = Field(default=None, gt=0)  # for one decision; with a limit, results depend on the machine

    def deadline(self) -> float:
        return np.inf if self.seconds is None else time.monotonic() + self.seconds


class Planner:
    """Made afresh for each run. `stream` seeds its own draws, and says nothing of the world's."""

    PARAMS: ClassVar[type[Keys]] = Keys

    def __init__(self, chain: Chain, params: Keys, stream: int) -> None:
        self.chain = chain
        self.rng = np.random.default_rng(stream % 2**64)
        self.notes: list[str] = []  # for the user

    def decide(self, state: State) -> Floats:
        raise NotImplementedError

    def carry_on_from(self, other: Any) -> None:
        """Start from what a planner of the same kind worked out yesterday, if that saves any work."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def accept(self, day: DayPlan) -> Floats:
        """Its flows, with a note for the user if its search was cut short."""
        if day.timed_out:
            self.note(OUT_OF_TIME)
        return day.flows
