"""What a reader wants from a table, and how headings are matched to it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

# "8%" is 0.08 as a number and 8 as a percent. A time is a date, with or without a time of day.
Kind = Literal["text", "number", "percent", "flag", "time"]


def _spelt(sizes: Mapping[str, float]) -> dict[str, float]:
    return {spelling: size for spellings, size in sizes.items() for spelling in spellings.split()}


MINUTES = _spelt(
    {
        "s sec secs second seconds seg segundos": 1 / 60,
        "min mins minute minutes minutos": 1,
        "h hr hrs hour hours horas": 60,
        "ms": 1 / 60_000,
    }
)
TONNES = _spelt({"t tonne tonnes ton tons toneladas wmt": 1, "kg kgs": 0.001, "lb lbs": 0.00045359237})
KILOGRAMS = {unit: size * 1000 for unit, size in TONNES.items()}
METRES = _spelt({"m mt mts metres meters metros": 1, "km kms": 1000, "ft feet": 0.3048, "mi miles": 1609.344})


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "text"
    synonyms: Sequence[str] = ()  # other headings, the likeliest first
    required: bool = True  # both the heading and, unless the reading is lenient, each of its cells
    units: Mapping[str, float] = field(default_factory=dict)  # a unit stated in the heading or cells is converted
    by_own_name: bool = True  # whether `name` is a heading too

    @property
    def headings(self) -> Sequence[str]:
        return (self.name, *self.synonyms) if self.by_own_name else self.synonyms


@dataclass(frozen=True)
class Spelling:
    """The user's answers to what a file may leave ambiguous."""

    dates: str | None = None  # "day-first" or "month-first"
    decimal: str | None = None  # "point" or "comma"
    encoding: str | None = None
    option: str = "--{key} {value}"  # how the user gives one, for messages; in a scenario, '{key} = "{value}"'

    def how(self, key: str, *values: str) -> str:
        return " or ".join(dict.fromkeys(self.option.format(key=key, value=value) for value in values))


class Found(NamedTuple):
    position: int
    heading: str
    unit: str  # as the heading states it, folded; or ""


_BRACKETS = re.compile(r"(.+?)[(\[]([^()\[\]]*)[)\]]\s*")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without its case, accents, spacing and punctuation."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", name).casefold() if letter.isalnum())


def match_headings(headings: Sequence[str], columns: Sequence[Column]) -> dict[str, list[Found]]:
    """The headings that spell each column's likeliest name: one, unless the file repeats it."""
    by_name: dict[str, list[Found]] = {}
    for position, heading in enumerate(heading.strip() for heading in headings):
        bracketed = _BRACKETS.fullmatch(unicodedata.normalize("NFKC", heading))
        unit = fold(bracketed[2]) if bracketed else ""
        for name in {fold(heading), fold(bracketed[1] if bracketed else heading)} - {""}:
            by_name.setdefault(name, []).append(Found(position, heading, unit))
    matched: dict[str, list[Found]] = {}
    taken: set[int] = set()
    for column in columns:
        for name in map(fold, column.headings):
            # A unit may also trail the name with no brackets, as in payload_kg.
            found = [each._replace(unit=unit) for unit in column.units for each in by_name.get(name + unit, ())]
            found = found or by_name.get(name, [])
            if found := [each for each in found if each.position not in taken]:
                matched[column.name] = found
                taken.add(found[0].position)
                break
    return matched
