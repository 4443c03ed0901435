"""Matches a table's headings to the columns that a reader wants."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from haulwise.tables.columns import Column

WHEN = frozenset({"date", "day", "time", "datetime", "timestamp", "at", "local", "fecha", "data", "dia", "hora"})
# Words that say only what kind of cell a column holds, so that "Start Time" is `start` and "from_node" is `from`.
_FILLERS = {
    "text": frozenset({"id", "ident", "name", "no", "nr", "number", "code", "node", "icao"}),
    "time": WHEN,
    "number": frozenset({"in", "of", "coord", "coordinate"}),
    "percent": frozenset({"in", "pct", "percent"}),
    "flag": frozenset({"is", "flag"}),
}
_BRACKETS = re.compile(r"(.+?)[(\[]([^()\[\]]*)[)\]]\s*")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


class Found(NamedTuple):
    position: int
    heading: str
    unit: str = ""  # as the heading states it, folded
    date: int | None = None  # the position of the dates, where this column has only times of day
    shares_date: bool = False  # those dates are the whole row's, and say nothing of a time that is left blank


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without its case, accents, spacing and punctuation."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", name).casefold() if letter.isalnum())


@lru_cache(maxsize=4096)
def split_heading(heading: str) -> tuple[str, str]:
    """The name, and what follows it in brackets, folded."""
    bracketed = _BRACKETS.fullmatch(unicodedata.normalize("NFKC", heading.strip()))
    return (bracketed[1], fold(bracketed[2])) if bracketed else (heading.strip(), "")


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """Those outside brackets, in lower case and without accents, whether written load_time, LoadTime or Load Time."""
    plain = unicodedata.normalize("NFKD", split_heading(heading)[0]).encode("ascii", "ignore").decode()
    return tuple(word.lower() for word in _WORD.findall(plain))


def stated_unit(heading: str, units: Collection[str]) -> str:
    """What is in brackets, or else a unit that ends the heading, as in payload_kg."""
    ending = words(heading)
    endings = ("".join(ending[-2:]), *ending[-1:])
    return split_heading(heading)[1] or next((each for each in endings if each in units), "")


def match_headings(headings: Sequence[str], columns: Sequence[Column], loosely: bool = True) -> dict[str, list[Found]]:
    """The headings that spell each column's likeliest name: one, unless the file repeats it.

    loosely: a column that no heading spells may take one that only adds filler words.
    """
    by_name: dict[str, list[Found]] = {}
    for position, heading in enumerate(heading.strip() for heading in headings):
        name, unit = split_heading(heading)
        for key in {fold(heading), fold(name)} - {""}:
            by_name.setdefault(key, []).append(Found(position, heading, unit))
    matched: dict[str, list[Found]] = {}
    taken: set[int] = set()
    for column in columns:
        if found := _spelt_exactly(column, by_name, taken):
            matched[column.name] = found
            taken.add(found[0].position)
    if not loosely:
        return matched
    for column in columns:
        if column.name not in matched and (found := _with_fillers(column, headings, taken)):
            matched[column.name] = found
            taken.add(found[0].position)
    return matched


def _spelt_exactly(column: Column, by_name: Mapping[str, list[Found]], taken: set[int]) -> list[Found]:
    spellings = " ".join(by_name)
    for name in map(fold, column.headings):
        if name not in spellings:  # most names are not, and this is quicker than trying each unit
            continue
        # A unit may also trail the name with no brackets, as in payload_kg.
        with_unit = [each._replace(unit=unit) for unit in column.units for each in by_name.get(name + unit, ())]
        spelt = with_unit or by_name.get(name, [])
        if free := [each for each in spelt if each.position not in taken]:
            return free
    return []


def _with_fillers(column: Column, headings: Sequence[str], taken: set[int]) -> list[Found]:
    free = {position: heading.strip() for position, heading in enumerate(headings) if position not in taken}
    telling = {position: _telling_words(heading, column) for position, heading in free.items()}
    for name in column.headings:
        wanted = _telling_words(name, column)
        for position, heading in free.items():
            if wanted and telling[position] == wanted:
                return [Found(position, heading, stated_unit(heading, column.units))]
    return []


def _telling_words(heading: str, column: Column) -> set[str]:
    return {word for word in words(heading) if word not in _FILLERS[column.kind] and word not in column.units}


def looks_like(heading: str, column: Column) -> bool:
    """Whether a heading that is not the column's is close enough that its author may have meant it to be."""
    own, letters = set(words(heading)), fold(split_heading(heading)[0])
    if own & set(column.hints):
        return True
    for name in column.headings:
        wanted = _telling_words(name, column)
        if wanted and wanted <= own:
            return True
        if len(letters) >= 4 and SequenceMatcher(None, letters, fold(name)).ratio() >= 0.8:
            return True
    return False
