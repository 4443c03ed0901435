"""Reads TOML and JSON files, and shows where their syntax is wrong."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from haulwise.errors import InputError
from haulwise.tables.files import check_input

MAX_BYTES = 20_000_000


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
    whole_line = text.split("\n", line)[line - 1]
    near = whole_line[max(column - 40, 0) : column + 40].strip(" \t\r")
    shown = "".join(each if each.isprintable() else f"<U+{ord(each):04X}>" for each in near)
    return f", near '{shown}'" if shown else ""
