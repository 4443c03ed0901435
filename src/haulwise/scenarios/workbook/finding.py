"""Finds each sheet's columns among the cells that a user wrote, and gives its rows as text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from haulwise.contract.schema import dotted
from haulwise.errors import suggest
from haulwise.scenarios.workbook.layout import Column, Sheet
from haulwise.scenarios.workbook.values import sizes_in
from haulwise.tables.headings import fold

UPRIGHT_HEADINGS = ("Setting", "Value", "Help")
HEADINGS_WITHIN = 50  # rows
_COMMENTS = {"comment", "comments", "remark", "remarks"}
_FOR_READERS = {"help", *_COMMENTS}  # columns that hold nothing for Haulwise
# What people type for a title. A sheet that has such a title of its own keeps it.
_ALSO_CALLED = {
    "Count": ("Number", "Trucks", "Number of trucks"),
    "Shovel": ("Loader", "Excavator"),
    "Shovel or face": ("Shovel", "Loader", "Face", "Source", "From"),
    "Dump": ("Destination", "To"),
    "Load": ("Load time", "Loading", "Loading time"),
    "Tipping": ("Tipping time", "Dump time", "Dumping", "Dumping time"),
    "Length": ("Distance", "Haul distance"),
}
_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]\s*", re.DOTALL)

# A sheet as it stands: the text of the cells that are not empty, by row and column. Both count from 0.
Cells = Mapping[int, Mapping[int, str]]


class Mistake(NamedTuple):
    """What is wrong, and where. Whatever is not known of its place is None."""

    text: str
    sheet: str | None = None
    row: int | None = None
    column: int | None = None
    heading: str = ""
    text_kept: bool = False  # the cell's text stands in the document, where its value should

    def __str__(self) -> str:
        if self.sheet is None:
            return f": {self.text}"
        place = "" if self.row is None else f", row {self.row + 1}"
        if self.row is not None and self.column is not None:
            place = f", cell {_letters(self.column)}{self.row + 1}"
        return f", sheet {self.sheet}{place}: {self.text}"


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


class Found(NamedTuple):
    place: int  # of a column; or of a row, in an upright sheet
    unit: str  # as its heading states it


@dataclass
class FoundSheet:
    sheet: Sheet
    name: str  # as the user spelt it
    columns: dict[Column, Found] = field(default_factory=dict)
    rows: dict[int, dict[Column, str]] = field(default_factory=dict)  # an upright sheet has one, at its values' column
    mistakes: list[Mistake] = field(default_factory=list)
    has_comments: bool = False

    def mistake(self, text: str, row: int, column: Column | None = None) -> Mistake:
        place = self.columns[column].place if column in self.columns else None
        heading = column.heading if column else ""
        if self.sheet.upright:
            return Mistake(text, self.name, place, row, heading)
        return Mistake(text, self.name, row, place, heading)


def find_rows(sheet: Sheet, name: str, cells: Cells) -> FoundSheet:
    """Rows above the headings are titles."""
    found = FoundSheet(sheet, name)
    by_title = {fold(other): column for column in sheet.all_columns for other in _ALSO_CALLED.get(column.title, ())}
    if sheet.christens:
        by_title["name"] = sheet.name_columns[0]
    by_title |= {fold(dotted(column.path)): column for column in sheet.columns if column.path}
    by_title |= {fold(column.title): column for column in sheet.all_columns}
    wanted = set(map(fold, UPRIGHT_HEADINGS[:2])) if sheet.upright else by_title.keys()
    fits = {
        row: sum(fold(_split(text)[0]) in wanted for text in cells[row].values())
        for row in list(cells)[:HEADINGS_WITHIN]
    }
    header = max(fits, key=fits.__getitem__, default=None)
    if header is None:
        return found
    if fits[header] < (2 if sheet.upright else 1):
        expected = UPRIGHT_HEADINGS[:2] if sheet.upright else [each.heading for each in sheet.all_columns[:4]]
        found.mistakes.append(Mistake(f"it has no row of headings, such as {', '.join(expected)}. Add one.", name))
        return found
    below = {row: texts for row, texts in cells.items() if row > header}
    for_comments = {place for place, heading in cells[header].items() if fold(heading) in _COMMENTS}
    found.has_comments = any(for_comments & texts.keys() for texts in below.values())
    if sheet.upright:
        _read_down(found, cells[header], below, by_title)
    else:
        _read_across(found, header, cells[header], below, by_title)
    return found


def _read_across(
    found: FoundSheet, header: int, headings: Mapping[int, str], below: Cells, by_title: Mapping[str, Column]
) -> None:
    for place, heading in headings.items():
        if fold(heading) not in _FOR_READERS and (problem := _take_heading(found, heading, place, by_title)):
            found.mistakes.append(Mistake(problem, found.name, header, place))
    at = {each.place: column for column, each in found.columns.items()}
    for row, texts in below.items():
        if own := {at[place]: text for place, text in texts.items() if place in at}:
            found.rows[row] = own
    found.mistakes += _without_headings(found.name, headings, below)


def _read_down(found: FoundSheet, headings: Mapping[int, str], below: Cells, by_title: Mapping[str, Column]) -> None:
    places = {fold(heading): place for place, heading in headings.items()}
    titles, values = places["setting"], places["value"]
    texts = found.rows[values] = {}
    for row, cells in below.items():
        if titles not in cells and values not in cells:
            continue
        if problem := _take_heading(found, cells.get(titles, ""), row, by_title):
            found.mistakes.append(Mistake(problem, found.name, row, titles))
        elif values in cells:
            texts[by_title[fold(_split(cells[titles])[0])]] = cells[values]
    known = {places[name]: name for name in places if name in {"setting", "value", *_FOR_READERS}}
    found.mistakes += _without_headings(found.name, known, below)


def _without_headings(name: str, headings: Mapping[int, str], below: Cells) -> Iterator[Mistake]:
    stray = {place: row for row in reversed(list(below)) for place in below[row] if place not in headings}
    for place, row in stray.items():
        yield Mistake("its column has no heading that is known. Head it Comment, or remove it.", name, row, place)


def _split(heading: str) -> Sequence[str]:
    """Its title, and its unit."""
    return with_unit.groups() if (with_unit := _UNIT.fullmatch(heading)) else (heading, "")


def _take_heading(found: FoundSheet, heading: str, place: int, by_title: Mapping[str, Column]) -> str | None:
    """Says what is wrong with it, if anything is."""
    title, unit = _split(heading)
    column = by_title.get(fold(title))
    if column is None:
        nearest = suggest(title, [each.title for each in found.sheet.all_columns])
        return (
            f"{heading or 'a value with no title'} is not known. {nearest} Notes of your own can stand under Comment."
        )
    if column in found.columns:
        return f"{column.title} is there twice. Remove one."
    sizes = sizes_in(column.unit)
    spellings = [spelling for spelling in (unit.strip().lower(), fold(unit)) if spelling in sizes]
    # Money may be in any currency, and a grade in any unit.
    is_free = not column.unit or column.unit.startswith(("money", "any"))
    if unit and not spellings and not is_free:
        return f"{heading} has a unit that cannot be converted. Give it in {column.unit}."
    found.columns[column] = Found(place, spellings[0] if spellings else "")
    return None
