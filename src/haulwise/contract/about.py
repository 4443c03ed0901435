"""What a scenario's key means to its user. Workbooks and the workbench's tables are laid out from this alone."""

from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import Field
from pydantic.fields import FieldInfo


class Label(str):
    """The title of a column of names that are not those of machines or places, such as materials."""


@dataclass(frozen=True)
class About:
    help: str = ""  # one line
    unit: str | None = None  # None takes that of the key above it
    title: str | None = None  # the key with spaces, unless given. Stored workbooks have it as a heading, so it stays
    usual: bool = False  # its column is shown even when empty
    refers: bool = False  # it holds names of machines or places
    choices: tuple[str, ...] = ()  # to offer, where its type does not list them
    parts: tuple["About", ...] = ()  # of a pair or a point, or in place of what the keys of a window say

    # For a list or a table of names that has a sheet of its own.
    sheet: str = ""  # {} stands for the kind of row that it belongs to: "{} grades"
    by: tuple[str, ...] = ()  # the titles of its columns of names; for a list, the keys that tell its rows apart
    each: str = ""  # the title of its column of values
    bare: Any = None  # the type of a single value that may stand for it all, and gets a column in the row above
    defaults: str = ""  # the key beside it that gives defaults to all its rows


def key(help: str, default: Any = ..., **more: Any) -> Any:
    """A field of `Keys`. `default` may be a function, and `more` has the rest of `About` and pydantic's limits."""
    about = About(help, **{name: more.pop(name) for name in list(more) if name in About.__dataclass_fields__})
    more["default_factory" if callable(default) else "default"] = default
    extra: dict[str, Any] = {"about": about}
    return Field(json_schema_extra=extra, **more)


def about(field: FieldInfo) -> About:
    extra: Any = field.json_schema_extra or {}
    return extra.get("about", About())


def plain_type(annotation: Any) -> Any:
    """Without its validators, and without None."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated or (origin in (Union, UnionType) and arguments[1:] == (NoneType,)):
        return plain_type(arguments[0])
    return annotation
