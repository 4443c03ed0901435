"""Phrases that answers in every world use."""

import re
from collections.abc import Sequence
from datetime import date


def percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}z.1f} %"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def some_of(names: Sequence[str], most: int = 6) -> str:
    """As `listed`, with a count in place of the rest of a long list."""
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"])


def shifts_between(count: int, first: date, last: date) -> str:
    return f"{counted(count, 'shift')} from {first:%Y-%m-%d} to {last:%Y-%m-%d}"


def without_options(text: str) -> str:
    """For a page. A note gives its option or command in brackets, as in "ask for more runs (--runs)"."""
    return re.sub(r" \((?:--[a-z]|haulwise )[^()]*\)", "", text)
