"""What a question is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from haulwise.workbench.asking.calls import Call
from haulwise.workbench.forms import Field

Values = Mapping[str, Any]  # of a form


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    about: str
    fields: Callable[[Any], Sequence[Field]]  # for a scenario
    call: Callable[[str, Values], Call]  # for a scenario's file. It is made by the worker, so it may simulate


def policy_options(kind: str, leave_out: Sequence[str] = ()) -> dict[str, str]:
    """Only built-in names are offered, so nothing that comes from a browser is run as code."""
    from haulwise.experiment.worlds import world_of

    return {name: f"{name}: {about}" for name, about in world_of(kind).POLICIES.items() if name not in leave_out}


def usual_policies(scenario: Any) -> list[str]:
    from haulwise.experiment.worlds import world_of

    return list(world_of(scenario.kind).default_policies(scenario))
