"""The base of every scenario format, and its error messages."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, NoReturn, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic.fields import FieldInfo

from haulwise.contract import naming
from haulwise.errors import InputError, suggest
from haulwise.tables.files import check_confined
from haulwise.wording import listed

MOST_PROBLEMS = 5  # in one message


class Keys(BaseModel):
    """A table of a scenario file. A validator raises ValueError with a sentence that says what to change."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = fields_by_key(cls)
            for name, value in given.items():
                if name not in known:
                    raise ValueError(f"unknown key {name}. {suggest(name, known)}")
                if isinstance(value, bool) and known[name].annotation in (int, float):
                    raise ValueError(f"{name} must be a number, not {str(value).lower()}.")
        return given

    @classmethod
    def with_proper_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Moves any value that may be written under another key to its own."""
        return given


@cache
def fields_by_key(keys: type[Keys]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in keys.model_fields.items()}


class Scenario(Keys):
    SETTING_NAMES: ClassVar[naming.Names] = ()  # any other setting is called after the titles of its keys

    kind: str
    name: str = "Unnamed"

    def identity(self, leaving_out: set[str] | None = None) -> str:
        """Differs whenever runs could: it covers the keys, and the contents of the files that they name."""

        def contents(value: Any) -> str:
            return hashlib.sha256(value.read_bytes()).hexdigest() if isinstance(value, Path) else repr(value)

        return json.dumps(self.model_dump(exclude_unset=True, exclude=leaving_out), default=contents)

    @classmethod
    def held_fixed(
        cls, contents: Mapping[str, Any], paths: Collection[str], read: Callable[[], Self]
    ) -> dict[str, Any]:
        """Settings to apply before the user's at `paths`, which keep what the document implies as it is written."""
        return {}

    def axis_title(self, path: str) -> str:
        """What a chart calls a swept setting."""
        return naming.axis_title(type(self), self.SETTING_NAMES, path)

    def setting_name(self, path: str, value: Any) -> str:
        """What a sentence calls one value of a setting."""
        return naming.setting_name(type(self), self.SETTING_NAMES, path, value)

    def describe(self, settings: Mapping[str, Any]) -> str:
        """How a sentence about these settings begins."""
        return "With " + listed([self.setting_name(path, value) for path, value in settings.items()])


def _beside_scenario(path: Any, info: ValidationInfo) -> Any:
    folder = (info.context or {}).get("folder", Path())
    if isinstance(path, str):
        path = folder / path
    if isinstance(path, Path):
        check_confined(path)
    return path


# A file that a scenario names, relative to the scenario's own folder.
NamedFile = Annotated[Path, BeforeValidator(_beside_scenario)]

Model = TypeVar("Model", bound=BaseModel)


class Problem(NamedTuple):
    path: tuple[str | int, ...]  # of the key, with places in lists counted from 0
    text: str  # goes on from the key's name, as in " is missing. Add it."; or is a sentence, if there is no key

    def __str__(self) -> str:
        return dotted(self.path) + self.text


class BadKeys(InputError):
    """A document that its schema refuses."""

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = problems


def refuse(problems: Sequence[Problem]) -> NoReturn:
    """For a validator of a whole table, so that each sentence is reported at its own key."""
    errors: list[Any] = [
        {"type": "value_error", "loc": path, "input": None, "ctx": {"error": text}} for path, text in problems
    ]
    raise ValidationError.from_exception_data("Keys", errors)


def dotted(path: Sequence[str | int]) -> str:
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def validated(model: type[Model], document: Mapping[str, Any], origin: str, folder: Path = Path()) -> Model:
    """Read a document as `model`. `origin` names it in errors."""
    try:
        return model.model_validate(document, context={"folder": folder})
    except ValidationError as error:
        problems = list(dict.fromkeys(_problems(error)))
        raise BadKeys("\n".join(f"{origin}: {problem}" for problem in problems[:MOST_PROBLEMS]), problems) from None


def _problems(error: ValidationError) -> Iterator[Problem]:
    for problem in error.errors():
        path = problem["loc"]
        if problem["type"] == "missing":
            yield Problem(path, " is missing. Add it.")
        elif problem["type"] == "value_error":
            sentence = str(problem["ctx"]["error"])
            yield Problem(path, f": {sentence}" if path else sentence)
        elif problem["type"] in ("model_type", "dict_type"):
            yield Problem(path, f" should be a table of keys, not {problem['input']!r:.60}.")
        else:
            yield Problem(path, f" {problem['msg'].removeprefix('Input ')}, not {problem['input']!r:.60}.")
