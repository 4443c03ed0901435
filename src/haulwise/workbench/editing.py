"""A scenario as the page edits it: a mine in tables, and anything else as text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from haulwise.contract.schema import BadKeys
from haulwise.errors import InputError
from haulwise.scenarios.documents import Document, open_document
from haulwise.scenarios.saving import save_scenario
from haulwise.scenarios.syntax import read_toml
from haulwise.scenarios.workbook.files import KIND, read_workbook, refusal, schema
from haulwise.scenarios.workbook.filling import FilledSheet, fill
from haulwise.scenarios.workbook.finding import Mistake
from haulwise.scenarios.workbook.layout import Column
from haulwise.scenarios.workbook.locating import locate
from haulwise.scenarios.workbook.reading import Reading, read_sheets
from haulwise.tables.files import confined_to, replacing
from haulwise.wording import listed
from haulwise.workbench.project import Project

MOST_MISTAKES = 200
_FORMULA = re.compile(rb"<f[ >]")
_TOML_COMMENT = re.compile(r"(?m)(^|\s)#")
Tables = Mapping[str, Sequence[Sequence[str]]]  # each sheet's rows of text, with its headings first


def version_of(path: Path) -> str:
    return str(path.stat().st_mtime_ns)


def for_editing(path: Path) -> dict[str, Any]:
    opened: dict[str, Any] = {"version": version_of(path)}
    if path.suffix.lower() != ".toml":
        reading = read_workbook(path)
        # Tables could not show a column or row that has no place, so saving them would lose it.
        if unplaced := [mistake for mistake in reading.mistakes if not mistake.text_kept]:
            raise InputError(f"{refusal(path.name, unplaced)}\nCorrect that in the workbook first.")
        sheets = list(map(_sheet, fill(reading.contents, schema())))
        return opened | {"sheets": sheets, "lost": listed(_lost_from_workbook(path, reading))}
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        document = open_document(path).require(KIND, "Tables")
        sheets = list(map(_sheet, fill(document.contents, schema())))
        return opened | {"sheets": sheets, "lost": "its comments" if _TOML_COMMENT.search(text) else ""}
    except (ValueError, TypeError, AttributeError):  # it is not a mine, or not one that tables can show
        return opened | {"text": text}


def _lost_from_workbook(path: Path, reading: Reading) -> list[str]:
    """What the user has added that tables cannot hold, and that saving would therefore drop."""
    lost = [f"its sheet {name}" for name in reading.unused_sheets]
    has_notes = reading.has_comments
    if is_zipfile(path):
        with ZipFile(path) as book:
            parts = book.namelist()
            if any(_FORMULA.search(book.read(part)) for part in parts if part.startswith("xl/worksheets/")):
                lost.insert(0, "its formulas")
        has_notes |= any(part.startswith("xl/comments") for part in parts)
    return [*lost, "its comments"] if has_notes else lost


def _sheet(filled: FilledSheet) -> dict[str, Any]:
    sheet = filled.sheet
    return {
        "name": sheet.name,
        "help": sheet.help,
        "upright": sheet.upright,
        "parent": sheet.parent and sheet.parent.name,
        "christens": sheet.christens,
        "shown": filled.shown,
        "columns": list(map(_column, filled.columns)),
        "rows": [["" if cell is None else _text(cell) for cell in row] for row in filled.rows],
    }


def _text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def _column(column: Column) -> dict[str, Any]:
    told = {"heading": column.heading, "help": column.help, "refers": column.refers, "choices": column.choices}
    return told | {"number": column.value.kind == "number" and not column.value.several}


def check_tables(project: Project, path: Path, tables: Tables) -> tuple[Document, list[Mistake], Sequence[str]]:
    """The document, its mistakes, and what the user should be told of it if it has none."""
    cells = {
        name: {
            k: own
            for k, row in enumerate(rows)
            if (own := {j: text.strip() for j, text in enumerate(row) if text.strip()})
        }
        for name, rows in tables.items()
    }
    reading = read_sheets(cells, schema(), KIND)
    document = Document({"name": path.stem} | reading.contents, path.name, project.folder)
    mistakes, remarks = {mistake[1:4]: mistake for mistake in reading.mistakes}, []
    try:
        remarks = list(project.read(document).remarks)
    except BadKeys as error:
        located = (locate(problem, reading) for problem in error.problems[:MOST_MISTAKES])
        mistakes = {mistake[1:4]: mistake for mistake in located} | mistakes  # one for each cell
    return document, list(mistakes.values())[:MOST_MISTAKES], remarks


def save_tables(project: Project, path: Path, version: str, document: Document, copy_as: str | None) -> Path:
    with project.changing, confined_to(project.folder):
        target = _target(project, path, version, copy_as)
        save_scenario(document, target)
    return target


def save_text(project: Project, path: Path, version: str, text: str, copy_as: str | None) -> Path:
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path.name} is not text.")
    with project.changing:
        target = _target(project, path, version, copy_as)
        with replacing(target) as draft:
            draft.write_text(text, encoding="utf-8")
            try:
                if "kind" in read_toml(draft):
                    project.read(replace(open_document(draft), origin=path.name))
            except InputError as error:
                raise InputError(str(error).replace(str(draft), path.name)) from None
    return target


def _target(project: Project, path: Path, version: str, copy_as: str | None) -> Path:
    if copy_as:
        return project.free_place(copy_as)
    if version != version_of(path):
        raise InputError(f"{path.name} has changed since you opened it. Save a copy, or reload it and edit again.")
    project.keep_earlier(path)
    return path
