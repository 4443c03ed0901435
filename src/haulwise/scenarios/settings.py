"""Settings as users type them, the grid that they sweep, and how one changes a document."""

import copy
import itertools
import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from haulwise.errors import InputError, suggest

MAX_COMBINATIONS = 10_000
_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?::(?P<step>{_NUMBER}))?")


def parse_settings(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """`path=a,b,c` and `path=20..30`, or with a step `path=0..30:5`."""
    settings = {}
    for assignment in assignments:
        path, _, values = (part.strip() for part in assignment.partition("="))
        if not path or not values:
            raise InputError(f"The setting {assignment!r} should look like fleets.AHT.count=30.")
        if path in settings:
            raise InputError(f"{path} is set twice. To sweep it, write {path}=a,b.")
        settings[path] = [value for item in split_commas(values) for value in _expand(item)]
    return settings


def split_commas(text: str) -> Iterator[str]:
    """Split at the commas that are outside brackets and quotes."""
    depth, start = 0, 0
    for token in re.finditer(r""""[^"]*"|'[^']*'|[\[\]{},]""", text):
        depth += {"[": 1, "{": 1, "]": -1, "}": -1}.get(token[0], 0)
        if token[0] == "," and depth == 0:
            yield text[start : token.start()].strip()
            start = token.end()
    yield text[start:].strip()


def parse_value(text: str) -> Any:
    """A TOML value, or else the text itself."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def _expand(item: str) -> list[Any]:
    span = _RANGE.fullmatch(item)
    if span is None:
        return [parse_value(item)]
    first, last, step = (Decimal(part) for part in span.groups(default="1"))
    whole = all(number == int(number) for number in (first, last, step))
    if last < first or step <= 0 or not (whole or span["step"]):
        raise InputError(f"The range {item} should look like 20..30, or with a step like 0..1:0.25.")
    if (last - first) / step >= MAX_COMBINATIONS:
        raise InputError(f"The range {item} has more than {MAX_COMBINATIONS:,} values. Give a step, as in 0..1000:50.")
    values = [first + k * step for k in range(int((last - first) / step) + 1)]
    return [int(value) if whole else float(value) for value in values]


def choices(settings: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    """The values of each setting. A list, tuple, range or array is a sweep."""
    lists = {}
    for path, given in (settings or {}).items():
        values = given if isinstance(given, list | tuple | range | np.ndarray) else [given]
        if not 0 < len(values) <= MAX_COMBINATIONS:
            raise InputError(f"{path} has {len(values):,} values. Give from 1 to {MAX_COMBINATIONS:,}.")
        lists[path] = [value.item() if isinstance(value, np.generic) else value for value in values]
    return lists


def grid(settings: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    lists = choices(settings)
    size = math.prod(map(len, lists.values()))
    if size > MAX_COMBINATIONS:
        raise InputError(f"These settings make {size:,} combinations. Sweep at most {MAX_COMBINATIONS:,}.")
    return [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]


def assign(contents: dict[str, Any], path: str, value: Any) -> str | None:
    """Set a key such as `outages[1].start`. Gives a hint if it had to add a table that may be a misspelling."""
    steps = _steps(path)
    table: Any = contents
    hint = None
    for depth, step in enumerate(steps, start=1):
        if not _can_step(table, step):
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


def _steps(path: str) -> list[Any]:
    """Its keys, which may be quoted, and its places in lists, which users count from 1."""
    steps: list[Any] = []
    for quoted, place, bare in re.findall(r'"([^"]*)"|\[(\d+)\]|([^.\[\]]+)', path):
        steps.append(int(place) - 1 if place else (quoted or bare.strip()))
    return steps


def _can_step(table: Any, step: str | int) -> bool:
    if isinstance(step, int):
        return isinstance(table, list) and 0 <= step < len(table)
    return isinstance(table, dict)
