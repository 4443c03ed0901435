"""Writes a scenario's sheets as a workbook."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from haulwise.errors import InputError
from haulwise.scenarios.workbook.filling import FilledSheet
from haulwise.scenarios.workbook.finding import UPRIGHT_HEADINGS
from haulwise.scenarios.workbook.layout import Column
from haulwise.scenarios.workbook.reading import GUIDE
from haulwise.scenarios.workbook.values import CellValue

HEADINGS = 2  # their row, below the sheet's help and each column's
SPARE_ROWS = 200  # that get a list to choose from
_HOW_TO = [
    "Each sheet holds one kind of thing. An empty cell takes its default, and an empty sheet means none.",
    "Most mines need only the columns with dark headings. Those with pale ones can be left empty, or removed.",
    "A heading gives its unit. You may change it to another, such as s for min. A spread of 0.25 is 25 % of the mean.",
    "Keep your own notes in a column headed Comment, or on a sheet of your own. Formulas may be used in any cell.",
]
_STYLES = {
    "title": {"bold": True, "font_size": 12},
    "help": {"italic": True, "font_color": "#566173", "font_size": 9, "text_wrap": True, "valign": "bottom"},
    "usual": {"bold": True, "font_color": "#FFFFFF", "bg_color": "#24435F", "text_wrap": True, "valign": "vcenter"},
    "rare": {"font_color": "#24435F", "bg_color": "#DDE5ED", "text_wrap": True, "valign": "vcenter"},
    "text": {"num_format": "@"},  # so that Excel does not take a name such as 3-1 for a date
    "value": {"align": "left"},
}


def write_sheets(path: Path, sheets: Sequence[FilledSheet]) -> None:
    """Sheets that are in use come first."""
    in_order = sorted(sheets, key=lambda each: (not each.rows, each.sheet.parent is not None))
    with Workbook(path) as book:
        styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        _write_guide(book.add_worksheet(GUIDE), in_order, styles)
        for filled in in_order:
            page = book.add_worksheet(filled.sheet.name)
            page.write_string(0, 0, filled.sheet.help, styles["title"])
            page.freeze_panes(HEADINGS + 1, 0 if filled.sheet.upright else max(len(filled.sheet.name_columns), 1))
            if filled.rows:
                page.set_tab_color("#24435F")
            (_write_down if filled.sheet.upright else _write_across)(page, filled, styles)
        for page in book.worksheets():
            page.set_landscape()
            page.fit_to_pages(1, 0)  # one page wide, and as long as it takes


def _write_guide(page: Any, sheets: Sequence[FilledSheet], styles: dict[str, Any]) -> None:
    page.write_string(0, 0, "A Haulwise scenario", styles["title"])
    page.write_column(1, 0, _HOW_TO)
    top = len(_HOW_TO) + 2
    page.write_row(top, 0, ["Sheet", "What it holds"], styles["usual"])
    for row, filled in enumerate(sheets, start=top + 1):
        page.write_url(row, 0, f"internal:'{filled.sheet.name}'!A1", string=filled.sheet.name)
        page.write_string(row, 1, filled.sheet.help)
    page.set_column(0, 0, 26)
    page.set_column(1, 1, 100)


def _write_across(page: Any, filled: FilledSheet, styles: dict[str, Any]) -> None:
    page.set_row(HEADINGS - 1, 84)
    page.set_row(HEADINGS, 32)
    page.repeat_rows(HEADINGS)
    filled_in = [place for row in filled.rows for place, cell in enumerate(row) if cell is not None]
    page.print_area(0, 0, HEADINGS + len(filled.rows), max([filled.shown - 1, *filled_in]))
    for place, column in enumerate(filled.columns):
        longest = max((len(str(row[place] or "")) for row in filled.rows), default=0)
        page.set_column(place, place, min(max(longest + 3, 18), 100), styles["text"] if _is_text(column) else None)
        page.write_string(HEADINGS - 1, place, column.help, styles["help"])
        page.write_string(HEADINGS, place, column.heading, styles["usual" if place < filled.shown else "rare"])
        _offer_choices(page, column, HEADINGS + 1, place, len(filled.rows) + SPARE_ROWS)
    for row, cells in enumerate(filled.rows, start=HEADINGS + 1):
        for place, cell in enumerate(cells):
            _write_cell(page, row, place, cell)


def _write_down(page: Any, filled: FilledSheet, styles: dict[str, Any]) -> None:
    page.write_row(HEADINGS, 0, UPRIGHT_HEADINGS, styles["usual"])
    for place, width in enumerate((50, 24, 110)):
        page.set_column(place, place, width, styles["value"])
    for place, (column, cell) in enumerate(zip(filled.columns, filled.rows[0], strict=True)):
        row = HEADINGS + 1 + place
        page.write_string(row, 0, column.heading, styles["usual" if place < filled.shown else "rare"])
        _write_cell(page, row, 1, cell)
        page.write_string(row, 2, column.help, styles["help"])
        _offer_choices(page, column, row, 1, 1)


def _is_text(column: Column) -> bool:
    return column.value.kind == "text" or column.value.several


def _write_cell(page: Any, row: int, column: int, cell: CellValue) -> None:
    """Text is always written as text, so it never becomes a formula."""
    write = page.write_string if isinstance(cell, str) else page.write_number
    if cell is not None and write(row, column, cell):
        raise InputError(f"The sheet {page.name} has more rows, or a longer text, than a workbook can hold.")


def _offer_choices(page: Any, column: Column, row: int, place: int, rows: int) -> None:
    if column.choices:
        offer = {"validate": "list", "source": list(column.choices), "show_error": False}
        page.data_validation(row, place, row + rows - 1, place, offer)
