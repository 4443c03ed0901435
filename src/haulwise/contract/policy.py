"""A policy as the user asked for it, before a world makes sense of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from haulwise.contract.schema import Model, validated


@dataclass(frozen=True)
class Policy:
    label: str  # as the user typed it
    source: Any  # a name among the world's POLICIES, a TrainedPolicy, or the user's own object
    params: Mapping[str, Any] = field(default_factory=dict)
    contents: str = field(default_factory=lambda: uuid4().hex)  # a hash of the files that it came from, if any
    on_trial: bool = False  # one of a search's many candidates, so preparing it must be quick
    files_read: Mapping[str, str] = field(default_factory=dict)  # by its own code so far, with their checksums

    def identity(self) -> str:
        """Differs whenever runs could. An object from a running program is never taken to be the same again."""
        origin = self.source if isinstance(self.source, str) else self.contents
        return repr((origin, self.params))

    def read_params(self, model: type[Model]) -> Model:
        return validated(model, self.params, f"policy {self.label}")
