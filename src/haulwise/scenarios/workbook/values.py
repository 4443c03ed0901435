"""A value as a cell holds it, and a cell's text as a value."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import polars as pl

from haulwise.scenarios.workbook.layout import Column
from haulwise.tables import columns as units
from haulwise.tables import numbers
from haulwise.tables.cells import FAILED_FORMULA, FLAGS
from haulwise.tables.headings import fold

CellValue = str | float | None

_PLAIN_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?([eE][-+]?\d{1,2})?")
_NAME = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^;,\n]+))')
_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}
_SPEEDS = {"km/h": 1, "kmh": 1, "kph": 1, "mph": 1.609344}
_FAMILIES: Mapping[str, Mapping[str, float]] = {
    "min": units.MINUTES,
    "t": units.TONNES,
    "m": units.METRES,
    "km": units.METRES,
    "km/h": _SPEEDS,
    "share": {"share": 1, "%": 0.01},
    "%": {"%": 1, "percent": 1, "pct": 1, "ratio": 100},
}


def as_cell(value: Any, column: Column) -> CellValue:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        if len(value) == 1 and column.value.kind == "number":
            return value[0]
        return "; ".join(_quoted(str(each)) for each in value) or None
    return value if value is None or isinstance(value, int | float) else str(value)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search(r'[;,"\n]', name) else name


def sizes_in(unit: str) -> dict[str, float]:
    """The units that can be converted to this one, and their sizes in it."""
    family = _FAMILIES.get(unit, {unit.lower(): 1, fold(unit): 1})
    return {name: size / family.get(unit, 1) for name, size in family.items()}


def read_cell(text: str, column: Column, stated_unit: str) -> Any:
    """`stated_unit` is that of its heading, and one of `sizes_in`. Raises ValueError with what is wrong."""
    if re.match(FAILED_FORMULA, text):
        raise ValueError("holds a formula that has no value. Correct it, or save the workbook again in Excel.")
    shape = column.value
    if shape.several and shape.kind == "number":
        items = re.split(";" if ";" in text else r",\s|\n", text)
        return [read_number(item.strip(), column.unit, stated_unit) for item in items if item.strip()]
    if shape.several:
        names = (quoted.replace('""', '"') or plain.strip() for quoted, plain in _NAME.findall(text))
        return [name for name in names if name]
    if shape.kind == "number":
        return read_number(text, column.unit, stated_unit)
    if shape.kind == "flag":
        return _flag(text)
    if shape.kind == "flag or text":
        return _YES_OR_NO.get(text.lower(), text)
    if shape.kind == "time":
        return _time(text)
    return next((choice for choice in shape.choices if fold(choice) == fold(text)), text)


def read_number(text: str, unit: str, stated_unit: str = "") -> float:
    """In `unit`. A whole number is an int."""
    sizes = sizes_in(unit)
    if _PLAIN_NUMBER.fullmatch(text):
        number = float(text) * sizes.get(stated_unit, 1)
    else:
        number = _as_people_write_it(text, unit, stated_unit, sizes)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _as_people_write_it(text: str, unit: str, stated_unit: str, sizes: Mapping[str, float]) -> float:
    split = numbers.split_numbers(pl.Series([text]))
    if len(numbers.ambiguous_numbers(split, ",")):
        raise ValueError(f"may be {text.replace(',', '')} or {text.replace(',', '.')}. Write one of those.")
    wanted = units.Column("", "number", units=sizes)
    number = numbers.parse_numbers(split, wanted, stated_unit or unit, "point", lenient=False)[0]
    if number is None or ("%" in text and "%" not in sizes):
        raise ValueError(f"should be a number, not {text!r:.60}.")
    return number


def _flag(text: str) -> bool:
    if text.lower() not in FLAGS:
        raise ValueError(f"should be yes or no, not {text!r:.60}.")
    return FLAGS[text.lower()]


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"should be a date and time such as 2025-03-14 08:00, not {text!r:.60}.") from None
