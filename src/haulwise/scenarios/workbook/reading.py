"""Reads sheets of text into a document, and remembers which row each part of it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from haulwise.contract.schema import Scenario
from haulwise.errors import suggest
from haulwise.scenarios.workbook.finding import Cells, FoundSheet, Mistake, find_rows
from haulwise.scenarios.workbook.layout import ByName, Column, InOrder, KeyPath, Sheet, sheets_of
from haulwise.scenarios.workbook.longhand import DEFAULTS, bare, shorthand
from haulwise.scenarios.workbook.shapes import table_of
from haulwise.scenarios.workbook.values import read_cell
from haulwise.tables.headings import fold

GUIDE = "Guide"  # the sheet that lists the others
_TOTALS = {fold(word) for word in ("Total", "Totals", "Subtotal", "Grand total")}


@dataclass
class Reading:
    schema: type[Scenario]
    contents: dict[str, Any] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    unused_sheets: list[str] = field(default_factory=list)
    has_comments: bool = False  # in a column that is headed so
    rows: dict[KeyPath, tuple[FoundSheet, int]] = field(default_factory=dict)  # where each row of the document is


class RowError(Exception):
    def __init__(self, text: str, column: Column | None) -> None:
        self.text, self.column = text, column


def read_sheets(given: Mapping[str, Cells], schema: type[Scenario], kind: str) -> Reading:
    reading = Reading(schema)
    found = _match_sheets(given, reading)
    values = [_values(each, reading.mistakes) for each in found]
    _respell_names(found, values)
    document: dict[str, Any] = {}
    for sheet, rows in zip(found, values, strict=True):
        lookup: dict[tuple[Any, ...], list[int]] = {}
        for row, cells in rows.items():
            try:
                path = _add_row(document, sheet.sheet, cells, lookup)
            except RowError as error:
                reading.mistakes.append(sheet.mistake(error.text, row, error.column))
            else:
                reading.rows[path] = sheet, row
    reading.contents = {"kind": kind, **shorthand(document, table_of(schema))}
    return reading


def sheet_key(name: str) -> str:
    """The same for Fleets, FLEET and fleet."""
    return fold(name).removesuffix("s")


def _match_sheets(given: Mapping[str, Cells], reading: Reading) -> list[FoundSheet]:
    sheets = {sheet_key(sheet.name): sheet for sheet in sheets_of(reading.schema)}
    found: dict[Sheet, FoundSheet] = {}
    for name, cells in given.items():
        sheet = sheets.get(sheet_key(name))
        if sheet in found:
            reading.mistakes.append(Mistake(f"there is a sheet {found[sheet].name} too. Keep one.", name))
        elif sheet:
            found[sheet] = find_rows(sheet, name, cells)
            reading.mistakes += found[sheet].mistakes
            reading.has_comments |= found[sheet].has_comments
        elif cells and fold(name) != fold(GUIDE):
            reading.unused_sheets.append(name)
    return [found[sheet] for sheet in sheets.values() if sheet in found]


def _values(found: FoundSheet, mistakes: list[Mistake]) -> dict[int, dict[Column, Any]]:
    """A cell that cannot be read keeps its text, so that an editor can show it."""
    rows: dict[int, dict[Column, Any]] = {row: dict(texts) for row, texts in found.rows.items()}
    for row, cells in rows.items():
        for column, text in cells.items():
            try:
                cells[column] = read_cell(text, column, found.columns[column].unit)
            except ValueError as error:
                mistakes.append(found.mistake(f"{column.heading} {error}", row, column)._replace(text_kept=True))
    return rows


def _respell_names(found: list[FoundSheet], values: list[dict[int, dict[Column, Any]]]) -> None:
    """A machine or place is the same in any letter case. Its own row spells it, or else its first mention."""
    spellings: dict[str, list[str]] = {DEFAULTS: [DEFAULTS]}
    for sheet, rows in zip(found, values, strict=True):
        if sheet.sheet.christens:
            for cells in rows.values():
                if name := cells.get(sheet.sheet.name_columns[0]):
                    spellings.setdefault(name.casefold(), []).append(name)

    def respelt(name: Any) -> Any:
        if not isinstance(name, str):
            return [respelt(each) for each in name] if isinstance(name, list) else name
        known = spellings.setdefault(name.casefold(), [name])
        return name if name in known else known[0]

    for cells in (cells for rows in values for cells in rows.values()):
        for column, value in cells.items():
            if column.refers or str(value).casefold() == DEFAULTS:
                cells[column] = respelt(value)


def _add_row(
    document: dict[str, Any], sheet: Sheet, cells: Mapping[Column, Any], lookup: dict[Any, list[int]]
) -> KeyPath:
    """Says where in the document the row went."""
    figures = {column: value for column, value in cells.items() if column in sheet.columns}
    holder: Any = document
    path: KeyPath = ()
    for depth, step in enumerate(sheet.route, start=1):
        following = sheet.route[depth] if depth < len(sheet.route) else None
        empty: Any = [] if isinstance(following, InOrder) else {}
        if isinstance(step, str):
            if bare(step) in holder:
                raise RowError(f"its row in {sheet.parent and sheet.parent.name} already gives this. Remove one.", None)
            place: str | int = step
            holder.setdefault(step, empty)
        elif depth <= sheet.inherited_steps:
            place = _parent_row(holder, step, cells, sheet, lookup)
        elif isinstance(step, ByName):
            if step.column not in cells:
                if figures or not isinstance(sheet.route[depth - 2], ByName):
                    raise RowError(f"{step.column.title} is empty. Fill it in, or remove the row.", step.column)
                return path
            place = cells[step.column]
            if sheet.christens and fold(str(place)) in _TOTALS:
                raise RowError(f"{place} looks like a row of totals. Remove it, or give it another name.", step.column)
            if following is None and place in holder:
                raise RowError(f"{place} has a row already. Give this one another name, or remove it.", step.column)
            holder.setdefault(place, empty)
        elif figures:
            place = len(holder)
            holder.append(empty)
        else:
            return path
        path += (place,)
        parent, holder = holder, holder[place]
    if sheet.columns and not sheet.columns[0].path:  # the row is one value
        if not figures:
            del parent[place]
            raise RowError(f"{sheet.columns[0].heading} is empty. Fill it in, or remove the row.", sheet.columns[0])
        parent[place] = figures[sheet.columns[0]]
        return path
    for column, value in figures.items():
        table = holder
        for key in column.path[:-1]:
            table = table.setdefault(key, {})
        table[column.path[-1]] = value
    return path


def _parent_row(
    rows: Any, step: ByName | InOrder, cells: Mapping[Column, Any], sheet: Sheet, lookup: dict[Any, list[int]]
) -> str | int:
    """Which row of the sheet above this row adds to. `lookup` keeps the places of a list's rows, by their names."""
    above = sheet.parent.name if sheet.parent else ""
    if isinstance(step, ByName):
        name = cells.get(step.column, "")
        if name not in rows:
            raise RowError(f"{above} has no row for {name or 'an empty name'}. {suggest(name, rows)}", step.column)
        return name
    if not lookup:
        for place, row in enumerate(rows):
            lookup.setdefault(tuple(row.get(column.path[0]) for column in step.columns), []).append(place)
    names = tuple(cells.get(column, "") for column in step.columns)
    places = lookup.get(names, [])
    if len(places) != 1:
        raise RowError(
            f"{above} has {len(places) or 'no'} rows for {' to '.join(names)}. It needs one.", step.columns[0]
        )
    return places[0]
