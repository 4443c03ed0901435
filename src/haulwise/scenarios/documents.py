"""Finds a scenario's document, and reads it with the user's settings."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from haulwise.contract.schema import MOST_PROBLEMS, BadKeys, Problem, Scenario, dotted, validated
from haulwise.errors import InputError, suggest
from haulwise.scenarios.settings import assign
from haulwise.scenarios.syntax import read_toml
from haulwise.tables.files import WORKBOOKS

if TYPE_CHECKING:
    from haulwise.scenarios.workbook.reading import Reading

BUILT_IN = Path(__file__).parent
KINDS = ("haulage", "chain", "freight")

# A built-in name, a file, or the contents of one as a dictionary.
Source = str | Path | Mapping[str, Any]
Kind = TypeVar("Kind", bound=Scenario)


def built_in_names() -> list[str]:
    return sorted(file.stem for file in BUILT_IN.glob("*.toml"))


def built_in_file(name: str) -> Path:
    return BUILT_IN / f"{name}.toml"


def scenario_file(name: str | Path) -> Path:
    if Path(name).is_file():
        return Path(name)
    if str(name).lower() in built_in_names():
        return built_in_file(str(name).lower())
    raise InputError(f"{name} is neither a file nor a built-in scenario. {suggest(str(name), built_in_names())}")


def is_scenario_file(path: str | Path) -> bool:
    """As against a table, which may be a workbook too."""
    if Path(path).suffix.lower() not in WORKBOOKS:
        return Path(path).suffix.lower() == ".toml"
    from haulwise.scenarios.workbook.files import holds_a_scenario

    return holds_a_scenario(Path(path))


@dataclass(frozen=True)
class Document:
    contents: Mapping[str, Any]
    origin: str  # names it in errors
    folder: Path  # where the files that it names are
    cells: "Reading | None" = None  # where its keys are, if it was read from a workbook
    settings: tuple[str, ...] = ()  # the paths of the keys that have since been set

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
        document, hints = self._assigned(model, settings) if settings else (self, [])
        try:
            return validated(model, document.contents, document.origin, self.folder)
        except BadKeys as error:
            message = "\n".join([document._by_cell(error.problems) or str(error), *hints])
            raise BadKeys(message, error.problems) from None

    def _by_cell(self, problems: Sequence[Problem]) -> str | None:
        """A workbook's problems, unless one is with a setting, which no cell holds."""
        if self.cells is None or any(dotted(problem.path).startswith(self.settings) for problem in problems):
            return None
        from haulwise.scenarios.workbook.files import refusal
        from haulwise.scenarios.workbook.locating import locate

        return str(refusal(self.origin, [locate(problem, self.cells) for problem in problems[:MOST_PROBLEMS]]))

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
        return replace(self, contents=contents, origin=origin, settings=(*self.settings, *(settings or ()))), hints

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
    if file.suffix.lower() in WORKBOOKS:
        return _open_workbook(file, folder)
    return Document({"name": file.stem} | read_toml(file), str(source), folder)


def _open_workbook(file: Path, folder: Path) -> Document:
    from haulwise.scenarios.workbook.files import read_workbook, refusal

    reading = read_workbook(file)
    if reading.mistakes:
        raise refusal(str(file), reading.mistakes)
    contents = {"name": file.stem} | reading.contents
    if reading.unused_sheets:
        unused = f"{file.name}: these sheets were not used: {', '.join(reading.unused_sheets)}."
        contents["notes"] = [*contents.get("notes", []), unused]
    return Document(contents, str(file), folder, reading)


def load_scenario(model: type[Kind], source: Source, settings: Mapping[str, Any] | None = None) -> Kind:
    return open_document(source).read(model, settings)
