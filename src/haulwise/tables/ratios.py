"""A slope written as a ratio, such as 1:10 or 1 in 10."""

import re

# A spreadsheet takes 1:10 for a time of day, and saves it as 01:10:00 on its day zero.
_RATIO = re.compile(r"(?:1899-12-3[01] )?([-+−]?)\s*0?1\s*(?::|in|en)\s*(\d+(?:[.,]\d{1,2})?)(?::00)?", re.IGNORECASE)


def percent_of_ratio(text: str) -> float | None:
    """None if it is no such ratio."""
    if not (found := _RATIO.fullmatch(text.strip())):
        return None
    run = float(found[2].replace(",", "."))
    return (100 if found[1] in ("", "+") else -100) / run if run else None
