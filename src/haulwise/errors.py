"""The one error that users are meant to see."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from numbers import Integral
from pathlib import Path

MOST_LISTED = 20


class InputError(ValueError):
    """Something the user gave cannot be used. The message says where it is and what to change."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_folded = {option.casefold(): option for option in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]}?"
    if not by_folded:
        return "There are none to choose from."
    options = list(by_folded.values())
    ending = ", ..." if len(options) > MOST_LISTED else "."
    return f"Choose from {', '.join(options[:MOST_LISTED])}{ending}"


def require_extra(extra: str, module: str, purpose: str) -> None:
    if find_spec(module) is None:
        command = f'{Path(sys.executable).with_name("pip")} install ".[{extra}]"'  # the one beside this Haulwise
        raise InputError(f"{purpose} needs the `{extra}` extra. In the Haulwise folder, run: {command}")


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value}.")
