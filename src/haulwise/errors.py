"""The one error that users are meant to see."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from numbers import Integral
from pathlib import Path
from traceback import extract_tb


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
    return f"Choose from {', '.join(options[:20])}{', ...' if len(options) > 20 else '.'}"


def require_extra(extra: str, module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise InputError(f'{purpose} needs the `{extra}` extra. In the Haulwise folder, run: pip install ".[{extra}]"')


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value}.")


def describe_failure(error: BaseException) -> str:
    """An error in a user's own code, with the last line that it passed in that file."""
    ours = f"{Path(__file__).parent}{os.sep}", "<frozen"
    frames = [frame for frame in extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    places = [f" ({frame.filename}, line {frame.lineno})" for frame in frames if frame.filename == frames[0].filename]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"
