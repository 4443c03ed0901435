"""Finds the cells of an .xlsx workbook that its reader does not give as the user sees them.

It gives an error such as #REF!, or a formula that was never worked out, as empty. It gives 8 % as 0.08.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from xml.etree import ElementTree
from zipfile import ZipFile

ERROR = "#ERROR!"
_CELL = rb'<c r="([A-Z]+)(\d+)"'
_ERROR = re.compile(_CELL + rb'[^>]* t="e"')
_NOT_WORKED_OUT = re.compile(_CELL + rb'(?![^>]* t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_PERCENT_FORMATS = {"9", "10"}  # those that are built in
_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def special_cells(book: ZipFile) -> dict[str, dict[int, dict[int, str]]]:
    """Their text, by sheet, column and row. Both count from 0."""
    if "xl/workbook.xml" not in book.namelist():
        return {}
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
    styles = _percent_styles(book)
    found: dict[str, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        part = files.get(sheet.get(_LINK), "")
        for letters, row, text in _in_sheet(book.read(part) if part in book.namelist() else b"", styles):
            found[sheet.get("name", "")][_column_number(letters) - 1][int(row) - 1] = text
    return found


def _in_sheet(contents: bytes, percent_styles: list[int]) -> Iterator[tuple[bytes, bytes, str]]:
    for sign, pattern in ((b't="e"', _ERROR), (b"<f>", _NOT_WORKED_OUT)):
        if sign in contents:  # far quicker than the search
            yield from ((letters, row, ERROR) for letters, row in pattern.findall(contents))
    if percent_styles:
        styled = b' s="(?:%b)"' % b"|".join(b"%d" % style for style in percent_styles)
        number = rb'(?: t="n")?>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>(-?\d+\.?\d*(?:[eE][-+]?\d{1,2})?)</v>'
        for letters, row, value in re.findall(_CELL + styled + number, contents):
            yield letters, row, f"{Decimal(repr(float(value))).scaleb(2):f}%"


def _percent_styles(book: ZipFile) -> list[int]:
    if "xl/styles.xml" not in book.namelist():
        return []
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    formats = set(_PERCENT_FORMATS)
    for own in styles.iterfind("{*}numFmts/{*}numFmt"):
        if "%" in re.sub(r'"[^"]*"|\\.', "", own.get("formatCode", "")):  # a sign in quotes is only text
            formats.add(own.get("numFmtId", ""))
    return [k for k, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if style.get("numFmtId") in formats]


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
