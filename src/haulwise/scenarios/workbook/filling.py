"""Puts a document into its sheets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from haulwise.contract.schema import Scenario
from haulwise.scenarios.workbook.layout import ByName, Column, Sheet, sheets_of
from haulwise.scenarios.workbook.longhand import longhand
from haulwise.scenarios.workbook.shapes import table_of
from haulwise.scenarios.workbook.values import CellValue, as_cell


@dataclass(frozen=True)
class FilledSheet:
    sheet: Sheet
    columns: Sequence[Column]  # those that are usual or in use come first
    shown: int  # how many those are
    rows: Sequence[Sequence[CellValue]]


def fill(contents: Mapping[str, Any], schema: type[Scenario]) -> list[FilledSheet]:
    """Every sheet, but for those of an optional table that the document lacks. Raises ValueError at an unknown key."""
    document = longhand({key: value for key, value in contents.items() if key != "kind"}, table_of(schema))
    return [_filled(sheet, document) for sheet in sheets_of(schema) if _applies(sheet, document)]


def _applies(sheet: Sheet, document: Mapping[str, Any]) -> bool:
    if sheet.parent:
        return _applies(sheet.parent, document)
    return not (sheet.upright and sheet.route) or sheet.route[0] in document


def _filled(sheet: Sheet, document: Mapping[str, Any]) -> FilledSheet:
    rows = []
    for names, row in _rows(document, sheet, 0, ()):
        cells: dict[Column, CellValue] = dict(zip(sheet.name_columns, names, strict=False))
        rows.append(cells | {column: as_cell(_at(row, column), column) for column in sheet.columns})
    shown = [each for each in sheet.all_columns if each.usual or any(row.get(each) is not None for row in rows)]
    columns = [*shown, *(each for each in sheet.all_columns if each not in shown)]
    return FilledSheet(sheet, columns, len(shown), [[row.get(column) for column in columns] for row in rows])


def _rows(value: Any, sheet: Sheet, depth: int, names: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each row's names, and its value. `value` is what the first `depth` steps of the sheet's route lead to."""
    if depth == len(sheet.route):
        yield names, value
        return
    step = sheet.route[depth]
    if isinstance(step, str):
        if step in value:
            yield from _rows(value[step], sheet, depth + 1, names)
    elif isinstance(step, ByName):
        for name, each in value.items():
            if not each and sheet.inherited_steps <= depth < len(sheet.route) - 1:
                yield (*names, name), None  # a name with nothing under it, such as a machine with no hours
            yield from _rows(each, sheet, depth + 1, (*names, name))
    else:
        for each in value:
            yield from _rows(each, sheet, depth + 1, (*names, *(_at(each, column) for column in step.columns)))


def _at(row: Any, column: Column) -> Any:
    for step in column.path:
        row = row.get(step) if row else None
    return row
