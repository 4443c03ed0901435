"""Finds the cells of an .xlsx workbook that hold an error, such as #REF!. Its reader gives them as empty."""

import re
from collections import defaultdict
from xml.etree import ElementTree
from zipfile import ZipFile

_ERROR = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"')
_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def error_cells(book: ZipFile) -> dict[str, dict[int, list[int]]]:
    """By sheet and column, the rows. Both count from 0."""
    if "xl/workbook.xml" not in book.namelist():
        return {}
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
    found: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        part = files.get(sheet.get(_LINK), "")
        contents = book.read(part) if part in book.namelist() else b""
        if b't="e"' not in contents:  # far quicker than the search below
            continue
        for letters, row in _ERROR.findall(contents):
            found[sheet.get("name", "")][_column_number(letters) - 1].append(int(row) - 1)
    return found


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
