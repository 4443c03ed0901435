"""The shape of each key in a schema: a value, a table of keys, a table of names, a list, or a pair or point."""

from dataclasses import dataclass
from functools import cache, cached_property
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import NaiveDatetime, TypeAdapter, ValidationError

from haulwise.contract.about import About, about, plain_type
from haulwise.contract.schema import Keys, Scenario, fields_by_key

Kind = Literal["number", "text", "flag", "flag or text", "time"]
_KINDS: dict[Any, Kind] = {int: "number", float: "number", bool: "flag", NaiveDatetime: "time"}


@dataclass
class Shape:
    annotation: Any  # with its validators

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation)

    def accepts(self, value: Any) -> bool:
        try:
            self._adapter.validate_python(value)
        except ValidationError:
            return False
        return True

    def in_full(self, shorthand: Any) -> Any:
        """What the schema takes a shorthand to mean. Raises ValidationError if it means nothing."""
        return self._adapter.dump_python(self._adapter.validate_python(shorthand), exclude_unset=True, by_alias=True)


@dataclass
class Value(Shape):
    """What one cell holds."""

    kind: Kind
    choices: tuple[str, ...] = ()
    several: bool = False


@dataclass
class Key:
    about: About
    shape: Shape
    required: bool = False
    default: Any = None
    bare: Shape | None = None  # of the single value that may stand for it


@dataclass
class Table(Shape):
    model: type[Keys]
    keys: dict[str, Key]


@dataclass
class Named(Shape):
    item: Shape


@dataclass
class Listed(Shape):
    item: Shape


@dataclass
class Parts(Shape):
    item: Value


@cache
def table_of(model: type[Keys]) -> Table:
    keys = {}
    fields = fields_by_key(model)
    left_out = {about(field).defaults for field in fields.values()}  # they are a row of the sheet that they are for
    if issubclass(model, Scenario):
        left_out.add("kind")
    for name, field in fields.items():
        if name not in left_out:
            told = about(field)
            annotation = Annotated[(field.annotation, *field.metadata)] if field.metadata else field.annotation
            bare = _shape_of(told.bare, About()) if told.bare else None
            default = None if field.is_required() else field.get_default()
            keys[name] = Key(told, _shape_of(annotation, told), field.is_required(), default, bare)
    return Table(model, model, keys)


def _shape_of(annotation: Any, told: About) -> Shape:
    core = plain_type(annotation)
    origin, arguments = get_origin(core), get_args(core)
    if origin is dict:
        return Named(annotation, _shape_of(arguments[1], told))
    if origin is list and told.sheet:
        return Listed(annotation, _shape_of(arguments[0], told))
    if origin is list:
        return Value(annotation, _KINDS.get(plain_type(arguments[0]), "text"), several=True)
    if origin is tuple:
        return Parts(annotation, Value(arguments[0], _KINDS.get(plain_type(arguments[0]), "text")))
    if origin is Literal:
        return Value(annotation, "text", arguments)
    if origin in (Union, UnionType):
        return Value(annotation, "flag or text")
    if isinstance(core, type) and issubclass(core, Keys):
        return Table(annotation, core, table_of(core).keys)
    return Value(annotation, _KINDS.get(core, "text"), told.choices)
