"""A document with every shorthand spelt out, so that each value has one place in the sheets; and back again."""

from collections.abc import Mapping
from typing import Any

from haulwise.errors import InputError
from haulwise.scenarios.workbook.shapes import Listed, Named, Parts, Shape, Table, Value

DEFAULTS = "(defaults)"  # the name of the row that gives defaults to all the others


def bare(key: str) -> str:
    """Where the longhand keeps a single value that stands for the whole of a key."""
    return f"{key}:bare"


def longhand(value: Any, shape: Shape) -> Any:
    """Raises ValueError at a key or shorthand that the schema does not know."""
    if isinstance(shape, Value):
        return [value] if shape.several and not isinstance(value, list) else value
    if not isinstance(value, Mapping if isinstance(shape, Table | Named) else list | tuple):
        value = shape.in_full(value) or {}
    elif isinstance(shape, Table) and isinstance(value, Mapping):
        value = _told_from_its_shorthand(value, shape)
    if isinstance(shape, Table):
        return _table_in_longhand(shape.model.with_proper_keys(dict(value)), shape)
    if isinstance(shape, Named):
        return {name: longhand(each, shape.item) for name, each in value.items()}
    if isinstance(shape, Listed):
        return [longhand(each, shape.item) for each in value]
    return dict(enumerate(value))


def _told_from_its_shorthand(value: Mapping[str, Any], shape: Table) -> Mapping[str, Any]:
    """A first key alone is read back as a shorthand. Where that would set other keys too, their defaults are stated."""
    first = next(iter(shape.keys))
    if value.keys() != {first} or not shape.accepts(value[first]):
        return value
    return {name: shape.keys[name].default for name in shape.in_full(value[first])} | dict(value)


def _table_in_longhand(given: dict[str, Any], shape: Table) -> dict[str, Any]:
    table = {}
    for name, key in shape.keys.items():
        value = given.pop(name, None)
        if defaults := given.pop(key.about.defaults, None):
            value = {DEFAULTS: defaults, **(value or {})}
        if value is None:
            continue
        if key.bare and key.bare.accepts(value):
            table[bare(name)] = longhand(value, key.bare)
        elif key.bare and isinstance(key.shape, Listed) and key.shape.accepts(value):
            table[name] = longhand(key.shape.in_full(value), key.shape)  # its items may be shorthands too
        else:
            table[name] = longhand(value, key.shape)
    if given:
        raise InputError(f"There is no column for {next(iter(given))}.")
    return table


def shorthand(value: Any, shape: Shape) -> Any:
    """A document as it is written by hand."""
    if isinstance(shape, Table):
        table = _table_in_shorthand(value, shape)
        first = next(iter(shape.keys))
        return table[first] if table.keys() == {first} and shape.accepts(table[first]) else table
    if isinstance(shape, Named):
        return {name: shorthand(each, shape.item) for name, each in value.items()}
    if isinstance(shape, Listed):
        return [shorthand(each, shape.item) for each in value]
    if isinstance(shape, Parts):
        return [value.get(place, "") for place in range(max(value, default=-1) + 1)]
    return value


def _table_in_shorthand(given: Mapping[str, Any], shape: Table) -> dict[str, Any]:
    table = {}
    for name, key in shape.keys.items():
        if key.bare and bare(name) in given:
            table[name] = shorthand(given[bare(name)], key.bare)
        elif name in given:
            table[name] = shorthand(given[name], key.shape)
            if key.about.defaults and DEFAULTS in table[name]:
                table[key.about.defaults] = table[name].pop(DEFAULTS)
    return table
