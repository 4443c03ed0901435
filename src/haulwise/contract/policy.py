"""A policy as the user asked for it, before a world makes sense of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from haulwise.contract.schema import Model, validated


@dataclass(frozen=True)
class Policy:
    label: str  # as the user typed it
    source: Any  # a name among the world's POLICIES, a TrainedPolicy, or the user's own object
    params: Mapping[str, Any] = field(default_factory=dict)

    def read_params(self, model: type[Model]) -> Model:
        return validated(model, self.params, f"policy {self.label}")
