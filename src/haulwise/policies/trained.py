"""Trained policies on disk: plain JSON with a format version and a checksum."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from haulwise.errors import InputError
from haulwise.scenarios.syntax import read_json_object
from haulwise.tables.files import check_input, replacing

FORMAT = "haulwise-policy"
VERSION = 1
MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class TrainedPolicy:
    kind: str  # of scenario
    model: str  # which of that world's policies reads the weights; it checks their shapes
    weights: dict[str, np.ndarray]
    settings: dict[str, Any] = field(default_factory=dict)  # whatever else the model needs
    training: dict[str, Any] = field(default_factory=dict)  # how it was made, for people

    @property
    def params(self) -> dict[str, Any]:
        """The parameters of a rule, where a search has tuned those."""
        return self.settings.get("params", {})

    def save(self, path: str | Path) -> None:
        body = vars(self) | {"weights": {name: np.asarray(array).tolist() for name, array in self.weights.items()}}
        with replacing(path) as draft:
            document = {"format": FORMAT, "version": VERSION, "sha256": _checksum(body), **body}
            draft.write_text(json.dumps(document, allow_nan=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> "TrainedPolicy":
        check_input(path, "a policy file", MAX_BYTES)
        try:
            body = read_json_object(Path(path))
            if body.pop("format") != FORMAT:
                raise ValueError("it has another format")
            version = body.pop("version")
            if version != VERSION:
                raise ValueError(f"it has format version {version!r:.20}, and this Haulwise reads {VERSION}")
            if body.pop("sha256") != _checksum(body):
                raise ValueError("its contents do not match its checksum")
            parts = body["settings"], body["training"], body["settings"].get("params", {})
            if not isinstance(body["model"], str) or not all(isinstance(part, dict) for part in parts):
                raise ValueError("its model is not a name, or its settings are not a table")
            body["weights"] = {name: np.array(values, float) for name, values in body["weights"].items()}
            return cls(**body)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            advice = "Use the file as `haulwise train` wrote it, or train it again."
            raise InputError(f"{path} is damaged or is not a policy file: {reason}. {advice}") from None


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True, allow_nan=False).encode()).hexdigest()
