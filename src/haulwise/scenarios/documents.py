"""Reads TOML and JSON files, finds a scenario's document, and applies the user's settings to it."""

import copy
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from haulwise.contract.schema import Scenario, validated
from haulwise.errors import InputError, suggest
from haulwise.tables.files import check_input

BUILT_IN = Path(__file__).parent
KINDS = ("haulage", "chain", "freight")
MAX_BYTES = 20_000_000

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


def read_toml(file: Path) -> dict[str, Any]:
    check_input(file, "a TOML file", MAX_BYTES)
    try:
        text = file.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError(
            f"{file} is not UTF-8 text. Save it as UTF-8. If PowerShell's > wrote it, use `show -o FILE` instead."
        ) from None
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+), column (\d+)\)$", str(error))  # only Python 3.14 has them as attributes
        found = _quote(text, int(place[1]), int(place[2])) if place else ""
        raise InputError(f"{file} is not valid TOML: {error}{found}.") from None


def read_json_object(file: Path) -> dict[str, Any]:
    """Raises ValueError with the reason, for the caller to say what the file should have been."""
    try:
        document = json.loads(file.read_bytes())
    except json.JSONDecodeError as error:
        reason = f"it is not valid JSON: {error.msg} (at line {error.lineno}, column {error.colno})"
        found = _quote(error.doc, error.lineno, error.colno)
        raise ValueError(reason + found if error.doc.strip() else "it is empty") from None
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(document, dict):
        raise ValueError("it holds no table of keys")
    return document


def _quote(text: str, line: int, column: int) -> str:
    """The text around a syntax error, with what cannot be seen, such as a no-break space, spelt out."""
    near = text.split("\n", line)[line - 1][max(column - 40, 0) : column + 40].strip(" \t\r")
    shown = "".join(each if each.isprintable() else f"<U+{ord(each):04X}>" for each in near)
    return f", near '{shown}'" if shown else ""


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
        contents = copy.deepcopy(dict(self.contents))
        for path, value in self._held_fixed(model, settings).items() if settings else ():
            _assign(contents, path, value)
        hints = [hint for path, value in (settings or {}).items() if (hint := _assign(contents, path, value))]
        changes = ", ".join(f"{path}={value}" for path, value in (settings or {}).items())
        try:
            return validated(model, contents, self.origin + f" with {changes}" * bool(changes), self.folder)
        except InputError as error:
            raise InputError("\n".join([str(error), *hints])) from None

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


def _assign(contents: dict[str, Any], path: str, value: Any) -> str | None:
    """Set a key such as `outages[1].start`. Gives a hint if it had to add a table that may be a misspelling."""
    parts = re.findall(r'"([^"]*)"|\[(\d+)\]|([^.\[\]]+)', path)
    steps: list[Any] = [int(index) - 1 if index else quoted or bare.strip() for quoted, index, bare in parts]
    table: Any = contents
    hint = None
    for depth, step in enumerate(steps, start=1):
        fits = isinstance(table, list) and 0 <= step < len(table) if isinstance(step, int) else isinstance(table, dict)
        if not fits:
            break
        if depth == len(steps):
            table[step] = copy.deepcopy(value)
            return hint
        if isinstance(table, dict) and step not in table:
            if table and depth > 1:
                hint = f"The scenario has no {step} there. {suggest(step, table)}"
            table[step] = {}
        table = table[step]
    raise InputError(f"{path!r} cannot be set: the scenario has no such table or item. Set the whole value instead.")
