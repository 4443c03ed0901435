"""The fields of a form, which the page draws; and the checking of what comes back. Nothing else gets through."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from haulwise.errors import InputError
from haulwise.workbench.project import Project


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Literal["number", "whole", "numbers", "text", "flag", "choice", "choices", "file", "files"]
    default: Any = None
    help: str = ""
    unit: str = ""
    required: bool = False
    options: Mapping[str, str] = field(default_factory=dict)  # each value, and what the page shows for it
    least: float = 0
    most: float = 1e9


class FieldError(InputError):
    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


def read_form(fields: Sequence[Field], given: Mapping[str, Any], project: Project) -> dict[str, Any]:
    """An empty field is None. One that is left out has its default."""
    values = {}
    for each in fields:
        typed = given.get(each.name, each.default)
        try:
            values[each.name] = None if typed in (None, "", []) else _read(each, typed, project)
            if each.required and values[each.name] is None:
                raise ValueError("is empty. Fill it in.")
        except ValueError as error:
            raise FieldError(f"{each.label} {error}", each.name) from None
    return values


def _read(field: Field, typed: Any, project: Project) -> Any:
    if field.kind == "flag":
        return typed is True
    if field.kind == "numbers":
        return list(dict.fromkeys(_number(field, each) for each in re.split(r"[\s,;]+", str(typed)) if each))
    if field.kind in ("choices", "files"):
        return list(
            dict.fromkeys(_one(field, str(each), project) for each in (typed if isinstance(typed, list) else [typed]))
        )
    return _one(field, str(typed).strip(), project)


def _one(field: Field, text: str, project: Project) -> Any:
    if field.kind in ("number", "whole"):
        return _number(field, text)
    if field.kind in ("file", "files"):
        return project.file(text).name
    if field.kind != "text" and text not in field.options:
        raise ValueError(f"cannot be {text}. Choose from the list.")
    return text


def _number(field: Field, text: str) -> float:
    from haulwise.scenarios.workbook.values import read_number

    number = read_number(text, field.unit)
    if field.kind == "whole" and not isinstance(number, int):
        raise ValueError(f"should be a whole number, not {text}.")
    if not field.least <= number <= field.most:
        raise ValueError(f"should be from {field.least:,.10g} to {field.most:,.10g}, not {text}.")
    return number
