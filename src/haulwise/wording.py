"""Phrases that answers in every world use."""

from collections.abc import Sequence


def percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}z.1f} %"


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
