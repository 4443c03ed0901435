"""What the reader calls a setting: "31 T290 trucks", and not `fleets.T290.count = 31`."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from haulwise.contract.about import about, plain_type

# A path, its title on a chart, and its name in a sentence. {0} is whatever name stands for the *.
Names = Sequence[tuple[str, str, str]]

SINGULAR = {"minutes'": "minute's"} | {f"{noun}s": noun for noun in ("truck", "bay", "shift", "day", "shipment")}
NO_UNITS = ("", "count", "share", "times")  # which would add nothing after a figure
_STEP = re.compile(r'"([^"]*)"|([^.\[\]]+)')


def axis_title(schema: type[BaseModel], names: Names, path: str) -> str:
    if found := _find(tuple(names), path):
        title, _, starred = found
        return title.format(*starred)
    words, unit = _from_schema(schema, path)
    return words[:1].upper() + words[1:] + (f" ({unit})" if unit else "")


def setting_name(schema: type[BaseModel], names: Names, path: str, value: Any) -> str:
    is_number = type(value) in (int, float)
    if is_number and (found := _find(tuple(names), path)):
        _, phrase, starred = found
        if value == 1 and phrase.startswith("{value}"):
            phrase = " ".join(SINGULAR.get(word, word) for word in phrase.split())
        return phrase.format(*starred, value=in_words(value))
    words, unit = _from_schema(schema, path)
    if is_number:
        return f"{words} at {in_words(value)} {unit}".strip()
    return f"{words} ({in_words(value)})"


def in_words(value: Any) -> str:
    """A setting's value, without the punctuation of TOML."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.10g}"
    if isinstance(value, Mapping):
        return ", ".join(f"{key.replace('_', ' ')} {in_words(each)}" for key, each in value.items()) or "none"
    if isinstance(value, list | tuple):
        return "; ".join(map(in_words, value)) or "none"
    return str(value)


@cache
def _find(names: tuple[tuple[str, str, str], ...], path: str) -> tuple[str, str, list[str]] | None:
    for pattern, title, phrase in names:
        if found := re.fullmatch(re.escape(pattern).replace(r"\*", r'("[^"]*"|[^.]+)'), path):
            return title, phrase, [name.strip('"') for name in found.groups()]
    return None


@cache
def _from_schema(schema: type[BaseModel], path: str) -> tuple[str, str]:
    """The titles of the keys along a path, with the user's own names as they are; and its unit."""
    words: list[str] = []
    unit, kind = "", plain_type(schema)
    after_a_key = False
    for quoted, bare in _STEP.findall(path):
        step = quoted or bare
        if field := getattr(kind, "model_fields", {}).get(step):
            told = about(field)
            title = step.replace("_", " ") if told.title is None else told.title
            words.append(title if title.isupper() else title.lower())
            unit = unit if told.unit is None else told.unit
            kind = plain_type(field.annotation)
        elif get_origin(kind) in (dict, list):
            if after_a_key:  # "fleet T290", of the fleets
                words[-1] = words[-1].removesuffix("s")
            words.append(step)
            kind = plain_type(get_args(kind)[-1])
        else:
            words.append(step.replace("_", " "))
        after_a_key = field is not None
    is_a_table = hasattr(kind, "model_fields") and "mean" not in kind.model_fields
    return " ".join(filter(None, words)), "" if is_a_table or unit in NO_UNITS else unit
