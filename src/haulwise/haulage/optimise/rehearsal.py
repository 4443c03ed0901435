"""What is shared by all that is worked out by simulating a mine before its reported runs."""

import math
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.estimate.trips import typical_cycle

KEPT = 256  # answers of each function
MOST_RUNS = 2000

Answer = TypeVar("Answer")


def remembered(work: Callable[..., Answer]) -> Callable[..., Answer]:
    """Does `work(scenario, ...)` once for each mine, and never shows it the outages that nobody is told of."""
    return _remembering(work, heeds_telemetry=True)


def remembered_on_paper(work: Callable[..., Answer]) -> Callable[..., Answer]:
    """The same, for work on which telemetry has no bearing. A sweep of lags then does it only once."""
    return _remembering(work, heeds_telemetry=False)


def _remembering(work: Callable[..., Answer], heeds_telemetry: bool) -> Callable[..., Answer]:
    answers: dict[Any, Answer] = {}
    locks: dict[Any, threading.Lock] = {}  # so that a thread waits for work that another has begun

    @wraps(work)
    def recall(scenario: BuiltScenario, *arguments: Any) -> Answer:
        key = scenario.mine_identity, scenario.telemetry.model_dump_json() if heeds_telemetry else "", arguments
        with locks.setdefault(key, threading.Lock()):
            if (answer := answers.get(key)) is None:
                if len(answers) >= KEPT:
                    answers.clear()
                    locks.clear()
                answer = answers[key] = work(scenario.without_outages(), *arguments)
        return answer

    return recall


def loads_a_run(scenario: BuiltScenario) -> float:
    """Roughly."""
    mine = scenario.layout.mine
    by_shovels = (1 / np.min(mine.service[:, mine.shovels], axis=0)).sum()
    return 0.7 * mine.horizon * min(len(mine.trucks) / typical_cycle(mine), by_shovels)


def runs_for(scenario: BuiltScenario, loads: float, first: int = 0) -> range:
    """The runs that make about this many loads."""
    return range(first, first + min(math.ceil(loads / loads_a_run(scenario)), MOST_RUNS))
