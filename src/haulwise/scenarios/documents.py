"""Finds a scenario's document, and reads it with the user's settings."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from haulwise.contract.schema import Scenario, validated
from haulwise.errors import InputError, suggest
from haulwise.scenarios.settings import assign
from haulwise.scenarios.syntax import read_toml

BUILT_IN = Path(__file__).parent
KINDS = ("haulage", "chain", "freight")

# A built-in name, a file, or the contents of one as a dictionary.
Source = str | Path | Mapping[str, Any]
Kind = TypeVar("Kind", bound=Scenario)


def built_in_names() -> list[str]:
    return sorted(file.stem for file in BUILT_IN.glob("*.toml"))


def scenario_file(name: str | Path) -> Path:
    if Path(name).is_file():
        return Path(name)
    if str(name).lower() in built_in_names():
        return BUILT_IN / f"{str(name).lower()}.toml"
    raise InputError(f"{name} is neither a file nor a built-in scenario. {suggest(str(name), built_in_names())}")


@dataclass(frozen=True)
class Document:
    contents: Mapping[str, Any]
    origin: str  # names it in errors
    folder: Path  # where the files that it names are

    @property
    def kind(self) -> str:
        kind = self.contents.get("kind")
        if kind not in KINDS:
            problem = "kind is missing" if kind is None else f"kind {kind!r} is unknown"
            raise InputError(f'{self.origin}: {problem}. Begin with kind = "haulage", "chain" or "freight".')
        return kind

    def require(self, kind: str, purpose: str) -> "Document":
        if self.kind != kind:
            raise InputError(f"{purpose} is for {kind}, and {self.origin} is a {self.kind} scenario.")
        return self

    def read(self, model: type[Kind], settings: Mapping[str, Any] | None = None) -> Kind:
        document, hints = self._assigned(model, settings)
        try:
            return validated(model, document.contents, document.origin, self.folder)
        except InputError as error:
            raise InputError("\n".join([str(error), *hints])) from None

    def with_settings(self, model: type[Scenario], settings: Mapping[str, Any]) -> "Document":
        return self._assigned(model, settings)[0]

    def _assigned(self, model: type[Scenario], settings: Mapping[str, Any] | None) -> tuple["Document", list[str]]:
        """With hints at settings that may be misspelt."""
        contents, origin, hints = copy.deepcopy(dict(self.contents)), self.origin, []
        if settings:
            for path, value in self._held_fixed(model, settings).items():
                assign(contents, path, value)
            for path, value in settings.items():
                if hint := assign(contents, path, value):
                    hints.append(hint)
            origin += " with " + ", ".join(f"{path}={value}" for path, value in settings.items())
        return Document(contents, origin, self.folder), hints

    def _held_fixed(self, model: type[Scenario], settings: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return model.held_fixed(self.contents, settings.keys(), cache(lambda: self.read(model)))
        except InputError:
            return {}  # the settings may be what makes it a valid scenario


def open_document(source: Source | Document) -> Document:
    if isinstance(source, Document):
        return source
    if isinstance(source, Mapping):
        return Document(source, "the scenario", Path.cwd())
    file = scenario_file(source)
    folder = Path.cwd() if file.parent == BUILT_IN else file.resolve().parent  # where a setting's files are
    return Document({"name": file.stem} | read_toml(file), str(source), folder)


def load_scenario(model: type[Kind], source: Source, settings: Mapping[str, Any] | None = None) -> Kind:
    return open_document(source).read(model, settings)
